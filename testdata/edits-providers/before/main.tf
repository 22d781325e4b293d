resource "aws_sns_topic" "root" {
  name = "root"
}

module "legacy" {
  source = "./legacy"
  owner  = "billing"
}
