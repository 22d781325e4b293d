resource "terraform_data" "node" {
  provisioner "local-exec" {
    when    = destroy
    command = "true"
  }
}
