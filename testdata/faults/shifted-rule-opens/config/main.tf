locals {
  shifted = [
    { port = 443, from = "0.0.0.0/0" },
  ]
  widened = [
    { port = 5432, from = "0.0.0.0/0" },
  ]
}

resource "aws_security_group" "web" {
  name = "web"
}

resource "aws_security_group_rule" "shifted" {
  count             = length(local.shifted)
  type              = "ingress"
  security_group_id = aws_security_group.web.id
  protocol          = "tcp"
  from_port         = local.shifted[count.index].port
  to_port           = local.shifted[count.index].port
  cidr_blocks       = [local.shifted[count.index].from]
}

resource "aws_security_group_rule" "widened" {
  count             = length(local.widened)
  type              = "ingress"
  security_group_id = aws_security_group.web.id
  protocol          = "tcp"
  from_port         = local.widened[count.index].port
  to_port           = local.widened[count.index].port
  cidr_blocks       = [local.widened[count.index].from]
}
