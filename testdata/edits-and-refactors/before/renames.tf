data "external" "img" {
  program = ["cat"]
  query   = { version = "one" }
}

resource "terraform_data" "by_query" {
  triggers_replace = data.external.img.result.version
}

module "labels" {
  source = "./names"
  prefix = "a"
}

resource "terraform_data" "by_prefix" {
  triggers_replace = module.labels.name
}

resource "terraform_data" "flagged" {
}

resource "terraform_data" "by_flagged" {
  triggers_replace = terraform_data.flagged.id
}

module "pool" {
  source = "./pool"
  size   = 2
}
