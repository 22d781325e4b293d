db_password = "new$CANARY-9x8y7w"
login       = "admin:CANARY-5f6g7h"
