data "archive_file" "templates" {
  type        = "zip"
  source_dir  = "templates"
  output_path = "templates.zip"
}

resource "terraform_data" "templates" {
  triggers_replace = data.archive_file.templates.output_md5
}

data "archive_file" "starter" {
  type        = "zip"
  source_dir  = "starter"
  output_path = "starter.zip"
}

resource "terraform_data" "starter" {
  triggers_replace = sha1(data.archive_file.starter.output_md5)
}

resource "terraform_data" "pages" {
  triggers_replace = sha1(join("", [for name in fileset("pages", "*") : filesha1("pages/${name}")]))
}

data "external" "version" {
  program = ["sh", "version.sh"]
}

resource "terraform_data" "named_by_script" {
  input = data.external.version.result.version
}

data "external" "colour" {
  program = ["sh", "-c", "cat colour.*"]
}

resource "terraform_data" "read_by_pattern" {
  input = data.external.colour.result.colour
}
