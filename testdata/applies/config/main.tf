variable "release" {}
variable "token" {
  sensitive = true
  default   = "CANARY-token-41"
}
variable "licence_key" { default = "k7q2" }

resource "terraform_data" "kept" { input = "kept" }

resource "terraform_data" "settings" { input = { name = "web", release = var.release } }

# Its input is unknown, and turns out unchanged.
resource "terraform_data" "idle" { input = terraform_data.settings.output.name }

resource "terraform_data" "key" { triggers_replace = var.release }

resource "terraform_data" "agent" {
  input = {
    start = "agent --key ${terraform_data.key.id} --licence ${var.licence_key}"
    login = "${var.token}@${terraform_data.key.id}"
    key   = terraform_data.key.id
  }
}

resource "terraform_data" "migration" {
  triggers_replace = terraform_data.key.id
  provisioner "local-exec" { command = "echo CANARY-in-the-error; eval \"$MIGRATION\"" }
}

resource "terraform_data" "server" { triggers_replace = terraform_data.migration.id }

resource "terraform_data" "pool" {
  triggers_replace = var.release
  lifecycle { create_before_destroy = true }
}

resource "terraform_data" "route" { input = [terraform_data.pool.id, terraform_data.server.id] }

output "key" { value = terraform_data.key.id }
