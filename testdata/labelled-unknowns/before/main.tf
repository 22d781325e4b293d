resource "terraform_data" "network" {
  triggers_replace = "a"
}

resource "terraform_data" "disk" {
  triggers_replace = "small"
}

resource "terraform_data" "by_function" {
  input = upper(terraform_data.network.id)
}

resource "terraform_data" "less_unknown" {
  input = distinct([{ name = "one", id = terraform_data.network.id }])
}

resource "terraform_data" "more_unknown" {
  input = "${compact(["first", terraform_data.disk.id])[0]} ${local.port}"
}

resource "terraform_data" "follower" {
  input = terraform_data.more_unknown.output
}

locals {
  port = 80
}

resource "terraform_data" "pair" {
  input = { release = "one", list = ["a", "b"] }
}

resource "terraform_data" "fallback" {
  input = try(terraform_data.pair.output.list[2], compact(["first", terraform_data.disk.id])[0])
}

output "first" {
  value = compact(["first", terraform_data.disk.id])[0]
}
