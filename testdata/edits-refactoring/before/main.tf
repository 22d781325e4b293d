resource "terraform_data" "renamed_old" { input = "a" }
resource "terraform_data" "unmoved_old" {}
resource "terraform_data" "reader" { input = terraform_data.unmoved_old.id }
resource "terraform_data" "chained_first" {}
resource "terraform_data" "pending_old" {}
resource "terraform_data" "handed_over" {}
resource "terraform_data" "no_longer_kept" {}
resource "terraform_data" "mistyped" {}
resource "terraform_data" "listed" { count = 2 }
resource "terraform_data" "shrunk" { count = 2 }
module "store" { source = "./store" }
