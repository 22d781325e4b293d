# Every name here is unknown when planning. What is called `bad` fails during the apply, and all else is made.
resource "random_id" "build" {
  byte_length = 4
}

resource "random_string" "suffix" {
  length  = 6
  special = false
  upper   = false
}

resource "random_pet" "team" {}

resource "random_uuid" "run" {}

resource "random_integer" "port" {
  min = 100
  max = 999
}

resource "random_password" "token" {
  length  = 71
  special = false
}

resource "time_static" "created" {}

variable "tenant" {
  type      = string
  sensitive = true
  default   = "CANARY_tenant_5d1c"
}

resource "kubernetes_namespace_v1" "run" {
  for_each = { good = "integration-tests-for-team", bad = "integration-tests-for-teams" }
  metadata {
    name = "${each.value}-${random_uuid.run.result}"
  }
}

resource "kubernetes_config_map_v1" "named" {
  for_each = {
    bad_case    = format("Build-%s", random_string.suffix.result)
    bad_end     = substr("${random_id.build.hex}-${random_string.suffix.result}", 0, 9)
    bad_time    = lower("at-${time_static.created.rfc3339}")
    bad_secret  = "${var.tenant}-${random_id.build.hex}"
    good_case   = lower("Build-${random_string.suffix.result}")
    good_end    = substr("${random_id.build.hex}-${random_string.suffix.result}", 0, 10)
    good_time   = replace(lower("at-${time_static.created.rfc3339}"), ":", "-")
    good_date   = "at-${formatdate("YYYY-MM-DD", timestamp())}"
    good_pet    = random_pet.team.id
    good_digest = sha256(random_pet.team.id)
  }
  metadata {
    name = each.value
  }
}

resource "kubernetes_service_account_v1" "labelled" {
  for_each = { bad = sha256(random_pet.team.id), good = sha1(random_pet.team.id) }
  metadata {
    name   = each.key
    labels = { digest = each.value }
  }
}

resource "kubernetes_service_account_v1" "bad_token" {
  metadata {
    name   = "token"
    labels = { token = random_password.token.result }
  }
}

resource "kubernetes_namespace_v1" "bad_known" {
  metadata {
    name = "shop.example"
  }
}

resource "terraform_data" "port" {
  for_each = { bad = 1024, good = 100 }
  input    = random_integer.port.result

  lifecycle {
    precondition {
      condition     = random_integer.port.result >= each.value
      error_message = "CANARY-message-77aa"
    }
  }
}

resource "terraform_data" "host" {
  for_each = { bad = "example.org", good = "example.com" }
  input    = "${random_pet.team.id}.${each.value}"

  lifecycle {
    postcondition {
      condition     = endswith(self.output, ".com")
      error_message = "Hosts are in .com."
    }
  }
}

module "bad_label" {
  source = "./modules/label"
  name   = "web_${random_id.build.hex}"
}

module "good_label" {
  source = "./modules/label"
  name   = "web-${random_id.build.hex}"
}
