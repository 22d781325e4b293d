variable "whole" {
  type = object({ name = optional(string, "default") })
}

output "whole" {
  value = var.whole
}
