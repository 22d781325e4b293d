variable "stage" {}

resource "terraform_data" "this" {
  triggers_replace = var.stage
}
