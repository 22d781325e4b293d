# Dynamic blocks over a list that is not known yet, so that the plan calls all of them unknown.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_security_group" "client" {
  name   = "client-${local.release}"
  vpc_id = aws_vpc.main.id

  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_security_group" "server" {
  name   = "server"
  vpc_id = aws_vpc.main.id

  dynamic "ingress" {
    for_each = distinct([for port in local.ports : { port = port, group = aws_security_group.client.id }])

    content {
      protocol        = "tcp"
      from_port       = ingress.value.port
      to_port         = ingress.value.port
      security_groups = [ingress.value.group]
    }
  }
}
