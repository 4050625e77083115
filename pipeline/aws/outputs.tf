output "usd_per_hour" {
  description = "Of the machines. The control plane, the NAT and the disks are left out."
  value       = var.nodes * local.machine.usd_per_hour
}

output "kubeconfig" {
  description = "It holds no credential: kubectl asks `aws` for a token each time."
  value = yamlencode({
    apiVersion      = "v1"
    kind            = "Config"
    current-context = var.name
    contexts        = [{ name = var.name, context = { cluster = var.name, user = var.name } }]
    clusters = [{
      name = var.name
      cluster = {
        server                     = aws_eks_cluster.this.endpoint
        certificate-authority-data = aws_eks_cluster.this.certificate_authority[0].data
      }
    }]
    users = [{
      name = var.name
      user = {
        exec = {
          apiVersion = "client.authentication.k8s.io/v1beta1"
          command    = "aws"
          args = [
            "eks", "get-token", "--output", "json",
            "--region", data.aws_region.this.region, "--cluster-name", var.name,
          ]
        }
      }
    }]
  })
}

output "manifests" {
  description = "The plugins through which the nodes offer their GPUs and EFA devices."
  value       = file("${path.module}/device-plugins.yaml")
}
