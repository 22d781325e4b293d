variable "taken" {}

output "result" {
  value = var.taken
}
