output "by_variable" {
  value = var.image
}

output "added" {
  value = terraform_data.steady.output
}

output "by_data" {
  value = data.external.release.result.name
}

output "pending" {
  value = "merged"
}

output "variable_beside_edit" {
  value = "${var.image} new"
}

output "follows" {
  value = terraform_data.network.id
}
