include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/item"
}

dependency "zones" {
  config_path = "../zones"
}

inputs = {
  first = dependency.zones.outputs.names
}
