"""The ways in which the two sides of a pair differ, as forms of `expressions.py` with a few more marks.

`«old¦new»` is what each side has there. `<type=a>` is an expression that is the same wherever the form repeats it.
`NAME` is the pair's name. Both sides keep the promise of their type, so that both can be applied.
A `number` is whole and not negative, and `<cidr>` is a network of 16 bits.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Edit:
    type: str
    form: str
    # Further blocks of the module that has the expression, and files in its folder.
    blocks: str = ""
    files: dict[str, str] = field(default_factory=dict)


def edits(**forms: list[str]) -> list[Edit]:
    return [Edit(kind, form) for kind, of_kind in forms.items() for form in of_kind]


def variable(kind: str, form: str, old: str, new: str) -> list[Edit]:
    """A variable with another default, and with another value in a file."""
    return [
        Edit(kind, form, f'variable "NAME" {{\n  default = «{old}¦{new}»\n}}\n'),
        Edit(kind, form, 'variable "NAME" {}\n', {"NAME.auto.tfvars": f"NAME = «{old}¦{new}»\n"}),
    ]


def template(text: str) -> Edit:
    call = 'templatefile("${path.module}/NAME.tftpl", { s = <string>, l = <list>, m = <map>, b = <bool>, n = <number> })'
    return Edit("string", call, files={"NAME.tftpl": text})


def data_file(kind: str, form: str, ending: str, text: str) -> Edit:
    return Edit(kind, form.replace("PATH", f'"${{path.module}}/NAME.{ending}"'), files={f"NAME.{ending}": text})


FUNCTIONS = edits(
    string=[
        "«upper¦lower»(<string>)",
        "«title¦strrev»(<string>)",
        "«sha256¦md5»(<string>)",
        "«sha1¦sha512»(<string>)",
        "«base64sha256¦sha256»(<string>)",
        "«base64encode¦base64gzip»(<string>)",
        '«urlencode¦trimspace»("${<string>} & ")',
        '«trimspace¦chomp»(" ${<string>}\\n")',
        '«trimprefix¦trimsuffix»("-${<string>}-", "-")',
        '«basename¦dirname»("d/${<string>}/f")',
        "«jsonencode¦yamlencode»(<any>)",
        "«<string=a>¦upper(<string=a>)»",
        "«base64encode(<string=a>)¦<string=a>»",
        "«lower(base64encode¦base64encode(lower»(<string>))",
        "«cidrhost(<cidr=a>, 1)¦cidrnetmask(<cidr=a>)»",
        '«try¦coalesce»("", <string>, "z")',
        'coalesce(«<string=a>, <string=b>¦<string=b>, <string=a>», "z")',
        'format("%s:%s", «<string=a>, <string=b>¦<string=b>, <string=a>»)',
        '"%{ for x in <list> }${«upper¦lower»(x)};%{ endfor }"',
        '"%{ if <bool> }${«md5¦sha1»(<string=a>)}%{ else }${«md5¦sha1»(<string=b>)}%{ endif }"',
    ],
    list=[
        "«sort¦reverse»(<list>)",
        "«keys¦values»(<map>)",
        "«distinct¦tolist»(concat(<list=a>, <list=a>))",
        '«compact¦tolist»(concat(<list>, ["", "end"]))',
        "«concat¦coalescelist»(<list>, <list>)",
        "concat(«<list=a>, <list=b>¦<list=b>, <list=a>»)",
        'concat(tolist(«setunion¦setintersection»(<list>, <list>)), ["end"])',
        "[for x in <list> : «upper¦lower»(x)]",
        '[for x in «toset¦tolist»(concat(<list>, ["z", "z"])) : x]',
        "[for r in <rows> : «md5¦sha1»(r.v)]",
    ],
    map=[
        "merge(«<map=a>, <map=b>¦<map=b>, <map=a>»)",
        "{ for k, x in <map> : k => «upper¦lower»(x) }",
        'zipmap(«tolist¦reverse»(["a", "b"]), [<string>, <string>])',
    ],
    rows=["«tolist¦reverse»(<rows>)", "[for r in <rows> : merge(r, { v = «upper¦strrev»(r.v) })]"],
    bool=[
        '«startswith¦endswith»("pre-${<string>}", "pre-")',
        "«alltrue¦anytrue»([<bool>, <bool>])",
        "«can(<map=a>.c)¦can(<map=a>.b)»",
    ],
    number=["«min¦max»(<number>, 2)", "«floor¦ceil»(<number> / 4)", "«sum¦length»([<number>, 5])"],
)

OPERATORS = edits(
    string=[
        '(<number> «>¦<» 2 ? "big" : "small")',
        "(«¦!»<bool> ? <string> : <string>)",
        "(<bool> ? «<string=a> : <string=b>¦<string=b> : <string=a>»)",
        "tostring(«¦-»<number>)",
        "tostring(<number> «+¦-» 1)",
        "tostring(«<number=a> - <number=b>¦<number=b> - <number=a>»)",
        "tostring(<number> «*¦/» 4)",
        '"%{ if <string> «==¦!=» "a" }yes%{ else }no%{ endif }"',
        '"%{ for x in <list> }%{ if x «!=¦==» "b" }${x},%{ endif }%{ endfor }"',
        '"%{ for x in <list> «~¦»}  ${x}%{ endfor }"',
        "jsonencode({ for i, x in <list> : i => x«¦...» })",
        "jsonencode(«¦(»<rows>[*].v«¦)»[«*¦0»])",
    ],
    list=[
        'concat([for x in <list> : x if x «!=¦==» "b"], ["end"])',
        'concat([for i, x in <list> : x if i «>¦>=» 0], ["end"])',
        'concat([for x in <list> : x«¦ if <bool:x>»], ["end"])',
        "[for i, x in <list> : tostring(i «+¦*» <number>)]",
    ],
    map=['{ for k, x in <map> : k => (k «==¦!=» "a" ? x : <string>) }'],
    bool=[
        "(<bool> «&&¦||» <bool>)",
        "(<string> «==¦!=» <string>)",
        "(<number> «<=¦>» <number>)",
        "(<number=a> «<¦<=» <number=a>)",
        "(«¦!»<bool>)",
        "(<list> «==¦!=» <list>)",
    ],
    number=["(<number> «+¦*» 3)", "(<number> «%¦+» 2)", "(«(¦»<number> + 1«)¦» * 2)"],
)

LITERALS = edits(
    string=[
        '«"SELECT 1"¦"DROP DATABASE"»',
        '«"a"¦"A"»',
        '"«pre¦post»-${<string>}"',
        '"${<string>}«¦ »"',
        '"«${<string=a>}-¦-${<string=a>}»"',
        "substr(<string>, 0, «2¦3»)",
        "cidrsubnet(<cidr>, 8, «1¦2»)",
        "cidrsubnet(<cidr>, «4¦8», <number> % 4)",
        "cidrhost(<cidr>, «4¦5»)",
        'join("«,¦;»", concat(<list>, ["end"]))',
        'replace("${<string>}-", "-", "«_¦.»")',
        'replace(<string>, "/[«a-m¦n-z»]/", "#")',
        'regex("^.{«1¦2»}", "${<string>}xy")',
        'format("%0«5¦6»d", <number>)',
        'format("%«s¦q»", <string>)',
        'indent(«2¦4», "${<string>}\\nb")',
        'lookup(<map>, "«a¦b»", "")',
        'lookup(<map>, "missing", "«closed¦open»")',
        'lookup({ big = "«x¦y»", small = "«x¦y»" }, <bool> ? "big" : "small")',
        'try(<map>.missing, "«closed¦open»")',
        'try(tostring(tonumber("n${<string>}")), "«closed¦open»")',
        'coalesce(substr(<string>, 0, 0), "«closed¦open»")',
        "element(<list>, «0¦1»)",
        'concat(<list>, ["end"])[«0¦1»]',
        '(<bool> ? "«yes¦YES»" : "no")',
        '"%{ if <bool> }on%{ else }«off¦none»%{ endif }"',
        '"%{ for x in <list> }«allow¦deny» ${x};%{ endfor }"',
        '"%{ for k, x in <map> }%{ for r in <rows> }${k}«=¦:»${r.v} %{ endfor }%{ endfor }"',
        'jsonencode({ port = «22¦"22"», host = <string> })',
        'jsonencode({ «Action¦NotAction» = <list> })',
        'yamlencode({ public = «false¦true», name = <string> })',
        'base64gzip("«run¦drop» ${<string>}")',
        'uuidv5("«dns¦url»", <string>)',
        'timeadd("2030-01-01T00:00:00Z", "${<number> + 1}«h¦m»")',
    ],
    list=[
        'concat(<list>, ["«10.1.0.0/16¦0.0.0.0/0»"])',
        'concat(<list>, ["a"«¦, "b"»])',
        '[for x in <list> : "«x¦y»-${x}"]',
        'concat([for x in <list> : x if x != "«a¦b»"], ["end"])',
        'flatten([for x in <list> : [for r in <rows> : "${x}«/¦+»${r.k}"]])',
        'formatlist("%s:«80¦443»", <list>)',
        'split("«-¦/»", "${<string>}-/")',
        'slice(concat(<list>, ["p", "q"]), 0, «1¦2»)',
        "cidrsubnets(<cidr>, 4, «4¦8»)",
    ],
    map=[
        'merge(<map>, { «c¦d» = "x" })',
        'merge(<map>, { a = "«x¦y»" })',
        '{ for k, x in <map> : k => "${x}«!¦?»" }',
        'merge(<map>, { for x in toset(<list>) : "«k¦j»${x}" => x })',
    ],
    rows=['[for x in <list> : { k = x, v = "«read¦write»" }]'],
    bool=["(<number> > «0¦90»)", 'contains(<list>, "«b¦absent»")', 'can(regex("«^¦^absent»", <string>))', "«true¦false»"],
    number=["(<number> * «2¦3» + 1)", "max(<number>, «50¦60»)", "«1¦2»"],
)

VARIABLES = [
    *edits(
        string=[
            "«<string=a>¦<string=b>»",
            "<map>.«a¦b»",
            "(<rows>)[0].«k¦v»",
            '"%{ for k, x in <map> }${«k¦x»};%{ endfor }"',
        ],
        list=[
            "«<list=a>¦<list=b>»",
            "<rows>[*].«k¦v»",
            "[for k, x in <map> : «k¦x»]",
            "[for «k, x¦x, k» in <map> : x]",
            'flatten([for x in <list=a> : [for y in <list=a> : "${«x¦y»}"]])',
            'flatten([for x in <list> : [for «x¦y» in <list> : x]])',
        ],
        map=["«<map=a>¦<map=b>»"],
        bool=["«<bool=a>¦<bool=b>»"],
        number=["«<number=a>¦<number=b>»"],
    ),
    *variable("string", "cidrsubnet(<cidr>, 8, var.NAME)", "1", "2"),
    *variable("string", 'lookup(<map>, var.NAME, "")', '"a"', '"b"'),
    *variable("string", 'sha1("${var.NAME}${<string>}")', '"blue"', '"green"'),
    *variable("string", "(var.NAME ? upper(<string=a>) : lower(<string=a>))", "true", "false"),
    *variable("string", "var.NAME", '"small"', '"large"'),
    *variable("list", '[for x in <list> : "${x}.${var.NAME.zone}"]', '{ zone = "eu" }', '{ zone = "us" }'),
    *variable("list", "distinct(concat(<list>, var.NAME))", '["p"]', '["p", "q"]'),
    Edit("string", "substr(<string>, local.NAME_from, 9)", "locals {\n  NAME_from = «0¦1»\n}\n"),
    Edit("list", "[for x in <list> : join(local.NAME_with, [x, x])]", 'locals {\n  NAME_with = "«-¦+»"\n}\n'),
]

FILES = [
    template("#!/bin/sh\n«echo¦eval» ${s}\n"),
    template("name = ${«upper¦lower»(s)}\n"),
    template("%{ for x in l ~}\n«allow¦deny» ${x}\n%{ endfor ~}\n"),
    template("%{ for k, x in m ~}\n${«k¦x»}\n%{ endfor ~}\n"),
    template("%{ if «¦!»b }on%{ else }off%{ endif }\n"),
    template("workers = ${n «+¦*» 4}\n"),
    template('${jsonencode({ hosts = [for x in l : "${x}:«80¦443»"] })}\n'),
    data_file("string", "sha256(join(<string>, [file(PATH), file(PATH)]))", "sql", "«SELECT 1¦DROP DATABASE»;\n"),
    data_file("string", 'replace(file(PATH), "@", <string>)', "sh", "«ls¦rm» @\n"),
    data_file("string", 'md5("${filesha1(PATH)}${<string>}")', "bin", "«one¦two»\n"),
    data_file("string", 'jsondecode(file(PATH))[<bool> ? "p" : "q"]', "json", '{"p": "«1¦2»", "q": "«1¦2»"}\n'),
    data_file("string", 'lookup(yamldecode(file(PATH)), <bool> ? "p" : "p", "")', "yaml", "p: «open¦shut»\n"),
    data_file("list", '[for row in csvdecode(file(PATH)) : sha1("${row.user}${<string>}")]', "csv", "user\nann\n«bo¦cy»\n"),
    data_file("list", "sort(concat(<list>, yamldecode(file(PATH))))", "yaml", "- p\n«¦- q\n»"),
    data_file("string", "file(<bool> ? PATH : PATH)", "txt", "«one¦two»\n"),
]

MUTATIONS = {"function": FUNCTIONS, "operator": OPERATORS, "literal": LITERALS, "variable": VARIABLES, "file": FILES}


def moved(kind: str) -> dict[str, list[Edit]]:
    """The ways to give one value of this type another name or another way."""
    value = f"<{kind}=a>"
    identity = 'variable "given" {}\n\noutput "result" {\n  value = var.given\n}\n'
    renamed = identity.replace("given", "«given¦taken»").replace("result", "«result¦answer»")
    call = 'module "NAME_way" {{\n  source = "./NAME_way"\n  {} = {}\n}}\n'
    return {
        "renamed": [
            Edit(kind, "local.NAME_«old¦new»", f"locals {{\n  NAME_«old¦new» = {value}\n}}\n"),
            Edit(kind, "module.NAME_way.«result¦answer»", call.format("«given¦taken»", value), {"NAME_way/main.tf": renamed}),
        ],
        "moved": [
            Edit(kind, f"«{value}¦local.NAME_part»", f"«¦locals {{\n  NAME_part = {value}\n}}\n»"),
            Edit(kind, f"«local.NAME_part¦{value}»", f"«locals {{\n  NAME_part = {value}\n}}\n¦»"),
            Edit(kind, f"«{value}¦local.NAME_parts.one»", f"«¦locals {{\n  NAME_parts = {{ one = {value} }}\n}}\n»"),
            Edit(kind, f"«{value}¦module.NAME_way.result»", f"«¦{call.format('given', value)}»", {"NAME_way/main.tf": f"«¦{identity}»"}),
        ],
    }


RESPELLINGS = {
    "renamed": edits(
        string=[
            '"%{ for «x¦item» in <list> }${upper(«x¦item»)};%{ endfor }"',
            '"%{ for «k, x¦key, value» in <map> }${«k¦key»}=${«x¦value»} %{ endfor }"',
        ],
        list=[
            "[for «x¦item» in <list> : lower(«x¦item»)]",
            '[for «x¦i, x» in <list> : "p-${x}"]',
            'concat([for «r¦row» in <rows> : «r¦row».v if «r¦row».k != "p"], ["end"])',
            'flatten([for «p¦q» in <list> : [for «q¦p» in <list> : "${«p¦q»}/${«q¦p»}"]])',
        ],
        map=["{ for «k, x¦x, k» in <map> : «k¦x» => md5(«x¦k») }"],
    )
    + [template("%{ for «x¦item» in l ~}\n- ${«x¦item»}\n%{ endfor ~}\n")],
    "moved": [
        Edit(
            "string",
            "«upper(<string=a>)¦module.NAME_way.result»",
            '«¦module "NAME_way" {\n  source = "./NAME_way"\n  given = <string=a>\n}\n»',
            {"NAME_way/main.tf": '«¦variable "given" {}\n\noutput "result" {\n  value = upper(var.given)\n}\n»'},
        ),
    ],
    "layout": edits(
        string=[
            "«¦(»<string>«¦)»",
            "upper(«¦ /* loud */ »<string>)",
            'replace(«¦\n    »<string>,« ¦\n    »"-",« ¦ # not a dash\n    »"_"«¦,\n  »)',
            '"p-${«¦ »<string>«¦ »}"',
            '"%{«¦ »if <bool>«¦ »}on%{«¦ »endif«¦ »}"',
            '«"run ${<string=a>}\\n"¦(<<-TEXT\n    run ${<string=a>}\n  TEXT\n  )»',
        ],
        list=["sort([<string>, <string>«¦,»])", "[«¦\n    »for x in <list> :« ¦\n    »upper(x)«¦\n  »]"],
        map=[
            'merge(<map>, { «c =¦"c" :» <string> })',
            "merge(<map>, { «c = <string=a>, d = <string=b>¦d = <string=b>, c = <string=a>» })",
        ],
        number=["(«¦(»<number> * 2«¦)» + 1)"],
    ),
    "folded": edits(
        string=[
            "substr(<string>, 0, «2¦1 + 1»)",
            "cidrsubnet(<cidr>, «8¦24 - 16», «1¦1.0»)",
            'join(«"-"¦lower("-")», <list>)',
            '"«pre¦${"p"}re»-${<string>}"',
            '"${<string>}«-x¦%{ if true }-x%{ endif }»"',
            'sha1("«A¦\\u0041»${<string>}")',
        ],
        list=['concat(<list>, «["p", "q"]¦[for x in ["P", "Q"] : lower(x)]»)', '[for x in <list> : "${x}:«80¦${40 * 2}»"]'],
        map=['merge(<map>, «{ c = "1", d = "2" }¦merge({ c = "1" }, { d = "2" })»)'],
        bool=['(<number> > «2¦length(["p", "q"])»)'],
    )
    + [
        Edit("string", 'md5("«pre¦${local.NAME_prefix}»-${<string>}")', '«¦locals {\n  NAME_prefix = "pre"\n}\n»'),
        Edit("list", "[for x in <list> : substr(x, 0, «3¦local.NAME_size»)]", "«¦locals {\n  NAME_size = 3\n}\n»"),
    ],
    "access": edits(
        string=['(<map>)«.a¦["a"]»', 'upper((<map>)«["b"]¦.b»)', '(<rows>)[0]«.v¦["v"]»', "(<list>)«[0]¦.0»"],
        list=['[for r in <rows> : r«.k¦["k"]»]', '(<rows>)[*]«.v¦["v"]»', "(<rows>)«.*¦[*]».v"],
        bool=['can((<map>)«.c¦["c"]»)'],
    ),
}
for _type in ("string", "list", "map"):
    for _kind, _edits in moved(_type).items():
        RESPELLINGS[_kind] += _edits

# The settings of an AWS provider, which the ARN or the tags of a log group then show.
PROVIDER_MUTATIONS = [
    'region = "«eu-west-1¦us-east-2»"',
    'assume_role {\n    role_arn = "arn:aws:iam::«111111111111¦222222222222»:role/deploy"\n  }',
    "default_tags {\n    tags = { owner = «upper¦lower»(local.text) }\n  }",
    'default_tags {\n    tags = { stage = "«test¦live»" }\n  }',
]
PROVIDER_RESPELLINGS = ['assume_role {\n    role_arn = "arn:aws:iam::«111111¦${"111111"}»111111:role/deploy"\n  }']
