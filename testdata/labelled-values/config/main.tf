variable "image" {}
variable "zone" {}

locals {
  size = {
    default = "medium"
    prod    = "xlarge"
  }

  unused = "b"

  greeting = "hi"

  ignored = "two"

  first_reason = true

  second_reason = true

  suffix = "y"

  adopted = ["kept"]
}

resource "terraform_data" "by_workspace" {
  input = local.size[terraform.workspace]
}

resource "terraform_data" "by_image" {
  input = var.image
}

resource "terraform_data" "by_zone" {
  triggers_replace = var.zone
}

resource "terraform_data" "provisioned" {
  triggers_replace = var.zone

  provisioner "local-exec" {
    command = "echo ${local.greeting}"
  }
}

resource "terraform_data" "ignoring" {
  input = local.ignored

  lifecycle {
    ignore_changes = [input]
  }
}

resource "terraform_data" "either_and_another" {
  input = "${local.first_reason || local.second_reason} ${local.suffix}"
}

resource "terraform_data" "imported" {
  for_each = toset(["kept"])
}

import {
  for_each = toset(local.adopted)
  to       = terraform_data.imported[each.key]
  id       = "id-${each.key}"
}
