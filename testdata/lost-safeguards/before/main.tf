resource "terraform_data" "destroyed_first" {
  triggers_replace = 1
  input            = { size = 1, token = sensitive("CANARY-token-1") }

  lifecycle {
    ignore_changes = [input]
  }

  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}

resource "terraform_data" "created_first" {
  count            = 2
  triggers_replace = 1

  lifecycle {
    create_before_destroy = true
  }

  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}

resource "terraform_data" "tainted" {
  count = 2

  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}

module "worker" {
  source = "./worker"
  count  = 2
}

module "archive" {
  source = "./archive"
}

resource "terraform_data" "removed_with" {
  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}

resource "terraform_data" "removed_without" {
  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}
