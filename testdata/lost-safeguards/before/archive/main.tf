resource "terraform_data" "volume" {
  lifecycle {
    prevent_destroy = true
  }

  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}
