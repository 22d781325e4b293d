locals {
  release = "v2"
  port    = 8443
  actions = ["s3:GetObject", "s3:PutObject"]
  suffix  = ""
}
