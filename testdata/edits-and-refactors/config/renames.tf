data "external" "image" {
  program = ["cat"]
  query   = { version = "two" }
}

resource "terraform_data" "by_query" {
  triggers_replace = data.external.image.result.version
}

module "names" {
  source = "./names"
  prefix = "b"
}

resource "terraform_data" "by_prefix" {
  triggers_replace = module.names.name
}

resource "terraform_data" "flagged" {
  count = 1
}

resource "terraform_data" "by_flagged" {
  triggers_replace = terraform_data.flagged[0].id
}

module "workers" {
  source = "./pool"
  size   = 1
}

moved {
  from = module.pool
  to   = module.workers
}
