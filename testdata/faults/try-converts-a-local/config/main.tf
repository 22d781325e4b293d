resource "terraform_data" "port" {}

resource "terraform_data" "fallback" {}

locals {
  port = upper(terraform_data.port.id)
}

# The id is no number, so the apply takes the fallback.
resource "terraform_data" "user" {
  input = try(tonumber(local.port), terraform_data.fallback.id)
}
