include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/item"
}

dependency "hub" {
  config_path = "../hub"
}

inputs = {
  first  = run_cmd("--terragrunt-quiet", "echo", dependency.hub.outputs.id)
  second = dependency.hub.outputs.token
}
