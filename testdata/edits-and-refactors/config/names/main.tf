variable "prefix" {}

output "name" {
  value = "${var.prefix}-app"
}
