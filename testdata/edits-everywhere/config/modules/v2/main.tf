resource "terraform_data" "own" {
  input = "rich"
}

output "flavour" {
  value = "rich"
}
