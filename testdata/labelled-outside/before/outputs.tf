output "by_variable" {
  value = var.image
}

output "by_data" {
  value = data.external.release.result.name
}

output "removed" {
  value = "gone"
}

output "pending" {
  value = "merged"
}

output "variable_beside_edit" {
  value = "${var.image} old"
}

output "follows" {
  value = terraform_data.network.id
}
