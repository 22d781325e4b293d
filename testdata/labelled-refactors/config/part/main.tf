resource "terraform_data" "this" {}

output "id" {
  value = terraform_data.this.id
}
