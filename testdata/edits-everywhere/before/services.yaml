api:
  port: 8080
old:
  port: 1
