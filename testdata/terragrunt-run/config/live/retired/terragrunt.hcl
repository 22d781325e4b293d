include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/item"
}

exclude {
  if      = true
  actions = ["all"]
}

inputs = {
  first = "old"
}
