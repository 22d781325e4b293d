# `try` gives up on a value with an unknown in it, so the plan calls all the rules unknown.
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
  name   = "server-${local.release}"
  vpc_id = aws_vpc.main.id

  ingress = try([for port in local.ports : {
    description      = "port ${port}"
    protocol         = "tcp"
    from_port        = port
    to_port          = port
    security_groups  = [aws_security_group.client.id]
    cidr_blocks      = []
    ipv6_cidr_blocks = []
    prefix_list_ids  = []
    self             = null
  }], [])
}
