locals {
  release = 2
}
