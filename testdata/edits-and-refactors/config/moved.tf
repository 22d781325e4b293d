moved {
  from = terraform_data.inline
  to   = module.extracted.terraform_data.this
}

moved {
  from = terraform_data.old_name
  to   = terraform_data.new_name
}
