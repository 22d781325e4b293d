variable "v0" {
  type = string
}

variable "v1" {
  type = string
}

variable "v2" {
  type = string
}

locals {
  l3 = distinct([{ k = var.v1, v = var.v2 }])
}

locals {
  l4 = replace("pre-${var.v2}", "-", "_")
}

output "o5" {
  value = base64encode(coalesce("", var.v1, "z"))
}

output "o6" {
  value = concat([for x in [local.l4, "a"] : x if false], [local.l4])
}
