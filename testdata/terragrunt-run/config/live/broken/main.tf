variable "size" { type = number }

resource "terraform_data" "disk" {
  input = var.size

  lifecycle {
    precondition {
      condition     = var.size > 0
      error_message = "The size must be positive."
    }
  }
}

output "id" { value = terraform_data.disk.id }
