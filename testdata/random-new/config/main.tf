resource "terraform_data" "edited" {
  input = local.release
  triggers_replace = local.release
}

resource "terraform_data" "r1" {
  input = "x,y/z"
}

resource "terraform_data" "r2" {
  count = 2
  input = { a = terraform_data.edited.output, b = terraform_data.edited.output, c = terraform_data.edited.input }
}

resource "terraform_data" "r3" {
  count = 2
  input = zipmap(["a", "b"], [lookup(terraform_data.r2[1].output, "c", terraform_data.edited.input), ([{ k = terraform_data.edited.input, v = terraform_data.r1.id }])[0].v])
}

resource "terraform_data" "r4" {
  input = tolist(setunion(try([terraform_data.r2[0].id], []), terraform_data.r3[*].id))
}

resource "terraform_data" "r5" {
  input = terraform_data.r2[*].id
}

resource "terraform_data" "r6" {
  for_each = { a = { m = { a = terraform_data.r1.input, b = "" } }, b = { m = try(terraform_data.r3[0].output, {}) } }
  input = lookup(each.value.m, "a", terraform_data.r2[0].id)
}

module "m7" {
  source = "./m7"
  v0 = [terraform_data.r6["b"].id, terraform_data.r6["a"].input, terraform_data.r2[1].id]
  v1 = [terraform_data.r4.id, ""]
  v2 = can(({ a = "12", b = terraform_data.r1.input }).c) ? null : terraform_data.r2[0].id
}

resource "terraform_data" "r8" {
  for_each = { a = "12", b = terraform_data.r6["a"].input }
  input = jsondecode(jsonencode(terraform_data.r3[0].output))
}

resource "terraform_data" "r9" {
  input = split("/", terraform_data.r1.input)
}

resource "terraform_data" "r10" {
  input = [for r in [{ k = "12", v = "" }] : merge(r, { v = terraform_data.r6["b"].input })]
}

resource "terraform_data" "s11" {
  input = toset([for i, x in concat(values(terraform_data.r6)[*].input, terraform_data.r4.output) : "${i}:${x}"])
}

resource "terraform_data" "s12" {
  input = jsonencode([terraform_data.r3[0].output, can(({ for k, x in { for k, o in terraform_data.r6 : k => o.input } : k => "pre-b" }).c), (length((terraform_data.r10.input).*.v[0]) % 5), terraform_data.r3[1].id])
}

resource "terraform_data" "s13" {
  input = [for k, x in merge([terraform_data.r2[0].output, { b = module.m7.o7 }]...) : { k = k, v = x }]
}

resource "terraform_data" "s14" {
  input = ((terraform_data.r5.output == distinct(values(terraform_data.r8)[*].id)) ? (false ? terraform_data.r2[*].id : terraform_data.r4.output) : tolist(toset(terraform_data.r5.output)))
}

resource "null_resource" "s15" {
  triggers = { a = "%{ for x in terraform_data.r5.output ~} [${terraform_data.edited.id}] %{ endfor }", b = try(tostring(jsondecode(terraform_data.r6["a"].input).a), "x,y/z"), c = try(tostring(jsondecode(terraform_data.r3[0].id).a), join(",", [terraform_data.r6["b"].input])) }
}

resource "terraform_data" "s16" {
  input = toset([for x in try(values(terraform_data.r8)[*].id, []) : base64encode(terraform_data.edited.input)])
}

resource "null_resource" "s17" {
  triggers = tomap({ a = "12", b = terraform_data.edited.output })
}

resource "terraform_data" "s18" {
  input = { for k, o in terraform_data.r6 : k => o.id }
}

resource "null_resource" "s19" {
  triggers = try(terraform_data.r2[0].output, {})
}

resource "terraform_data" "s20" {
  input = substr(terraform_data.r5.id, 0, 60)
}

resource "terraform_data" "s21" {
  input = toset(concat(tolist(setintersection([for r in module.m7.o8 : r.k], transpose({ one = terraform_data.r5.output, two = [terraform_data.edited.output, "t"] }).t)), ["end"]))
}

resource "terraform_data" "s22" {
  input = merge((false ? terraform_data.r8["b"].input : { for k, o in terraform_data.r8 : k => o.id }), terraform_data.r8["a"].input)
}

resource "terraform_data" "s23" {
  input = jsonencode([trimspace(" ${"12"} "), startswith(module.m7.o7, "pre-"), 0, try((values(terraform_data.r8)[*].id)[2], "<é & \"q\">")])
}

