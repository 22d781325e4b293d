variable "size" {
  default = "large"
}

variable "tier" {
  default = "premium"
}

variable "pinned" {
  default = "new"
}

variable "network" {}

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
  input = false
}

resource "terraform_data" "by_formula" {
  input = sha1(var.network)
}

output "flavour" {
  value = "fancy"
}
