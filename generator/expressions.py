"""Random HCL expressions that evaluate without error, whatever their unknowns turn out to be.

That follows from what each type promises: a `list` is never empty, a `map` has the keys `a` and `b`,
and `rows` is a list that is never empty of objects with the strings `k` and `v`.
"""

import random
import re
from dataclasses import dataclass, field

TYPES = ("string", "list", "map", "rows")

# `<type>` is any expression of that type. `<type:...>` may also use the `for` variables named there:
# `x` is a string and `r` is a row.
FORMS = {
    "string": [
        '"pre-${<string>}"',
        '"${<string>}/${<string>}"',
        '"%{ if <bool> }${<string>}%{ else }no %{~ endif }"',
        '"%{ for x in <list> ~} [${<string:x>}] %{ endfor }"',
        '"%{ for k, x in <map> }${k}=${x};%{ endfor }"',
        '"%{ for x in toset(<list>) }${x},%{ endfor }"',
        '"n${<number>}-${<bool>}"',
        "(<bool> ? <string> : <string>)",
        "tostring(<bool> ? <number> : <string>)",
        "<list>[0]",
        "element(<list>, <number>)",
        "reverse(<list>)[0]",
        "<map>.a",
        '<map>["b"]',
        '<map>[<bool> ? "a" : "b"]',
        "<rows>[0].v",
        "(<rows>[*].k)[0]",
        "<rows>.*.v[0]",
        'lookup(<map>, "a", <string>)',
        'lookup(<map>, "c", <string>)',
        "lookup(<map>, <string>, <string>)",
        "try(<map>.c, <string>)",
        "try(<list>[2], <string>)",
        "try(<string>, <string>)",
        "try(<rows>[1].v, <map>.c, <string>)",
        "try(tostring(tonumber(<string>)), <string>)",
        'try(regex("^pre-(.*)", <string>)[0], <string>)',
        "try(tostring(jsondecode(<string>).a), <string>)",
        'coalesce(<string>, <string>, "z")',
        'coalesce(null, "", <string>, "z")',
        'coalesce(one([for x in slice(<list>, 0, 1) : x if <bool:x>]), <string>, "z")',
        "one(slice(<list>, 0, 1))",
        'format("%s:%s", <string>, <string>)',
        'format("%[2]s|%[1]q|%03[3]d", <string>, <string>, <number>)',
        'format("%-40s|%.3s|%v", <string>, <string>, <list>)',
        'join(",", <list>)',
        'join("", compact(<list>))',
        'join(" ", toset([for x in <list> : tostring(x)]))',
        "join(tostring(<string>), <list>)",
        'replace(<string>, "-", "_")',
        'replace(<string>, "pre", <string>)',
        'replace(<string>, "/a+/", "b")',
        'replace("a-@-b", "@", <string>)',
        "jsonencode(<any>)",
        "jsonencode({ a = <string>, n = <number>, t = <bool>, z = null })",
        "jsonencode(toset(<list>))",
        '"{\\"a\\": \\"${<string>}\\", \\"l\\": ${jsonencode(<list>)}}"',
        "yamlencode(<any>)",
        "base64encode(<string>)",
        "base64decode(base64encode(<string>))",
        "lower(<string>)",
        'trimspace(" ${<string>} ")',
        'trimprefix(<string>, "pre-")',
        'trimsuffix("${<string>}.", ".")',
        'chomp("${<string>}\\n")',
        'indent(2, "a\\n${<string>}")',
        "substr(<string>, 0, 60)",
        "tostring(<string>)",
        "nonsensitive(sensitive(<string>))",
        'templatefile("${path.root}/list.tftpl", { title = <string>, items = <list>, unused = <string> })',
    ],
    "list": [
        "[<string>]",
        "[<string>, <string>]",
        "[<string>, <string>, <string>]",
        "(<bool> ? <list> : <list>)",
        "concat(<list>, <list>)",
        "concat(<bool> ? [] : [<string>], <list>)",
        "flatten([<list>, [<list>, <string>]])",
        "flatten([for x in <list> : [x, <string:x>]])",
        "[for x in <list> : <string:x>]",
        "[for x in toset(<list>) : <string:x>]",
        '[for i, x in <list> : "${i}:${x}"]',
        "[for i, x in <list> : x if i == 0 || <bool:x>]",
        "concat([for x in <list> : x if <bool:x>], [<string>])",
        "[for r in <rows> : <string:r>]",
        "<rows>[*].v",
        "<string>[*]",
        "values(<map>)",
        "keys(<map>)",
        "tolist(<list>)",
        "tolist(toset(<list>))",
        "distinct(<list>)",
        "sort(<list>)",
        "reverse(<list>)",
        'compact(concat(<list>, ["", null, "end"]))',
        "coalescelist([], <list>)",
        "coalescelist([for x in <list> : x if <bool:x>], <list>)",
        "slice(concat(<list>, <list>), 1, 2)",
        "chunklist(<list>, 2)[0]",
        'split(",", join(",", <list>))',
        'split("/", <string>)',
        'formatlist("%s@%s", <list>, <string>)',
        '[for p in setproduct(<list>, ["l", "r"]) : join("+", p)]',
        "setproduct(<list>, <list>)[0]",
        "tolist(setunion(<list>, <list>))",
        'concat(tolist(setsubtract(<list>, [<string>])), ["end"])',
        'concat(tolist(setintersection(<list>, <list>)), ["end"])',
        'concat(matchkeys([<string>, <string>], ["p", <string>], ["p"]), ["end"])',
        'transpose({ one = <list>, two = [<string>, "t"] }).t',
        "keys(transpose({ one = <list> }))",
        "values({ for r in <rows> : r.k => r.v... })[0]",
        '{ for x in <list> : "all" => x... }.all',
        "jsondecode(jsonencode(<list>))",
        "try(<list>, [])",
        "[for i in range(<number> % 2 + 1) : element(<list>, i)]",
    ],
    "map": [
        "{ a = <string>, b = <string> }",
        "{ a = <string>, b = <string>, c = <string> }",
        '{ a = <string>, b = <string>, ("k${<string>}") = <string> }',
        "(<bool> ? <map> : <map>)",
        "merge(<map>, <map>)",
        "merge(<map>, { a = <string> }, null)",
        "merge(<map>, <bool> ? { c = <string> } : {})",
        "merge([<map>, { b = <string> }]...)",
        'merge(<map>, [for r in <rows> : { "k${r.k}" = r.v }]...)',
        "{ for k, x in <map> : k => <string:x> }",
        '{ for k, x in <map> : k => x if k == "a" || k == "b" || <bool:x> }',
        'zipmap(["a", "b"], [<string>, <string>])',
        'zipmap(["a", "b", "a"], slice(concat(<list>, <list>, <list>), 0, 3))',
        "tomap(<map>)",
        "jsondecode(jsonencode(<map>))",
        "yamldecode(yamlencode(<map>))",
        "try(<map>, {})",
    ],
    "rows": [
        "[{ k = <string>, v = <string> }]",
        '[{ k = "p", v = <string> }, { k = "q", v = <string> }]',
        "[for k, x in <map> : { k = k, v = x }]",
        "[for x in <list> : { k = x, v = <string:x> }]",
        "[for r in <rows> : merge(r, { v = <string:r> })]",
        "(<bool> ? <rows> : <rows>)",
        "concat(<rows>, <rows>)",
        "flatten([<rows>, []])",
        "distinct(<rows>)",
        "tolist(toset(<rows>))",
    ],
    "bool": [
        "(<string> == <string>)",
        '(<string> != "")',
        "(<string> != null)",
        "(<list> == <list>)",
        "(<number> > 1)",
        "(!<bool>)",
        "(<bool> && <bool>)",
        "(<bool> || <bool>)",
        "can(<map>.c)",
        "can(<list>[1])",
        'can(regex("^[0-7]", <string>))',
        "contains(<list>, <string>)",
        'startswith(<string>, "pre-")',
        "alltrue([for x in <list> : <bool:x>])",
        "anytrue([<bool>, <bool>])",
    ],
    "number": [
        "length(<list>)",
        "length(<map>)",
        "length(toset(<list>))",
        "(length(<string>) % 5)",
        "(<number> + 1)",
        "max(<number>, 2)",
        "(<bool> ? 0 : <number>)",
    ],
}

