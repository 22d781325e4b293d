variable "state" { type = string }

data "terraform_remote_state" "hub" {
  backend  = "local"
  config   = { path = var.state }
  defaults = { console = "https://default.test", unset = "stays" }
}

locals {
  hub = data.terraform_remote_state.hub.outputs
}

resource "terraform_data" "member" {
  triggers_replace = [local.hub.id]
}

resource "terraform_data" "badge" {
  input = terraform_data.member.id
}

resource "terraform_data" "link" {
  input = { url = local.hub.console, name = local.hub.name, other = local.hub.unset }
}
