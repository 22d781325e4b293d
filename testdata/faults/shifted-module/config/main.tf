locals {
  names = ["orders", "billing", "mail", "reports"]
}

module "queue" {
  source = "./queue"
  count  = length(local.names)
  name   = "shop-${local.names[count.index]}"
}
