locals {
  about   = "The shop"
  callers = "0.0.0.0/0"
  targets = "0.0.0.0/0"
  rank    = 110
}

resource "aws_security_group" "web" {
  name_prefix = "web"
  description = local.about
}

resource "aws_security_group_rule" "any_protocol" {
  security_group_id = aws_security_group.web.id
  type              = "egress"
  protocol          = "-1"
  from_port         = -1
  to_port           = -1
  cidr_blocks       = ["10.0.0.0/8"]
}

resource "aws_security_group" "admin" {
  name = "admin"
}

resource "aws_security_group_rule" "https" {
  for_each          = { ingress = local.callers, egress = local.targets }
  security_group_id = aws_security_group.admin.id
  type              = each.key
  protocol          = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = [each.value]
}

resource "aws_vpc" "shop" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_network_acl" "shop" {
  vpc_id = aws_vpc.shop.id
}

resource "aws_network_acl_rule" "https" {
  network_acl_id = aws_network_acl.shop.id
  rule_number    = local.rank
  rule_action    = "allow"
  protocol       = "tcp"
  cidr_block     = "10.0.0.0/8"
  from_port      = 443
  to_port        = 443
}
