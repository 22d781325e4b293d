variable "size" {
  type    = string
  default = "small"
}

variable "limits" {
  type = object({
    cpu    = optional(number, 1)
    memory = optional(number, 256)
  })
  default = {}
}

variable "stage" {
  default = "dev"
}

variable "region" {
  type = string
}

resource "terraform_data" "by_default" {
  input = var.size
}

resource "terraform_data" "by_optional" {
  input = var.limits.memory
}

resource "terraform_data" "by_auto_file" {
  input = var.stage
}

resource "terraform_data" "by_named_file" {
  input = var.region
}

resource "terraform_data" "by_yaml" {
  for_each = yamldecode(file("${path.module}/services.yaml"))
  input    = each.value.port
}

resource "terraform_data" "by_heredoc" {
  input = <<-EOT
    workers = 4
    log = info
    port = 80
  EOT
}

resource "terraform_data" "by_new_file" {
  for_each = fileset("${path.module}/pages", "*.txt")
  input    = file("${path.module}/pages/${each.key}")
}

resource "terraform_data" "by_either" {
  input = local.audit || local.strict
}
locals {
  audit  = false
  strict = false
}

# The base ignores this input.
resource "terraform_data" "by_lifecycle" {
  input = terraform_data.by_default.input

  lifecycle {
    ignore_changes = [input]
  }
}

resource "terraform_data" "removed" {
  input = "old"
}

resource "terraform_data" "replaced" {
  input            = "a"
  triggers_replace = 1
}

resource "terraform_data" "follows" {
  input = terraform_data.replaced.id
}

resource "terraform_data" "in_hole" {
  input = substr(terraform_data.replaced.id, 0, 4)
}

data "external" "script" {
  program = ["sh", "${path.module}/script.sh"]
}

resource "terraform_data" "by_script" {
  input = data.external.script.result.version
}

module "upgraded" {
  source = "./modules/v1"
}

resource "terraform_data" "by_upgrade" {
  input = module.upgraded.flavour
}
