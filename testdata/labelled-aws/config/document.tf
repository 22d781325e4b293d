data "aws_iam_policy_document" "publish" {
  statement {
    actions   = ["sns:Publish"]
    resources = ["arn:aws:sns:eu-west-1:123456789012:overrides"]
    principals {
      type        = "*"
      identifiers = ["*"]
    }
  }
}
