resource "terraform_data" "size" {
  input = "small"
}
