moved {
  from = terraform_data.unmoved_old
  to   = terraform_data.unmoved_new
}

moved {
  from = terraform_data.chained_first
  to   = terraform_data.chained_second
}

moved {
  from = terraform_data.chained_second
  to   = terraform_data.chained_third
}

moved {
  from = terraform_data.pending_old
  to   = terraform_data.pending_new
}

moved {
  from = terraform_data.shrunk
  to   = terraform_data.shrunk[0]
}

removed {
  from = terraform_data.no_longer_kept
  lifecycle {
    destroy = false
  }
}

import {
  to = terraform_data.no_longer_imported
  id = "one"
}
