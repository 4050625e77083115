# A machine with several network cards gets no public address, so the nodes go out through a NAT.

data "aws_availability_zones" "all" {
  state = "available"
  filter {
    name   = "zone-type"
    values = ["availability-zone"]
  }
}

data "aws_ec2_instance_type_offerings" "gpu" {
  location_type = "availability-zone"
  filter {
    name   = "instance-type"
    values = [data.aws_ec2_instance_type.gpu.instance_type]
  }
}

locals {
  zone       = var.zone != null ? var.zone : sort(data.aws_ec2_instance_type_offerings.gpu.locations)[0]
  other_zone = sort(setsubtract(data.aws_availability_zones.all.names, [local.zone]))[0]
}

resource "aws_vpc" "this" {
  cidr_block           = "10.0.0.0/16"
  enable_dns_hostnames = true
}

resource "aws_subnet" "nodes" {
  vpc_id            = aws_vpc.this.id
  availability_zone = local.zone
  cidr_block        = "10.0.0.0/17"
}

resource "aws_subnet" "public" {
  vpc_id            = aws_vpc.this.id
  availability_zone = local.zone
  cidr_block        = "10.0.128.0/24"
}

# EKS wants a second zone.
resource "aws_subnet" "spare" {
  vpc_id            = aws_vpc.this.id
  availability_zone = local.other_zone
  cidr_block        = "10.0.129.0/24"
}

resource "aws_internet_gateway" "this" {
  vpc_id = aws_vpc.this.id
}

resource "aws_eip" "nat" {
  domain = "vpc"
}

resource "aws_nat_gateway" "this" {
  allocation_id = aws_eip.nat.id
  subnet_id     = aws_subnet.public.id
  depends_on    = [aws_internet_gateway.this]
}

resource "aws_route_table" "public" {
  vpc_id = aws_vpc.this.id
  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway.this.id
  }
}

resource "aws_route_table" "nodes" {
  vpc_id = aws_vpc.this.id
  route {
    cidr_block     = "0.0.0.0/0"
    nat_gateway_id = aws_nat_gateway.this.id
  }
}

resource "aws_route_table_association" "of" {
  for_each = {
    public = [aws_subnet.public.id, aws_route_table.public.id]
    nodes  = [aws_subnet.nodes.id, aws_route_table.nodes.id]
  }
  subnet_id      = each.value[0]
  route_table_id = each.value[1]
}

# EFA needs rules that name the group itself, both ways.
resource "aws_security_group" "efa" {
  name   = "${var.name}-efa"
  vpc_id = aws_vpc.this.id

  ingress {
    protocol  = "-1"
    from_port = 0
    to_port   = 0
    self      = true
  }

  egress {
    protocol  = "-1"
    from_port = 0
    to_port   = 0
    self      = true
  }
}
