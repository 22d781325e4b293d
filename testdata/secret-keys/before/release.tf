locals {
  release = "v1"
}
