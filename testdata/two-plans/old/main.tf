# Applying old/ and new/ does something else for each altered_* block, and the same for each same_* block.

provider "aws" {
  region = "eu-west-1"
}

provider "aws" {
  alias  = "team"
  region = "eu-west-1"
  dynamic "assume_role" {
    for_each = ["111111111111"]
    content {
      role_arn = "arn:aws:iam::${assume_role.value}:role/deploy"
    }
  }
}

variable "token" {
  ephemeral = true
  default   = "CANARY-ephemeral-1"
}

resource "terraform_data" "source" {
  input = { text = "One", number = 3, list = ["b", "a"] }
}

resource "random_password" "db" {
  length = 20
}

locals {
  text = terraform_data.source.output.text
  list = terraform_data.source.output.list
}

resource "terraform_data" "altered_function" {
  input = upper(local.text)
}

resource "terraform_data" "altered_loop" {
  input = [for one in local.list : one if one != "a"]
}

resource "terraform_data" "altered_secret_script" {
  input = "PGPASSWORD=${random_password.db.result} psql -c 'SELECT 1'"
}

resource "terraform_data" "altered_yaml_comment" {
  input = "#cloud-config\npackages:\n  - nginx\nruncmd:\n  - start\n"
}

resource "terraform_data" "altered_template" {
  input = base64gzip(templatefile("${path.module}/motd.tftpl", { text = local.text }))
}

resource "terraform_data" "altered_command" {
  provisioner "local-exec" {
    command = "echo ${upper(self.id)}"
  }
}

resource "terraform_data" "altered_script" {
  provisioner "local-exec" {
    command = "psql -f ./migrate.sql"
  }
}

resource "terraform_data" "altered_replaced" {
  triggers_replace = 2
  provisioner "local-exec" {
    when    = destroy
    command = "echo backup"
  }
}

removed {
  from = terraform_data.altered_gone
  provisioner "local-exec" {
    when    = destroy
    command = "echo backup"
  }
}

resource "aws_iam_user" "altered_account" {
  provider = aws.team
  name     = "ci"
}

resource "aws_ssm_parameter" "altered_write_only" {
  name             = "hook"
  type             = "SecureString"
  value_wo         = "CANARY-write-only-1"
  value_wo_version = 1
}

resource "aws_security_group" "altered_dynamic" {
  name = "web"
  dynamic "ingress" {
    for_each = local.list
    content {
      protocol    = "tcp"
      from_port   = 443
      to_port     = 443
      description = ingress.value
    }
  }
}

resource "aws_ssm_parameter" "same_ephemeral" {
  name             = "token"
  type             = "SecureString"
  value_wo         = var.token
  value_wo_version = 1
}

resource "terraform_data" "same_loop" {
  input = [for one in local.list : "x-${one}"]
}

resource "terraform_data" "same_constant" {
  input = substr("a-${local.text}", 0, 4)
}

resource "terraform_data" "same_password" {
  input = random_password.db.result
}

# An update runs no provisioner.
resource "terraform_data" "same_update" {
  input = 2
  provisioner "local-exec" {
    command = "echo one"
  }
}

output "altered_output" {
  value = terraform_data.source.output.number + 1
}
