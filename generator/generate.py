#!/usr/bin/env python3
"""Writes random configurations as cases, and has real Terraform or OpenTofu plan and apply them.

A seed always gives the same configuration. An even seed starts from nothing. An odd seed edits one
resource of an applied configuration, so that is the root cause of every change. With --second-day every
seed edits an applied configuration, in a way that leaves many unknown values as they were.
With --edits, lines and blocks differ all over the configuration, as in a large pull request.
See docs/testing.md.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from expressions import CONSTANTS, TEMPLATE, TYPES, Scope

RECORD = Path(__file__).resolve().parents[1] / "testdata" / "record"
EDITED = "terraform_data.edited"
# Stands in a block's text for what the previous commit has there, and what this one has.
VERSIONS = re.compile("\x01(.*?)\x02(.*?)\x03", re.DOTALL)
ROW = "object({ k = string, v = string })"
CONSTRAINTS = {
    "string": ["string", "any"],
    "list": ["list(string)", "any"],
    "map": ["map(string)", "any", 'object({ a = string, b = string, c = optional(string, "dc") })'],
    "rows": [f"list({ROW})", "any"],
}


class Module:
    """One module's source. Each declaration refers only to earlier ones, so there is no cycle."""

    def __init__(self, rng: random.Random, directory: Path, args: argparse.Namespace) -> None:
        self.rng, self.directory, self.args = rng, directory, args
        self.scope = Scope(rng)
        self.blocks: list[str] = []
        self.files: dict[Path, str] = {}

    def name(self, prefix: str) -> str:
        return f"{prefix}{len(self.blocks)}"

    def block(self, header: str, *lines: str) -> None:
        self.blocks.append("".join([f"{header} {{\n", *(f"  {line}\n" for line in lines if line), "}\n"]))

    def is_edited(self) -> bool:
        return bool(self.args.edits) and self.rng.random() * 100 < self.args.edits

    def line(self, make: Callable[[], str]) -> str:
        """A line that may have been another in the previous commit."""
        return f"\x01{make()}\x02{make()}\x03" if self.is_edited() else make()

    def repetition(self) -> tuple[str, Scope, list[str]]:
        """A `count`, a `for_each` or neither; the scope inside the block; the keys of its instances."""
        match self.rng.randrange(5):
            case 0:
                line = self.rng.choice(["count = \x013\x022\x03", "count = \x012\x023\x03"]) if self.is_edited() else "count = 2"
                return line, self.scope.plus("number", "count.index"), ["[0]", "[1]"]
            case 1:
                line = self.line(lambda: self.scope.fill("for_each = { a = <string>, b = <string> }", 1))
                return line, self.scope.plus("string", "each.value", "each.key"), ['["a"]', '["b"]']
            case 2:
                line = self.scope.fill("for_each = { a = { m = <map> }, b = { m = <map> } }", 1)
                return line, self.scope.plus("map", "each.value.m"), ['["a"]', '["b"]']
        return "", self.scope, [""]

    def offer(self, address: str, keys: list[str], attribute: str, kind: str) -> None:
        """Lets later declarations refer to an attribute of each instance, and of all together."""
        self.scope.add(kind, *(f"{address}{key}.{attribute}" for key in keys))
        if kind == "string" and keys[0] == "[0]":
            self.scope.add("list", f"{address}[*].{attribute}")
        elif kind == "string" and keys[0]:
            self.scope.add("list", f"values({address})[*].{attribute}")
            self.scope.add("map", f"{{ for k, o in {address} : k => o.{attribute} }}")

    def resource(self, depth: int = 2) -> None:
        name, kind = self.name("r"), self.rng.choice(TYPES)
        repetition, scope, keys = self.repetition()
        line = self.line(lambda: f"input = {scope.expression(kind, depth)}")
        self.block(f'resource "terraform_data" "{name}"', repetition, line)
        self.offer(f"terraform_data.{name}", keys, "id", "string")
        self.offer(f"terraform_data.{name}", keys, self.rng.choice(["input", "output"]), kind)

    def sink(self) -> None:
        """A resource that nothing refers to. Beside an unknown, even a known value gets a preview."""
        form = self.rng.choice(["<any>", "<any>", "toset(<list>)", "jsonencode([<any>, <bool>, <number>, <string>])"])
        if self.args.providers and self.rng.random() < 0.3:
            self.block(f'resource "null_resource" "{self.name("s")}"', self.scope.fill("triggers = <map>", 3))
        else:
            self.block(f'resource "terraform_data" "{self.name("s")}"', self.line(lambda: self.scope.fill(f"input = {form}", 3)))
        if VERSIONS.search(self.blocks[-1]) is None and self.is_edited():
            self.blocks[-1] = self.rng.choice(["\x01{}\x02\x03", "\x01\x02{}\x03"]).format(self.blocks[-1])

    def local(self) -> None:
        name, kind = self.name("l"), self.rng.choice(TYPES)
        self.block("locals", self.line(lambda: f"{name} = {self.scope.expression(kind, 2)}"))
        self.scope.add(kind, f"local.{name}")

    def call(self) -> None:
        name = self.name("m")
        repetition, scope, keys = self.repetition()
        child = Module(self.rng, self.directory / name, self.args)
        arguments = [self.line(partial(scope.fill, child.variable(), 1)) for _ in range(3)]
        steps = [child.local, child.local]
        steps += [child.resource, child.sink] if self.rng.random() < 0.6 else []
        steps += [child.call] if len(child.directory.parts) < 3 and self.rng.random() < 0.4 else []
        for step in self.rng.sample(steps, len(steps)):
            step()
        for kind in ("string", self.rng.choice(TYPES)):
            self.offer(f"module.{name}", keys, child.output(kind), kind)
        self.files |= child.sources()
        self.block(f'module "{name}"', f'source = "./{name}"', repetition, *arguments)

    def variable(self) -> str:
        """Declares a variable, and returns the form of its argument."""
        name, kind = self.name("v"), self.rng.choice(TYPES)
        header = f'variable "{name}"'
        match self.rng.randrange(6):
            case 0:
                self.block(header, "type = string", 'default = "fallback"', "nullable = false")
                self.scope.add("string", f"var.{name}")
                return self.rng.choice(["", f"{name} = null", f"{name} = <bool> ? null : <string>"])
            case 1:
                inner = 'optional(object({ s = optional(string, "ds") }), {})'
                self.block(header, f'type = object({{ l = optional(list(string), ["dl"]), o = {inner} }})')
                self.scope.add("list", f"var.{name}.l")
                self.scope.add("string", f"var.{name}.o.s")
                forms = ["{ l = <list> }", "{ o = { s = <string> }, dropped = <string> }", "{ l = null, o = <map> }"]
                return f"{name} = {self.rng.choice([*forms, '{ o = { s = <bool> ? null : <string> } }'])}"
            case 2:
                self.block(header, "type = set(string)")
                self.scope.add("list", f"tolist(var.{name})", f"[for x in var.{name} : x]")
                return f"{name} = <list>"
        self.block(header, f"type = {self.rng.choice(CONSTRAINTS[kind])}")
        self.scope.add(kind, f"var.{name}")
        return f"{name} = <{kind}>"

    def output(self, kind: str) -> str:
        name = self.name("o")
        self.block(f'output "{name}"', self.line(lambda: f"value = {self.scope.expression(kind, 2)}"))
        return name

    def sources(self) -> dict[Path, str]:
        """Its file and those of the modules that it calls."""
        return self.files | {self.directory / "main.tf": "\n".join(self.blocks)}


