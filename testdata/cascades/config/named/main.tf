variable "in" { type = object({ name = string, other = optional(string, "o") }) }
resource "terraform_data" "uses_name" { input = upper(var.in.name) }
resource "terraform_data" "uses_other" { input = var.in.other }
output "name" { value = "${var.in.name}!" }
