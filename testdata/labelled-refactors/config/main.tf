resource "terraform_data" "keyed" {
  for_each = toset(["x", "y"])
  input = "v"
}

moved {
  from = terraform_data.listed[0]
  to   = terraform_data.keyed["x"]
}

moved {
  from = terraform_data.listed[1]
  to   = terraform_data.keyed["y"]
}

resource "terraform_data" "read_moved" {
  input = "w"
}

module "kept" {
  source = "./part"
}

output "whole_module" {
  value = module.kept
}
