//! The edge: arguments, input, source files, `terraform show`, output and exit codes.

use std::process::ExitCode;

use crate::{explain, plan, render, report};

/// Runs the command with this process's arguments.
pub fn run() -> ExitCode {
    let args: Vec<String> = std::env::args().collect();
    let has = |flag: &str| args.iter().any(|arg| arg == flag);
    let plan = plan::decode(&std::fs::read_to_string(args.last().unwrap()).unwrap()).unwrap();
    let schemas =
        args.iter().position(|arg| arg == "--schemas").map(|at| std::fs::read_to_string(&args[at + 1]).unwrap());
    let schemas = schemas.map(|text| crate::diff::Schemas::parse(&text).unwrap());
    let options = report::Options { explain: !has("--no-explain"), schemas: schemas.as_ref() };
    let reports = [explain::explain(plan, None, &options)];
    let view = render::View { color: has("always"), full: has("--full") };
    let out = &mut std::io::stdout().lock();
    if has("json") { render::json(&reports, out) } else { render::text(&reports, &view, out) }.unwrap();
    ExitCode::SUCCESS
}
