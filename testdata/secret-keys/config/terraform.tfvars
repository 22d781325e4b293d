users = { CANARYKEY = "1" }
word  = "sesame"
