data "null_data_source" "d" { inputs = { k = "v" } }
resource "terraform_data" "reader" { triggers_replace = data.null_data_source.d.outputs["k"] }
