//! The command line. Help, the man page and shell completions all come from this definition.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};
use regex::bytes::Regex;

use crate::forge::{self, Forge, Overrides};
use crate::gate::{Condition, Query};
use crate::render::View;
use crate::render::markdown::Medium;
use crate::report::{Commit, Only, Report};

/// Room for the marker, the headline and the count of what is left out.
const MIN_COMMENT_BYTES: u64 = 500;

const EXAMPLES: &str = "\
Examples:
  terraform plan -out=plan.tfplan
  tfplan-explain plan.tfplan
  terraform show -json plan.tfplan | tfplan-explain
  tfplan-explain plans/ --source live/
  tfplan-explain comment plan.tfplan --fail-on delete

Exit codes: 0 shown, 1 bad input or failed output, 2 wrong arguments, 3 a gate tripped, plans differ, an apply went wrong or there is a cycle.";

/// Terraform's plan diff, with the source of every (known after apply)
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, args_conflicts_with_subcommands = true, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub plans: PlanArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub gates: GateArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show what causes a change, a value or a line, and what it affects
    Why {
        /// A resource, a module or `output.NAME`, with an attribute for one value; or `var.NAME`, `local.NAME` or FILE:LINE
        ///
        /// A unique end of an address is enough.
        #[arg(value_name = "ADDRESS[.ATTRIBUTE]")]
        address: String,
        #[command(flatten)]
        plans: PlanArgs,
        #[command(flatten)]
        destination: Destination,
    },
    /// Post the plans to the pull request, as one comment that later runs update
    ///
    /// The pull request is found from the CI system's variables. The token is read from TFPLAN_EXPLAIN_TOKEN, or
    /// else from the forge's usual variable, such as GITHUB_TOKEN. With TFPLAN_EXPLAIN_DIGEST_KEY set, secrets are
    /// compared between pushes too.
    Comment(CommentArgs),
    /// List the changes that were added, dropped or altered between two plans
    ///
    /// It exits with 3 if there are any, or if it cannot tell.
    Compare(CompareArgs),
    /// Write the plan's JSON with its unknown values filled in and its secrets masked, for Checkov, Trivy and OPA
    ///
    /// Those take an unknown value for an absent one. What is certain is filled in, with a placeholder for each
    /// part that only the apply will tell. What stays unknown is counted on stderr.
    Resolve(ResolveArgs),
    /// After the apply, say how each step went, what each unknown value became, and what is not as planned
    ///
    /// It exits with 3 if a step is not done, something is not as planned, or the apply had an error or a failed condition.
    Applied(AppliedArgs),
    /// Find the cycles in a configuration, for which Terraform saves no plan
    ///
    /// It reads the source alone, and exits with 3 if there is a cycle.
    Cycles(CyclesArgs),
    /// Print the JSON Schema of a JSON output
    Schema {
        /// The output that it describes
        output: crate::render::JsonOutputKind,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that will load the script
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct CompareArgs {
    /// The earlier plan, or directory of plans
    #[arg(value_hint = ValueHint::AnyPath)]
    pub old: PathBuf,

    /// The later one
    #[arg(value_hint = ValueHint::AnyPath)]
    pub new: PathBuf,

    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    pub format: CompareFormat,

    /// List every value that differs
    #[arg(long)]
    pub full: bool,

    /// Read no source. How an unknown value is computed then cannot be compared
    #[arg(long)]
    pub no_source: bool,

    /// The program that turns a binary plan into JSON
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    pub engine: Option<PathBuf>,

    /// Mask whatever matches this regular expression; may be repeated
    #[arg(long, value_name = "REGEX", value_parser = Regex::new)]
    pub mask: Vec<Regex>,

    /// Take masks from this file, in the place of the nearest .tfplan-explain.toml
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub config: Option<PathBuf>,

    #[command(flatten)]
    pub destination: Destination,

    #[command(flatten)]
    pub markdown: MarkdownArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum CompareFormat {
    Text,
    Markdown,
    Json,
}

#[derive(Args)]
pub struct ResolveArgs {
    #[command(flatten)]
    pub plans: PlanArgs,

    /// Leave secrets as Terraform's JSON has them, for rules that must read them
    #[arg(long, conflicts_with = "mask")]
    pub keep_secrets: bool,

    /// Write to this file; for a directory or several plans, to STACK/plan.json in this directory
    #[arg(short, long, value_name = "FILE|DIR", value_hint = ValueHint::AnyPath)]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct CyclesArgs {
    /// The root module's directory; by default the current one
    #[arg(value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,

    /// What to write
    #[arg(long, value_enum, default_value = "text")]
    pub format: CyclesFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum CyclesFormat {
    Text,
    Json,
}

/// Which plans to read, and what to read them with.
#[derive(Args, Default)]
pub struct PlanArgs {
    /// A binary plan, the output of `terraform show -json PLANFILE`, or a directory of plans; `-` or none reads stdin
    #[arg(value_name = "PLAN", value_hint = ValueHint::AnyPath)]
    pub files: Vec<PathBuf>,

    /// The root module's directory, or the binary plan, to read the source from
    ///
    /// By default the plan file's directory or the current directory is used, if it matches the plan. With a directory
    /// of plans, it is the tree in which each plan's folder names a stack.
    #[arg(long, value_name = "DIR|PLANFILE", value_hint = ValueHint::AnyPath)]
    pub source: Option<PathBuf>,

    /// Read no source, and explain from the plan's JSON alone
    #[arg(long, conflicts_with = "source")]
    pub no_source: bool,

    /// Name the edited lines behind each change, by comparing the source with this previous version
    ///
    /// It is a directory with the previous root module, or else a Git revision such as `origin/main`, which is
    /// compared from its merge base. `comment` finds it by itself where the CI system names it.
    #[arg(long, value_name = "REVISION|DIR", conflicts_with_all = ["no_source", "no_explain"])]
    pub base: Option<String>,

    /// A file that was given to `plan -var-file`, so that its edits are found; may be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "no_source")]
    pub var_file: Vec<PathBuf>,

    /// The report of `terragrunt run --all`, which names the units that failed or were skipped
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub run_report: Option<PathBuf>,

    /// The program that turns a binary plan into JSON
    ///
    /// By default this is `terraform` or `tofu`, whichever wrote the plan.
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    pub engine: Option<PathBuf>,

    /// The output of `terraform providers schema -json`, for exact blocks, sets and maps
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub schemas: Option<PathBuf>,

    /// Mask whatever matches this regular expression, in every format; may be repeated
    #[arg(long, value_name = "REGEX", value_parser = Regex::new)]
    pub mask: Vec<Regex>,

    /// The file with the team's gates, rules, waivers, masks and base
    ///
    /// By default this is the nearest .tfplan-explain.toml, from the root module up to the repository's root.
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub config: Option<PathBuf>,

    /// Show the diff alone, as Terraform does
    #[arg(long)]
    pub no_explain: bool,
}

impl PlanArgs {
    pub fn has_directory(&self) -> bool {
        self.files.iter().any(|path| path.is_dir())
    }
}

/// What to print, and where.
#[derive(Args)]
pub struct OutputArgs {
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,

    /// Print what this JSONPath matches in the JSON report, one JSON value a line
    #[arg(long, value_name = "JSONPATH", conflicts_with_all = ["summary", "full"])]
    pub query: Option<Query>,

    /// Print each match as {"label": PLAN, "value": MATCH}, as for a directory of plans
    #[arg(long, requires = "query")]
    pub with_label: bool,

    #[command(flatten)]
    pub detail: Detail,

    #[command(flatten)]
    pub destination: Destination,

    #[command(flatten)]
    pub markdown: MarkdownArgs,
}

impl OutputArgs {
    /// An option that the format would ignore, and what to do about it.
    pub fn conflict(&self) -> Option<&'static str> {
        match self.format {
            Format::Markdown | Format::Html | Format::Codequality if self.query.is_some() => {
                Some("--query prints JSON: leave out --format")
            }
            Format::Markdown => None,
            _ if self.markdown.max_bytes.is_some() || self.markdown.no_html => {
                Some("--max-bytes and --no-html are for Markdown: add --format markdown")
            }
            _ => None,
        }
    }
}

/// How much to show.
#[derive(Args)]
pub struct Detail {
    /// Show all that is folded, and how each unknown value gets there
    #[arg(long)]
    pub full: bool,

    /// Print only the summary, without the diff
    #[arg(long, conflicts_with_all = ["no_explain", "only"])]
    pub summary: bool,

    /// Show the diff of matching addresses only; `*` and `?` are wildcards
    ///
    /// A module or a resource also matches all that is in it. May be given more than once.
    #[arg(long, value_name = "PATTERN")]
    pub only: Vec<String>,
}

impl Detail {
    pub fn view(&self, plain: View) -> View {
        View { full: self.full, summary: self.summary, ..plain }
    }

    pub fn narrowed(&self, reports: Vec<Report>) -> Vec<Report> {
        reports.into_iter().map(|report| report.narrowed(Only::new(&self.only))).collect()
    }
}

#[derive(Args)]
pub struct MarkdownArgs {
    /// Drop the least important detail until the Markdown fits; by default, what fits a comment
    #[arg(long, value_name = "N", help_heading = "Markdown")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(MIN_COMMENT_BYTES..))]
    pub max_bytes: Option<usize>,

    /// Use no <details>, for a server that shows no HTML
    #[arg(long, help_heading = "Markdown")]
    pub no_html: bool,
}

impl MarkdownArgs {
    pub fn medium(&self) -> Medium<'static> {
        let max_bytes = self.max_bytes.unwrap_or(forge::GITHUB.max_body_bytes());
        Medium { max_bytes, html: !self.no_html, title: None, link: None }
    }
}

/// When to exit with 3.
#[derive(Args)]
pub struct GateArgs {
    /// Exit with 3 if the plan has any of these, if that cannot be told, or if planning failed
    ///
    /// These add to the gates of .tfplan-explain.toml, and none of its waivers applies to them.
    #[arg(long, value_name = "WHAT", value_delimiter = ',', help_heading = "Gates")]
    pub fail_on: Vec<Condition>,

    /// Exit with 3 if this JSONPath matches in the JSON report, or if planning failed
    ///
    /// May be given more than once. It cannot go with --no-explain, which would hide previews from it.
    #[arg(long, value_name = "JSONPATH", conflicts_with = "no_explain", help_heading = "Gates")]
    pub fail_if: Vec<Query>,
}

#[derive(Args)]
pub struct CommentArgs {
    #[command(flatten)]
    pub plans: PlanArgs,
    #[command(flatten)]
    pub detail: Detail,

    #[command(flatten)]
    pub pull_request: PullRequestArgs,

    /// The commit that was planned; by default the one that the CI system builds
    #[arg(long, value_name = "ID", value_parser = commit_id, help_heading = "Pull request")]
    pub commit: Option<String>,

    /// Post nothing, and exit with 3 unless the comment shows these very plans
    #[arg(long, conflicts_with_all = ["dry_run", "no_explain"], help_heading = "Pull request")]
    pub verify: bool,

    /// Print the comment, and post nothing
    #[arg(long, help_heading = "Pull request")]
    pub dry_run: bool,

    #[command(flatten)]
    pub markdown: MarkdownArgs,
    #[command(flatten)]
    pub gates: GateArgs,
}

/// Which comment on which pull request.
#[derive(Args)]
pub struct PullRequestArgs {
    /// Names this comment, so that each job of a matrix keeps its own
    #[arg(long, help_heading = "Pull request")]
    pub key: Option<String>,

    /// The kind of server
    #[arg(long, value_enum, help_heading = "Pull request")]
    pub forge: Option<Forge>,

    /// The root of its API, such as https://HOST/api/v4
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url, help_heading = "Pull request")]
    pub api_url: Option<String>,

    /// The repository; on GitLab, the project's path or ID
    #[arg(long, value_name = "OWNER/NAME", help_heading = "Pull request")]
    pub repository: Option<String>,

    /// The number of the pull request or merge request
    #[arg(long, value_name = "NUMBER", help_heading = "Pull request")]
    pub pull_request: Option<u64>,
}

