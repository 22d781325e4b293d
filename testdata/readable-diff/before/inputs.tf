locals {
  ninth = "on"
  inputs = {
    reordered   = ["a", "b", "c"]
    blank       = { note = "", size = 1 }
    long_text   = local.settings
    base64      = base64encode("#!/bin/sh\ninstall server-1.2.0\n")
    rules       = [{ name = "web", port = 443, from = "10.0.0.0/8" }, { name = "ssh", port = 22, from = "10.0.0.0/8" }]
    statements  = jsonencode({ Statement = [{ Effect = "Allow", Action = "a:Get", Resource = "one" }, { Effect = "Deny", Action = "b:*", Resource = "*" }] })
    same_policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["a:Get", "a:Put"], Resource = ["one"] }] })
  }
}
