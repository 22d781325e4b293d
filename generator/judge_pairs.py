#!/usr/bin/env python3
"""Holds what `compare` and `--base` say of each pair from pairs.py against the applies of its two sides.

Prints each wrong answer and a count of each verdict, and exits with 1 if any answer is wrong. See docs/testing.md.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = Any

SIDES = ("old", "new")
# What each way of comparing has at hand of a side. Only the first must see that a respelling is one.
INPUTS = {
    "compare": ("config", "plan.json", "plan.tfplan"),
    "compare, no files": ("plan.json", "plan.tfplan"),
    "compare, JSON alone": ("plan.json",),
}
# The cause outside the pull request that each scenario really has.
TRUE_OUTSIDE = {"fresh": {"unapplied"}, "edited": set(), "replaced": {"requested"}}
WRONG = "WRONG: "


@dataclass
class Pair:
    name: str
    is_respelling: bool
    kind: str
    place: str

    def owns(self, text: str) -> bool:
        """Whether an address or a path is this pair's."""
        return re.search(rf"{self.name}(?!\d)", text) is not None


def read(path: Path) -> Json:
    return json.loads(path.read_bytes())


def applied_values(case: Path) -> dict[str, str]:
    """Each object and output after the apply. It is text, since Python takes `true` for `1`."""

    def resources(module: Json) -> Iterator[Json]:
        yield from module.get("resources", [])
        for child in module.get("child_modules", []):
            yield from resources(child)

    state = read(case / "applied.json")["values"]
    values = {f"output.{name}": output["value"] for name, output in state.get("outputs", {}).items()}
    for resource in resources(state["root_module"]):
        # The id of terraform_data is random.
        values[resource["address"]] = {key: value for key, value in resource["values"].items() if key != "id"}
    return {address: json.dumps(value, sort_keys=True) for address, value in values.items()}


def unknown_addresses(case: Path) -> set[str]:
    """The objects and outputs in whose plan a value that the pair may write is unknown."""
    plan = read(case / "plan.json")
    masks = {f"output.{name}": change["after_unknown"] for name, change in plan.get("output_changes", {}).items()}
    for one in plan["resource_changes"]:
        unknown = one["change"]["after_unknown"]
        masks[one["address"]] = [unknown.get(key) for key in ("input", "triggers_replace", "arn", "tags_all")]
    return {address for address, mask in masks.items() if "true" in json.dumps(mask)}


