# A resource that triggers provider actions before and after it is created.

action "local_command" "announce" {
  config {
    command   = "echo"
    arguments = ["starting"]
  }
}

action "local_command" "register" {
  config {
    command = "cat"
    stdin   = random_pet.name.id
  }
}

resource "random_pet" "name" {}

resource "terraform_data" "server" {
  lifecycle {
    action_trigger {
      events  = [before_create]
      actions = [action.local_command.announce]
    }
    action_trigger {
      events  = [after_create]
      actions = [action.local_command.register]
    }
  }
}
