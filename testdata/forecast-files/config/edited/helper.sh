version=2