def lay_out(case: Path, names: tuple[str, ...], folder: Path) -> Path:
    """Puts these parts of a case into one folder, as Terraform leaves them."""
    folder.mkdir(parents=True)
    for part in (case / name for name in names):
        if part.is_dir():
            shutil.copytree(part, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        elif part.exists():
            shutil.copyfile(part, folder / part.name)
    return folder


def run(binary: Path, folder: Path, *arguments: str) -> tuple[int, Json]:
    done = subprocess.run([binary, *arguments, "--format", "json"], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 3):
        sys.exit(f"`{' '.join(arguments)}` exited with {done.returncode}:\n{done.stderr}")
    return done.returncode, json.loads(done.stdout)


def compare(binary: Path, batch: Path, names: tuple[str, ...], work: Path) -> dict[str, str]:
    """The kind of each difference, by its address."""
    for side in SIDES:
        lay_out(batch / side, names, work / side)
    code, report = run(binary, work, "compare", "old/plan.json", "new/plan.json")
    return {one["address"]: one["kind"] for one in report["differences"]} if code else {}


def blame(binary: Path, batch: Path, work: Path) -> Json:
    lay_out(batch / "old", ("config", "before"), work / "base")
    head = lay_out(batch / "new", INPUTS["compare"], work / "head")
    return run(binary, head, "plan.json", "--base", "../base")[1]


def judge_compare(pair: Pair, differing: set[str], listed: dict[str, str]) -> str:
    own = {address: kind for address, kind in listed.items() if pair.owns(address)}
    kinds = " and ".join(sorted(set(own.values())))
    if pair.is_respelling:
        return f"{WRONG}respelling is {kinds}" if own else "respelling is the same"

    def is_covered(address: str) -> bool:
        """It is listed, or else what it is made from: a variable, a provider or another resource. Not a sibling."""
        return address in own or any(other.split("[")[0] != address.split("[")[0] for other in own)

    return f"mutation is {kinds}" if all(map(is_covered, differing)) else f"{WRONG}mutation is the same"


def judge_blame(pair: Pair, differing: set[str], report: Json, scenario: str) -> str:
    def is_named(change: Json) -> bool:
        return any(pair.owns(edit["file"]) for edit in change["edits"])

    changes = [one for one in report["changes"] + report["outputs"] if pair.owns(one["address"])]
    if report["base"] is None:
        return f"{WRONG}the base is not read"
    if false := {cause["kind"] for one in changes for cause in one["outside"]} - TRUE_OUTSIDE[scenario]:
        return f"{WRONG}outside ({', '.join(sorted(false))})"
    if pair.is_respelling:
        return f"{WRONG}respelling is blamed" if any(map(is_named, changes)) else "respelling is not blamed"
    if any(pair.owns(edit["file"]) for edit in report["base"]["idle_edits"]):
        return f"{WRONG}mutation has no effect"
    unnamed = [one for one in changes if one["address"] in differing and not is_named(one)]
    if complete := [one for one in unnamed if one["edits_complete"]]:
        return f"{WRONG}mutation is outside" if complete[0]["outside"] else f"{WRONG}mutation is left out of a complete list"
    return "mutation is not traced" if unnamed else "mutation is blamed"


def judge_batch(binary: Path, batch: Path) -> Iterator[tuple[Pair, str, str]]:
    """Each pair with what was asked and the verdict."""
    listing = read(batch / "pairs.json")
    old, new = (applied_values(batch / side) for side in SIDES)
    unknown = unknown_addresses(batch / "new")
    with tempfile.TemporaryDirectory() as work:
        listed = {way: compare(binary, batch, names, Path(work, way)) for way, names in INPUTS.items()}
        report = blame(binary, batch, Path(work))
    for pair in (Pair(**fields) for fields in listing["pairs"]):
        own = {address for address in old | new if pair.owns(address)}
        differing = {address for address in own if old.get(address) != new.get(address)}
        if not own or own - (old.keys() & new.keys()) or (pair.is_respelling and differing):
            yield pair, "applies", f"{WRONG}the pair is faulty"
            continue
        if pair.is_respelling:
            yield pair, "applies", "respelling"
            yield pair, "compare", judge_compare(pair, differing, listed["compare"])
        elif differing:
            yield pair, "applies", f"mutation shows in {'an unknown' if differing & unknown else 'a known'} value"
            for way in INPUTS:
                yield pair, way, judge_compare(pair, differing, listed[way])
        else:
            # With other unknown values it might show, so no answer is wrong.
            yield pair, "applies", "mutation does not show"
            continue
        yield pair, "--base", judge_blame(pair, differing, report, listing["scenario"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the tfplan-explain to judge")
    parser.add_argument("directories", type=Path, nargs="+", help="batches, or folders of them")
    args = parser.parse_args()

    batches = sorted(path.parent for directory in args.directories for path in directory.rglob("pairs.json"))
    if not batches:
        parser.error("there is no pairs.json in these directories: record some pairs with pairs.py")
    counts: Counter[tuple[str, str]] = Counter()
    for batch in batches:
        for pair, asked, verdict in judge_batch(args.binary.resolve(), batch):
            counts[asked, verdict] += 1
            if verdict.startswith(WRONG):
                print(f"{batch} {pair.name} ({pair.kind}, {pair.place}): {asked}: {verdict.removeprefix(WRONG)}")
    for (asked, verdict), count in sorted(counts.items()):
        print(f"{count:5}  {asked:20} {verdict}")
    return int(any(verdict.startswith(WRONG) for _, verdict in counts))


if __name__ == "__main__":
    sys.exit(main())
