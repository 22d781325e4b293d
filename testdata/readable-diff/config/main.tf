# Edits that Terraform's own diff buries or overstates.

resource "terraform_data" "this" {
  for_each = local.inputs
  input    = each.value
}

locals {
  settings = join("", [for n in range(20) : "option_${n} = ${n == 9 ? local.ninth : "on"}\n"])
}
