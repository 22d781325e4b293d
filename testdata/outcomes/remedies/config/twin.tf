removed {
  from = vault_policy.twin
  lifecycle {
    destroy = false
  }
}
