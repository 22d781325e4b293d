moved {
  from = terraform_data.pending_old
  to   = terraform_data.pending_new
}

moved {
  from = terraform_data.chained_second
  to   = terraform_data.chained_third
}

removed {
  from = terraform_data.no_longer_kept
  lifecycle {
    destroy = true
  }
}

moved {
  from = terraform_data.renamed_old
  to   = terraform_data.renamed_new
}

moved {
  from = terraform_data.listed[0]
  to   = terraform_data.listed["a"]
}

moved {
  from = terraform_data.listed[1]
  to   = terraform_data.listed["b"]
}

moved {
  from = terraform_data.mistyped
  to   = terraform_data.nowhere
}

removed {
  from = terraform_data.handed_over
  lifecycle {
    destroy = false
  }
}

import {
  to = terraform_data.imported
  id = "two"
}
