dependency "hub" {
  config_path = "./hub"
}

locals {
  prefix = "edge"
}
