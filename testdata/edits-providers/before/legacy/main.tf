variable "owner" {}

provider "aws" {
  default_tags {
    tags = { Owner = var.owner }
  }
}

provider "aws" {
  alias = "audit"

  default_tags {
    tags = { Kept = "1 year" }
  }
}

resource "aws_sns_topic" "own" {
  name = "own"
}

resource "aws_sns_topic" "audit" {
  provider = aws.audit
  name     = "audit"
}
