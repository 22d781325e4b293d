resource "vault_policy" "twin" {
  name   = "support"
  policy = "path \"sys/health\" { capabilities = [\"read\"] }"
}
