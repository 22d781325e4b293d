variable "github_token" { type = string }
variable "host" { type = string }

resource "terraform_data" "clone" {
  input = "clone ${var.github_token} from ${var.host}"
}

output "signing_key" {
  value = "canary child"
}
