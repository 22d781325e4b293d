data "local_file" "zone" {
  filename = "../zone.txt"
}

resource "terraform_data" "server" {
  input = "in ${data.local_file.zone.content}"
}

resource "terraform_data" "other" {
  input = data.local_file.zone.filename
}
