include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/hub"
}

inputs = {
  generation = 2
  zones      = ["north", "south", "west"]
  limits     = { cpu = 4, disk = 20 }
}
