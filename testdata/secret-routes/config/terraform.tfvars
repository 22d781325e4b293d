token = "CANARY-token/1"
short = "CANARY"
