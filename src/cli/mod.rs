//! The edge: arguments, input, source files, `terraform show`, output and exit codes.

mod archive;
mod args;
mod disk;
mod documents;
mod engine;
mod error;
mod input;
mod output;
mod source;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::render;
use args::{Cli, Command, Format, OutputArgs, PlanArgs};
use error::Error;

/// Values, expressions and chains of references are walked by recursion. Untouched pages cost nothing.
const STACK_BYTES: usize = 512 << 20;

/// The exit code for wrong arguments, which is also clap's.
const USAGE: u8 = 2;

/// Runs the command with this process's arguments.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| dispatch(cli)) {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(cause) => Err(Error::Start(cause)),
    };
    outcome.unwrap_or_else(|error| match error {
        Error::NoInput => {
            let _ = write!(std::io::stderr(), "{}", Cli::command().render_help());
            ExitCode::from(USAGE)
        }
        _ => {
            output::tell("error", &error.to_string());
            ExitCode::FAILURE
        }
    })
}

fn dispatch(cli: Cli) -> Result<ExitCode, Error> {
    match cli.command {
        None => show(&cli.plans, &cli.output),
        Some(Command::Completions { shell }) => {
            // The generator panics if a write fails, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            output::write(None, |out| out.write_all(&script))?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn show(plans: &PlanArgs, args: &OutputArgs) -> Result<ExitCode, Error> {
    let reports = input::reports(plans)?;
    let view = render::View { color: output::wants_color(args), full: args.full };
    output::write(args.output.as_deref(), |mut out| match args.format {
        Format::Text => render::text(&reports, &view, &mut out),
        Format::Json => render::json(&reports, &mut out),
    })?;
    // The process is about to end, which frees a large plan much faster.
    std::mem::forget(reports);
    Ok(ExitCode::SUCCESS)
}