impl PullRequestArgs {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            forge: self.forge,
            api_url: self.api_url.clone(),
            repository: self.repository.clone(),
            pull_request: self.pull_request,
            key: self.key.clone(),
        }
    }
}

#[derive(Args)]
pub struct AppliedArgs {
    #[command(flatten)]
    pub plans: PlanArgs,

    /// The output of `terraform show -json` after the apply; by default that command is run
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "The apply")]
    pub state: Option<PathBuf>,

    /// The output of `terraform apply -json`, also within a CI log
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "The apply")]
    pub events: Option<PathBuf>,

    /// A plan made after the apply, which shows what the apply left undone or deleted
    #[arg(long, value_name = "PLAN", value_hint = ValueHint::FilePath, help_heading = "The apply")]
    pub next: Option<PathBuf>,

    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    pub format: CompareFormat,

    /// Also show the values that stayed the same
    #[arg(long)]
    pub full: bool,

    /// Print only how the steps went, without the diff
    #[arg(long, conflicts_with = "full")]
    pub summary: bool,

    #[command(flatten)]
    pub destination: Destination,

    /// Also post it on the pull request, as a comment of its own beside that with the plan
    #[arg(long, help_heading = "Pull request")]
    pub comment: bool,

    #[command(flatten)]
    pub pull_request: PullRequestArgs,
    #[command(flatten)]
    pub markdown: MarkdownArgs,
}

