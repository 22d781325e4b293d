# Secrets that reach an unknown value, where only a preview could give them away.

variable "token" {
  sensitive = true
}

variable "short" {
  sensitive = true
}

resource "aws_subnet" "new" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}

locals {
  id = aws_subnet.new.id
}

# `try` makes the whole map one unknown, and the plan does not mark it.
resource "aws_sqs_queue" "jobs" {
  name = "jobs"
  tags = try({ Team = "payments", Subnet = local.id, Token = var.token, Derived = lower(var.short) }, {})
}

resource "terraform_data" "short" {
  input = var.short
}

resource "terraform_data" "routes" {
  for_each = {
    through_output = "${terraform_data.short.output}:${local.id}"
    template       = templatefile("${path.module}/settings.tftpl", { token = var.token, id = local.id })
    file           = "${file("${path.module}/key.txt")} ${local.id}"
    decoded_file   = "${split("-", file("${path.module}/key.txt"))[0]} ${local.id}"
    base64         = base64encode("token=${var.token} ${local.id}")
    yaml           = yamlencode({ short = var.short, id = local.id })
    key            = try({ (var.short) = local.id }, {})
    replaced       = replace("@ ${local.id}", "@", var.short)
  }

  input = each.value
}

check "token" {
  assert {
    condition     = length(var.token) > 40
    error_message = "${nonsensitive(var.token)} is too short."
  }
}
