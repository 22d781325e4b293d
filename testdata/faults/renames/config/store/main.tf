resource "terraform_data" "bucket" {
  input = "archive"
}