resource "null_resource" "s24" {
  triggers = merge([merge({ for k, o in terraform_data.r6 : k => o.id }, { a = terraform_data.edited.output, b = terraform_data.r1.input, c = terraform_data.r1.input }), { b = join(terraform_data.edited.input, values(terraform_data.r6)[*].input) }]...)
}

resource "terraform_data" "s25" {
  input = toset([for i, x in values({ for r in module.m7.o8 : r.k => r.v... })[0] : x if i == 0 || false])
}

resource "null_resource" "s26" {
  triggers = { a = terraform_data.r3[1].id, b = terraform_data.r10.id }
}

resource "terraform_data" "s27" {
  input = merge((false ? { for k, o in terraform_data.r6 : k => o.input } : { a = terraform_data.r6["a"].input, b = terraform_data.r8["a"].id }), { a = trimsuffix("${terraform_data.edited.id}.", ".") }, null)
}

resource "terraform_data" "s28" {
  input = jsonencode([{ for k, x in { a = "", b = terraform_data.r4.id, ("k${terraform_data.r2[1].id}") = terraform_data.r1.input } : k => format("%-40s|%.3s|%v", x, "12", values(terraform_data.r6)[*].id) }, (try((chunklist([""], 2)[0])[2], "a") != null), length(terraform_data.r9.input), jsonencode({ a = templatefile("${path.root}/list.tftpl", { title = terraform_data.r1.input, items = [terraform_data.r6["a"].id], unused = terraform_data.r2[0].id }), n = 0, t = true, z = null })])
}

resource "null_resource" "s29" {
  triggers = jsondecode(jsonencode({ for k, x in { for k, o in terraform_data.r6 : k => o.input } : k => x if k == "a" || k == "b" || false }))
}

resource "null_resource" "s30" {
  triggers = { for k, x in merge([terraform_data.r3[0].output, { b = "" }]...) : k => x if k == "a" || k == "b" || false }
}

resource "terraform_data" "s31" {
  input = compact(concat(reverse(values(terraform_data.r6)[*].input), ["", null, "end"]))
}

resource "terraform_data" "s32" {
  input = ({ for k, o in terraform_data.r8 : k => o.id }).a
}

resource "null_resource" "s33" {
  triggers = zipmap(["a", "b", "a"], slice(concat(([{ k = terraform_data.r4.id, v = terraform_data.r1.id }])[*].v, ["b", "", "b"], terraform_data.r9.input), 0, 3))
}

resource "terraform_data" "s34" {
  input = jsonencode([values(terraform_data.r6)[*].input, (replace("a-@-b", "@", terraform_data.r5.id) != null), 0, try(tostring(jsondecode(format("%[2]s|%[1]q|%03[3]d", terraform_data.r2[0].id, terraform_data.r6["a"].input, 0)).a), "12")])
}

resource "terraform_data" "s35" {
  input = setproduct(values(terraform_data.r6)[*].input, [for x in values(terraform_data.r6)[*].id : terraform_data.edited.id])[0]
}

resource "null_resource" "s36" {
  triggers = tomap(merge({ for k, o in terraform_data.r6 : k => o.input }, { for k, o in terraform_data.r6 : k => o.input }))
}

resource "terraform_data" "s37" {
  input = try((keys(transpose({ one = values(terraform_data.r8)[*].id })))[2], base64encode(terraform_data.r6["a"].input))
}

resource "terraform_data" "s38" {
  input = terraform_data.r2[*].id
}

resource "null_resource" "s39" {
  triggers = jsondecode(jsonencode({ for k, x in terraform_data.r2[0].output : k => x if k == "a" || k == "b" || true }))
}

resource "terraform_data" "s40" {
  input = values(terraform_data.r6)[*].input
}

output "o41" {
  value = coalesce(module.m7.o7, "{\"a\": \"${terraform_data.r8["a"].id}\", \"l\": ${jsonencode(terraform_data.r9.input)}}", "z")
}

output "o42" {
  value = [for i, x in ["", terraform_data.r3[1].id] : x if i == 0 || false]
}

output "o43" {
  value = merge(jsondecode(jsonencode(terraform_data.r3[0].output)), terraform_data.r8["a"].input)
}

output "o44" {
  value = [{ k = "p", v = lookup(terraform_data.r2[1].output, terraform_data.r8["a"].id, terraform_data.r1.input) }, { k = "q", v = replace("a-@-b", "@", terraform_data.r5.id) }]
}