CONSTANTS = {
    "string": ['"a"', '"pre-b"', '""', '"x,y/z"', '"<é & \\"q\\">"', '"12"'],
    "list": ['["a", "b"]', '["b", "", "b"]'],
    "map": ['{ a = "1", b = "2" }'],
    "rows": ['[{ k = "p", v = "1" }]'],
    "bool": ["true", "false"],
    "number": ["0", "1", "3"],
}

TEMPLATE = "# ${title}\n%{ for i, item in items ~}\n  ${i}: ${item}\n%{ endfor ~}\n"

SLOT = re.compile(r"<(string|list|map|rows|bool|number|any)(?::(\w))?>")


@dataclass
class Scope:
    """What an expression may refer to, by type."""

    rng: random.Random
    names: dict[str, list[str]] = field(default_factory=dict)

    def add(self, kind: str, *references: str) -> None:
        self.names[kind] = [*self.names.get(kind, []), *references]

    def plus(self, kind: str, *references: str) -> "Scope":
        """A scope in which these references are as likely as all the others together."""
        inner = Scope(self.rng, dict(self.names))
        inner.add(kind, *references * max(1, len(self.names.get(kind, [])) // len(references)))
        return inner

    def expression(self, kind: str, depth: int) -> str:
        if kind == "any":
            kind = self.rng.choice(TYPES)
        if depth > 0 and self.rng.random() < 0.85:
            return self.fill(self.rng.choice(FORMS[kind]), depth - 1)
        if self.names.get(kind) and self.rng.random() < 0.75:
            return self.rng.choice(self.names[kind])
        if kind in TYPES[1:] and self.rng.random() < 0.7:
            return self.fill(self.rng.choice(FORMS[kind][:2]), 0)
        return self.rng.choice(CONSTANTS[kind])

    def fill(self, form: str, depth: int) -> str:
        def slot(found: re.Match[str]) -> str:
            bound = {"x": ["x"], "r": ["r.k", "r.v"]}.get(found[2])
            scope = self.plus("string", *bound) if bound else self
            text = scope.expression(found[1], self.rng.randint(max(0, depth - 1), depth))
            # Without parentheses, a step that follows a splat would become part of it.
            return f"({text})" if form[found.end() :].startswith((".", "[")) else text

        return SLOT.sub(slot, form)
