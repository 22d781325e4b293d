locals {
  release = "one"
}
