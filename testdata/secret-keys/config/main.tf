# Secrets that no search for copies finds: the keys of a sensitive map, and a short word in an old value.

variable "users" {
  sensitive = true
}

variable "word" {
  sensitive = true
}

resource "terraform_data" "release" {
  triggers_replace = local.release
}

resource "terraform_data" "by_user" {
  input = { for user, _ in var.users : user => terraform_data.release.id }
}

resource "terraform_data" "one_user" {
  input = terraform_data.by_user.output[keys(var.users)[0]]
}

resource "terraform_data" "word" {
  input = var.word
}

# Only the source shows that this is a secret, so the word has no CANARY in it.
resource "terraform_data" "login" {
  input = "${terraform_data.word.output}:${terraform_data.release.id}"
}
