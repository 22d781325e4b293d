terraform {
  required_providers {
    aws        = { source = "hashicorp/aws" }
    vault      = { source = "hashicorp/vault" }
    postgresql = { source = "hashicorp/postgresql" }
  }
}
provider "aws" { s3_use_path_style = true }
locals {
  trust = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
  read  = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }, { Effect = "Deny", Action = "s3:DeleteBucket", Resource = "*" }] })
}
resource "aws_iam_role" "refactored" {
  name               = "refactored"
  assume_role_policy = local.trust
}
resource "aws_iam_role" "repathed" {
  name                  = "repathed"
  path                  = "/"
  force_detach_policies = true
  assume_role_policy    = local.trust
}
resource "aws_iam_role_policy" "repathed" {
  name   = "read"
  role   = aws_iam_role.repathed.id
  policy = local.read
}
resource "aws_iam_role" "ci" {
  name = "ci"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = "arn:aws:iam::123456789012:root" }, Condition = { Bool = { "aws:MultiFactorAuthPresent" = "true" } } }] })
}
resource "aws_s3_bucket" "logs" { bucket = "logs-old" }
resource "aws_s3_bucket_public_access_block" "logs" {
  bucket              = aws_s3_bucket.logs.id
  block_public_policy = true
}
resource "aws_s3_bucket_policy" "logs" {
  bucket = aws_s3_bucket.logs.id
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Deny", Principal = "*", Action = "s3:*", Resource = "${aws_s3_bucket.logs.arn}/*", Condition = { Bool = { "aws:SecureTransport" = "false" } } }] })
}
resource "vault_policy" "app" {
  name   = "app"
  policy = <<-EOT
    # secrets of the app
    path "secret/app/*" {
      capabilities = ["read"]
    }
  EOT
}
resource "vault_auth_backend" "approle" { type = "approle" }
resource "vault_approle_auth_backend_role" "app" {
  backend        = vault_auth_backend.approle.path
  role_name      = "app"
  token_policies = [vault_policy.app.name]
  token_ttl      = 60
}
resource "postgresql_role" "app" { name = "app" }
resource "postgresql_grant" "app" {
  database    = "postgres"
  role        = postgresql_role.app.name
  schema      = "public"
  object_type = "schema"
  privileges  = ["USAGE"]
}
resource "aws_iam_role_policy" "inline" {
  name   = "read"
  role   = aws_iam_role.refactored.id
  policy = local.read
}
