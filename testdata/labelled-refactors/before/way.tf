locals {
  size = "small"
}

module "way" {
  source = "./way"
  given  = local.size
}

resource "terraform_data" "by_renamed_way" {
  input = module.way.result
}

resource "terraform_data" "retyped" {
  input = ["a"]
}
