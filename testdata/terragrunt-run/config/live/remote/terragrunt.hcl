include "root" {
  path = find_in_parent_folders("root.hcl")
}

dependencies {
  paths = ["../hub"]
}

inputs = {
  state = "${get_terragrunt_dir()}/../../state/hub.tfstate"
}
