#!/usr/bin/env python3
"""Refreshes the results in table.tsv from `terraform console`, and those in tofu.tsv from `tofu console`.

Usage: refresh.py [TERRAFORM [TOFU]]

The tables are from Terraform 1.15 and OpenTofu 1.11.

A row holds an expression, its value as JSON or `error`, and its traits: `list`, `set`, `map` and
`sensitive`. To add a row, write the expression alone and run this. A row that starts with `? `
is one that tfplan-explain declines to work out.
"""

import base64
import json
import subprocess
import sys
import tempfile
from pathlib import Path

BUILT_IN_PROVIDER = """terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}
"""


def probe(row: str) -> str:
    """An expression for the result columns of a row."""
    value = f"({row.removeprefix('? ')})"
    traits = [
        f'try(nonsensitive({value} == to{kind}({value}) && {value} != null), false) ? "{kind}" : ""'
        for kind in ("list", "set", "map")
    ]
    traits.append(f'issensitive(jsonencode({value})) ? "sensitive" : ""')
    columns = f'[jsonencode({value}), join(" ", compact([{", ".join(traits)}]))]'
    return f'try(nonsensitive(join("\\t", {columns})), "error")'


def refresh(table: Path, engine: str) -> None:
    rows = [
        line.split("\t")[0]
        for line in table.read_text(encoding="utf-8").split("\n")
        if line
    ]
    probes = ",\n".join(probe(row) for row in rows if not row.startswith("#"))
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "main.tf").write_text(
            f"{BUILT_IN_PROVIDER}locals {{\n results = [\n{probes}\n]\n}}\n",
            encoding="utf-8",
        )
        printed = subprocess.check_output(
            [engine, "console"],
            input=b"base64encode(jsonencode(local.results))",
            cwd=directory,
        )
    if printed.strip().endswith(b"(known after apply)"):
        # Terraform 1.11 says so of `format("%s", null)`.
        sys.exit(f"{engine} leaves some results unknown: name a later version")
    results = iter(json.loads(base64.b64decode(printed.splitlines()[-1])))
    lines = [
        row if row.startswith("#") else f"{row}\t{next(results)}".rstrip("\t")
        for row in rows
    ]
    table.write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    terraform = sys.argv[1] if len(sys.argv) > 1 else "terraform"
    tofu = sys.argv[2] if len(sys.argv) > 2 else "tofu"
    refresh(Path(__file__).with_name("table.tsv"), terraform)
    refresh(Path(__file__).with_name("tofu.tsv"), tofu)


if __name__ == "__main__":
    main()
