provider "aws" {}

locals {
  sources = {
    numeric_condition = { Statement = [{ Effect = "Allow", Condition = { NumericLessThan = { age = 3600 }, Bool = { tls = false, one = ["x"] } } }] }
    lower_case_keys   = { version = "2008-10-17", id = "other", statement = [{ effect = "Allow", action = "*", RESOURCE = "*", Note = "dropped" }] }
    bare_principal    = { Statement = [{ Effect = "Allow", Principal = "arn:aws:iam::111111111111:root" }] }
    empty_values      = { Statement = [{ Sid = "", Action = "", NotResource = [], Resource = null, Principal = {}, Condition = { Null = {} } }] }
    anyone            = { Statement = [{ Action = ["s3:GetObject"], Principal = { "*" = ["*"] }, NotPrincipal = { AWS = ["a"] } }] }
    unsorted          = { Statement = [{ Action = ["b", "a", "c", "a"], Principal = { Service = ["a", "c", "b"], AWS = "*" } }] }
    overridden        = { Statement = [{ Sid = "Own", Effect = "Deny" }, { Sid = "Kept", Resource = "<&{a}>\u2028\t" }] }
  }
}

data "aws_iam_policy_document" "sourced" {
  for_each                = local.sources
  source_policy_documents = [jsonencode(each.value), ""]
  statement {
    sid       = "Own"
    actions   = ["sns:Publish"]
    resources = ["*"]
  }
}

data "aws_iam_policy_document" "empty" {}

data "aws_iam_policy_document" "own" {
  policy_id                 = "own"
  override_policy_documents = [jsonencode({ Statement = [{ Sid = "A", Effect = "Deny" }, { Sid = "A", Action = "a:2" }] })]
  statement {
    actions       = ["b:b", "a:&{x}", "c:c"]
    resources     = ["&{b}", "%", "", "z"]
    not_resources = [""]
    condition {
      test     = "StringEquals"
      variable = "k"
      values   = []
    }
    condition {
      test     = "StringEquals"
      variable = "Sid"
      values   = ["x", "", "&{y}", "x"]
    }
    principals {
      type        = "AWS"
      identifiers = []
    }
    principals {
      type        = "Service"
      identifiers = ["&{b}", "%", "a"]
    }
  }
  statement {
    effect = "Deny"
    principals {
      type        = "*"
      identifiers = ["*"]
    }
  }
}

data "aws_iam_policy_document" "joined" {
  statement {
    dynamic "principals" {
      for_each = [["a"], ["c", "b"], ["a", "d"]]
      content {
        type        = "AWS"
        identifiers = principals.value
      }
    }
    dynamic "condition" {
      for_each = [["1"], ["3", "2"]]
      content {
        test     = "StringLike"
        variable = "k"
        values   = condition.value
      }
    }
  }
}

data "cloudinit_config" "plain" {
  gzip          = false
  base64_encode = false
  boundary      = "//"
  part {
    content = ""
  }
  part {
    content      = "packages: [é]\n"
    content_type = "text/cloud-config"
    filename     = "a.yaml"
    merge_type   = "list(append)"
  }
}

data "cloudinit_config" "encoded" {
  gzip = false
  part {
    content = "#!/bin/sh\n"
  }
}
