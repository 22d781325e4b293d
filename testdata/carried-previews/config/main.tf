# Values that pass through `terraform_data.output`, and then through something that changes them or fails.

resource "terraform_data" "made" {
  count = 2
}

resource "terraform_data" "given" {
  input = { word = "word", number = 12, nothing = null, id = terraform_data.made[0].id }
}

locals {
  given  = terraform_data.given.output
  first  = terraform_data.made[0].id
  second = terraform_data.made[1].id
}

module "typed" {
  source = "./typed"
  whole  = local.given
  parts  = { name = local.given.nothing }
}

resource "terraform_data" "set" {
  input = toset(["m", local.given.word, local.first, local.given.id])
}

resource "terraform_data" "sorted" {
  input = sort(terraform_data.made[*].id)
}

resource "terraform_data" "text" {
  for_each = {
    failed_conversion = "n=${try(tonumber(local.given.word), 0)}"
    converted         = jsonencode([tostring(local.given.number)])
    unified           = jsonencode(tolist([local.given.number, "x"]))
    quoted            = "v=${jsonencode(local.given.word)}"
    formatted         = format("%v", [local.given.word])
    compacted         = jsonencode(compact([local.given.nothing, local.second, "k"]))
    typed             = jsonencode(module.typed.both)
    fails_in_object   = jsonencode(try({ k = regex("^zz", local.first) }, { k = local.second }))
    fails_in_template = try("a-${regex("^zz", local.first)}", "b-${local.second}")
    cannot            = can([regex("^zz", local.first)]) ? "yes-${local.first}" : "no-${local.second}"
  }

  input = each.value
}
