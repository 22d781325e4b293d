resource "terraform_data" "altered_gone" {}

resource "terraform_data" "altered_replaced" {
  triggers_replace = 1
}

resource "terraform_data" "same_update" {
  input = 1
}
