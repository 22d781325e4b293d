resource "terraform_data" "list" {
  input = ["stays", "new"]
}

resource "terraform_data" "part" {
  input = element(terraform_data.list.output, 0)
}

resource "terraform_data" "copy" {
  input = terraform_data.part.input
}
