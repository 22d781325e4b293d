include "root" {
  path = find_in_parent_folders("root.hcl")
}

dependency "hub" {
  config_path = "../hub"
}

inputs = {
  zones  = dependency.hub.outputs.zones
  hub_id = dependency.hub.outputs.id
}
