# Each count is zero if Terraform can work it out. The `.txt` files list where an engine could not.

resource "terraform_data" "first" {}

resource "terraform_data" "second" {}

resource "terraform_data" "untyped" {
  input = terraform_data.first.id == "" ? jsondecode("1") : jsondecode(terraform_data.first.id)
}

resource "terraform_data" "copy" {
  input = local.name
}

module "typed" {
  source = "./typed"
  name   = local.name
}

locals {
  id    = terraform_data.first.id
  other = terraform_data.second.id
  any   = terraform_data.untyped.output
  name  = "logs-${local.id}"
  flag  = local.id == "a"
  size  = local.flag ? 1 : 3
  set   = toset([local.id, local.other])
  map   = { off = false, first = local.flag, second = local.other == "a" }
}

resource "terraform_data" "prefix_equal" {
  count = local.name == "" ? 1 : 0
}

resource "terraform_data" "prefix_other" {
  count = local.name == "data-x" ? 1 : 0
}

resource "terraform_data" "prefix_open" {
  count = local.name == "logs-x" ? 1 : 0
}

resource "terraform_data" "prefix_last_letter" {
  count = "logs${local.id}" == "logx" ? 1 : 0
}

resource "terraform_data" "prefix_last_letter_short" {
  count = "a${local.id}" == "" ? 1 : 0
}

resource "terraform_data" "prefix_delimiter" {
  count = "a-${local.id}" == "a_" ? 1 : 0
}

resource "terraform_data" "prefix_nested" {
  count = "${local.name}-${local.other}" == "" ? 1 : 0
}

resource "terraform_data" "prefix_through_variable" {
  count = module.typed.name == "" ? 1 : 0
}

resource "terraform_data" "prefix_tostring" {
  count = tostring(local.name) == "" ? 1 : 0
}

resource "terraform_data" "suffix" {
  count = "${local.id}-logs" == "" ? 1 : 0
}

resource "terraform_data" "template_null" {
  count = "${local.any}-logs" == null ? 1 : 0
}

resource "terraform_data" "starts_with" {
  count = startswith(local.name, "data-") ? 1 : 0
}

resource "terraform_data" "starts_with_not" {
  count = !startswith(local.name, "logs") ? 1 : 0
}

resource "terraform_data" "starts_with_longer" {
  count = startswith(local.name, "data-lake-") ? 1 : 0
}

resource "terraform_data" "ends_with" {
  count = endswith("${local.id}-logs", "-data") ? 1 : 0
}

resource "terraform_data" "format_prefix" {
  count = format("logs-%s", local.id) == "" ? 1 : 0
}

resource "terraform_data" "format_first" {
  count = format("%s-logs", local.id) == "" ? 1 : 0
}

resource "terraform_data" "upper_prefix" {
  count = upper(local.name) == "" ? 1 : 0
}

resource "terraform_data" "upper_null" {
  count = upper(local.id) == null ? 1 : 0
}

resource "terraform_data" "join_prefix" {
  count = join("-", ["logs", local.id]) == "" ? 1 : 0
}

resource "terraform_data" "json_object" {
  count = jsonencode({ a = local.id }) == "" ? 1 : 0
}

resource "terraform_data" "json_list" {
  count = jsonencode([local.id]) == "{}" ? 1 : 0
}

resource "terraform_data" "json_any" {
  count = jsonencode(local.any) == "" ? 1 : 0
}

resource "terraform_data" "text_length" {
  count = length(local.name) == 0 ? 1 : 0
}

resource "terraform_data" "text_length_less" {
  count = length(local.name) < 3 ? 1 : 0
}

resource "terraform_data" "text_length_long" {
  count = length(local.name) > 63 ? 1 : 0
}

resource "terraform_data" "length_negative" {
  count = length(local.id) < 0 ? 1 : 0
}

resource "terraform_data" "length_of_any" {
  count = length(local.any) < 0 ? 1 : 0
}

resource "terraform_data" "id_empty" {
  count = local.id == "" ? 1 : 0
}

resource "terraform_data" "id_null" {
  count = local.id == null ? 1 : 0
}

