"""Runs each recipe of docs/ci.md through some pushes, and checks each job's exit code and the comment that it leaves.

Usage: check.py BINARY. It needs PyYAML, and on the PATH git, curl, jq, terraform, tofu and terragrunt.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import forges
import project
import systems
from forges import Api, Forge
from project import UPDATED_LINE, Job, Push

System = Callable[[str, Job, Forge, Push], int]

RECIPES = systems.recipes()
GATE = 3


class Fault(Exception):
    pass


class PullRequest:
    def __init__(self, api: Api, folder: Path, variables: dict[str, str], pushes: dict[str, Push]) -> None:
        self.forge, self.folder, self.variables, self.pushes = Forge(api), folder, variables, pushes
        self.job, self.jobs = Job(folder, variables), 0
        self.recipes: set[str] = set()
        # An agent of one's own leaves the files of one job to the next.
        self.keeps_workspace = False

    def run(self, recipe: str, system: System, push: str, code: int) -> None:
        self.jobs += 1
        self.job = Job(self.folder / ("job" if self.keeps_workspace else f"job{self.jobs}"), dict(self.variables))
        self.recipes.add(recipe)
        self.forge.head = self.pushes[push].head
        actual = system(RECIPES[recipe], self.job, self.forge, self.pushes[push])
        self.expect(actual == code, f"{recipe} exits with {actual}, not {code}, after the push `{push}`")

    def expect(self, holds: bool, fault: str) -> None:
        if not holds:
            raise Fault("\n".join(["".join(self.job.log), *self.forge.comments, f"{self.folder.name}: {fault}"]))

    def shows(self, push: str, *texts: str, comments: int = 1) -> None:
        """The latest comment is for this push, and has these texts."""
        self.expect(len(self.forge.comments) == comments, f"there are {len(self.forge.comments)} comments, not {comments}")
        for text in (f"Planned for `{self.pushes[push].head[:7]}`", *texts):
            self.expect(text.lower() in self.forge.comments[-1].lower(), f"the comment lacks `{text}`")

    def go_through_pushes(self, recipe: str, system: System, cycle_code: int = 1) -> None:
        self.run(recipe, system, "update", 0)
        self.shows("update", UPDATED_LINE)
        self.run(recipe, system, "destroy", GATE)
        self.shows("destroy", "terraform_data.database", "Since the last push")
        self.run(recipe, system, "failure", GATE)
        self.shows("failure", "planning failed")
        # No plan is saved, and that of an earlier job must not pass for this commit's.
        self.run(recipe, system, "cycle", cycle_code)
        self.shows("failure")


def github(pull: PullRequest) -> None:
    def on(event: str, stack: str = "production") -> System:
        return partial(systems.github_actions, event=event, stack=stack)

    def is_applied() -> bool:
        return '"two"' in (pull.job.folder / "production/terraform.tfstate").read_text()

    pull.go_through_pushes("GitHub Actions", on("pull_request"))
    pull.run("GitHub Actions", on("pull_request"), "update", 0)
    pull.run("GitHub Actions", on("merge_group"), "destroy", GATE)
    pull.shows("update")
    pull.run("GitHub Actions", on("pull_request", "staging"), "update", 0)
    pull.shows("update", "`staging`", comments=2)

    for push, pulls, code in [("update", [], 1), ("destroy", [7], GATE), ("failure", [7], 1), ("update", [7], 0)]:
        route = f"GET {forges.GITHUB_REPOSITORY}/commits/{pull.pushes[push].merge}/pulls"
        pull.forge.fixed[route] = 200, [{"number": number} for number in pulls]
        pull.run("The apply job", on("push"), push, code)
        pull.expect(is_applied() == (code == 0), f"only the reviewed plan may be applied, and this was `{push}`")
        pull.expect(len(pull.forge.comments) == 2 + is_applied(), "an apply needs a comment of its own, and only an apply")
    pull.expect("Applied: 2 done\n" in pull.forge.comments[-1], "the last comment does not say how the apply went")


def gitlab(pull: PullRequest) -> None:
    def marks() -> list[str]:
        return [mark["location"]["path"] for mark in json.loads((pull.job.folder / "codequality.json").read_text())]

    pull.go_through_pushes("GitLab CI", systems.gitlab_ci, cycle_code=GATE)
    pull.run("GitLab CI", partial(systems.gitlab_ci, event="merged_result"), "destroy", GATE)
    pull.expect(marks() == ["main.tf"], "the destroy has no mark")
    pull.run("GitLab CI", partial(systems.gitlab_ci, event="merge_train"), "update", 0)
    pull.shows("destroy")
    pull.run("GitLab CI", partial(systems.gitlab_ci, event="push"), "update", 0)
    pull.expect(marks() == [], "the target branch needs an empty report")


def azure(pull: PullRequest) -> None:
    pull.keeps_workspace = True
    pull.go_through_pushes("Azure Pipelines", systems.azure_pipelines)


def bitbucket_cloud(pull: PullRequest) -> None:
    pull.go_through_pushes("Bitbucket Pipelines", systems.bitbucket_pipelines)


def bitbucket_data_center(pull: PullRequest) -> None:
    pull.keeps_workspace = True
    pull.go_through_pushes("Bitbucket Data Center", systems.jenkins)


def atlantis(pull: PullRequest) -> None:
    pull.run("Atlantis", systems.atlantis, "update", 0)
    pull.shows("update", UPDATED_LINE, "from-the-comment")
    pull.run("Atlantis", partial(systems.atlantis, workspace="staging", distribution="tofu"), "update", 0)
    pull.shows("update", "./staging", "env/staging.tfvars:1", '"medium" -> "large"', "from-the-comment", comments=2)
    pull.run("Atlantis", systems.atlantis, "failure", 1)


def terragrunt(pull: PullRequest) -> None:
    pull.run("Terragrunt", systems.terragrunt, "update", 0)
    pull.shows("update", "`network`", "`app`", UPDATED_LINE)
    pull.run("Terragrunt", systems.terragrunt, "cycle", GATE)
    pull.shows("cycle", "planning failed", "skipped")


CHECKS = {
    github: forges.GITHUB,
    gitlab: forges.GITLAB,
    terragrunt: forges.GITLAB,
    azure: forges.AZURE,
    bitbucket_cloud: forges.BITBUCKET_CLOUD,
    bitbucket_data_center: forges.BITBUCKET_DATA_CENTER,
    atlantis: forges.GITHUB,
}


def main(binary: Path, work: Path) -> int:
    (work / "bin").mkdir()
    (work / "bin/tfplan-explain").symlink_to(binary.resolve())
    (work / ".gitconfig").write_text("[user]\nname = Example\nemail = example@example.com\n")
    variables = {"HOME": str(work), "PATH": f"{work}/bin:{os.environ['PATH']}", "CI": "true", "CHECKPOINT_DISABLE": "1"}
    pushes = project.create(Job(work / "origin", variables))
    pulls = {check: PullRequest(api, work / check.__name__, variables, pushes) for check, api in CHECKS.items()}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = [pool.submit(check, pull) for check, pull in pulls.items()]
    faults = [f"{type(fault).__name__}: {fault}" for run in runs if (fault := run.exception())]
    if not faults and (left_out := RECIPES.keys() - {recipe for pull in pulls.values() for recipe in pull.recipes}):
        faults.append(f"no check runs the recipe {left_out}")
    print("\n\n".join(faults) or f"{len(RECIPES)} recipes hold in {sum(pull.jobs for pull in pulls.values())} jobs.")
    return int(bool(faults))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(sys.argv[1]), Path(folder)))
