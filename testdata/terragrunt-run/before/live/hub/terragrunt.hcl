include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/hub"
}

inputs = {
  generation = 1
  zones      = ["north", "south"]
  limits     = { cpu = 4 }
}
