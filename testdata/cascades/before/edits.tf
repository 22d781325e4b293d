locals {
  name        = "old"
  grow        = 2
  shrink      = 2
  keyed       = { a = "1", b = "1" }
  both        = "edit1"
  dep         = "1"
  cond        = "off"
  nested      = { x = "1", y = "1" }
  removed_key = { a = "1", b = "2" }
}
resource "terraform_data" "renamed_old" { input = "r" }
locals { renamed = terraform_data.renamed_old.id }
