moved {
  from = module.queue[0]
  to   = module.queue["orders"]
}
moved {
  from = module.queue[1]
  to   = module.queue["mail"]
}
moved {
  from = module.queue[2]
  to   = module.queue["reports"]
}
