resource "terraform_data" "edited" {
  input = local.release
  triggers_replace = local.release
}

resource "terraform_data" "r1" {
  input = [{ k = "x,y/z", v = terraform_data.edited.input }]
}

resource "terraform_data" "r2" {
  input = "12"
}

locals {
  l3 = ([{ k = terraform_data.r1.id, v = terraform_data.r1.id }])[0].v
}

locals {
  l4 = { a = ({ a = terraform_data.edited.output, b = terraform_data.edited.id })[true ? "a" : "b"], b = "a", ("k${jsonencode(toset([terraform_data.edited.output]))}") = try(regex("^pre-(.*)", terraform_data.r2.input)[0], terraform_data.r1.id) }
}

locals {
  l5 = distinct(terraform_data.r1.input)
}

locals {
  l6 = coalescelist([], [local.l3])
}

locals {
  l7 = local.l4
}

locals {
  l8 = terraform_data.r1.input
}

module "m9" {
  source = "./m9"
  count = 2
  v0 = { o = { s = can(([terraform_data.r2.input])[1]) ? null : terraform_data.edited.output } }
  v1 = { a = terraform_data.edited.input, b = "<é & \"q\">" }
  v2 = local.l6
}

resource "terraform_data" "r10" {
  input = merge({ a = terraform_data.r1.id, b = "" }, [for r in [{ k = "p", v = "1" }] : { "k${r.k}" = r.v }]...)
}

resource "terraform_data" "s11" {
  input = ({ a = "%{ if true }${"<é & \"q\">"}%{ else }no %{~ endif }", b = terraform_data.r1.id }).a
}

resource "terraform_data" "s12" {
  input = flatten([[{ k = module.m9[1].o6, v = terraform_data.r1.id }], []])
}

resource "terraform_data" "s13" {
  input = coalescelist([], ["a", terraform_data.edited.id])
}

resource "terraform_data" "s14" {
  input = jsonencode([flatten([[{ k = "p", v = "pre-b" }, { k = "q", v = terraform_data.edited.output }], []]), can((local.l4).c), ((3 + 1) + 1), try(([for k, x in local.l7 : { k = k, v = x }])[1].v, (try(local.l4, {})).c, try(tostring(tonumber(terraform_data.edited.output)), "x,y/z"))])
}

resource "terraform_data" "s15" {
  input = jsonencode([yamldecode(yamlencode(yamldecode(yamlencode(module.m9[1].o7)))), true, length(module.m9[0].o7), (tolist(toset([{ k = local.l3, v = module.m9[1].o6 }])))[0].v])
}

resource "terraform_data" "s16" {
  input = { for x in module.m9[*].o6 : "all" => x... }.all
}

resource "terraform_data" "s17" {
  input = local.l6
}

resource "terraform_data" "s18" {
  input = tomap(merge(local.l4, module.m9[0].o7))
}

resource "terraform_data" "s19" {
  input = toset({ for x in [for i in range(0 % 2 + 1) : element(local.l6, i)] : "all" => x... }.all)
}

resource "terraform_data" "s20" {
  input = jsonencode([[for r in [{ k = "p", v = "1" }] : r.k], (!can((terraform_data.r10.output).c)), max(length(module.m9[0].o7), 2), terraform_data.edited.input])
}

resource "terraform_data" "s21" {
  input = jsonencode(toset(concat([for x in values({ a = "1", b = "2" }) : x if (!false)], [terraform_data.edited.output])))
}

resource "terraform_data" "s22" {
  input = { a = "a", b = replace("a-@-b", "@", local.l3) }
}

resource "terraform_data" "s23" {
  input = flatten([local.l5, []])
}

resource "terraform_data" "s24" {
  input = (([{ k = terraform_data.edited.id, v = terraform_data.r2.id }])[*].k)[0]
}

resource "terraform_data" "s25" {
  input = toset(local.l6)
}

resource "terraform_data" "s26" {
  input = jsonencode([element([for i, x in local.l6 : "${i}:${x}"], 1), can((tolist(concat(tolist(setintersection(module.m9[*].o6, local.l6)), ["end"])))[1]), (length(lookup(module.m9[0].o7, "pre-b", terraform_data.r2.id)) % 5), "n${(true ? 0 : 3)}-${(local.l6 == local.l6)}"])
}

resource "terraform_data" "s27" {
  input = jsonencode([tomap(try({ a = "1", b = "2" }, {})), anytrue([can((values({ for r in terraform_data.r1.input : r.k => r.v... })[0])[1]), true]), length([module.m9[1].o6, terraform_data.edited.input]), replace(try((module.m9[*].o6)[2], "a"), "pre", terraform_data.r10.id)])
}

resource "terraform_data" "s28" {
  input = concat(tolist(toset(local.l8)), (false ? terraform_data.r1.input : local.l5))
}

resource "terraform_data" "s29" {
  input = jsonencode([(yamldecode(yamlencode(local.l7)))["b"], contains(flatten([for x in module.m9[*].o6 : [x, terraform_data.r10.id]]), try(tostring(tonumber(terraform_data.r2.input)), local.l3)), max((3 + 1), 2), base64encode(terraform_data.edited.id)])
}

resource "terraform_data" "s30" {
  input = [format("%-40s|%.3s|%v", "a", terraform_data.edited.input, local.l6), local.l3]
}

resource "terraform_data" "s31" {
  input = distinct(concat(local.l5, local.l8))
}

resource "terraform_data" "s32" {
  input = (false ? [{ k = "p", v = "1" }] : [{ k = "p", v = "pre-b" }, { k = "q", v = local.l3 }])
}

resource "terraform_data" "s33" {
  input = tolist(setunion(((terraform_data.edited.output != "") ? [terraform_data.r1.id, terraform_data.r10.id] : module.m9[*].o6), keys(module.m9[0].o7)))
}

resource "terraform_data" "s34" {
  input = jsonencode([[{ k = "x,y/z", v = terraform_data.edited.output }], false, length({ a = "1", b = "2" }), join(terraform_data.r2.input, local.l6)])
}

resource "terraform_data" "s35" {
  input = toset([for i, x in local.l6 : x if i == 0 || true])
}

resource "terraform_data" "s36" {
  input = toset(tolist(setunion(local.l6, concat([for x in [for i in range(1 % 2 + 1) : element(module.m9[*].o6, i)] : x if alltrue([for x in module.m9[*].o6 : false])], ["%{ for k, x in local.l7 }${k}=${x};%{ endfor }"]))))
}

resource "terraform_data" "s37" {
  input = [{ k = "p", v = try((tolist(toset(terraform_data.r1.input)))[1].v, ({ a = "x,y/z", b = terraform_data.r1.id, c = terraform_data.r2.input }).c, terraform_data.r2.input) }, { k = "q", v = "%{ for x in toset(local.l6) }${x},%{ endfor }" }]
}

resource "terraform_data" "s38" {
  input = ["%{ for x in toset(local.l6) }${x},%{ endfor }", terraform_data.edited.input, module.m9[1].o6]
}

resource "terraform_data" "s39" {
  input = coalescelist([], slice(concat(module.m9[*].o6, local.l6), 1, 2))
}

resource "terraform_data" "s40" {
  input = toset(tolist(toset(coalescelist([], module.m9[*].o6))))
}

output "o41" {
  value = replace(module.m9[1].o6, "-", "_")
}

output "o42" {
  value = module.m9[*].o6
}

output "o43" {
  value = try(local.l7, {})
}

output "o44" {
  value = local.l8
}
