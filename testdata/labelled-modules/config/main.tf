resource "terraform_data" "network" {
  triggers_replace = "b"
}

module "upgraded" {
  source = "./v2"

  network = terraform_data.network.id
  pinned  = "old"
}

module "other" {
  source = "./v2"

  network = "fixed"
}

module "local" {
  source = "./local"
}

output "flavour" {
  value = module.upgraded.flavour
}
