variable "connection" {}

resource "terraform_data" "this" { input = sensitive(var.connection) }
