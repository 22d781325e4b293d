locals {
  site = "HIDDEN-source"
}
