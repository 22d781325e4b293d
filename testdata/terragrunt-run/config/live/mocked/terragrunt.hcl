include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/item"
}

dependency "hub" {
  config_path                            = "../hub"
  mock_outputs                           = { console = "https://mock.test", name = "mock", limits = { cpu = 1, disk = 1 } }
  mock_outputs_merge_strategy_with_state = "deep_map_only"
}

inputs = {
  first  = "${dependency.hub.outputs.console} ${dependency.hub.outputs.token}"
  second = "cpu ${dependency.hub.outputs.limits.cpu}"
}
