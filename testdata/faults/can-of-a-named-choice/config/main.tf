resource "terraform_data" "switch" {
  input = "off"
}

locals {
  choice = terraform_data.switch.output == "on" ? tomap({ key = terraform_data.switch.id }) : tomap({ other = "x" })
}

module "child" {
  source = "./child"
}

resource "terraform_data" "user" {
  input = "${can(local.choice.key)} ${terraform_data.switch.id}"
}

resource "terraform_data" "fallback" {
  input = try(local.choice.key, terraform_data.spare.id)
}

resource "terraform_data" "spare" {}

resource "terraform_data" "module_user" {
  input = "${can(module.child.map.key)} ${terraform_data.switch.id}"
}
