variable "whole" {
  type = object({ name = optional(string, "default") })
}

variable "parts" {
  type = object({ name = optional(string, "default") })
}

output "both" {
  value = [var.whole, var.parts]
}
