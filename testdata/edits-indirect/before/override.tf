resource "terraform_data" "by_override" {
  input = "overridden"
}
