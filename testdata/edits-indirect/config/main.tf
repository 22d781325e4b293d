provider "aws" {
  region = "eu-west-2"
}

data "aws_region" "here" {}

resource "terraform_data" "by_region" {
  for_each = toset([data.aws_region.here.region])
}

data "external" "command" {
  program = ["sh", "-c", "cat ${path.module}/answer.json"]
}

resource "terraform_data" "by_command" {
  input = data.external.command.result.answer
}

resource "terraform_data" "by_override" {
  input = "plain"
}

resource "terraform_data" "replaced" {
  triggers_replace = 2
}

resource "terraform_data" "by_coarseness" {
  input = matchkeys(["same", terraform_data.replaced.id], ["a", "b"], ["a"])
}
