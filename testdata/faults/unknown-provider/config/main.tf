resource "random_pet" "proxy" {}

provider "tls" {
  proxy {
    url = "http://${random_pet.proxy.id}.example.com"
  }
}

resource "tls_private_key" "key" {
  algorithm = "ED25519"
}
