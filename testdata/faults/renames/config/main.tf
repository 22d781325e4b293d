module "post" {
  source   = "./queue"
  for_each = toset(["in", "out"])
  name     = "mail-${each.key}"
}

module "jobs" {
  source   = "./queue"
  for_each = toset(["fast", "slow"])
  name     = "jobs-${each.key}"
}

module "audit" {
  source = "./queue"
  count  = 1
  name   = "audit"
}

resource "terraform_data" "group" {
  for_each = toset(["red", "blue"])
  input    = "team-${each.key}"
}

resource "terraform_data" "role" {
  for_each = toset(["viewer"])
  input    = "role-${each.key}"
}

resource "terraform_data" "owner" {
  input = "role-admin"
}

module "store" {
  source = "./store"
}
