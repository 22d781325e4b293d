# The ways in which one change brings about another. Every edit is in edits.tf.

resource "terraform_data" "name" { input = local.name }
locals { via = "x-${terraform_data.name.input}" }
resource "terraform_data" "via_local" { input = local.via }
module "m" {
  source = "./named"
  in     = { name = local.via }
}
resource "terraform_data" "via_module" { input = module.m.name }
data "null_data_source" "plan_time" { inputs = { k = local.via } }
resource "terraform_data" "via_data" { input = data.null_data_source.plan_time.outputs["k"] }
resource "terraform_data" "grow" { count = local.grow }
resource "terraform_data" "grow_splat" { input = terraform_data.grow[*].id }
resource "terraform_data" "grow_join" { input = join(",", terraform_data.grow[*].id) }
resource "terraform_data" "grow_len" { input = length(terraform_data.grow) }
resource "terraform_data" "grow_follow" {
  count = length(terraform_data.grow)
  input = terraform_data.grow[count.index].id
}
resource "terraform_data" "shrink" { count = local.shrink }
resource "terraform_data" "shrink_splat" { input = terraform_data.shrink[*].id }
resource "terraform_data" "shrink_join" { input = join(",", terraform_data.shrink[*].id) }
resource "terraform_data" "shrink_len" { input = length(terraform_data.shrink) }
resource "terraform_data" "keyed" {
  for_each = local.keyed
  input    = each.value
}
resource "terraform_data" "keyed_trigger" {
  for_each = local.keyed
  lifecycle { replace_triggered_by = [terraform_data.keyed[each.key].input] }
}
resource "terraform_data" "whole_trigger" {
  lifecycle { replace_triggered_by = [terraform_data.keyed, terraform_data.name.id] }
}
resource "terraform_data" "after_trigger" { input = terraform_data.keyed_trigger["a"].id }
resource "terraform_data" "both" { input = "${local.both}-${terraform_data.name.input}" }
resource "terraform_data" "both_unknown" { input = "${local.both}-${terraform_data.name.output}" }
resource "terraform_data" "both_map" { input = { e = local.both, k = terraform_data.name.output } }
resource "terraform_data" "both_user" { input = terraform_data.both_map.input.k }
resource "terraform_data" "same_local" { input = local.name }
resource "terraform_data" "dep" { input = local.dep }
module "d" {
  source     = "./outer"
  depends_on = [terraform_data.dep]
}
resource "terraform_data" "cond" { input = local.cond }
resource "terraform_data" "cond_user" { input = terraform_data.cond.input == "on" ? "big" : "small" }
resource "terraform_data" "cond_lookup" { input = lookup({ on = 1, off = 2 }, terraform_data.cond.input) }
resource "terraform_data" "cond_count" { count = terraform_data.cond.input == "on" ? 1 : 0 }
resource "terraform_data" "cond_uncount" { count = terraform_data.cond.input == "on" ? 0 : 1 }
resource "terraform_data" "untaken" { input = true ? local.both : terraform_data.name.input }
resource "terraform_data" "nested" { input = local.nested }
resource "terraform_data" "nested_y" { input = "${terraform_data.nested.input.y}-${local.both}" }
resource "terraform_data" "rename_user" { input = local.renamed }
resource "terraform_data" "gone" {
  for_each = local.removed_key
  input    = each.value
}
resource "terraform_data" "gone_map" { input = { for k, v in terraform_data.gone : k => v.id } }
resource "terraform_data" "gone_keys" { input = keys(terraform_data.gone) }
resource "terraform_data" "gone_follow" { for_each = terraform_data.gone }
resource "terraform_data" "gone_try" { input = try(terraform_data.gone["b"].id, "none") }
