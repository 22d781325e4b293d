variable "db_password" { type = string }
variable "jwt_secret" { type = string }
variable "database" { type = string }
variable "settings" { type = map(string) }
variable "licence" { type = string }
variable "api_tokens" { type = list(string) }
variable "token_ttl" { default = "3600s" }
variable "secret_name" { default = "shop/prod/db-2024" }

locals {
  admin_pass = "canary local"
  config     = yamldecode(file("config.yaml"))
  env = [
    { name = "LOG_LEVEL", value = "debug" },
    { name = "SESSION_SECRET", value = "canary pair" },
  ]
}

module "child" {
  source       = "./child"
  github_token = "canary argument"
  host         = terraform_data.net.id
}

resource "terraform_data" "net" {}

resource "terraform_data" "names" {
  input = join(" ", [
    "net=${terraform_data.net.id}",
    var.db_password,
    upper(var.jwt_secret),
    var.database,
    var.api_tokens[0],
    local.admin_pass,
    module.child.signing_key,
    var.db_password != "" ? "with-login" : "anonymous",
    var.token_ttl,
    var.secret_name,
  ])
}

resource "terraform_data" "keys" {
  input = jsonencode({
    net      = terraform_data.net.id
    env      = local.env
    flags    = [for key, value in var.settings : "${key}/${value}"]
    database = values(local.config.database)
  })
}

resource "terraform_data" "script" {
  input = "export REGION=eu-west-1\nexport API_TOKEN=canary-literal\nrun ${terraform_data.net.id}\n"
}

resource "terraform_data" "folder" {
  input = "net=${terraform_data.net.id} ${file("secrets/agent.txt")}"
}

resource "terraform_data" "encrypted" {
  input = "net=${terraform_data.net.id} ${file("notes.txt")} ${var.licence} ${local.site}"
}

output "root_password" {
  value = "canary output ${terraform_data.net.id}"
}
