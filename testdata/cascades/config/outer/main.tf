module "inner" { source = "../reader" }
