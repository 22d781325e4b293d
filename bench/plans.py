"""Large plans for the benchmark. They are synthetic: only their size and shape matter."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# The source of the root module, its resources as plan JSON lists them, and the changes.
Shape = tuple[str, list[Json], list[Json]]


def enlarge(case: Path, copies: int, out: Path) -> None:
    """Writes the plan and the new state of `case` as if it were a module with `count = copies`.

    `secret.json` is the same plan with a sensitive output. The previous source goes in a folder beside `out`.
    """
    plan = json.loads((case / "plan.json").read_text())
    prefixes = [f"module.copy[{number}]" for number in range(copies)]

    def joined(prefix: str, address: str | None) -> str:
        return f"{prefix}.{address}" if address else prefix

    def nested(item: Json, prefix: str) -> Json:
        moved = item | {"address": joined(prefix, item["address"])}
        return moved | {"module_address": joined(prefix, item.get("module_address"))} if "change" in item else moved

    def nested_module(module: Json, prefix: str) -> Json:
        return {
            "address": joined(prefix, module.get("address")),
            "resources": [nested(resource, prefix) for resource in module.get("resources", [])],
            "child_modules": [nested_module(child, prefix) for child in module.get("child_modules", [])],
        }

    state = json.loads((case / "applied.json").read_text())
    for values in (plan["planned_values"], plan["prior_state"]["values"], state["values"]):
        values.pop("outputs", None)
        values["root_module"] = {"child_modules": [nested_module(values["root_module"], one) for one in prefixes]}
    for section in {"resource_changes", "resource_drift"} & plan.keys():
        plan[section] = [nested(change, one) for one in prefixes for change in plan[section]]
    relevant = plan["relevant_attributes"]
    plan["relevant_attributes"] = [it | {"resource": joined(one, it["resource"])} for one in prefixes for it in relevant]
    inputs = {name: variable["value"] for name, variable in plan.pop("variables", {}).items()}
    call = {
        "source": "./stack",
        "count_expression": {"constant_value": copies},
        "expressions": {name: {"constant_value": value} for name, value in inputs.items()},
        "module": plan["configuration"]["root_module"],
    }
    plan["configuration"]["root_module"] = {"module_calls": {"copy": call}}
    for section in ("output_changes", "checks"):
        plan.pop(section, None)

    shutil.copytree(case / "config", out / "stack")
    arguments = "".join(f"  {name} = {json.dumps(value)}\n" for name, value in inputs.items())
    (out / "main.tf").write_text(f'module "copy" {{\n  source = "./stack"\n  count = {copies}\n{arguments}}}\n')
    (out / "plan.json").write_text(json.dumps(plan, separators=(",", ":")))
    (out / "applied.json").write_text(json.dumps(state, separators=(",", ":")))
    token = {"actions": ["create"], "before": None, "after": "s3cr3t-Pa55", "after_sensitive": True}
    (out / "secret.json").write_text(json.dumps(plan | {"output_changes": {"token": token}}, separators=(",", ":")))

    base = out.with_name(f"{out.name}-base")
    base.mkdir()
    if (case / "before").is_dir():
        shutil.copy(out / "main.tf", base)
        shutil.copytree(out / "stack", base / "stack")
        shutil.copytree(case / "before", base / "stack", dirs_exist_ok=True)
    else:
        (base / "main.tf").write_text("")


def stacks(case: Path, count: int, out: Path) -> None:
    """Copies of a Terragrunt run's `hub` and of four units that read it, in `count` folders."""
    units = ["hub", "indirect", "mocked", "zones", "records"]
    shutil.copytree(case / "config" / "modules", out / "modules")
    for copy in range(count // len(units)):
        group = f"live-{copy}"
        shutil.copytree(case / "config" / "live", out / group)
        for unit in units:
            shutil.copytree(case / "plans" / unit, out / "plans" / group / unit)


def unit_that_reads_all(count: int, out: Path, in_one_input: bool = False) -> None:
    """Terragrunt units that each change an output, and one more that has a `dependency` on each of them."""
    out.mkdir(parents=True)
    names = [f"u{at}" for at in range(count)]
    for name in names:
        outputs = {"id": {"actions": ["update"], "before": f"old-{name}", "after": f"new-{name}"}}
        source = f'output "id" {{ value = "new-{name}" }}\n'
        configuration = {"root_module": {"outputs": {"id": {"expression": {"constant_value": f"new-{name}"}}}}}
        write((source, [], []), out / name, {"terragrunt.hcl": ""}, {"output_changes": outputs, "configuration": configuration})
    blocks = "".join(f'dependency "{name}" {{ config_path = "../{name}" }}\n' for name in names)
    read = {name: f"dependency.{name}.outputs.id" for name in names}
    old: Json = {name: f"old-{name}" for name in names}
    if in_one_input:
        read, old = {"ids": f"[{', '.join(read.values())}]"}, {"ids": list(old.values())}
    inputs = "".join(f"  {name} = {expression}\n" for name, expression in read.items())
    source = "".join(f'variable "{name}" {{}}\nresource "thing" "{name}" {{ input = var.{name} }}\n' for name in old)
    resources = [declared(name, input=[f"var.{name}"]) for name in old]
    changes = [change(name, "no-op", {"input": value}, {"input": value}) for name, value in old.items()]
    root = {"resources": resources, "variables": {name: {} for name in old}}
    sections = {"variables": {name: {"value": value} for name, value in old.items()}, "configuration": {"root_module": root}}
    write((source, resources, changes), out / "reader", {"terragrunt.hcl": f"{blocks}inputs = {{\n{inputs}}}\n"}, sections)


def units_of_a_stack_file(count: int, out: Path, word: str = "n") -> None:
    """Terragrunt units that one `terragrunt.stack.hcl` generates, each with an update of a name to one with `word`."""
    (out / ".terragrunt-stack").mkdir(parents=True)
    block = 'unit "u{0}" {{\n  source = "git::example"\n  path = "u{0}"\n  values = {{ name = "{1}{0}" }}\n}}\n'
    (out / "terragrunt.stack.hcl").write_text("".join(block.format(at, word) for at in range(count)))
    source = 'variable "name" {}\nresource "thing" "a" { input = var.name }\n'
    resources = [declared("a", input=["var.name"])]
    root = {"resources": resources, "variables": {"name": {}}}
    for at in range(count):
        changes = [change("a", "update", {"input": "old"}, {"input": f"n{at}"})]
        sections = {"variables": {"name": {"value": f"n{at}"}}, "configuration": {"root_module": root}}
        write((source, resources, changes), out / ".terragrunt-stack" / f"u{at}", {"terragrunt.hcl": "inputs = values\n"}, sections)


def write(shape: Shape, out: Path, files: dict[str, str] | None = None, sections: Json | None = None) -> None:
    source, resources, changes = shape
    out.mkdir()
    for name, text in ({"main.tf": source} | (files or {})).items():
        (out / name).write_text(text)
    plan = {
        "format_version": "1.2",
        "terraform_version": "1.15.5",
        "applyable": True,
        "complete": True,
        "resource_changes": changes,
        "configuration": {"root_module": {"resources": resources}},
    }
    (out / "plan.json").write_text(json.dumps(plan | (sections or {})))


def declared(name: str, count: int | None = None, **references: list[str]) -> Json:
    expressions = {argument: {"references": names} for argument, names in references.items()}
    resource: Json = {"address": f"thing.{name}", "mode": "managed", "type": "thing", "name": name}
    return resource | {"expressions": expressions} | ({"count_expression": {"constant_value": count}} if count else {})


def change(address: str, actions: str, before: Json | None, after: Json, unknown: str = "", secret: str = "") -> Json:
    sides = {
        "actions": actions.split(),
        "before": before,
        "after": after,
        "after_unknown": dict.fromkeys(unknown.split(), True),
        "after_sensitive": dict.fromkeys(secret.split(), True),
        "replace_paths": [["input"]] if actions == "delete create" else [],
    }
    return {"address": f"thing.{address}", "mode": "managed", "type": "thing", "change": sides}


def indexed_local(size: int) -> Shape:
    source = (
        f'resource "thing" "a" {{ count = {size} }}\nlocals {{ ids = thing.a[*].id }}\n'
        f'resource "thing" "b" {{\n  count = {size}\n  input = local.ids[count.index]\n}}\n'
    )
    changes = [change(f"a[{at}]", "create", None, {}, "id") for at in range(size)]
    changes += [change(f"b[{at}]", "create", None, {}, "id input") for at in range(size)]
    return source, [declared("a", size), declared("b", size, input=["local.ids", "count.index"])], changes


def rule_set(size: int) -> Shape:
    def rules(last: str) -> Json:
        cidrs = ["10.0.0.0/8"] * (size - 1) + [last]
        return {"rule": [{"port": port, "cidr": cidr} for port, cidr in enumerate(cidrs)]}

    source = (
        f'resource "thing" "a" {{\n  dynamic "rule" {{\n    for_each = setproduct(range({size // 50}), range(50))\n'
        "    content {\n      port = rule.value[0] * 50 + rule.value[1]\n"
        f'      cidr = rule.key == {size - 1} ? "0.0.0.0/0" : "10.0.0.0/8"\n    }}\n  }}\n}}\n'
    )
    return source, [declared("a")], [change("a", "update", rules("10.0.0.0/8"), rules("0.0.0.0/0"))]


def secrets(size: int) -> Shape:
    def values(at: int) -> Json:
        return {"password": f"Secret-{at:08}", "script": f"login --password Secret-{(at + 1) % size:08}"}

    changes = [change(f"a[{at}]", "create", None, values(at), "id", "password") for at in range(size)]
    return f'resource "thing" "a" {{ count = {size} }}\n', [declared("a", size)], changes


def long_string(size: int) -> Shape:
    old = [f"line {at}" for at in range(size * 20)]
    new = [f"{line} edited" if at % 1000 == 0 else line for at, line in enumerate(old)]
    changes = [change("a", "update", {"text": "\n".join(old)}, {"text": "\n".join(new)})]
    return 'resource "thing" "a" {}\n', [declared("a")], changes


def grown_string(size: int) -> Shape:
    old = [f"line {at}" for at in range(size * 4)]
    new = [text for at, line in enumerate(old) for text in ([line, f"added {at}"] if at % 2 else [])]
    changes = [change("a", "update", {"text": "\n".join(old)}, {"text": "\n".join(new)})]
    return 'resource "thing" "a" {}\n', [declared("a")], changes


def hub_map(size: int) -> Shape:
    source = (
        'resource "thing" "hub" {}\n'
        f'resource "thing" "b" {{\n  count = {size}\n  input = thing.hub.ids["k${{count.index}}"]\n}}\n'
    )
    changes = [change("hub", "update", {"ids": {f"k{at}": f"id-{at}" for at in range(size)}, "n": 1}, {"n": 2}, "ids")]
    changes += [change(f"b[{at}]", "update", {"input": f"id-{at}"}, {}, "input") for at in range(size)]
    return source, [declared("hub"), declared("b", size, input=["thing.hub.ids", "thing.hub", "count.index"])], changes


def changed_map(size: int) -> Shape:
    old, new = ({f"k{at}": f"{word}-{at}" for at in range(size)} for word in ("old", "new"))
    entries = "".join(f'    {key} = "{value}"\n' for key, value in new.items())
    resource = declared("a") | {"expressions": {"input": {"constant_value": new}}}
    return f'resource "thing" "a" {{\n  input = {{\n{entries}  }}\n}}\n', [resource], [change("a", "update", {"input": old}, {"input": new})]


def joined_ids(size: int) -> Shape:
    source, resources, changes = indexed_local(size)
    source = source.replace("thing.a[*].id", 'join(",", thing.a[*].id)').replace("[count.index]", "")
    return source, [resources[0], declared("b", size, input=["local.ids"])], changes


def of_type(type_name: str, one: Json) -> Json:
    return one | {"type": type_name, "address": one["address"].replace("thing", type_name)}


def roles(size: int) -> Shape:
    def policy(action: str) -> Json:
        statement = {"Effect": "Allow", "Action": action, "Resource": "*"}
        return {"arn": "arn:shared", "name": "shared", "policy": json.dumps({"Statement": [statement]})}

    changes = [of_type("aws_iam_policy", change("a", "update", policy("s3:GetObject"), policy("s3:*")))]
    for at in range(size):
        role, attachment = {"name": f"role-{at}"}, {"role": f"role-{at}", "policy_arn": "arn:shared"}
        changes.append(of_type("aws_iam_role", change(f"a[{at}]", "delete create", role | {"input": 1}, role | {"input": 2})))
        changes.append(of_type("aws_iam_role_policy_attachment", change(f"a[{at}]", "no-op", attachment, attachment)))
    counts = {"aws_iam_policy": None, "aws_iam_role": size, "aws_iam_role_policy_attachment": size}
    source = "".join(f'resource "{name}" "a" {{ {f"count = {count}" if count else ""} }}\n' for name, count in counts.items())
    return source, [of_type(name, declared("a", count)) for name, count in counts.items()], changes


def policies_of_one_role(size: int) -> Shape:
    def policy(action: str, at: int) -> Json:
        statement = {"Effect": "Allow", "Action": action, "Resource": f"arn:aws:s3:::bucket-{at}/*"}
        return {"role": "app", "name": f"p{at}", "policy": json.dumps({"Statement": [statement]})}

    name = "aws_iam_role_policy"
    changes = [change(f"a[{at}]", "update", policy("s3:GetObject", at), policy("s3:*", at)) for at in range(size)]
    source = f'resource "{name}" "a" {{ count = {size} }}\n'
    return source, [of_type(name, declared("a", size))], [of_type(name, one) for one in changes]


def forcing_arguments(size: int) -> Shape:
    old, new = ({f"k{at}": f"{word}-{at}" for at in range(size)} for word in ("old", "new"))
    replaced = change("a", "delete create", old, new)
    replaced["change"]["replace_paths"] = [[key] for key in new]
    resource = declared("a") | {"expressions": {key: {"constant_value": value} for key, value in new.items()}}
    arguments = "".join(f'  {key} = "{value}"\n' for key, value in new.items())
    return f'resource "thing" "a" {{\n{arguments}}}\n', [resource], [replaced]


def edited_readers(size: int) -> Shape:
    source, resources, _ = joined_ids(size)
    changes = [change(f"a[{at}]", "delete create", {"id": str(at), "input": 1}, {"input": 2}, "id") for at in range(size)]
    changes += [change(f"b[{at}]", "update", {"input": "old", "n": 1}, {"n": 2}, "input") for at in range(size)]
    resources[1]["expressions"]["n"] = {"constant_value": 2}
    return source.replace("  input =", "  n = 2\n  input ="), resources, changes


def triggered(size: int) -> Shape:
    source = f'resource "thing" "a" {{ count = {size} }}\n'
    source += f'resource "thing" "b" {{\n count = {size}\n lifecycle {{ replace_triggered_by = [thing.a] }}\n}}\n'
    changes = [change(f"a[{at}]", "update", {"input": "old"}, {"input": "new"}) for at in range(size)]
    replaced = [change(f"b[{at}]", "delete create", {"id": str(at)}, {}, "id") for at in range(size)]
    changes += [one | {"action_reason": "replace_by_triggers"} for one in replaced]
    return source, [declared("a", size), declared("b", size)], changes


def chain(size: int) -> Shape:
    links = range(1, size)
    source = 'resource "thing" "r0" {}\n' + "".join(
        f'resource "thing" "r{at}" {{ input = thing.r{at - 1}.id }}\n' for at in links
    )
    resources = [declared("r0")] + [declared(f"r{at}", input=[f"thing.r{at - 1}.id", f"thing.r{at - 1}"]) for at in links]
    changes = [change("r0", "delete create", {"id": "0", "input": "old"}, {"input": "new"}, "id")]
    changes += [change(f"r{at}", "delete create", {"id": str(at), "input": str(at - 1)}, {}, "id input") for at in links]
    return source, resources, changes


def edited_sizes(is_edited: bool, edits: int) -> list[int]:
    return [at + 1 if is_edited and at < edits * 17 and at % 17 == 0 else at for at in range(3500)]


def edited_map(is_edited: bool, out: Path) -> None:
    """3,500 instances from one map. An edit of one tag updates them all, and 199 have an edit of their own."""
    sizes, team = edited_sizes(is_edited, 199), "new" if is_edited else "old"
    members = "".join(f"    k{at} = {{ size = {size} }}\n" for at, size in enumerate(sizes))
    source = (
        f'locals {{\n  team = "{team}"\n  things = {{\n{members}  }}\n}}\n'
        'resource "thing" "a" {\n  for_each = local.things\n  size = each.value.size\n  team = local.team\n}\n'
    )
    resource = declared("a", size=["each.value.size", "each.value"], team=["local.team"])
    changes = [
        change(f'a["k{at}"]', "update", {"size": at, "team": "old"}, {"size": size, "team": team})
        for at, size in enumerate(sizes)
    ]
    write((source, [resource | {"for_each_expression": {"references": ["local.things"]}}], changes), out)


def edited_yaml(is_edited: bool, out: Path) -> None:
    """3,500 instances from a YAML file, of which 200 are edited. One output lists them all."""
    sizes = edited_sizes(is_edited, 200)
    source = (
        'locals {\n  things = yamldecode(file("${path.module}/things.yaml"))\n}\n'
        'resource "thing" "a" {\n  for_each = local.things\n  size = each.value.size\n}\n'
        'output "sizes" {\n  value = { for key, one in thing.a : key => one.size }\n}\n'
    )
    resource = declared("a", size=["each.value.size", "each.value"])
    resource["for_each_expression"] = {"references": ["local.things"]}
    changes = [
        change(f'a["k{at}"]', "no-op" if size == at else "update", {"size": at}, {"size": size})
        for at, size in enumerate(sizes)
    ]
    before, after = ({f"k{at}": size for at, size in enumerate(side)} for side in (range(3500), sizes))
    root = {"resources": [resource], "outputs": {"sizes": {"expression": {"references": ["thing.a"]}}}}
    sections = {
        "configuration": {"root_module": root},
        "output_changes": {"sizes": {"actions": ["update"], "before": before, "after": after}},
    }
    things = "".join(f"k{at}:\n  size: {size}\n" for at, size in enumerate(sizes))
    write((source, [resource], changes), out, {"things.yaml": things}, sections)


def edited_blocks(is_edited: bool, out: Path) -> None:
    """3,500 blocks, of which 200 are edited."""
    source, resources, changes = "", [], []
    for at, size in enumerate(edited_sizes(is_edited, 200)):
        source += f'resource "thing" "r{at}" {{\n  size = {size}\n}}\n'
        resources.append(declared(f"r{at}") | {"expressions": {"size": {"constant_value": size}}})
        changes.append(change(f"r{at}", "no-op" if size == at else "update", {"size": at}, {"size": size}))
    write((source, resources, changes), out)


EDITED: dict[str, Callable[[bool, Path], None]] = {
    "in one map, and all change": edited_map,
    "in a YAML file, and all reach one output": edited_yaml,
    "in 3,500 blocks, and 200 change": edited_blocks,
}


def edited_awaited(size: int, word: str) -> Shape:
    """Each of `size` edits is a reason why a data source is read only during the apply."""
    source, resources, changes = edited_resources(size, word)
    awaited = [f"thing.r{at}" for at in range(size)]
    read = {"address": "data.thing.d", "mode": "data"}
    resources.append(declared("d") | read | {"depends_on": awaited})
    changes.append(change("d", "read", None, {}, "id") | read | {"action_reason": "read_because_dependency_pending"})
    return source + f'data "thing" "d" {{ depends_on = [{", ".join(awaited)}] }}\n', resources, changes


def edited_resources(size: int, word: str) -> Shape:
    source = "".join(f'resource "thing" "r{at}" {{ input = "{word}{at}" }}\n' for at in range(size))
    resources = [declared(f"r{at}") | {"expressions": {"input": {"constant_value": f"new{at}"}}} for at in range(size)]
    return source, resources, [change(f"r{at}", "update", {"input": f"old{at}"}, {"input": f"new{at}"}) for at in range(size)]


# Each gives the base for the word `old`, and the head for `new`.
SHAPES_WITH_A_BASE: dict[str, Callable[[int, str], Shape]] = {
    "N edited blocks": edited_resources,
    "N edits that all alter one value": edited_awaited,
}

SHAPES: dict[str, Callable[[int], Shape]] = {
    "N instances that each index one local of N": indexed_local,
    "a set of N rules with one changed": rule_set,
    "a map of N entries that all change": changed_map,
    "N secrets, each copied into a script": secrets,
    "a string of 20 N lines": long_string,
    "4 N lines, of which half go and as many come": grown_string,
    "N readers of one unknown map": hub_map,
    "N readers of one text of N unknown ids": joined_ids,
    "N replaced roles that share an edited policy": roles,
    "N edited policies of one role": policies_of_one_role,
    "N replacements that N updates each trigger": triggered,
    "N arguments that each force one replacement": forcing_arguments,
    "N edited readers of N replaced resources": edited_readers,
    "a chain of N causes": chain,
}
