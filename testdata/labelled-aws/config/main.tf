variable "commit" {
  default = "1111111"
}

provider "aws" {
  default_tags {
    tags = {
      Team = "post"
      Cost = "general"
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
  tags = { Cost = "parcels" }
}

resource "aws_sns_topic" "inherits" {
  name = "inherits"
}

resource "aws_sns_topic" "stamped" {
  provider     = aws.stamped
  name         = "stamped"
  display_name = "New"
}

resource "aws_ssm_parameter" "rotated" {
  name             = "/rotated"
  type             = "SecureString"
  value_wo         = "CANARY-second-rotated"
  value_wo_version = 2
  tags             = { Cost = "own" }
}

resource "aws_ssm_parameter" "forgotten" {
  name             = "/forgotten"
  type             = "SecureString"
  value_wo         = "CANARY-second-forgotten"
  value_wo_version = 1
  tags             = { Cost = "own" }
}

resource "aws_sns_topic_policy" "by_document" {
  arn    = aws_sns_topic.overrides.arn
  policy = data.aws_iam_policy_document.publish.json
}

resource "aws_iam_policy" "by_local" {
  name   = "by-local"
  policy = local.read_all
}
