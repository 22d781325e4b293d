# Vault refuses the capability, and the provider saves it in the state all the same.
resource "vault_policy" "read" {
  name   = "read"
  policy = "path \"a\" { capabilities = [\"reed\"] }"
}

resource "terraform_data" "checked" {
  lifecycle {
    postcondition {
      condition     = self.id == "a"
      error_message = "The id is another."
    }
  }
}
