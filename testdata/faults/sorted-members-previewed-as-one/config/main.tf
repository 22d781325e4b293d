resource "terraform_data" "name" {
  input = "first"
}

resource "terraform_data" "sorted" {
  input = sort([terraform_data.name.output, "second", "third"])
}
