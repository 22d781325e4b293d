//! The edge: arguments, input, source code, `terraform show`, output and exit codes.
//!
//! For `tfplan-explain plan.tfplan --base main`, `input.rs` reads the file, and `engine.rs` has Terraform turn it into JSON.
//! `explain.rs` finds its source (`source_code.rs`) and the previous version (`base.rs`). Then `review` makes the report,
//! and `output.rs` writes a view of it. For a directory of plans, `tree.rs` finds each plan and its stack (`site.rs`).
//! `rules.rs` finds each stack's `.tfplan-explain.toml`, and `gates.rs` runs the gates.

mod applied;
mod archive;
mod args;
mod base;
mod command_first;
mod comment;
mod commit;
mod compare;
mod cycles;
mod disk;
mod documents;
mod encrypted;
mod engine;
mod error;
mod explain;
mod folders;
mod found;
mod gates;
mod git;
mod input;
mod limits;
mod output;
mod plan_time;
mod private_variables;
mod progress;
mod read;
mod resolve;
mod rules;
mod rules_base;
mod rules_tree;
mod run_report;
mod same_run;
mod site;
mod source_code;
mod templates;
mod tree;
mod verify;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::base::stack;
use crate::forge;
use crate::render;
use crate::render::markdown::{Preface, markdown};
use args::{Cli, Command, Destination, Format, GateArgs, OutputArgs, PlanArgs};
use error::Error;

use input::Extra;
use output::refuse_to_overwrite;

/// The exit code for wrong arguments, which is also clap's.
const USAGE: u8 = 2;

/// Rust's own exit code for a panic, which is a bug.
const PANIC: u8 = 101;

/// Runs the command with this process's arguments.
pub fn run() -> ExitCode {
    // A release build does not unwind, and would otherwise end with a signal.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(PANIC.into());
    }));
    // The size of the first thread's stack depends on the system, and is 1 MiB on Windows.
    let outcome = stack::with_room(stack::STACK_BYTES / 2, || {
        let words = command_first::reorder(std::env::args_os().collect(), &Cli::command());
        dispatch(Cli::parse_from(words))
    });
    outcome.unwrap_or_else(|error| {
        if let Error::NoInput = error {
            let _ = write!(std::io::stderr(), "{}", Cli::command().render_help());
        } else {
            output::tell("error", &error.to_string());
        }
        if let Error::NoSuchAddress { nearest, .. } = &error {
            nearest.iter().for_each(|address| output::tell("nearest", address));
        }
        if matches!(error, Error::NoInput | Error::Usage(_)) { ExitCode::from(USAGE) } else { ExitCode::FAILURE }
    })
}

fn dispatch(cli: Cli) -> Result<ExitCode, Error> {
    match cli.command {
        None => show(&cli.plans, &cli.output, &cli.gates),
        Some(Command::Comment(args)) => comment::run(&args),
        Some(Command::Compare(args)) => compare::run(&args),
        Some(Command::Resolve(args)) => resolve::run(&args),
        Some(Command::Applied(args)) => applied::run(&args),
        Some(Command::Cycles(args)) => cycles::run(&args),
        Some(Command::Why { address, plans, destination }) => why(&address, &plans, &destination),
        Some(Command::Schema { output }) => {
            output::write(None, |out| render::json_schema(output, out))?;
            Ok(ExitCode::SUCCESS)
        }
        Some(Command::Completions { shell }) => {
            // The generator panics if a write fails, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            output::write(None, |out| out.write_all(&script))?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn show(plans: &PlanArgs, args: &OutputArgs, gates: &GateArgs) -> Result<ExitCode, Error> {
    if let Some(conflict) = args.conflict() {
        return Err(Error::Usage(conflict));
    }
    let output = args.destination.output.as_deref();
    refuse_to_overwrite(plans, &args.destination)?;
    if matches!(args.format, Format::Text)
        && args.query.is_none()
        && output.and_then(Path::extension).is_some_and(|it| it == "html" || it == "md" || it == "json")
    {
        output::tell("notice", "The output is text, whatever the file is called. Choose another kind with --format.");
    }
    let is_for_ci = matches!(args.format, Format::Codequality);
    let likely_bases = if is_for_ci { forge::bases(comment::ENV) } else { Vec::new() };
    let extra = Extra { likely_bases: &likely_bases, ..Extra::for_gates(gates, false) };
    let (reports, rules) = input::reports_and_rules(plans, extra)?;
    let has_base = plans.base.is_some() || !likely_bases.is_empty() || reports.iter().any(|it| it.blame.is_some());
    if is_for_ci && !has_base {
        return Err(Error::Usage("--format codequality marks edited lines: add --base REVISION"));
    }
    let results = gates::check(&reports, gates, &rules);
    let reports = args.detail.narrowed(reports);
    let view = args.detail.view(output::view(&args.destination));
    let preface = Preface { gates: Some(&results), ..Preface::default() };
    match &args.query {
        Some(query) => gates::query(&reports, query, args.with_label || plans.has_directory(), output)?,
        None => output::write(output, |mut out| match args.format {
            Format::Text => render::text(&reports, &view, &mut out),
            Format::Json if view.summary => render::json_summary(&reports, &mut out),
            Format::Json => render::json(&reports, &mut out),
            Format::Markdown => out.write_all(markdown(&reports, &preface, &view, &args.markdown.medium()).as_bytes()),
            Format::Codequality => render::code_quality(&reports, &mut out),
            Format::Html => render::html::html(&reports, &results, &view, &mut out),
        })?,
    }
    leave_to_exit(reports);
    Ok(gates::tell(&results, &rules))
}

fn why(address: &str, plans: &PlanArgs, destination: &Destination) -> Result<ExitCode, Error> {
    if plans.no_explain {
        return Err(Error::Usage("`why` is nothing but explanation: leave out --no-explain"));
    }
    refuse_to_overwrite(plans, destination)?;
    let reports = input::reports(plans, Extra { question: Some(address), ..Extra::default() })?;
    let answers: Vec<_> = reports.iter().filter_map(|report| Some((report, report.answer.as_ref()?))).collect();
    if answers.is_empty() {
        let nearest = reports.iter().filter_map(|report| report.subjects(address).err()).flatten().collect();
        return Err(Error::NoSuchAddress { address: address.into(), nearest });
    }
    let view = output::view(destination);
    output::write(destination.output.as_deref(), |mut out| {
        answers.iter().try_for_each(|(report, answer)| render::why(&reports, report, answer, &view, &mut out))
    })?;
    leave_to_exit(reports);
    Ok(ExitCode::SUCCESS)
}

/// Does not free `value`. The process is about to end, which frees a large plan much faster.
fn leave_to_exit<T>(value: T) {
    std::mem::forget(value);
}
