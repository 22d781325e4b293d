locals {
  name        = "new"
  grow        = 3
  shrink      = 1
  keyed       = { a = "2", b = "1" }
  both        = "edit2"
  dep         = "2"
  cond        = "on"
  nested      = { x = "2", y = "1" }
  removed_key = { a = "1" }
}
resource "terraform_data" "renamed_new" { input = "r" }
locals { renamed = terraform_data.renamed_new.id }
