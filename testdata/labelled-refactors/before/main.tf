resource "terraform_data" "listed" {
  count = 2
  input = "v"
}

resource "terraform_data" "read_moved" {
  input = try(terraform_data.listed[0].input, "none")
}

module "kept" {
  source = "./part"
}

output "whole_module" {
  value = module.kept
}
