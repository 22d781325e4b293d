api:
  port: 8443
