variable "generation" { type = number }
variable "zones" { type = list(string) }
variable "limits" { type = map(number) }

resource "terraform_data" "hub" {
  triggers_replace = var.generation
  input            = { name = "hub-main" }
}

output "id" { value = terraform_data.hub.id }
output "name" { value = terraform_data.hub.output.name }
output "zones" { value = var.zones }
output "limits" { value = var.limits }

output "token" {
  value     = "CANARY-7f3k9q2m"
  sensitive = true
}
