variable "image" {
  default = "img-1"
}

variable "stage" {
  default = "test"
}

resource "terraform_data" "network" {
  triggers_replace = "b"
}

resource "terraform_data" "variable_beside_unknown" {
  input = md5("run ${var.image} in ${terraform_data.network.id}")
}

resource "terraform_data" "variable_beside_edit" {
  input = upper("${var.image} on port 443")
}

resource "terraform_data" "variable_that_stays" {
  input = md5("${var.stage} in ${terraform_data.network.id}")
}

resource "terraform_data" "pending_beside_unknown" {
  input = md5("merged ${terraform_data.network.id}")
}

resource "terraform_data" "pending" {
  input = "merged"
}

resource "terraform_data" "every_plan" {
  input = "${timestamp()} new"
}

resource "terraform_data" "steady" {
  input = "steady"
}

data "external" "release" {
  program = ["sh", "-c", "cat $${RELEASE_FILE:-release.json}"]
}

resource "terraform_data" "data_beside_unknown" {
  input = md5("${data.external.release.result.name} ${terraform_data.network.id}")
}

resource "terraform_data" "caught_up" {
  input = "by hand"
}
