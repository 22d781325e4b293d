variable "owner" { type = string }
variable "first" { type = string }

variable "second" {
  type    = string
  default = "none"
}

resource "terraform_data" "first" {
  input = { owner = var.owner, value = var.first }
}

resource "terraform_data" "second" {
  input = var.second
}

resource "terraform_data" "owner" {
  input = terraform_data.first.output.owner
}

output "first_id" { value = terraform_data.first.id }
