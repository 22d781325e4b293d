variable "v0" {
  type = any
}

variable "v1" {
  type = set(string)
}

variable "v2" {
  type = string
  default = "fallback"
  nullable = false
}

resource "terraform_data" "s3" {
  input = format("%-40s|%.3s|%v", "%{ for x in toset(tolist(var.v1)) }${x},%{ endfor }", "a", [for x in var.v1 : x])
}

locals {
  l4 = tomap({ a = "a", b = "a", c = var.v2 })
}

resource "terraform_data" "r5" {
  for_each = { a = replace("pre-b", "-", "_"), b = var.v2 }
  input = [for k, x in { a = each.key, b = each.value, c = var.v2 } : { k = k, v = x }]
}

locals {
  l6 = indent(2, "a\n${replace("<é & \"q\">", "-", "_")}")
}

output "o7" {
  value = replace("a-@-b", "@", terraform_data.r5["a"].id)
}

output "o8" {
  value = flatten([(true ? [{ k = "p", v = "1" }] : terraform_data.r5["a"].output), []])
}
