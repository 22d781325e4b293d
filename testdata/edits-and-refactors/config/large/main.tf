resource "terraform_data" "size" {
  input = "large"
}
