variable "zones" { type = set(string) }
variable "hub_id" { type = string }

resource "terraform_data" "zone" {
  for_each = var.zones
  input    = each.key
}

resource "terraform_data" "pinned" {
  input = var.hub_id

  lifecycle {
    ignore_changes = [input]
  }
}

output "names" { value = join(",", keys(terraform_data.zone)) }
