resource "vault_policy" "read" {
  name   = "read"
  policy = "path \"a\" { capabilities = [\"read\"] }"
}
