#!/usr/bin/env python3
"""Finds out by real plans which edit of a case is behind which change, and prints the case's edits.json.

`record` runs this if LABEL_EDITS is set. README.md describes the labels.
"""

import argparse
import difflib
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

# The lines of each file, by its path.
Commit = dict[str, list[bytes]]


@dataclass(frozen=True)
class Edit:
    """The lines `old` of the base give way to the lines `new` of the head. Both count from 1 and leave out their end."""

    file: str
    old: tuple[int, int]
    new: tuple[int, int]


@dataclass
class Plan:
    # What the plan does, as text, by the address of each object or output that it changes.
    changes: dict[str, str]
    moved_from: dict[str, str]


def read_commit(*layers: Path) -> Commit:
    files = [(path, layer) for layer in layers for path in sorted(layer.rglob("*")) if path.is_file()]
    return {path.relative_to(layer).as_posix(): path.read_bytes().splitlines(keepends=True) for path, layer in files}


def read_base(case: Path) -> Commit:
    listing = case / "before.remove"
    absent = listing.read_text().split() if listing.exists() else []
    files = read_commit(case / "config", case / "before")
    return {name: lines for name, lines in files.items() if not any(Path(name).is_relative_to(it) for it in absent)}


def edits_between(base: Commit, head: Commit) -> Iterator[Edit]:
    for file in sorted(base.keys() | head.keys()):
        matcher = difflib.SequenceMatcher(a=base.get(file, []), b=head.get(file, []), autojunk=False)
        for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            if kind == "equal":
                continue
            if old_end - old_start != new_end - new_start:
                yield Edit(file, (old_start + 1, old_end + 1), (new_start + 1, new_end + 1))
                continue
            for old, new in zip(range(old_start, old_end), range(new_start, new_end), strict=True):
                yield Edit(file, (old + 1, old + 2), (new + 1, new + 2))


def with_edits(base: Commit, head: Commit, edits: list[Edit]) -> Commit:
    commit = {file: list(lines) for file, lines in base.items()}
    # From the end of each file, so that the earlier lines keep their numbers.
    for edit in reversed(edits):
        added = head.get(edit.file, [])[edit.new[0] - 1 : edit.new[1] - 1]
        commit.setdefault(edit.file, [])[edit.old[0] - 1 : edit.old[1] - 1] = added
    return {file: lines for file, lines in commit.items() if lines}


def make_plan(commit: Commit, args: argparse.Namespace) -> Plan | None:
    """None if Terraform refuses this mix of edits."""
    listing = args.case / "plan.args"
    plan_args = listing.read_text().splitlines() if listing.exists() else []
    init_args = [f"-plugin-dir={args.plugin_dir}"] if args.plugin_dir else []
    with tempfile.TemporaryDirectory() as folder:
        for file, lines in commit.items():
            Path(folder, file).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, file).write_bytes(b"".join(lines))
        shutil.copy(args.state, Path(folder, "terraform.tfstate"))
        for step in [["init", *init_args], ["plan", "-out=tfplan", *plan_args], ["show", "-json", "tfplan"]]:
            result = subprocess.run([args.engine, *step], cwd=folder, capture_output=True, check=False)
            if result.returncode != 0:
                return None
    shown = json.loads(result.stdout)
    objects = [one for one in shown.get("resource_changes", []) if "deposed" not in one]
    entries = {one["address"]: one["change"] for one in objects}
    entries |= {f"output.{name}": change for name, change in shown.get("output_changes", {}).items()}
    return Plan(
        changes={
            address: json.dumps([change["actions"], change.get("after"), change.get("after_unknown")])
            for address, change in entries.items()
            if change["actions"] != ["no-op"]
        },
        moved_from={one["address"]: one["previous_address"] for one in objects if "previous_address" in one},
    )


def label(address: str, base: Plan, head: Plan, trials: list[tuple[Plan | None, Plan | None]]) -> dict[str, object]:
    """`trials` has two plans for each edit: with it alone, and with all but it."""
    must, may = [], []
    for number, (alone, without) in enumerate(trials):
        is_enough = alone is not None and alone.changes.get(address) != base.changes.get(address)
        is_needed = without is not None and without.changes.get(address) != head.changes[address]
        if is_enough and is_needed:
            must.append(number)
        if is_enough or is_needed or without is None:
            may.append(number)
    is_outside = address in base.changes or head.moved_from.get(address) in base.changes
    return {"must": must, "may": may, "outside": is_outside}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path)
    parser.add_argument("state", type=Path, help="the state that the plan starts from")
    parser.add_argument("engine", help="terraform, tofu or a path")
    parser.add_argument("-plugin-dir", help="a mirror of providers, as for init")
    args = parser.parse_args()

    old, new = read_base(args.case), read_commit(args.case / "config")
    edits = list(edits_between(old, new))
    base, head = make_plan(old, args), make_plan(new, args)
    if base is None or head is None:
        sys.exit(f"label_edits.py: the {'head' if base else 'base'} of {args.case} does not plan")
    trials = []
    for edit in edits:
        others = [other for other in edits if other != edit]
        trials.append((make_plan(with_edits(old, new, [edit]), args), make_plan(with_edits(old, new, others), args)))

    sections = {"edits": "[\n" + ",\n".join(f"  {json.dumps(asdict(edit))}" for edit in edits) + "\n]"}
    for name, of_outputs in [("changes", False), ("outputs", True)]:
        addresses = [address for address in head.changes if address.startswith("output.") == of_outputs]
        rows = [f"  {json.dumps(address)}: {json.dumps(label(address, base, head, trials))}" for address in addresses]
        sections[name] = "{\n" + ",\n".join(rows) + "\n}"
    sections["idle"] = json.dumps([number for number, plans in enumerate(trials) if plans[1] in (head, None)])
    print("{" + ",\n".join(f'"{name}": {text}' for name, text in sections.items()) + "}")


if __name__ == "__main__":
    main()
