#!/usr/bin/env python3
"""Times tfplan-explain and jq in one run, and prints Markdown tables.

Each time is the median of several runs, from start to exit, with the output thrown away. Source,
previews and causes are on. Needs jq, and Linux or macOS.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing import Process
from pathlib import Path

import plans

CASE = Path(__file__).resolve().parents[1] / "testdata" / "aws-web-stack"
LARGE = {"A first creation": (CASE, 1000), "A second day": (CASE.with_name("aws-deferred-policy"), 700)}
FORMATS = ("text", "json", "markdown", "html")
SIZES = (500, 5000)
MEBIBYTE = 1 << 20


@dataclass
class Cost:
    seconds: float
    peak_bytes: int


Command = Sequence[str | Path]


def measure_all(commands: list[Command], runs: int, cwd: Path | None = None) -> list[Cost]:
    """The commands take turns, so that a slow minute of the machine slows them all."""
    # Each runs twice in its turn. The first time it pays for the memory that the one before gave back.
    rounds = [[[once(command, cwd), once(command, cwd)][1] for command in commands] for _ in range(runs)]
    return [
        Cost(statistics.median(cost.seconds for cost in costs), max(cost.peak_bytes for cost in costs))
        for costs in zip(*rounds)
    ]


def measure(command: Command, runs: int, cwd: Path | None = None) -> Cost:
    return measure_all([command], runs, cwd)[0]


def once(command: Command, cwd: Path | None = None) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    # `compare` and `applied` end with 3 where they find a difference.
    if os.waitstatus_to_exitcode(status) not in (0, 3):
        sys.exit(f"failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def row(work: str, program: str, cost: Cost) -> None:
    print(f"| {work} | {program} | {cost.seconds:.3f} s | {cost.peak_bytes / MEBIBYTE:.0f} MiB |", flush=True)


def enlarged(case: Path, copies: int, scratch: Path) -> Path:
    out = scratch / f"{case.name}-{copies}"
    # A child inherits its parent's peak memory, so this process stays small.
    writer = Process(target=plans.enlarge, args=(case, copies, out))
    writer.start()
    writer.join()
    return out


def small_plan(binary: Path, runs: int, initialised: Path | None) -> None:
    print("| Plan | Program | Time | Peak memory |\n|---|---|---|---|")
    row("35 resources", "tfplan-explain", measure([binary, "--source", CASE / "config", CASE / "plan.json"], runs * 4))
    if initialised:
        os.environ["CHECKPOINT_DISABLE"] = "1"
        row("35 resources", "`terraform show`", measure(["terraform", "show", CASE / "plan.tfplan"], runs, initialised))


def formats(binary: Path, scratch: Path, runs: int) -> None:
    print("\n| Plan | Format | Time | To `jq empty` | Peak memory | To the file | To a tenth of the plan |")
    print("|---|---|---|---|---|---|---|")
    for name, (case, copies) in LARGE.items():
        large, tenth = (enlarged(case, count, scratch) for count in (copies, copies // 10))
        size = (large / "plan.json").stat().st_size
        commands: list[Command] = [["jq", "empty", large / "plan.json"]]
        for out in (large, tenth):
            commands += [[binary, "--format", view, "--source", out, out / "plan.json"] for view in FORMATS]
        jq, *costs = measure_all(commands, runs)
        print(f"| {name}, {size / 1e6:.0f} MB | `jq empty` | {jq.seconds:.2f} s | | {jq.peak_bytes / MEBIBYTE:.0f} MiB | | |")
        if shutil.which("tf-peek"):
            peer = once(["tf-peek", large / "plan.json"])
            print(f"| | tf-peek | {peer.seconds:.2f} s | {peer.seconds / jq.seconds:.2f} | {peer.peak_bytes / MEBIBYTE:.0f} MiB | | |")
        for view, cost, less in zip(FORMATS, costs, costs[len(FORMATS) :]):
            times = f"{cost.seconds:.2f} s | {cost.seconds / jq.seconds:.2f}"
            memory = f"{cost.peak_bytes / MEBIBYTE:.0f} MiB | {cost.peak_bytes / size:.1f}"
            print(f"| | {view} | {times} | {memory} | {cost.seconds / less.seconds:.1f} |", flush=True)


def other_commands(binary: Path, scratch: Path, runs: int) -> None:
    """Reads the plans that `formats` wrote. Each command is held against jq on the same files."""
    print("\n| Plan | Command | Time | To jq | To a tenth of the plan |\n|---|---|---|---|---|")
    for name, (case, copies) in LARGE.items():
        large, tenth = (scratch / f"{case.name}-{count}" for count in (copies, copies // 10))
        address = "module.copy[0]." + json.loads((case / "plan.json").read_text())["resource_changes"][-1]["address"]
        shutil.copy(large / "plan.json", large / "again.json")
        shutil.copy(tenth / "plan.json", tenth / "again.json")
        work = {
            "`why`": (f"why {address} plan.json", "empty plan.json"),
            "`comment`": ("comment --dry-run plan.json", "empty plan.json"),
            "`compare`": ("compare plan.json again.json", "empty plan.json again.json"),
            "`applied`": ("applied plan.json --state applied.json", "empty plan.json applied.json"),
            "`resolve`": ("resolve plan.json", "-c . plan.json"),
            "text, with a secret": ("secret.json --source .", "empty secret.json"),
            "text, with `--fail-if`": ("plan.json --fail-if $.changes[?@.action=='forget']", "empty plan.json"),
            "text, with `--base`": ("plan.json --base ../{}-base", "empty plan.json"),
        }
        for title, (own, peer) in work.items():
            on_large, on_tenth = ([str(binary), *own.replace("{}", out.name).split()] for out in (large, tenth))
            jq, cost = measure_all([["jq", *peer.split()], on_large], runs, large)
            ratio = cost.seconds / measure(on_tenth, runs, tenth).seconds
            print(f"| {name} | {title} | {cost.seconds:.2f} s | {cost.seconds / jq.seconds:.2f} | {ratio:.1f} |", flush=True)
            name = ""


def growth(binary: Path, scratch: Path, runs: int) -> None:
    def report(name: str, commands: list[Command]) -> None:
        small, large = (cost.seconds for cost in measure_all(commands, runs))
        print(f"| {name} | {small:.3f} s | {large:.3f} s | {large / small:.1f} |", flush=True)

    def written(shape: plans.Shape) -> Path:
        out = Path(tempfile.mkdtemp(dir=scratch)) / "config"
        plans.write(shape, out)
        return out

    print("\n| Shape | N = 500 | N = 5,000 | Ratio |\n|---|---|---|---|")
    for name, shape in plans.SHAPES.items():
        files = [written(shape(size)) / "plan.json" for size in SIZES]
        report(name, [[binary, "--source", plan.parent, plan] for plan in files])
        if shape in (plans.triggered, plans.edited_readers):
            report("the same as JSON", [[binary, "--source", plan.parent, plan, "--format", "json"] for plan in files])
    for name, edited in plans.SHAPES_WITH_A_BASE.items():
        pairs = [[written(edited(size, word)) for word in ("old", "new")] for size in SIZES]
        report(f"{name}, with `--base`", [[binary, "--base", base, head / "plan.json"] for base, head in pairs])


def edits(binary: Path, scratch: Path, runs: int) -> None:
    print("\n| 200 edits against 3,500 resources | Without `--base` | With it | Ratio |\n|---|---|---|---|")
    for name, shape in plans.EDITED.items():
        base, head = (scratch / f"{shape.__name__}-{side}" for side in ("base", "head"))
        shape(False, base)
        shape(True, head)
        command: Command = [binary, "--source", head, head / "plan.json"]
        plain, blamed = (cost.seconds for cost in measure_all([command, [*command, "--base", base]], runs * 2))
        print(f"| {name} | {plain:.3f} s | {blamed:.3f} s | {blamed / plain:.1f} |", flush=True)


def stacks(binary: Path, scratch: Path, runs: int) -> None:
    def aws(count: int, out: Path) -> None:
        for copy in range(count):
            shutil.copytree(CASE, out / "plans" / str(copy), ignore=shutil.ignore_patterns("applied*", "schemas*", "config"))

    def edited_units(count: int, out: Path) -> None:
        plans.units_of_a_stack_file(count, out / "plans")
        plans.units_of_a_stack_file(count, out / "base", "old")

    kinds: dict[str, tuple[int, Callable[[int, Path], None]]] = {
        "Linked Terragrunt units": (20, lambda count, out: plans.stacks(CASE.with_name("terragrunt-run"), count, out)),
        "35 AWS resources each": (20, aws),
        "Units of one stack file": (200, lambda count, out: plans.units_of_a_stack_file(count, out / "plans")),
        "The same, each edited, with `--base`": (200, edited_units),
        "One unit that reads all others": (200, lambda count, out: plans.unit_that_reads_all(count, out / "plans")),
        "The same, all in one input": (200, lambda count, out: plans.unit_that_reads_all(count, out / "plans", True)),
    }
    print("\n| Run | N | N stacks | 10 N stacks | Ratio |\n|---|---|---|---|---|")
    for position, (name, (size, make)) in enumerate(kinds.items()):
        seconds = []
        for count in (size, size * 10):
            out = scratch / f"stacks-{position}-{count}"
            make(count, out)
            base = ["--source", "plans", "--base", "base"] if (out / "base").is_dir() else []
            seconds.append(measure([binary, "plans", *base], runs, out).seconds)
        print(f"| {name} | {size} | {seconds[0]:.3f} s | {seconds[1]:.3f} s | {seconds[1] / seconds[0]:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument(
        "--terraform-dir", type=Path, help="a copy of the case's config/ after `terraform init`, to time `terraform show`"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small_plan(args.binary.resolve(), args.runs, args.terraform_dir)
        formats(args.binary.resolve(), Path(scratch), args.runs)
        other_commands(args.binary.resolve(), Path(scratch), args.runs)
        growth(args.binary.resolve(), Path(scratch), args.runs)
        edits(args.binary.resolve(), Path(scratch), args.runs)
        stacks(args.binary.resolve(), Path(scratch), args.runs)


if __name__ == "__main__":
    main()
