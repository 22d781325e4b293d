resource "terraform_data" "network" {
  triggers_replace = "b"
}

resource "terraform_data" "disk" {
  triggers_replace = "large"
}

resource "terraform_data" "by_function" {
  input = lower(terraform_data.network.id)
}

resource "terraform_data" "less_unknown" {
  input = tolist([{ name = "one", id = terraform_data.network.id }])
}

resource "terraform_data" "more_unknown" {
  input = "${compact(["first", terraform_data.disk.id])[0]} ${local.port}"
}

resource "terraform_data" "follower" {
  input = terraform_data.more_unknown.output
}

locals {
  port = 443
}

resource "terraform_data" "pair" {
  input = { release = "two", list = ["a", "b"] }
}

resource "terraform_data" "fallback" {
  input = try(terraform_data.pair.output.list[2], compact(["first", terraform_data.disk.id])[0])
}

output "first" {
  value = compact(["first", terraform_data.disk.id])[0]
}
