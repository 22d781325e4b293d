db_password = "old$CANARY-3k4l5m"
login       = "admin:CANARY-5f6g7h"
