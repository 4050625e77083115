# An EKS cluster of GPU machines joined by EFA, for `llmsim cluster run --provision`.
# It has been validated, and never applied. The region and the credentials are the environment's,
# and kubectl needs the program `aws`. The nodes can pull images from the account's ECR.

terraform {
  required_version = ">= 1.6"
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.46"
    }
  }
}

provider "aws" {
  default_tags {
    tags = local.tags
  }
}

locals {
  tags    = { llmsim-run = var.name }
  machine = lookup(var.machines, var.system, { type = "unknown", usd_per_hour = 0 })
  policies = {
    cluster = ["AmazonEKSClusterPolicy"]
    node    = ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly"]
  }
}

data "aws_partition" "this" {}

data "aws_region" "this" {}

data "aws_ec2_instance_type" "gpu" {
  instance_type = local.machine.type

  lifecycle {
    precondition {
      condition     = contains(keys(var.machines), var.system)
      error_message = "The variable `machines` has no instance type for ${var.system}."
    }
  }
}

resource "aws_iam_role" "of" {
  for_each = { cluster = "eks.amazonaws.com", node = "ec2.amazonaws.com" }
  name     = "${var.name}-${each.key}"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = each.value } }]
  })
}

resource "aws_iam_role_policy_attachment" "of" {
  for_each   = transpose(local.policies)
  role       = aws_iam_role.of[one(each.value)].name
  policy_arn = "arn:${data.aws_partition.this.partition}:iam::aws:policy/${each.key}"
}

resource "aws_eks_cluster" "this" {
  name     = var.name
  role_arn = aws_iam_role.of["cluster"].arn

  access_config {
    authentication_mode                         = "API"
    bootstrap_cluster_creator_admin_permissions = true
  }

  vpc_config {
    subnet_ids              = [aws_subnet.nodes.id, aws_subnet.spare.id]
    endpoint_private_access = true
    public_access_cidrs     = var.api_cidrs
  }

  depends_on = [aws_iam_role_policy_attachment.of]
}

resource "aws_placement_group" "nodes" {
  name     = var.name
  strategy = "cluster"
}

resource "aws_launch_template" "nodes" {
  name = var.name

  block_device_mappings {
    device_name = "/dev/xvda"
    ebs {
      volume_size = 300
      volume_type = "gp3"
      encrypted   = true
    }
  }

  # One hop keeps the pods from the machine's credentials.
  metadata_options {
    http_tokens                 = "required"
    http_put_response_hop_limit = 1
  }

  dynamic "network_interfaces" {
    for_each = range(data.aws_ec2_instance_type.gpu.maximum_network_cards)
    iterator = card
    content {
      network_card_index    = card.value
      device_index          = card.value == 0 ? 0 : 1
      interface_type        = card.value == 0 ? "efa" : "efa-only"
      delete_on_termination = true
      security_groups = [
        aws_security_group.efa.id,
        aws_eks_cluster.this.vpc_config[0].cluster_security_group_id,
      ]
    }
  }

  # A reservation has its own placement.
  dynamic "placement" {
    for_each = var.capacity_reservation == null ? [aws_placement_group.nodes.name] : []
    content {
      group_name = placement.value
    }
  }

  dynamic "capacity_reservation_specification" {
    for_each = var.capacity_reservation[*]
    iterator = reservation
    content {
      capacity_reservation_target {
        capacity_reservation_id = reservation.value
      }
    }
  }

  tag_specifications {
    resource_type = "instance"
    tags          = local.tags
  }
}

resource "aws_eks_node_group" "gpus" {
  cluster_name    = aws_eks_cluster.this.name
  node_group_name = "gpus"
  node_role_arn   = aws_iam_role.of["node"].arn
  subnet_ids      = [aws_subnet.nodes.id]
  ami_type        = "AL2023_x86_64_NVIDIA"
  instance_types  = [local.machine.type]

  scaling_config {
    min_size     = var.nodes
    max_size     = var.nodes
    desired_size = var.nodes
  }

  launch_template {
    id      = aws_launch_template.nodes.id
    version = aws_launch_template.nodes.latest_version
  }

  depends_on = [aws_route_table_association.of]
}
