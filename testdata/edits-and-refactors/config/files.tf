resource "terraform_data" "by_line_ends" {
  triggers_replace = filemd5("ends.txt")
}

data "archive_file" "code" {
  type        = "zip"
  source_dir  = "code"
  output_path = "code.zip"
  excludes    = ["*.md"]
}

resource "terraform_data" "by_code" {
  triggers_replace = data.archive_file.code.output_md5
}

data "archive_file" "tool" {
  type        = "zip"
  source_dir  = "tool"
  output_path = "tool.zip"
}

resource "terraform_data" "by_mode" {
  triggers_replace = data.archive_file.tool.output_md5
}

data "external" "program" {
  program = ["sh", "program.sh"]
}

resource "terraform_data" "by_helper" {
  triggers_replace = data.external.program.result.answer
}

data "external" "renamed" {
  program = ["sh", "-c", "cat ../outside 2>/dev/null || echo '{\"answer\": \"before\"}'"]
}

resource "terraform_data" "by_renamed_read" {
  triggers_replace = data.external.renamed.result.answer
}
