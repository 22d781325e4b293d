variable "name" {
  type = string

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{2,30}$", var.name))
    error_message = "A name has lower-case letters, digits and hyphens."
  }
}

locals {
  label = "label-${var.name}"
}

resource "terraform_data" "label" {
  input = local.label
}
