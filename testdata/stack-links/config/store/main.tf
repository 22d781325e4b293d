variable "zone" { default = "zone-b" }

resource "local_file" "zone" {
  filename = "../zone.txt"
  content  = var.zone
}
