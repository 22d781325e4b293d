# Each kind of preview, against an old value. The pet is replaced, so its id turns unknown.

resource "random_pet" "app" {
  keepers = { release = local.release }
}

locals {
  app = random_pet.app.id
}

resource "terraform_data" "template" {
  input = "https://${local.app}.example.com:${local.port}/"
}

resource "terraform_data" "format" {
  input = format("%s-%03d", local.app, 7)
}

resource "terraform_data" "join" {
  input = join(",", ["primary", local.app, local.release])
}

resource "terraform_data" "json" {
  input = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Sid = "Read", Effect = "Allow", Action = local.actions, Resource = "arn:aws:s3:::${local.app}/*" },
      { Sid = "Home", Effect = "Allow", Action = "s3:ListBucket", Resource = "arn:aws:s3:::home/$${aws:username}" },
    ]
  })
}

resource "terraform_data" "json_unchanged" {
  input = jsonencode({ bucket = local.app, retries = 3 })
}

resource "terraform_data" "json_loses_wildcard" {
  input = jsonencode({ Statement = [{ Effect = "Deny", Action = "s3:*", Resource = "arn:aws:s3:::${local.app}${local.suffix}" }] })
}

resource "terraform_data" "yaml" {
  input = yamlencode({ name = local.app, port = local.port })
}

resource "terraform_data" "script" {
  input = templatefile("${path.module}/start.sh.tftpl", { app = local.app, port = local.port })
}

resource "terraform_data" "base64" {
  input = base64encode(templatefile("${path.module}/start.sh.tftpl", { app = local.app, port = local.port }))
}

resource "null_resource" "map" {
  triggers = try({ app = local.app, release = local.release }, {})
}

resource "terraform_data" "copy" {
  input = terraform_data.template.output
}

resource "terraform_data" "sensitive" {
  input = sensitive("CANARY-literal-${local.app}")
}
