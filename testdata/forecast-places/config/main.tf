resource "terraform_data" "release" {
  input = local.release
}

provider "aws" {
  region = "eu-west-1"
}

provider "aws" {
  alias  = "moving"
  region = local.release == 1 ? "eu-west-2" : "ap-south-1"
  assume_role {
    role_arn = "arn:aws:iam::${local.release == 1 ? "111111111111" : "222222222222"}:role/deploy"
  }
}

locals {
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_role" "steady" {
  name               = "steady"
  assume_role_policy = local.trust
}

resource "aws_iam_role" "moving" {
  provider           = aws.moving
  name               = "moving"
  assume_role_policy = local.trust
}

data "aws_caller_identity" "steady" {
  depends_on = [terraform_data.release]
}

data "aws_caller_identity" "moving" {
  provider   = aws.moving
  depends_on = [terraform_data.release]
}

data "aws_region" "steady" {
  depends_on = [terraform_data.release]
}

data "aws_region" "moving" {
  provider   = aws.moving
  depends_on = [terraform_data.release]
}

data "aws_availability_zones" "steady" {
  depends_on = [terraform_data.release]
}

data "aws_availability_zones" "moving" {
  provider   = aws.moving
  depends_on = [terraform_data.release]
}

resource "terraform_data" "steady" {
  input = {
    account = data.aws_caller_identity.steady.account_id
    region  = data.aws_region.steady.region
    zone    = data.aws_availability_zones.steady.names[0]
  }
}

resource "terraform_data" "moving" {
  input = {
    account = data.aws_caller_identity.moving.account_id
    region  = data.aws_region.moving.region
    zone    = data.aws_availability_zones.moving.names[0]
    role    = aws_iam_role.moving.arn
  }
}

# The read is told to wait for a resource of an unrelated type, and finds what that one makes.
resource "aws_vpc" "extra" {
  count      = local.release
  cidr_block = "10.${count.index}.0.0/16"
}

data "aws_security_groups" "all" {
  depends_on = [aws_vpc.extra]
}

resource "terraform_data" "groups" {
  input = length(data.aws_security_groups.all.ids)
}
