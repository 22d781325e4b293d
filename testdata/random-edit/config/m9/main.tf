variable "v0" {
  type = object({ l = optional(list(string), ["dl"]), o = optional(object({ s = optional(string, "ds") }), {}) })
}

variable "v1" {
  type = any
}

variable "v2" {
  type = list(string)
}

locals {
  l3 = "%{ if contains(var.v2, var.v0.o.s) }${var.v0.o.s}%{ else }no %{~ endif }"
}

locals {
  l4 = merge(var.v1, (var.v0.o.s == local.l3) ? { c = jsonencode({ a = var.v0.o.s, n = 1, t = true, z = null }) } : {})
}

module "m5" {
  source = "./m5"
  count = 2
  v0 = "%{ for k, x in local.l4 }${k}=${x};%{ endfor }"
  v1 = jsonencode("x,y/z")
  v2 = "pre-${var.v0.o.s}"
}

output "o6" {
  value = "x,y/z"
}

output "o7" {
  value = yamldecode(yamlencode(jsondecode(jsonencode(var.v1))))
}