resource "terraform_data" "any_null" {
  count = local.any == null ? 1 : 0
}

resource "terraform_data" "other_type" {
  count = local.id == 5 ? 1 : 0
}

resource "terraform_data" "number_is_text" {
  count = length(local.id) == "a" ? 1 : 0
}

resource "terraform_data" "choice_number" {
  count = local.size > 5 ? 1 : 0
}

resource "terraform_data" "choice_number_less" {
  count = local.size < 1 ? 1 : 0
}

resource "terraform_data" "choice_number_equal" {
  count = local.size == 7 ? 1 : 0
}

resource "terraform_data" "choice_number_between" {
  count = local.size == 2 ? 1 : 0
}

resource "terraform_data" "choice_number_at_most" {
  count = local.size <= 0 ? 1 : 0
}

resource "terraform_data" "choice_number_at_least" {
  count = local.size >= 4 ? 1 : 0
}

resource "terraform_data" "choice_number_edge" {
  count = local.size > 3 ? 1 : 0
}

resource "terraform_data" "choice_sum" {
  count = local.size + 1 > 5 ? 1 : 0
}

resource "terraform_data" "choice_difference" {
  count = local.size - 4 > 0 ? 1 : 0
}

resource "terraform_data" "choice_product" {
  count = local.size * 2 > 7 ? 1 : 0
}

resource "terraform_data" "choice_quotient" {
  count = local.size / 2 > 7 ? 1 : 0
}

resource "terraform_data" "choice_negated" {
  count = -local.size > 0 ? 1 : 0
}

resource "terraform_data" "choice_abs" {
  count = abs(local.size) < 0 ? 1 : 0
}

resource "terraform_data" "choice_max" {
  count = max(local.size, 4) < 2 ? 1 : 0
}

resource "terraform_data" "choice_same" {
  count = (local.flag ? 0 : 0) == 1 ? 1 : 0
}

resource "terraform_data" "choice_text" {
  count = (local.flag ? "a" : "b") == "c" ? 1 : 0
}

resource "terraform_data" "choice_prefixes" {
  count = (local.flag ? local.name : "logs-b") == "" ? 1 : 0
}

resource "terraform_data" "choice_null" {
  count = (local.flag ? "a" : "b") == null ? 1 : 0
}

resource "terraform_data" "choice_nullable" {
  count = (local.flag ? "a" : null) == null ? 1 : 0
}

resource "terraform_data" "choice_lists" {
  count = length(local.flag ? tolist(["a"]) : tolist(["a", "b"])) == 0 ? 1 : 0
}

resource "terraform_data" "choice_tuples" {
  count = length(local.flag ? ["a"] : ["a", "b"]) == 0 ? 1 : 0
}

resource "terraform_data" "choice_tuples_alike" {
  count = length(local.flag ? ["a"] : ["b"]) == 0 ? 1 : 0
}

resource "terraform_data" "choice_objects_alike" {
  count = length(local.flag ? { a = 1 } : { a = 2 }) == 0 ? 1 : 0
}

resource "terraform_data" "set_empty" {
  count = length(local.set) == 0 ? 1 : 0
}

resource "terraform_data" "set_large" {
  count = length(local.set) > 2 ? 1 : 0
}

resource "terraform_data" "set_open" {
  count = length(local.set) == 1 ? 1 : 0
}

resource "terraform_data" "set_open_greater" {
  count = length(local.set) < 2 ? 1 : 0
}

resource "terraform_data" "set_as_list" {
  count = length(tolist(local.set)) == 0 ? 1 : 0
}

resource "terraform_data" "set_sorted" {
  count = length(sort([local.id, local.other])) == 0 ? 1 : 0
}

resource "terraform_data" "set_union" {
  count = length(setunion([local.id], ["a"])) == 0 ? 1 : 0
}

resource "terraform_data" "set_product" {
  count = length(setproduct(local.set, ["a"])) == 0 ? 1 : 0
}

resource "terraform_data" "set_for" {
  count = length([for one in local.set : one]) == 0 ? 1 : 0
}

resource "terraform_data" "set_splat" {
  count = length(toset([{ a = local.id }, { a = local.other }])[*].a) == 0 ? 1 : 0
}

