resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

# The provider marks this value, though the id is no secret.
resource "aws_ssm_parameter" "vpc" {
  name  = "/network/vpc"
  type  = "SecureString"
  value = aws_vpc.main.id
}
