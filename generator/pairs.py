#!/usr/bin/env python3
"""Writes pairs of configurations that differ in one mutation or one respelling, and has both sides planned and applied.

Starting Terraform costs more than a pair does, so each seed is a batch of pairs that have nothing in common but the
unknown values that they read. Those are outputs of terraform_data, and come out the same in both applies.
A batch has the cases `old` and `new`, and lists its pairs in pairs.json. judge_pairs.py reads it. See docs/testing.md.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from expressions import FORMS, SLOT, TEMPLATE, Scope
from generate import RECORD
from mutations import (
    MUTATIONS,
    PROVIDER_MUTATIONS,
    PROVIDER_RESPELLINGS,
    RESPELLINGS,
    Edit,
)

SIDES = re.compile("«(.*?)¦(.*?)»", re.DOTALL)
SHARED_SLOT = re.compile(r"<(\w+)=\w>|<cidr>")
INNER = "\0"
# Why the values are unknown: nothing is applied yet, the pull request edits them too, or the plan has -replace.
SCENARIOS = ("fresh", "edited", "replaced")
RESPELLED_SHARE = 0.25

MEMBERS = {
    "string": ["text", "word", "map.a", "list[0]"],
    "list": ["list", "tuple"],
    "map": ["map", "object"],
    "rows": ["rows"],
    "bool": ["yes", "no"],
    "number": ["small", "large"],
}

SINK = 'resource "terraform_data" "NAME" {\n  input = VALUE\n}\n'
CALL = 'module "NAME" {\n  source = "./NAME"\n  given  = terraform_data.source.output\n}\n'
# Where the expression stands: the blocks of the root module, and those of the pair's own module if it stands there.
PLACES = {
    "argument": (SINK, ""),
    "member": (SINK.replace("VALUE", '{ name = "n", parts = ["p", VALUE] }'), ""),
    "trigger": (SINK.replace("input", "triggers_replace"), ""),
    "output": ('output "NAME" {\n  value = VALUE\n}\n', ""),
    "local": ("locals {\n  NAME = VALUE\n}\n\n" + SINK.replace("VALUE", "local.NAME"), ""),
    "count": (SINK.replace("input = VALUE", "count = 2\n  input = [count.index, VALUE]"), ""),
    "for_each": (SINK.replace("input = VALUE", 'for_each = { p = { v = VALUE }, q = { v = "q" } }\n  input = each.value.v'), ""),
    "upstream": (SINK.replace("NAME", "NAME_first") + SINK.replace("VALUE", "terraform_data.NAME_first.output"), ""),
    "module argument": (CALL.replace("terraform_data.source.output", "VALUE"), SINK.replace("VALUE", "var.given")),
    "module resource": (CALL, SINK),
    "module output": (CALL + SINK.replace("VALUE", "module.NAME.result"), 'output "result" {\n  value = VALUE\n}\n'),
}
DYNAMIC = """data "cloudinit_config" "NAME" {
  gzip          = false
  base64_encode = false

  dynamic "part" {
    for_each = %s
    content {
      content = "#${jsonencode(%s)}"
    }
  }
}

""" + SINK.replace("VALUE", "data.cloudinit_config.NAME.rendered")
PROVIDER_PLACES = {
    "dynamic for_each": (DYNAMIC % ("[for x in local.list : [x, VALUE]]", "part.value"), ""),
    "dynamic content": (DYNAMIC % ("local.list", "[part.value, VALUE]"), ""),
}
LOG_GROUP = """provider "aws" {
  alias = "NAME"
  SETTING
}

resource "aws_cloudwatch_log_group" "NAME" {
  provider = aws.NAME
  name     = "NAME"
}
"""

Files = dict[str, str]


def source(rng: random.Random) -> str:
    """The values that are unknown in the plan. They vary in case, order and length, so that most mutations show."""

    def word() -> str:
        return json.dumps(f"{rng.choice(['Ab', 'pre-Zn', 'Mo/e', 'Ka-y'])}{rng.choice(['-Qt', ' rX', '.eU'])}{rng.randrange(100)}")

    return f"""resource "terraform_data" "source" {{
  input = {{
    text   = {word()}
    word   = {word()}
    list   = tolist(["b", {word()}, "a", {word()}])
    tuple  = [{word()}, "b", {word()}]
    map    = tomap({{ a = {word()}, b = {word()} }})
    object = {{ a = {word()}, b = {word()}, c = {word()} }}
    rows   = tolist([{{ k = "p", v = {word()} }}, {{ k = "q", v = {word()} }}])
    yes    = true
    no     = false
    small  = 1
    large  = {rng.choice([5, 7, 11])}
    cidr   = "10.{rng.randrange(200)}.0.0/16"
  }}
}}

