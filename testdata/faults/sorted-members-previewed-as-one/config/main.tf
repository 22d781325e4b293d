resource "terraform_data" "name" {
  input = "first"
}

resource "terraform_data" "sorted" {
  input = sort([terraform_data.name.output, "second", "third"])
}

resource "terraform_data" "wrapped" {
  input = [for name in sort([terraform_data.name.output, "second"]) : { name = name }]
}

resource "terraform_data" "unordered" {
  input = [for name in toset(["second", terraform_data.name.output]) : { name = name }]
}

resource "terraform_data" "listed" {
  input = tolist(toset(terraform_data.unordered.output))
}
