include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "${find_in_parent_folders("modules")}/item"
}

inputs = {
  first  = values.image
  second = basename(get_terragrunt_dir())
}
