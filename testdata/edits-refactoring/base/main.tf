resource "terraform_data" "renamed_old" { input = "a" }
resource "terraform_data" "unmoved_new" {}
resource "terraform_data" "reader" { input = terraform_data.unmoved_new.id }
resource "terraform_data" "chained_third" {}
resource "terraform_data" "pending_new" {}
resource "terraform_data" "handed_over" {}
resource "terraform_data" "mistyped" {}
resource "terraform_data" "listed" { count = 2 }
resource "terraform_data" "shrunk" { count = 2 }
resource "terraform_data" "imported" {}
resource "terraform_data" "no_longer_imported" {}
module "store" { source = "./store" }
