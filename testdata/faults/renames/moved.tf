moved {
  from = module.audit
  to   = module.audit[0]
}
moved {
  from = module.jobs[0]
  to   = module.jobs["fast"]
}
moved {
  from = module.jobs[1]
  to   = module.jobs["slow"]
}
moved {
  from = module.mail
  to   = module.post
}
moved {
  from = terraform_data.archive
  to   = module.store.terraform_data.bucket
}
moved {
  from = terraform_data.role["admin"]
  to   = terraform_data.owner
}
moved {
  from = terraform_data.team
  to   = terraform_data.group
}
