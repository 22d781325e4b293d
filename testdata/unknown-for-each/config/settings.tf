locals {
  release = "v2"
  ports   = [443, 22]
}
