locals {
  ninth = "off"
  inputs = {
    reordered   = ["c", "a", "b"]
    blank       = { note = null, size = 2 }
    long_text   = local.settings
    base64      = base64encode("#!/bin/sh\ninstall server-1.3.0\n")
    rules       = [{ name = "dns", port = 53, from = "10.1.0.0/16" }, { name = "web", port = 443, from = "10.0.0.0/8" }, { name = "ssh", port = 22, from = "0.0.0.0/0" }]
    statements  = jsonencode({ Statement = [{ Effect = "Deny", Action = "b:*", Resource = "*" }, { Effect = "Allow", Action = ["a:Delete", "a:Get"], Resource = "one" }] })
    same_policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["a:Put", "a:Get"], Resource = "one" }] })
  }
}
