provider "tls" {
  alias = "far"

  proxy {
    url = module.child.id
  }
}

module "child" {
  source    = "./child"
  providers = { tls = tls.far }
}

variable "size" {
  default = 1

  validation {
    condition     = var.size < local.limit
    error_message = "It is too large."
  }
}

locals {
  limit = var.size * 2
}
