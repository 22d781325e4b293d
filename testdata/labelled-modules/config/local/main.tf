variable "size" {
  default = "large"
}

variable "zone" {
  default = "b"
}

resource "terraform_data" "size" {
  input = var.size
}

resource "terraform_data" "zone" {
  input = var.zone
}
