variable "db_password" {}
variable "login" { sensitive = true }

resource "terraform_data" "copied" {
  input = "mysql -h db -u app -p${var.db_password}"
}

resource "terraform_data" "escaped" {
  input = "run --pw ${replace(var.db_password, "$", "$$")}"
}

resource "terraform_data" "is_set" {
  input = var.db_password == "" ? "without login" : "with a login"
}

resource "terraform_data" "new" {
  input = "psql -W ${var.db_password}"
}

resource "terraform_data" "login" {
  input = var.login
}