fn commit_id(text: &str) -> Result<String, &'static str> {
    Commit::is_id(text)
        .then(|| text.into())
        .ok_or("give at least 7 hexadecimal digits, as `git rev-parse HEAD` prints them")
}

#[derive(Args)]
pub struct Destination {
    /// When to use color; `auto` does on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    pub color: ColorChoice,

    /// Write to this file, which is replaced only once the output is complete
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// The diff, for a terminal
    Text,
    /// One JSON object for each plan, a line each
    Json,
    /// A pull request comment
    Markdown,
    /// One self-contained page, for a browser
    Html,
    /// The edited lines that destroy, replace or grant, as a Code Quality report for GitLab
    Codequality,
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::Cli;

    #[test]
    fn the_man_pages_are_current() {
        let committed = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("man");
        if std::env::var_os("UPDATE_MAN").is_some() {
            clap_mangen::generate_to(Cli::command(), &committed).unwrap();
        }
        let fresh = tempfile::tempdir().unwrap();
        clap_mangen::generate_to(Cli::command(), &fresh).unwrap();
        let pages = |dir: &std::path::Path| -> std::collections::BTreeMap<_, _> {
            let entries = dir.read_dir().unwrap().map(Result::unwrap);
            entries
                .map(|page| (page.file_name(), std::fs::read_to_string(page.path()).unwrap().replace('\r', "")))
                .collect()
        };
        assert!(
            pages(&committed) == pages(fresh.path()),
            "man/ is out of date: run `UPDATE_MAN=1 cargo test man_pages`"
        );
    }
}
