"""The repository that the recipes work on, and the folder in which one job runs."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path

MAIN = """variable "size" {
  default = "small"
}

variable "note" {
  default = "none"
}

resource "terraform_data" "app" {
  input = "one"
}

resource "terraform_data" "server" {
  input = [terraform.workspace, var.size, var.note]
}

resource "terraform_data" "database" {}

resource "terraform_data" "link" {
  input = upper(terraform_data.app.output)
}
"""
UPDATED = MAIN.replace('"one"', '"two"')
UPDATED_LINE = "main.tf:10"
# What main.tf reads after each push to the pull request.
PUSHES = {
    "update": UPDATED,
    "destroy": UPDATED.replace('resource "terraform_data" "database" {}', ""),
    # Terraform saves this plan, and none for the cycle.
    "failure": UPDATED + '\nresource "terraform_data" "copies" {\n  count = length(terraform_data.link.output)\n}\n',
    "cycle": MAIN.replace('"one"', "terraform_data.link.output"),
}
ROOT_MODULES = (".", "staging", "production", "live/network", "live/app")


@dataclass
class Job:
    """Runs commands with these variables and no others, and keeps their output."""

    folder: Path
    variables: dict[str, str]
    log: list[str] = field(default_factory=list)

    def run(self, *command: str, folder: str = ".", variables: dict[str, str] | None = None) -> int:
        self.folder.mkdir(parents=True, exist_ok=True)
        done = subprocess.run(
            command,
            cwd=self.folder / folder,
            env=self.variables | (variables or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.log += [f"$ {' '.join(command)}\n", done.stdout]
        return done.returncode

    def must(self, *command: str) -> str:
        """The output of a command that is no part of a recipe, and so may not fail."""
        if self.run(*command):
            raise RuntimeError("".join(self.log[-2:]))
        return self.log[-1].strip()


@dataclass(frozen=True)
class Push:
    branch: str
    url: str
    base: str
    head: str
    merge: str

    def check_out(self, job: Job, commit: str, depth: int) -> None:
        """Depth 0 is all of the history, and that of `main` too."""
        job.must("git", "init", "--quiet")
        job.must("git", "config", "remote.origin.url", self.url)
        job.must("git", "fetch", "--quiet", "origin", commit, f"--depth={depth}" if depth else "main:refs/remotes/origin/main")
        job.must("git", "checkout", "--quiet", "--force", commit)


def create(job: Job) -> dict[str, Push]:
    """Applies and commits `main`, with its state, and then commits each push on a branch of its own."""

    def write(path: str, text: str) -> None:
        (job.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (job.folder / path).write_text(text)

    def commit(main: str, staging_size: str) -> str:
        for module in ROOT_MODULES:
            write(f"{module}/main.tf", main)
        write("env/staging.tfvars", f'size = "{staging_size}"\n')
        job.must("git", "add", ".")
        job.must("git", "commit", "--quiet", "--message", "Edit")
        return job.must("git", "rev-parse", "HEAD")

    write("main.tf", MAIN)
    write(".gitignore", ".terraform/\n*.backup\n")
    job.must("terraform", "apply", "-auto-approve")
    job.must("terraform", "workspace", "new", "staging")
    job.must("terraform", "apply", "-auto-approve", "-var=size=medium")
    for module in ROOT_MODULES[1:]:
        write(f"{module}/terraform.tfstate", (job.folder / "terraform.tfstate").read_text())
    write("live/network/terragrunt.hcl", "")
    write("live/app/terragrunt.hcl", 'dependencies {\n  paths = ["../network"]\n}\n')
    job.must("git", "init", "--quiet", "--initial-branch=main")
    base, pushes = commit(MAIN, "medium"), {}
    for name, main in PUSHES.items():
        job.must("git", "checkout", "--quiet", "-b", name, base)
        head = commit(main, "large")
        merge = job.must("git", "commit-tree", "-p", base, "-p", head, "-m", "Merge", "HEAD^{tree}")
        job.must("git", "update-ref", f"refs/merges/{name}", merge)
        pushes[name] = Push(name, job.folder.as_uri(), base, head, merge)
    return pushes
