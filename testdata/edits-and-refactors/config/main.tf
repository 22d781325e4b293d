variable "stage" { default = "test" }

variable "names" {
  type    = list(string)
  default = ["a"]
}

locals {
  release = 2
  flavour = "large"
}

resource "terraform_data" "retyped" {
  triggers_replace = var.names
}

module "extracted" {
  source = "./extracted"
  stage  = var.stage
}

resource "terraform_data" "new_name" {
  input = local.release
}

resource "terraform_data" "reader" {
  triggers_replace = terraform_data.new_name.output
}

resource "terraform_data" "counted" {
  count = 1
  input = local.release
}

module "chosen" {
  source = "./${local.flavour}"
}
