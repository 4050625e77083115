# Makes nothing but lines in the file `events`. Files beside it make it wait or fail.

terraform {
  required_providers {
    null = { source = "hashicorp/null" }
  }
}

variable "name" { type = string }
variable "nodes" { type = number }
variable "kubeconfig" { default = "" }
variable "password" { default = "" }

resource "null_resource" "machines" {
  triggers = { name = var.name }

  provisioner "local-exec" {
    command     = "echo made >>events; echo \"logging in with $PASSWORD\""
    environment = { PASSWORD = var.password }
  }

  provisioner "local-exec" {
    when    = destroy
    command = "for i in $(seq 600); do test -e slow-destroy || break; touch waiting; sleep 0.1; done; test ! -e fail-destroy && echo destroyed >>events"
  }
}

resource "null_resource" "software" {
  provisioner "local-exec" {
    command = "for i in $(seq 600); do test -e slow-apply || break; touch waiting; sleep 0.1; done; test ! -e fail-apply"
  }

  depends_on = [null_resource.machines]
}

output "usd_per_hour" { value = 600 * var.nodes }
output "kubeconfig" { value = var.kubeconfig }
output "manifests" {
  value = jsonencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "from-the-module" } })
}
