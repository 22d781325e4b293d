resource "terraform_data" "destroyed_first" {
  triggers_replace = 2
  input            = { size = 2, token = sensitive("CANARY-token-2") }

  lifecycle {
    ignore_changes = [input]
  }

  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}

resource "terraform_data" "created_first" {
  count            = 1
  triggers_replace = 2

  lifecycle {
    create_before_destroy = true
  }

  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}

resource "terraform_data" "tainted" {
  count = 1

  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}

module "worker" {
  source = "./worker"
  count  = 1
}

removed {
  from = terraform_data.removed_with

  lifecycle {
    destroy = true
  }

  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}

removed {
  from = terraform_data.removed_without

  lifecycle {
    destroy = true
  }
}
