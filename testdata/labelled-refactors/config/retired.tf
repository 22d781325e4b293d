resource "terraform_data" "read_retired" {
  input = "none"
}

output "read_retired" {
  value = "none"
}