resource "terraform_data" "many" {{
  count = 2
  input = "${{local.text}}-${{count.index}}"
}}

locals {{
  text = terraform_data.source.output.text
  list = terraform_data.source.output.list
}}
"""


def unknowns(rng: random.Random, is_in_module: bool) -> Scope:
    scope, start = Scope(rng), "var.given" if is_in_module else "terraform_data.source.output"
    for kind, members in MEMBERS.items():
        scope.add(kind, *(f"{start}.{member}" for member in members))
    scope.add("cidr", f"{start}.cidr")
    if not is_in_module:
        scope.add("string", "local.text", "terraform_data.many[1].output")
        scope.add("list", "local.list", "terraform_data.many[*].output")
    return scope


def operand(scope: Scope, kind: str) -> str:
    """An expression that is unknown more often than most, since a known one tests nothing here."""
    if kind == "cidr" or (kind != "any" and scope.rng.random() < 0.7):
        return scope.rng.choice(scope.names[kind])
    return f"({scope.expression(kind, 1)})"


def fill_edit(scope: Scope, edit: Edit) -> tuple[str, str]:
    """The edit's expression and its blocks."""
    shared: dict[str, str] = {}

    def shared_operand(found: re.Match[str]) -> str:
        if found[0] not in shared:
            shared[found[0]] = operand(scope, found[1] or "cidr")
        return shared[found[0]]

    def fill(form: str) -> str:
        form = SLOT.sub(lambda found: found[0] if found[2] else operand(scope, found[1]), form)
        return scope.fill(SHARED_SLOT.sub(shared_operand, form), 1)

    return fill(edit.form), fill(edit.blocks)


def surround(scope: Scope, kind: str, text: str) -> tuple[str, str]:
    """A larger expression that has `text` as one operand, and its type."""
    slots = [(outer, form, slot) for outer, forms in FORMS.items() for form in forms for slot in SLOT.finditer(form)]
    outer, form, slot = scope.rng.choice([one for one in slots if one[2][1] == kind])
    form = f"{form[: slot.start()]}({INNER}){form[slot.end() :]}"
    return outer, scope.fill(form, scope.rng.randrange(2)).replace(INNER, text)


def expression_pair(rng: random.Random, edit: Edit, root: str, module: str) -> Files:
    is_in_module = "VALUE" in module
    scope = unknowns(rng, is_in_module)
    kind, (text, blocks) = edit.type, fill_edit(scope, edit)
    # With no operand of its own, it needs another expression to meet an unknown value.
    for _ in range(rng.choice([0, 0, 1, 1, 2] if "<" in edit.form else [1, 2])):
        kind, text = surround(scope, kind, text)
    files = {"NAME.tf": root.replace("VALUE", text)}
    if module:
        files["NAME/main.tf"] = 'variable "given" {}\n\n' + module.replace("VALUE", text)
    files["NAME/main.tf" if is_in_module else "NAME.tf"] += f"\n{blocks}"
    return files | {f"NAME/{path}" if is_in_module else path: content for path, content in edit.files.items()}


def random_pair(rng: random.Random, has_providers: bool) -> tuple[dict[str, object], Files]:
    is_respelling = rng.random() < RESPELLED_SHARE
    table = RESPELLINGS if is_respelling else MUTATIONS
    # A kind with few forms would repeat them, and one with many would crowd out the others.
    kind = rng.choices(list(table), [len(edits) ** 0.5 for edits in table.values()])[0]
    edit = rng.choice(table[kind])
    places = PROVIDER_PLACES if has_providers and rng.random() < 0.4 else PLACES
    if "NAME.auto.tfvars" in edit.files:
        places = {place: blocks for place, blocks in places.items() if "VALUE" in blocks[0]}
    place = rng.choice(list(places))
    return {"is_respelling": is_respelling, "kind": kind, "place": place}, expression_pair(rng, edit, *places[place])


