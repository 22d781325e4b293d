include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/item"
}

dependency "broken" {
  config_path = "../broken"
}

inputs = {
  first = dependency.broken.outputs.id
}
