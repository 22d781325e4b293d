resource "aws_security_group" "attached" { name = "attached" }
resource "aws_security_group" "spare" { name = "spare" }
output "group" { value = aws_security_group.attached.id }
