callers = ["canary-new-caller"]
flags   = { MAPS_V2_SITE = "one", NEW_FLAG = "on", ZONE = "b" }
ports   = [443]
