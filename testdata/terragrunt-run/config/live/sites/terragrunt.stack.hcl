locals {
  image = "site:2"
}

unit "alpha" {
  source = "../../catalog/site"
  path   = "alpha"
  values = { image = local.image }
}

unit "beta" {
  source = "../../catalog/site"
  path   = "beta"
  values = { image = local.image }
}

unit "gamma" {
  source = "../../catalog/site"
  path   = "gamma"
  values = { image = local.image }
}

unit "delta" {
  source = "../../catalog/site"
  path   = "delta"
  values = { image = local.image }
}

unit "omega" {
  source = "../../catalog/site"
  path   = "omega"
  values = { image = "site:3" }
}
