variable "release" { default = 2 }
variable "reports" { default = "https://CANARY11aa22bb@reports.example.com/1" }

resource "random_id" "key" {
  byte_length = 16
  keepers     = { release = var.release }
}

resource "random_string" "password" {
  length  = 20
  special = false
}

resource "random_id" "suffix" { byte_length = 4 }

resource "terraform_data" "login" {
  input = {
    key      = sensitive(random_id.key.hex)
    password = sensitive("${random_string.password.result}aA1!")
    database = sensitive("server=db-${random_id.suffix.hex}.example.com")
  }
}

resource "terraform_data" "manifest" {
  input = { apiVersion = "v1", kind = "Secret", data = { url = "CANARY33cc44dd" } }
}

resource "terraform_data" "chart" {
  input = { release = var.release, set = [{ name = "db.auth.password", value = "CANARY55ee66ff" }] }
}

resource "terraform_data" "values" { input = yamlencode({ ids = [random_id.key.dec], size = length(random_id.key.id) }) }

resource "terraform_data" "reports" {
  count = 0
  input = var.reports
}

module "off" {
  count      = 0
  source     = "./mod"
  connection = "CANARY77gg88hh"
}
