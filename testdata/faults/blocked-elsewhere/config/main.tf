resource "terraform_data" "key" {}

resource "terraform_data" "guard" {
  lifecycle {
    precondition {
      condition     = terraform.workspace == "production"
      error_message = "This is for production."
    }
  }
}

# Terraform never gets here.
resource "terraform_data" "behind" {
  count      = terraform_data.key.id == "" ? 0 : 1
  depends_on = [terraform_data.guard]
}

# Terraform knows that these have no instance.
resource "terraform_data" "fallback" {
  count = upper(terraform_data.key.id) == null ? 1 : 0
}

resource "terraform_data" "empty" {
  count = length(toset([terraform_data.key.id, "a"])) == 0 ? 1 : 0
}
