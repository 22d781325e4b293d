variable "name" {}
variable "key" {}
variable "group" {}
resource "aws_cloudwatch_log_group" "this" {
  name       = var.name
  kms_key_id = var.key
}
resource "aws_instance" "this" {
  ami                    = "ami-12c6146b"
  instance_type          = "t3.micro"
  vpc_security_group_ids = [var.group]
}
