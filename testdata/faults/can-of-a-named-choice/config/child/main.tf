output "map" {
  value = merge({ other = "x" })
}
