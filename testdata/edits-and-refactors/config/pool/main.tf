variable "size" {}

resource "terraform_data" "node" {
  count = var.size
}
