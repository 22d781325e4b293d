# Every read waits for the release, which has nothing to do with what it reads.
resource "terraform_data" "release" {
  input = trimspace(file("release.txt"))
}

locals {
  kinds = toset(["edited", "steady"])
}

data "local_file" "conf" {
  for_each   = local.kinds
  filename   = "${each.key}/app.conf"
  depends_on = [terraform_data.release]
}

data "external" "script" {
  for_each    = local.kinds
  program     = ["sh", "version.sh"]
  working_dir = each.key
  depends_on  = [terraform_data.release]
}

data "archive_file" "bundle" {
  for_each    = local.kinds
  type        = "zip"
  source_dir  = each.key
  output_path = "../${each.key}.zip"
  depends_on  = [terraform_data.release]
}

resource "local_file" "copy" {
  for_each        = local.kinds
  source          = "${each.key}/app.conf"
  filename        = "../out/${each.key}.conf"
  file_permission = terraform_data.release.input == "1" ? "0644" : "0600"
}

resource "terraform_data" "of_file" {
  for_each = local.kinds
  input    = data.local_file.conf[each.key].content
}

resource "terraform_data" "of_script" {
  for_each = local.kinds
  input    = data.external.script[each.key].result.version
}

resource "terraform_data" "of_bundle" {
  for_each = local.kinds
  input    = data.archive_file.bundle[each.key].output_sha
}

resource "terraform_data" "of_copy" {
  for_each = local.kinds
  input    = local_file.copy[each.key].content_sha256
}

# The same bytes in another argument give the same hash.
resource "local_file" "respelled" {
  content        = terraform_data.release.input == "1" ? "hello" : null
  content_base64 = terraform_data.release.input == "1" ? null : base64encode("hello")
  filename       = "../out/respelled"
}

resource "local_file" "rewritten" {
  content  = "release ${terraform_data.release.input}"
  filename = "../out/rewritten"
}
