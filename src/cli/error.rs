//! Every way in which a run fails. A message names the cause and the remedy, and quotes no input.

use std::io;

use super::limits::{MAX_ENTRIES, MAX_INFLATED_BYTES, MAX_INPUT_BYTES};
use crate::forge::{PostError, SetupError};
use crate::input::apply::StateFault;

/// The remedy for most wrong input.
const SHOW: &str = "Save a plan with `terraform plan -out=PLANFILE`, then pass PLANFILE or the output of \
                    `terraform show -json PLANFILE`.";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No file is named and stdin is a terminal.
    #[error("no plan was given")]
    NoInput,
    /// Arguments that clap accepts, and that make no sense together.
    #[error("{0}")]
    Usage(&'static str),
    #[error("{name} {fault}")]
    Input { name: String, fault: InputFault },
    #[error("{name} {fault}")]
    Source { name: String, fault: String },
    #[error("--base {name} {fault}")]
    Base { name: String, fault: BaseFault },
    /// A faulty `.tfplan-explain.toml`, with its name and the line.
    #[error("{0}")]
    Rules(String),
    #[error("--var-file {0} is not a file. Give its path from the root module or from the current directory.")]
    NoVarFile(String),
    #[error(
        "the plan has nothing at {address}, or more than one thing. Spell it as the diff does, in single quotes if it has a key."
    )]
    NoSuchAddress { address: String, nearest: Vec<String> },
    #[error("cannot write {name}: {cause}")]
    Output { name: String, cause: io::Error },
    /// The state or the events are not from the apply of the plan.
    #[error("{0}")]
    Foreign(String),
    #[error("cannot read the new state: {0}. Pass --state with the output of `terraform show -json`.")]
    NoState(String),
    /// A query that is too large to run, with the reason.
    #[error("{0}")]
    Query(String),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("cannot post the comment: {0}")]
    Post(#[from] PostError),
    #[error("cannot read the comment: {0}")]
    Read(PostError),
    #[error("TFPLAN_EXPLAIN_DIGEST_KEY has fewer than {0} characters. Make one with `openssl rand -hex 32`.")]
    ShortKey(usize),
}

/// How to get the commits that a shallow clone lacks.
const FETCH: &str = "Run `git fetch --unshallow origin BRANCH:refs/remotes/origin/BRANCH`, or have the checkout fetch all \
                     history: `fetch-depth: 0` for actions/checkout, `GIT_DEPTH: 0` on GitLab.";

/// Why there is no base. Each message follows its name.
#[derive(Debug, thiserror::Error)]
pub enum BaseFault {
    #[error("holds no .tf file. Name the directory of the previous root module, or a Git revision.")]
    NoModule,
    #[error(
        "is not a directory, and `git` finds no repository around the root module. Name a directory, or install `git` and run this in a checkout that it trusts."
    )]
    NoRepository,
    #[error("is neither a directory nor a commit in this clone. If the clone is shallow or has one branch: {FETCH}")]
    NoCommit,
    #[error("shares no commit with HEAD in this shallow clone. {FETCH}")]
    Shallow,
    #[error("shares no history with HEAD. Name the branch that this one will be merged into.")]
    Unrelated,
}

/// What is wrong with one input. Each message follows that input's name.
#[derive(Debug, thiserror::Error)]
pub enum InputFault {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("{0}. --state takes what `terraform show -json` prints after the apply, when it is given no file.")]
    NoState(StateFault),
    #[error("is a directory. Name a file.")]
    Directory,
    #[error("holds no plan, at any depth. {SHOW}")]
    NoPlans,
    #[error(
        "is not a run report. --run-report takes the JSON or CSV that `terragrunt run --all --report-file FILE` writes. Each entry needs a `Name` and a `Result`, and CSV needs commas."
    )]
    NotRunReport,
    #[error("is larger than the limit of {} MiB. Plan less at a time, with -target.", MAX_INPUT_BYTES >> 20)]
    TooLarge,
    #[error("is empty. If it comes from a pipe, the command before it may have failed. {SHOW}")]
    Empty,
    #[error("is truncated: its JSON ends early. Run `terraform show -json PLANFILE` again, and keep all its output.")]
    Truncated,
    #[error(
        "is not valid JSON at line {line}, column {column}. Pass the output of `terraform show -json PLANFILE` unchanged."
    )]
    Syntax { line: usize, column: usize },
    #[error(
        "has a field of the wrong type at line {line}, column {column}. Pass the output of `terraform show -json PLANFILE` unchanged."
    )]
    Malformed { line: usize, column: usize },
    #[error(
        "has part of a plan amid other text at line {0}. Pass the output of `terraform show -json PLANFILE` unchanged."
    )]
    Embedded(usize),
    #[error("has a plan at line {0} that is not in the encoding that the input starts with. Name each file by itself.")]
    MixedEncodings(usize),
    #[error(
        "is nested deeper than the limit of 128 levels. Check that it is the output of `terraform show -json PLANFILE`."
    )]
    TooDeep,
    #[error(
        "has plan format version {0}, and only versions 0 and 1 are known. Upgrade tfplan-explain, or run `terraform show -json PLANFILE` with an older Terraform."
    )]
    UnknownFormat(u64),
    #[error("is {0}, not plan JSON. {SHOW}")]
    Other(&'static str),
    #[error(
        "is an encrypted OpenTofu plan or state. Decrypt a plan with `tofu show -json PLANFILE | tfplan-explain`, as you would use `terraform show -json PLANFILE`."
    )]
    Encrypted,
    #[error("only points to a plan in HCP Terraform. Fetch it with `terraform show -json PLANFILE | tfplan-explain`.")]
    CloudPlan,
    #[error("is a damaged zip archive, or one that holds no plan. {SHOW}")]
    BadArchive,
    #[error("has more than {MAX_ENTRIES} entries or inflates to more than {} MiB. Pass the output of `terraform show -json PLANFILE`, and a directory as --source.", MAX_INFLATED_BYTES >> 20)]
    ArchiveTooLarge,
    #[error(
        "is a binary plan, and `{program}` cannot be run to read it: {cause}. Install it, name it with --engine PROGRAM, or pass the output of `terraform show -json PLANFILE`."
    )]
    NoEngine { program: String, cause: io::Error },
    #[error(
        "is a binary plan, and `{program} show -json` failed in {dir}: {why}. That needs the version that wrote the plan{version} and the directory where `{program} init` was run. Name them with --engine PROGRAM and --source DIR."
    )]
    EngineFailed { program: String, dir: String, why: String, version: String },
    #[error(
        "is neither a directory nor a binary plan. --source takes the root module's directory, or the file that `terraform plan -out=PLANFILE` wrote."
    )]
    NotSource,
    #[error("holds no provider schemas. --schemas takes the output of `terraform providers schema -json`.")]
    NotSchemas,
}

impl InputFault {
    pub fn of(self, name: impl std::fmt::Display) -> Error {
        Error::Input { name: name.to_string(), fault: self }
    }
}
