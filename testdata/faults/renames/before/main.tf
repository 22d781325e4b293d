module "mail" {
  source   = "./queue"
  for_each = toset(["in", "out"])
  name     = "mail-${each.key}"
}

module "jobs" {
  source = "./queue"
  count  = 2
  name   = "jobs-${["fast", "slow"][count.index]}"
}

module "audit" {
  source = "./queue"
  name   = "audit"
}

resource "terraform_data" "team" {
  for_each = toset(["red", "blue"])
  input    = "team-${each.key}"
}

resource "terraform_data" "role" {
  for_each = toset(["admin", "viewer"])
  input    = "role-${each.key}"
}

resource "terraform_data" "archive" {
  input = "archive"
}
