locals {
  release = "v1"
  ports   = [443]
}
