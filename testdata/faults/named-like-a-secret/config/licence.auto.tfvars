licence = "HIDDEN-variable"
