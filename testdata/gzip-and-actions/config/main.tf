terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}

variable "token" {
  default   = "CANARY-language-token"
  sensitive = true
}

resource "terraform_data" "release" {
  input = { number = local.release, zone = "north", token = var.token }
}

resource "terraform_data" "host" {
  triggers_replace = local.release
}

resource "terraform_data" "plain" {
  input = { number = local.release, zone = "north" }
}

resource "terraform_data" "boot" {
  input = base64gzip(templatefile("${abspath(path.module)}/boot.tftpl", { host = terraform_data.host.id }))
}

resource "terraform_data" "steady_boot" {
  input = base64gzip("zone=${terraform_data.plain.output.zone}\n")
}

resource "terraform_data" "variables" {
  input = provider::terraform::encode_tfvars({ zone = terraform_data.plain.output.zone })
}

# The holes bring quotes and commas, so each list gets five members.
resource "terraform_data" "lists" {
  input = <<-EOT
    {
      "host": "${terraform_data.host.id}",
      "quoted": ["${join("\",\"", split("-", terraform_data.host.id))}"],
      "bare": [${join(",", formatlist("%q", split("-", terraform_data.host.id)))}]
    }
  EOT
}

action "local_command" "announce" {
  for_each = toset(["ops", "dev"])
  config {
    command   = "echo"
    arguments = ["${each.key}: host ${terraform_data.host.id}", "${terraform_data.release.output.token}-${terraform_data.host.id}"]
  }
}

resource "terraform_data" "server" {
  input = local.release
  lifecycle {
    action_trigger {
      events  = [after_update]
      actions = [action.local_command.announce["ops"]]
    }
  }
}
