variable "given" {}

output "result" {
  value = var.given
}
