resource "random_pet" "base" {}

resource "random_pet" "name" {
  for_each = toset(["it's", "other"])
  prefix   = random_pet.base.id
}

resource "random_pet" "unrelated" {}

module "child" {
  source = "./child"
  for_each = merge(
    { (random_pet.name["it's"].id) = random_pet.unrelated.id },
    { (random_pet.base.id) = 1 },
  )
}

resource "terraform_data" "after" {
  input = module.child
}

resource "terraform_data" "optional" {
  count = random_pet.base.id != null ? 1 : 0
}

data "terraform_remote_state" "later" {
  count   = length(compact([random_pet.base.id])) - 1
  backend = "local"
}
