variable "callers" {
  type      = set(string)
  sensitive = true
}
variable "door_code" {
  default   = "made-up-4711-door"
  sensitive = true
}
variable "flags" { type = map(string) }
variable "ports" { type = any }

resource "null_resource" "document" {
  triggers = { config = jsonencode({ for key in var.callers : key => "allow" }) }
}

resource "null_resource" "map" {
  triggers = { for key in var.callers : key => "allow" }
}

resource "terraform_data" "members" {
  triggers_replace = yamlencode({ gateway = { callers = [for key in var.callers : { name = key, role = "reader" }] } })
}

resource "terraform_data" "plain" {
  triggers_replace = jsonencode({
    env   = [for name, value in merge(var.flags, { DOOR = var.door_code }) : { name = name, value = value }]
    ports = var.ports
  })
}
