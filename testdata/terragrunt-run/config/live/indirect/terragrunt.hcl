include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/item"
}

locals {
  shared = read_terragrunt_config(find_in_parent_folders("shared.hcl"))
}

dependencies {
  paths = ["../hub"]
}

inputs = merge(
  { first = upper("${local.shared.locals.prefix}-${local.shared.dependency.hub.outputs.id}") },
  { second = local.shared.dependency.hub.outputs.name },
)
