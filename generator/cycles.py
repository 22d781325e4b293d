#!/usr/bin/env python3
"""Compares `tfplan-explain cycles` with `terraform validate`, on random configurations with references that lead back."""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path


def values(addresses: list[str]) -> list[str]:
    """Without the nodes for the start and the end of a module."""
    return [address for address in addresses if address.split(".")[-2] != "module"]


def write_module(folder: Path, dice: random.Random, depth: int, back: float) -> None:
    """Each declaration refers to earlier ones, and with the chance `back` to any."""
    folder.mkdir(exist_ok=True)
    kinds = ["resource", "resource", "local", "object"] + ["module"] * (depth < 2)
    declared = [(dice.choice(kinds), f"n{at}", dice.choice(["", "", "count", "for_each"])) for at in range(dice.randint(2, 6))]
    keys = {"": "", "count": "[0]", "for_each": '["k"]'}

    def spell(kind: str, name: str, repetition: str) -> str:
        field, key = dice.choice("ab"), keys[repetition]
        forms = {
            "resource": [f"terraform_data.{name}{key}.id", f"length(terraform_data.{name})"],
            "local": [f"local.{name}"],
            "object": [f"local.{name}.{field}", f'lookup(local.{name}, "{field}", "")'],
            "module": [f"module.{name}{key}.{field}"] * 3
            + [f"length(module.{name})", f"[for one in [module.{name}{key}] : one.{field}][0]"]
            + [f"module.{name}[*].{field}[0]"] * (repetition == "count"),
        }
        return dice.choice(forms[kind])

    def chooser(at: int) -> Callable[[], tuple[str, str, str] | None]:
        def choose() -> tuple[str, str, str] | None:
            others = declared[:at] + declared[at + 1 :] if dice.random() < back else declared[:at]
            return dice.choice([*others, None])

        return choose

    def value(at: int) -> str:
        other = chooser(at)()
        return spell(*other) if other else dice.choice(['"x"', "var.one", "var.both.a", "var.both.b"])

    def meta(at: int, repetition: str) -> str:
        decider = value(at) if dice.random() < 0.2 else '"x"'
        lines = {
            "": "",
            "count": f'  count = "${{{decider}}}." == "" ? 1 : 1\n',
            "for_each": f"  for_each = {{ k = {decider} }}\n",
        }[repetition]
        other = chooser(at)() if dice.random() < 0.25 else None
        if other and other[0] in ("resource", "module"):
            lines += f"  depends_on = [{'module' if other[0] == 'module' else 'terraform_data'}.{other[1]}]\n"
        return lines

    text = 'variable "one" {\n  default = "x"\n}\nvariable "both" {\n  default = { a = "x", b = "x" }\n}\n'
    for at, (kind, name, repetition) in enumerate(declared):
        if kind == "resource":
            condition = f'condition = {value(at)} != var.one\nerror_message = "x"'
            check = f"lifecycle {{\nprecondition {{\n{condition}\n}}\n}}\n"
            extra = check if dice.random() < 0.15 else ""
            text += f'resource "terraform_data" "{name}" {{\n{meta(at, repetition)}  input = {value(at)}\n{extra}}}\n'
        elif kind == "module":
            write_module(folder / name, dice, depth + 1, back / 2)
            arguments = f"  one = {value(at)}\n  both = {{ a = {value(at)}, b = {value(at)} }}\n"
            text += f'module "{name}" {{\n  source = "./{name}"\n{meta(at, repetition)}{arguments}}}\n'
        else:
            written = value(at) if kind == "local" else f"{{ a = {value(at)}, b = {value(at)} }}"
            text += f"locals {{\n  {name} = {written}\n}}\n"
    text += "".join(f'output "{name}" {{\n  value = {value(len(declared))}\n}}\n' for name in "ab")
    (folder / "main.tf").write_text(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--engine", default="terraform")
    options = parser.parse_args()
    environment = os.environ | {"CHECKPOINT_DISABLE": "1"}
    work, cyclic, false, wrong = Path(tempfile.mkdtemp()), 0, 0, 0
    for seed in range(options.first, options.first + options.count):
        folder = work / str(seed)
        write_module(folder, random.Random(seed), 0, 0.4)
        engine = partial(subprocess.run, cwd=folder, env=environment, capture_output=True, text=True)
        # Installing modules stops at the first cycle among locals, and then names no others.
        early = engine([options.engine, "get", "-no-color"]).stderr
        is_early = "Error: Cycle" in early
        messages = early if is_early else engine([options.engine, "validate", "-no-color"]).stderr
        ours = subprocess.run([options.binary, "cycles", folder, "--format", "json"], check=False, capture_output=True)
        cycles = json.loads(ours.stdout)["cycles"]
        errors = re.findall(r"Error: Cycle: (.*)", messages)
        theirs = {frozenset(values(re.sub(r" \(.*?\)", "", error).split(", "))) for error in errors}
        found = {frozenset(values([member["address"] for member in cycle["members"]] + cycle["others"])) for cycle in cycles}
        cyclic, false = cyclic + bool(errors), false + any(not cycle["real"] for cycle in cycles)
        if not (all(any(one <= own for own in found) for one in theirs) if is_early else theirs == found):
            wrong += 1
            print(f"{folder}: {options.engine} and we differ in {[sorted(one) for one in theirs ^ found]}")
    print(f"{options.count} configurations in {work}: {cyclic} with a cycle, {false} with one that is not real, {wrong} disagree")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