def add_steady_values(root: Module) -> None:
    """Values that the edit makes unknown without changing them, and an edit that can hide among them."""
    members = ", ".join(f"{kind} = {root.rng.choice(CONSTANTS[kind])}" for kind in TYPES)
    trigger = root.rng.choice(["", "", "triggers_replace = local.release"])
    root.block('resource "terraform_data" "steady"', f"input = {{ release = local.release, {members} }}", trigger)
    for kind in TYPES:
        root.scope.add(kind, *[f"terraform_data.steady.output.{kind}"] * (8 if kind == "string" else 2))
    root.scope.add("string", "local.release")


def write_case(case: Path, seed: int, args: argparse.Namespace) -> None:
    rng = random.Random(seed)
    root = Module(rng, Path(), args)
    trigger = rng.choice(["", "triggers_replace = local.release"])
    root.block('resource "terraform_data" "edited"', "input = local.release", trigger)
    root.scope.add("string", f"{EDITED}.id", f"{EDITED}.input", f"{EDITED}.output")
    if args.second_day:
        add_steady_values(root)
    root.resource(0)
    root.resource(0)
    for step in rng.choices([root.resource, root.local, root.call], [3, 3, 2], k=8):
        step()
    for _ in range(30):
        root.sink()
    for kind in TYPES:
        root.output(kind)
    has_before = args.second_day or args.edits or seed % 2
    for folder, release, version in [("config", "pre-two", r"\2"), ("before", "one", r"\1")][: 2 if has_before else 1]:
        for path, text in (root.sources() | {Path("release.tf"): f'locals {{\n  release = "{release}"\n}}\n'}).items():
            (case / folder / path).parent.mkdir(parents=True, exist_ok=True)
            (case / folder / path).write_text(VERSIONS.sub(version, text), encoding="utf-8")
    (case / "config" / "list.tftpl").write_text(TEMPLATE)


def label_causes(case: Path) -> None:
    changes = json.loads((case / "plan.json").read_bytes())["resource_changes"]
    rows = [f"{one['address']}\t{EDITED}\n" for one in changes if one["change"]["actions"] != ["no-op"]]
    (case / "causes.tsv").write_text("".join(["address\troot_causes\n", *rows]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where to write a case for each seed")
    parser.add_argument("--first", type=int, default=0, help="the first seed (default: 0)")
    parser.add_argument("--count", type=int, default=20, help="how many seeds (default: 20)")
    parser.add_argument("--engine", default="terraform", help="terraform (the default), tofu or a path")
    parser.add_argument("--providers", action="store_true", help="use the null provider too")
    parser.add_argument("--second-day", action="store_true", help="write cases that judge forecasts")
    parser.add_argument("--edits", type=int, default=0, metavar="PERCENT", help="edit this share of the lines too")
    args = parser.parse_args()

    recorded = 0
    for seed in range(args.first, args.first + args.count):
        case = args.directory / f"{Path(args.engine).name}-{seed}"
        shutil.rmtree(case, ignore_errors=True)
        write_case(case, seed, args)
        status = subprocess.run([RECORD, case, args.engine], check=False).returncode
        if status or not (case / "applied.json").exists():
            # A partial state proves nothing. The configuration stays, for a look at why.
            print(f"seed {seed}: it could not be planned or applied", file=sys.stderr)
            (case / "applied.json").unlink(missing_ok=True)
            continue
        if seed % 2 and not args.second_day and not args.edits:
            label_causes(case)
        recorded += 1
    print(f"recorded {recorded} of {args.count} cases")
    return 0 if recorded else 1


if __name__ == "__main__":
    sys.exit(main())
