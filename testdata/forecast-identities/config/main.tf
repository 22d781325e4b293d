provider "aws" {
  region = "eu-west-1"
}

resource "terraform_data" "release" {
  input = { release = local.release, host = "API", table = "orders", action = "s3:GetObject" }
}

resource "aws_iam_role" "app" {
  name = "app"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_policy" "read" {
  count  = 2
  name   = "read-${count.index}"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:ListBucket", Resource = "*" }] })
}

# No table says what these ids are made of.
resource "aws_iam_role_policy_attachment" "steady" {
  role       = aws_iam_role.app.name
  policy_arn = aws_iam_policy.read[0].arn
  lifecycle {
    replace_triggered_by = [terraform_data.release]
  }
}

resource "aws_iam_user" "app" {
  name = "app"
}

resource "aws_iam_role_policy_attachment" "edited" {
  role       = aws_iam_role.other.name
  policy_arn = aws_iam_policy.read[local.release - 1].arn
}

resource "aws_iam_role" "other" {
  name               = "other"
  assume_role_policy = aws_iam_role.app.assume_role_policy
}

resource "aws_iam_user_policy_attachment" "steady" {
  user       = aws_iam_user.app.name
  policy_arn = aws_iam_policy.read[0].arn
  lifecycle {
    replace_triggered_by = [terraform_data.release]
  }
}

# The provider rewrites each of these values.
resource "aws_ecs_task_definition" "app" {
  count  = local.release
  family = "app-${count.index}"
  container_definitions = jsonencode([{
    name        = "app"
    image       = "app:${local.release}"
    memory      = 128
    command     = ["serve", "--all"]
    environment = [{ name = "TABLE", value = terraform_data.release.output.table }, { Name = "ID", Value = terraform_data.new.id }]
  }])
}

resource "terraform_data" "new" {
  triggers_replace = local.release
}

resource "aws_iam_policy" "spaced" {
  count  = local.release
  name   = "spaced-${count.index}"
  policy = <<-EOT
    {
      "Version": "2012-10-17",
      "Statement": [{ "Effect": "Allow", "Action": ["${terraform_data.release.output.action}"], "Resource": "*" }]
    }
  EOT
}

resource "aws_route53_zone" "main" {
  name = "example.test"
}

resource "aws_route53_record" "api" {
  count   = local.release - 1
  zone_id = aws_route53_zone.main.zone_id
  name    = "${terraform_data.release.output.host}.example.test."
  type    = "A"
  ttl     = 60
  records = ["192.0.2.1"]
}

resource "aws_cloudwatch_event_rule" "spaced" {
  count         = local.release - 1
  name          = "spaced"
  event_pattern = "{ \"source\": [ \"${terraform_data.release.output.table}\" ] }"
}
