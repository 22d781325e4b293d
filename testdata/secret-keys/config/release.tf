locals {
  release = "v2"
}
