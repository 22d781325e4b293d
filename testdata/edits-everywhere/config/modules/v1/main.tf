resource "terraform_data" "own" {
  input = "plain"
}

output "flavour" {
  value = "plain"
}
