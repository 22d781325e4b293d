variable "commit" {
  default = "1111111"
}

provider "aws" {
  default_tags {
    tags = {
      Team = "post"
    }
  }
}

provider "aws" {
  alias = "stamped"

  default_tags {
    tags = { Commit = var.commit }
  }
}

resource "aws_sns_topic" "overrides" {
  name = "overrides"
}

resource "aws_sns_topic" "inherits" {
  name = "inherits"
}

resource "aws_sns_topic" "stamped" {
  provider     = aws.stamped
  name         = "stamped"
  display_name = "Old"
}

resource "aws_ssm_parameter" "rotated" {
  name             = "/rotated"
  type             = "SecureString"
  value_wo         = "CANARY-first-rotated"
  value_wo_version = 1
  tags             = { Cost = "own" }
}

resource "aws_ssm_parameter" "forgotten" {
  name             = "/forgotten"
  type             = "SecureString"
  value_wo         = "CANARY-first-forgotten"
  value_wo_version = 1
  tags             = { Cost = "own" }
}
