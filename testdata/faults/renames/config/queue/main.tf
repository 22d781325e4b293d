variable "name" {
  type = string
}

resource "terraform_data" "queue" {
  input = var.name
}

resource "terraform_data" "alarm" {
  count = 2
  input = "${var.name}-alarm-${count.index}"
}

# It knows nothing of itself before the apply.
resource "terraform_data" "attachment" {
  input = terraform_data.queue.id
}
