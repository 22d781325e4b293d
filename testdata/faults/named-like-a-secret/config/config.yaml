database:
  host: db.internal
  pwd: canary yaml
