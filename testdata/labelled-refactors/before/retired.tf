module "retired" {
  source = "./part"
}

resource "terraform_data" "read_retired" {
  input = try(module.retired.id, "none")
}

output "read_retired" {
  value = try(module.retired.id, "none")
}
