"""Runs a recipe of docs/ci.md as its CI system would: with that checkout, that shell and those variables.

Each function returns the job's exit code. A step or an expression that is not known here is an error, not skipped.
"""

import json
import re
import shutil
import textwrap
from pathlib import Path

import yaml
from forges import TOKEN, Forge, Json
from project import Job, Push

ROOT = Path(__file__).resolve().parents[2]
DIGEST_KEY = "0123456789abcdef0123456789abcdef"
STRICT_BASH = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c")


def recipes() -> dict[str, str]:
    """The code block under each heading of the recipes."""
    text = (ROOT / "docs/ci.md").read_text().split("\n## Recipes\n")[1]
    found = re.findall(r"^###+ ([^\n]+)\n.*?^```\w+\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    if len(found) * 2 != text.count("\n```"):
        raise ValueError("each recipe needs a heading of its own and one code block")
    return dict(found)


def program(job: Job, name: str) -> str:
    return job.must("sh", "-c", f"command -v {name}")


def github_actions(recipe: str, job: Job, forge: Forge, push: Push, event: str, stack: str) -> int:
    workflow = yaml.safe_load(recipe)
    # YAML reads the key `on` as true.
    if event not in workflow[True]:
        raise ValueError(f"the workflow does not run on {event}")
    (definition,) = workflow["jobs"].values()
    repository, temporary = {"full_name": "acme/infra"}, job.folder.with_suffix(".temp")
    sides = {"head": {"sha": push.head, "repo": repository}, "base": {"sha": push.base, "repo": repository}}
    ref, payload = {
        "pull_request": ("refs/pull/7/merge", {"pull_request": {"number": 7, **sides}}),
        "merge_group": (f"refs/heads/gh-readonly-queue/main/pr-7-{push.base}", {"merge_group": {"base_sha": push.base}}),
        "push": ("refs/heads/main", {"before": push.base, "after": push.merge}),
    }[event]
    # In the place of the Action's first step, which .ci/test-install checks.
    (temporary / "tfplan-explain/bin").mkdir(parents=True)
    (temporary / "tfplan-explain/bin/tfplan-explain").symlink_to(program(job, "tfplan-explain"))
    (temporary / "event.json").write_text(json.dumps(payload))
    job.variables |= {
        "GITHUB_ACTIONS": "true",
        "GITHUB_API_URL": f"{forge.site}/api/v3",
        "GITHUB_SERVER_URL": forge.site,
        "GITHUB_REPOSITORY": "acme/infra",
        "GITHUB_EVENT_NAME": event,
        "GITHUB_EVENT_PATH": str(temporary / "event.json"),
        "GITHUB_REF": ref,
        "GITHUB_BASE_REF": "main" if event == "pull_request" else "",
        "GITHUB_SHA": push.merge,
        "GITHUB_OUTPUT": str(temporary / "output"),
        "GITHUB_STEP_SUMMARY": str(temporary / "summary"),
        "RUNNER_TEMP": str(temporary),
    }
    context = {"github.token": TOKEN, "matrix.stack": stack, "secrets.TFPLAN_EXPLAIN_DIGEST_KEY": DIGEST_KEY}

    def value(expression: str) -> str:
        return context.get(expression, "") if expression.startswith("steps.") else context[expression]

    def expand(text: Json) -> str:
        text = json.dumps(text) if isinstance(text, bool) else text
        return re.sub(r"\$\{\{ (.*?) }}", lambda found: value(found[1]), text)

    def run(step: Json, shell: tuple[str, ...]) -> int:
        outputs = temporary / "output"
        outputs.write_text("")
        variables = {name: expand(text) for name, text in step.get("env", {}).items()}
        code = job.run(*shell, expand(step["run"]), folder=expand(step.get("working-directory", ".")), variables=variables)
        for name, _, text in (line.partition("=") for line in outputs.read_text().splitlines()):
            context[f"steps.{step['id']}.outputs.{name}"] = text
        return code

    def run_action(given: Json) -> int:
        action = yaml.safe_load((ROOT / "action.yml").read_text())
        if unknown := given.keys() - action["inputs"].keys():
            raise ValueError(f"the Action has no input {unknown}")
        for name, declared in action["inputs"].items():
            context[f"inputs.{name}"] = expand(given.get(name, declared.get("default", "")))
        _install, comment = action["runs"]["steps"]
        return run(comment, STRICT_BASH)

    code = 0
    for step in definition["steps"]:
        written = step.get("if", "")
        condition = written.removeprefix("always() && ").removeprefix("${{ !cancelled() }}")
        if (code and condition == written) or (condition and not value(condition)):
            continue
        match step.get("uses", "").split("@")[0]:
            case "":
                code = run(definition.get("defaults", {}).get("run", {}) | step, ("bash", "-e", "-c")) or code
            case "OWNER/tfplan-explain":
                code = run_action(step["with"]) or code
            case "actions/checkout":
                push.check_out(job, push.merge, step.get("with", {}).get("fetch-depth", 1))
            case "hashicorp/setup-terraform":
                pass
            case other:
                raise ValueError(f"nothing stands in for {other}")
    return code


def gitlab_variables(forge: Forge, push: Push, event: str) -> dict[str, str]:
    """`event` is `push` to the default branch, or the type of a merge request's pipeline."""
    common = {
        "GITLAB_CI": "true",
        "GITLAB_TOKEN": TOKEN,
        "CI_API_V4_URL": f"{forge.site}/api/v4",
        "CI_PROJECT_ID": "42",
        "CI_DEFAULT_BRANCH": "main",
    }
    if event == "push":
        return common | {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": "main", "CI_COMMIT_SHA": push.base}
    is_merged = event != "detached"
    return common | {
        "CI_PIPELINE_SOURCE": "merge_request_event",
        "CI_COMMIT_SHA": push.merge if is_merged else push.head,
        "CI_MERGE_REQUEST_EVENT_TYPE": event,
        "CI_MERGE_REQUEST_IID": "7",
        "CI_MERGE_REQUEST_PROJECT_ID": "42",
        "CI_MERGE_REQUEST_PROJECT_URL": f"{forge.site}/acme/infra",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": push.base,
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": push.head if is_merged else "",
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": push.base if is_merged else "",
    }


def gitlab_ci(recipe: str, job: Job, forge: Forge, push: Push, event: str = "detached") -> int:
    """Leaves the code quality report that GitLab would get as codequality.json."""
    job.variables |= gitlab_variables(forge, push, event)

    def holds(rule: str) -> bool:
        left, right = (job.variables.get(side[1:]) if side[0] == "$" else json.loads(side) for side in rule.split(" == "))
        return bool(left == right)

    (definition,) = (one for one in yaml.safe_load(recipe).values() if any(holds(rule["if"]) for rule in one["rules"]))
    push.check_out(job, job.variables["CI_COMMIT_SHA"], definition.get("variables", {}).get("GIT_DEPTH", 20))
    code = job.run(*STRICT_BASH, "\n".join(definition["script"]))
    report = job.folder / definition["artifacts"]["reports"]["codequality"]
    if report.exists() and (code == 0 or definition["artifacts"].get("when") == "always"):
        shutil.copy(report, job.folder / "codequality.json")
    return code


def azure_pipelines(recipe: str, job: Job, forge: Forge, push: Push) -> int:
    job.variables |= {
        "TF_BUILD": "True",
        "SYSTEM_COLLECTIONURI": f"{forge.site}/acme/",
        "SYSTEM_TEAMPROJECTID": "1f",
        "SYSTEM_PULLREQUEST_PULLREQUESTID": "7",
        "SYSTEM_PULLREQUEST_ISFORK": "False",
        "SYSTEM_PULLREQUEST_SOURCECOMMITID": push.head,
        "SYSTEM_PULLREQUEST_TARGETBRANCH": "refs/heads/main",
        "BUILD_REPOSITORY_ID": "2e",
        "BUILD_REPOSITORY_PROVIDER": "TfsGit",
        "BUILD_SOURCEBRANCH": "refs/pull/7/merge",
        "BUILD_SOURCEVERSION": push.merge,
    }
    code = 0
    for step in yaml.safe_load(recipe)["steps"]:
        if "checkout" in step:
            push.check_out(job, push.merge, step.get("fetchDepth", 1))
            if step.get("clean"):
                job.must("git", "clean", "-ffdxq")
        elif not code or step.get("condition") == "succeededOrFailed()":
            variables = {name: text.replace("$(System.AccessToken)", TOKEN) for name, text in step.get("env", {}).items()}
            code = job.run("bash", "--noprofile", "--norc", "-c", step["bash"], variables=variables) or code
    return code


def bitbucket_pipelines(recipe: str, job: Job, forge: Forge, push: Push) -> int:
    job.variables |= {
        "BITBUCKET_TOKEN": TOKEN,
        "BITBUCKET_WORKSPACE": "acme",
        "BITBUCKET_REPO_SLUG": "infra",
        "BITBUCKET_PR_ID": "7",
        "BITBUCKET_COMMIT": push.head,
        "BITBUCKET_PR_DESTINATION_BRANCH": "main",
        "BITBUCKET_PR_DESTINATION_COMMIT": push.base[:12],
    }
    (step,) = yaml.safe_load(recipe)["pipelines"]["pull-requests"]["**"]
    push.check_out(job, push.head, 0)
    # No variable names Bitbucket Cloud's server, so flags lead to the stand-in. They set the pull request's variables aside.
    flags = f"--api-url {forge.site}/2.0 --repository acme/infra --pull-request 7"
    to_stand_in = f'tfplan-explain() {{ command tfplan-explain "$@" {flags}; }}'
    return job.run(*STRICT_BASH, "\n".join([to_stand_in, *step["step"]["script"]]))


def jenkins(recipe: str, job: Job, forge: Forge, push: Push) -> int:
    job.variables |= {
        "CHANGE_URL": f"{forge.site}/projects/acme/repos/infra/pull-requests/7/overview",
        "CHANGE_ID": "7",
        "CHANGE_TARGET": "main",
    }
    job.variables |= dict.fromkeys(re.findall(r"(\w+) = credentials\(", recipe), TOKEN)
    push.check_out(job, push.head, 0)
    (script,) = re.findall(r"\bsh '''(.*?)'''", recipe, re.DOTALL)
    return job.run("sh", "-xe", "-c", textwrap.dedent(script))


def atlantis(recipe: str, job: Job, forge: Forge, push: Push, workspace: str = "default", distribution: str = "terraform") -> int:
    """As for the comment `atlantis plan -w WORKSPACE -- -var=note=from-the-comment`."""
    comment_argument = "-var=note=from-the-comment"
    job.must("git", "clone", "--quiet", "--depth=1", "--branch", push.branch, "--single-branch", push.url, ".")
    engine, plan = program(job, distribution), str(job.folder / f"{workspace}.tfplan")
    version = json.loads(job.must(engine, "version", "-json"))["terraform_version"]
    job.variables |= {
        "ATLANTIS_GH_TOKEN": TOKEN,
        "ATLANTIS_TERRAFORM_DISTRIBUTION": distribution,
        "ATLANTIS_TERRAFORM_VERSION": version,
        "BASE_BRANCH_NAME": "main",
        "BASE_REPO_NAME": "infra",
        "BASE_REPO_OWNER": "acme",
        "COMMENT_ARGS": "".join(f"\\{letter}" for letter in comment_argument),
        "DIR": str(job.folder),
        "HEAD_BRANCH_NAME": push.branch,
        "HEAD_COMMIT": push.head,
        "PLANFILE": plan,
        "PROJECT_NAME": "",
        "PULL_NUM": "7",
        "PULL_URL": f"{forge.site}/acme/infra/pull/7",
        "REPO_REL_DIR": ".",
        "WORKSPACE": workspace,
    }
    if distribution == "tofu":
        # As after Atlantis has downloaded it: the program's name has the version, and no other is on the PATH.
        downloads = job.folder.with_suffix(".bin")
        downloads.mkdir()
        (downloads / f"tofu{version}").symlink_to(engine)
        (downloads / "tfplan-explain").symlink_to(program(job, "tfplan-explain"))
        job.variables["PATH"] = f"{downloads}:{Path(program(job, 'git')).parent}:/usr/bin:/bin"
    (workflow,) = yaml.safe_load(recipe)["workflows"].values()
    for step in workflow["plan"]["steps"]:
        match step:
            case "init":
                code = job.run(engine, "init", "-input=false", "-upgrade")
            case "plan":
                job.must(engine, "workspace", "select", workspace)
                values = job.folder / "env" / f"{workspace}.tfvars"
                arguments = [comment_argument, *(["-var-file", str(values)] if values.exists() else [])]
                code = job.run(engine, "plan", "-input=false", "-refresh", "-out", plan, *arguments)
            case _:
                code = job.run("sh", "-c", step["run"])
        if code:
            return code
    return 0


def terragrunt(recipe: str, job: Job, forge: Forge, push: Push) -> int:
    """In a job of GitLab CI."""
    job.variables |= gitlab_variables(forge, push, "detached") | {"TG_NON_INTERACTIVE": "true"}
    push.check_out(job, push.head, 0)
    return job.run(*STRICT_BASH, recipe, folder="live")
