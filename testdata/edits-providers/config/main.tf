provider "aws" {
  default_tags {
    tags = { Team = "search" }
  }
}

resource "aws_sns_topic" "root" {
  name = "root"
}

module "legacy" {
  source = "./legacy"
  owner  = "payments"
}
