db_password = "CANARY-password-1"
jwt_secret  = "canary"
database    = "postgres://app:canary@db/shop"
settings    = { log_format = "json", smtpPassword = "canary key" }
api_tokens  = ["canary member"]