def provider_pairs(scenario: str) -> list[tuple[dict[str, object], Files]]:
    settings = [(False, one) for one in PROVIDER_MUTATIONS] + [(True, one) for one in PROVIDER_RESPELLINGS]
    if scenario != "fresh":
        # The provider fails to apply an unknown default tag to an object that exists.
        settings = [(is_respelling, one) for is_respelling, one in settings if "local." not in one]
    return [
        ({"is_respelling": is_respelling, "kind": "provider setting", "place": "provider"}, {"NAME.tf": LOG_GROUP.replace("SETTING", setting)})
        for is_respelling, setting in settings
    ]


def write(folder: Path, files: Files, side: str) -> None:
    for path, marked in files.items():
        if text := SIDES.sub(r"\1" if side == "old" else r"\2", marked):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")


def write_batch(batch: Path, seed: int, args: argparse.Namespace) -> dict[str, object]:
    """Writes both sides, and returns what pairs.json is to hold."""
    rng, scenario = random.Random(seed), SCENARIOS[seed % len(SCENARIOS)]
    files = {"source.tf": source(rng), "list.tftpl": TEMPLATE}
    applied_source = source(rng) if scenario == "edited" else files["source.tf"]
    pairs = provider_pairs(scenario) if args.aws else [random_pair(rng, args.providers) for _ in range(args.pairs)]
    for number, (pair, own_files) in enumerate(pairs):
        pair["name"] = name = f"pair{number}"
        files |= {path.replace("NAME", name): text.replace("NAME", name) for path, text in own_files.items()}
    for side in ("old", "new"):
        write(batch / side / "config", files, side)
        if scenario == "replaced":
            (batch / side / "plan.args").write_text("-replace=terraform_data.source\n")
    if scenario != "fresh":
        write(batch / "old" / "before", {"source.tf": applied_source}, "old")
        if args.aws:
            # Each recording has an AWS of its own, in which it must apply the old side first.
            write(batch / "new" / "before", files | {"source.tf": applied_source}, "old")
    return {"scenario": scenario, "pairs": [pair for pair, _ in pairs]}


def record_batch(batch: Path, args: argparse.Namespace) -> bool:
    def record(side: str) -> bool:
        status = subprocess.run([args.record, batch / side, args.engine], check=False).returncode
        return status == 0 and (batch / side / "applied.json").exists()

    if not record("old"):
        return False
    # Both plans must start from one state, or the ids in it would tell them apart.
    state = batch / "new" / "config" / "terraform.tfstate"
    if (batch / "old" / "before").exists() and not (batch / "new" / "before").exists():
        with zipfile.ZipFile(batch / "old" / "plan.tfplan") as plan:
            state.write_bytes(plan.read("tfstate-prev"))
    is_recorded = record("new")
    state.unlink(missing_ok=True)
    return is_recorded


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where to write a batch for each seed")
    parser.add_argument("--first", type=int, default=0, help="the first seed (default: 0)")
    parser.add_argument("--count", type=int, default=21, help="how many seeds (default: 21)")
    parser.add_argument("--pairs", type=int, default=30, help="how many pairs in a batch (default: 30)")
    parser.add_argument("--engine", default="terraform", help="terraform (the default), tofu or a path")
    parser.add_argument("--record", default=RECORD, help="the program that records a case (default: testdata/record)")
    parser.add_argument("--providers", action="store_true", help="use the cloudinit provider too, for dynamic blocks")
    parser.add_argument("--aws", action="store_true", help="write only the pairs that differ in a provider's setting")
    args = parser.parse_args()

    recorded = 0
    for seed in range(args.first, args.first + args.count):
        batch = args.directory / f"{Path(args.engine).name}-{seed}"
        shutil.rmtree(batch, ignore_errors=True)
        listing = write_batch(batch, seed, args)
        if record_batch(batch, args):
            (batch / "pairs.json").write_text(json.dumps(listing, indent=1) + "\n")
            recorded += 1
        else:
            # A partial state proves nothing. The configurations stay, for a look at why.
            print(f"seed {seed}: it could not be planned or applied", file=sys.stderr)
    print(f"recorded {recorded} of {args.count} batches")
    return 0 if recorded else 1


if __name__ == "__main__":
    sys.exit(main())
