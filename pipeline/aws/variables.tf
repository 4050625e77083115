# llmsim gives the first three. Give others as TF_VAR_NAME, or in terraform.tfvars beside this file.

variable "name" {
  description = "The run's id, which names and tags all that is made."
  type        = string
}

variable "system" {
  description = "The system's name in llmsim, which is a key of `machines`."
  type        = string
}

variable "nodes" {
  description = "How many machines to start."
  type        = number
}

variable "machines" {
  description = "By system, its instance type and what one costs."
  type        = map(object({ type = string, usd_per_hour = number }))
  # On demand in us-east-1, from instances.vantage.sh in December 2025. Other regions cost more.
  default = {
    h100-sxm = { type = "p5.48xlarge", usd_per_hour = 55.04 }
    h200-sxm = { type = "p5en.48xlarge", usd_per_hour = 63.30 }
  }
}

variable "zone" {
  description = "The availability zone of the machines. Null takes the first that offers them."
  type        = string
  default     = null
}

variable "capacity_reservation" {
  description = "The id of an on-demand capacity reservation in that zone."
  type        = string
  default     = null
}

variable "api_cidrs" {
  description = "From where the Kubernetes API can be reached. It always asks for an AWS identity."
  type        = list(string)
  default     = ["0.0.0.0/0"]
}
