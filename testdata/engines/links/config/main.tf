provider "aws" {
  s3_use_path_style = true
}
variable "pin" {
  sensitive = true
  default   = "q7x"
}
variable "plain" { default = "zq81k" }
variable "external_id" {
  sensitive = true
  default   = "CANARY-external-7"
}
module "net" { source = "./net" }
module "app" {
  source   = "./app"
  for_each = { "a.b" = aws_kms_key.k.arn, c = null }
  name     = replace(each.key, ".", "-")
  key      = each.value
  group    = module.net.group
}
resource "aws_kms_key" "k" { enable_key_rotation = true }
resource "aws_vpc" "logged" { cidr_block = "10.1.0.0/16" }
resource "aws_vpc" "unlogged" { cidr_block = "10.2.0.0/16" }
resource "aws_s3_bucket" "logs" { bucket_prefix = "logs-" }
resource "aws_s3_bucket_public_access_block" "logs" {
  bucket            = aws_s3_bucket.logs.id
  block_public_acls = true
}
resource "aws_s3_bucket" "each" {
  for_each = toset(["a", "b", "c"])
  bucket   = "each.${each.key}.x"
}
resource "aws_s3_bucket_public_access_block" "each" {
  for_each          = { for key, bucket in aws_s3_bucket.each : key => bucket if key != "a" }
  bucket            = each.value.id
  block_public_acls = true
}
locals { vpc = aws_vpc.logged.id }
resource "aws_flow_log" "logged" {
  vpc_id               = local.vpc
  log_destination      = aws_s3_bucket.logs.arn
  log_destination_type = "s3"
  traffic_type         = "ALL"
}
resource "aws_eip" "office" {}
resource "aws_security_group" "dynamic" {
  vpc_id = local.vpc
  dynamic "ingress" {
    for_each = { 21 = "${aws_eip.office.public_ip}/32", 22 = "0.0.0.0/0", 443 = "10.0.0.0/8" }
    content {
      from_port   = ingress.key
      to_port     = ingress.key
      protocol    = "tcp"
      cidr_blocks = [ingress.value]
    }
  }
}
resource "aws_security_group" "sorted" {
  ingress {
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
    cidr_blocks = sort(["${aws_eip.office.public_ip}/32", "0.0.0.0/0"])
  }
}
resource "aws_security_group" "uncounted" {
  dynamic "ingress" {
    for_each = split(",", aws_eip.office.public_ip)
    content {
      from_port   = 22
      to_port     = 22
      protocol    = "tcp"
      cidr_blocks = ["${ingress.value}/32"]
    }
  }
}
resource "random_integer" "port" {
  min = 1024
  max = 2000
}
resource "aws_security_group_rule" "port" {
  security_group_id = module.net.group
  type              = "ingress"
  from_port         = random_integer.port.result
  to_port           = random_integer.port.result
  protocol          = "tcp"
  cidr_blocks       = compact([aws_vpc.logged.ipv6_cidr_block, "0.0.0.0/0"])
}
resource "aws_iam_policy" "constant" {
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:*", Resource = "*" }] })
}
resource "aws_iam_policy" "heredoc" {
  policy = <<-JSON
    {"Version": "2012-10-17", "Statement": [
      {"Effect": "Allow", "Action": "*", "Resource": "*"},
      {"Effect": "Allow", "Action": "s3:GetObject", "Resource": ${jsonencode([for one in aws_s3_bucket.each : "${one.arn}/*"])}}]}
  JSON
}
data "aws_iam_policy_document" "secret" {
  statement {
    actions   = ["*"]
    resources = ["*", aws_kms_key.k.arn]
    condition {
      test     = "StringEquals"
      variable = "sts:ExternalId"
      values   = [var.external_id]
    }
  }
}
resource "aws_iam_policy" "secret_document" { policy = data.aws_iam_policy_document.secret.json }
resource "aws_iam_policy" "secret_inline" {
  policy = jsonencode({ Version = "2012-10-17", Statement = [
  { Effect = "Allow", Action = "*", Resource = ["*", aws_kms_key.k.arn], Condition = { StringEquals = { "sts:ExternalId" = var.external_id } } }] })
}
resource "aws_ssm_parameter" "short" {
  name  = "short"
  type  = "SecureString"
  value = var.plain
}
resource "aws_ssm_parameter" "literal" {
  name  = "literal"
  type  = "SecureString"
  value = "k9z2"
}
resource "aws_ssm_parameter" "write_only" {
  name             = "write-only"
  type             = "SecureString"
  value_wo         = "w0rd9"
  value_wo_version = 1
}
resource "aws_launch_template" "script" {
  user_data = base64encode("#!/bin/sh\nexport DB_PASSWORD=hunt3r\nmount ${aws_s3_bucket.logs.id}\n")
  tags      = { Pin = var.pin, Key = upper(aws_kms_key.k.id), Same = upper(aws_kms_key.k.id), Other = lower(aws_kms_key.k.id) }
}
resource "terraform_data" "awkward" {
  input = { nulls = [null, "a"], nested = [["a"]], script = "cat <<EOF\nx\nEOF\n", id = aws_kms_key.k.id }
}
output "url" { value = "https://${aws_eip.office.public_ip}/" }
