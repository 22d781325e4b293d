callers = ["canary-banana", "canary-tomato"]
flags   = { MAPS_V2_SITE = "one", OLD_FLAG = "on", ZONE = "a" }
ports   = 443
