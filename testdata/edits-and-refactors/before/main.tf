variable "stage" { default = "test" }

variable "names" {
  type    = list(string)
  default = ["a"]
}

locals {
  release = 1
  flavour = "small"
}

resource "terraform_data" "retyped" {
  triggers_replace = ["a"]
}

resource "terraform_data" "inline" {
  triggers_replace = var.stage
}

resource "terraform_data" "old_name" {
  input = local.release
}

resource "terraform_data" "reader" {
  triggers_replace = terraform_data.old_name.output
}

resource "terraform_data" "counted" {
  input = local.release
}

module "chosen" {
  source = "./${local.flavour}"
}
