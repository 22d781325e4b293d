locals {
  release = 1
}
