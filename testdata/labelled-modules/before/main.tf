resource "terraform_data" "network" {
  triggers_replace = "a"
}

module "upgraded" {
  source = "./v1"

  tier = "basic"

  network = terraform_data.network.id
}

module "other" {
  source = "./v1"

  network = "fixed"
  require_mfa = true
}

module "local" {
  source = "./local"
  zone   = "a"
}

output "flavour" {
  value = module.upgraded.flavour
}
