locals {
  release = "pre-two"
}
