include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/item"
}

dependency "indirect" {
  config_path = "../indirect"
}

dependency "hub" {
  config_path = "../hub"
}

inputs = {
  first  = dependency.indirect.outputs.first_id
  second = dependency.hub.outputs.name
}
