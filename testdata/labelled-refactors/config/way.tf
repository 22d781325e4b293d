locals {
  size = "large"
}

module "way" {
  source = "./way"
  taken  = local.size
}

resource "terraform_data" "by_renamed_way" {
  input = module.way.result
}

resource "terraform_data" "retyped" {
  input = tolist(["a"])
}
