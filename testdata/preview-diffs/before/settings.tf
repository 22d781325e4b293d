locals {
  release = "v1"
  port    = 443
  actions = ["s3:GetObject"]
  suffix  = "/*"
}