resource "terraform_data" "compact" {
  count = length(compact([local.id, "a"])) == 0 ? 1 : 0
}

resource "terraform_data" "distinct" {
  count = length(distinct([local.id, "a"])) == 0 ? 1 : 0
}

resource "terraform_data" "split" {
  count = length(split(",", local.id)) == 0 ? 1 : 0
}

resource "terraform_data" "concat" {
  count = length(concat(["a"], split(",", local.id))) == 0 ? 1 : 0
}

resource "terraform_data" "and_false" {
  count = local.flag && false ? 1 : 0
}

resource "terraform_data" "or_true" {
  count = !(true || local.flag) ? 1 : 0
}

resource "terraform_data" "and_bounds" {
  count = local.flag && local.name == "" ? 1 : 0
}

resource "terraform_data" "contains" {
  count = contains(["", "data"], local.name) ? 1 : 0
}

resource "terraform_data" "coalesce_known" {
  count = coalesce("a", local.id) == "" ? 1 : 0
}

resource "terraform_data" "coalesce_unknown" {
  count = coalesce(local.id, "a") == null ? 1 : 0
}

resource "terraform_data" "lookup_known" {
  count = lookup(local.map, "off", true) ? 1 : 0
}

resource "terraform_data" "lookup_default" {
  count = lookup(local.map, "none", false) ? 1 : 0
}

resource "terraform_data" "lookup_unknown" {
  count = lookup(local.map, "first", false) ? 1 : 0
}

resource "terraform_data" "lookup_map" {
  count = lookup(tomap(local.map), "off", true) ? 1 : 0
}

resource "terraform_data" "lookup_unknown_default" {
  count = lookup({ off = false }, "off", local.flag) ? 1 : 0
}

resource "terraform_data" "index_known" {
  count = local.map["off"] ? 1 : 0
}

resource "terraform_data" "try_known" {
  count = try(local.map.off, true) ? 1 : 0
}

resource "terraform_data" "try_prefix" {
  count = try(local.name, "a") == "" ? 1 : 0
}

resource "terraform_data" "can_unknown" {
  count = !can(local.id) ? 1 : 0
}

resource "terraform_data" "element" {
  count = element([false, local.flag], 0) ? 1 : 0
}

resource "terraform_data" "sensitive" {
  count = nonsensitive(sensitive(local.name)) == "" ? 1 : 0
}

resource "terraform_data" "alltrue" {
  count = alltrue([false, local.flag]) ? 1 : 0
}

resource "terraform_data" "anytrue" {
  count = !anytrue([local.flag, true]) ? 1 : 0
}

resource "terraform_data" "keys" {
  count = length(keys(local.map)) == 0 ? 1 : 0
}

resource "terraform_data" "lists_differ" {
  count = [local.id] == [] ? 1 : 0
}

resource "terraform_data" "member_prefix" {
  count = [local.name] == [""] ? 1 : 0
}

resource "terraform_data" "bool_null" {
  count = local.flag == null ? 1 : 0
}

resource "terraform_data" "sum_null" {
  count = local.size + 1 == null ? 1 : 0
}

resource "terraform_data" "through_input" {
  count = terraform_data.copy.input == "" ? 1 : 0
}

resource "terraform_data" "through_output" {
  count = terraform_data.copy.output == "" ? 1 : 0
}

resource "terraform_data" "sorted_members" {
  count = length([for one in sort([local.id, local.other]) : one]) == 0 ? 1 : 0
}

resource "terraform_data" "choice_members" {
  count = length([for one in(local.flag ? tolist(["a"]) : tolist(["b"])) : one]) == 0 ? 1 : 0
}

resource "terraform_data" "contains_known" {
  count = contains([local.name], "") ? 1 : 0
}

resource "terraform_data" "coalesce_prefix" {
  count = coalesce(local.name, "a") == "" ? 1 : 0
}

resource "terraform_data" "one_side_blocks" {
  count = local.name == "" || local.other == "" ? 1 : 0
}

resource "terraform_data" "lookup_one_member" {
  count = lookup(local.map, "second", false) ? 1 : 0
}
