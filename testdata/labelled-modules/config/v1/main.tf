variable "size" {
  default = "small"
}

variable "tier" {
  default = "basic"
}

variable "pinned" {
  default = "old"
}

variable "network" {}

variable "require_mfa" {
  default = false
}

resource "terraform_data" "by_default" {
  input = var.size
}

resource "terraform_data" "by_dropped_input" {
  input = var.tier
}

resource "terraform_data" "pinned" {
  input = var.pinned
}

resource "terraform_data" "mfa" {
  input = var.require_mfa
}

resource "terraform_data" "by_formula" {
  input = md5(var.network)
}

output "flavour" {
  value = "plain"
}
