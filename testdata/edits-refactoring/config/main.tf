resource "terraform_data" "renamed_new" {
  input = "b"
}
resource "terraform_data" "unmoved_new" {}
resource "terraform_data" "reader" { input = terraform_data.unmoved_new.id }
resource "terraform_data" "chained_third" {}
resource "terraform_data" "pending_new" {}
resource "terraform_data" "listed" { for_each = toset(["a", "b"]) }
resource "terraform_data" "shrunk" { count = 1 }
resource "terraform_data" "imported" {}
resource "terraform_data" "no_longer_imported" {}
module "store" { source = "./store" }
