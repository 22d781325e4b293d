//! The command line. Help, the man page and shell completions all come from this definition.

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};

const EXAMPLES: &str = "\
Examples:
  terraform plan -out=plan.tfplan
  tfplan-explain plan.tfplan
  terraform show -json plan.tfplan | tfplan-explain";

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
}

#[derive(Subcommand)]
pub enum Command {
    /// Show all that is upstream and downstream of one change or value
    Why {
        /// A resource instance or `output.NAME`, with an attribute if you ask about one value
        #[arg(value_name = "ADDRESS[.ATTRIBUTE]")]
        address: String,
        #[command(flatten)]
        plans: PlanArgs,
        #[command(flatten)]
        destination: Destination,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that will load the script
        shell: clap_complete::Shell,
    },
}

/// Which plans to read, and what to read them with.
#[derive(Args)]
pub struct PlanArgs {
    /// A binary plan, or the output of `terraform show -json PLANFILE`; `-` or none reads stdin
    #[arg(value_name = "PLAN", value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,

    /// The root module's directory, or the binary plan, to read the source from
    ///
    /// By default the plan file's directory or the current directory is used, if it matches the plan.
    #[arg(long, value_name = "DIR|PLANFILE", value_hint = ValueHint::AnyPath)]
    pub source: Option<PathBuf>,

    /// Read no source, and explain from the plan's JSON alone
    #[arg(long, conflicts_with = "source")]
    pub no_source: bool,

    /// The program that turns a binary plan into JSON
    ///
    /// By default this is `terraform` or `tofu`, whichever wrote the plan.
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    pub engine: Option<PathBuf>,

    /// The output of `terraform providers schema -json`, for exact blocks, sets and maps
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub schemas: Option<PathBuf>,

    /// Show the diff alone, as Terraform does
    #[arg(long)]
    pub no_explain: bool,
}

/// What to print, and where.
#[derive(Args)]
pub struct OutputArgs {
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,

    /// Unfold everything, and show the route from each source
    #[arg(long)]
    pub full: bool,

    /// Print only what is changed and why, without the diff
    #[arg(long, conflicts_with_all = ["no_explain", "only"])]
    pub summary: bool,

    /// Show the diff of matching addresses only; `*` and `?` are wildcards
    ///
    /// A module or a resource also matches all that is in it. May be given more than once.
    #[arg(long, value_name = "PATTERN")]
    pub only: Vec<String>,

    #[command(flatten)]
    pub destination: Destination,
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
