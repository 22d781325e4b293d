resource "random_pet" "name" {}

import {
  to = random_string.one
  id = random_pet.name.id
}

resource "random_string" "one" {
  length = 8
}

import {
  for_each = toset([random_pet.name.id])
  to       = random_string.many[each.key]
  id       = each.key
}

resource "random_string" "many" {
  for_each = toset(["a"])
  length   = 8
}
