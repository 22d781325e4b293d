variable "size" {
  default = "small"
}

variable "zone" {
}

resource "terraform_data" "size" {
  input = var.size
}

resource "terraform_data" "zone" {
  input = var.zone
}
