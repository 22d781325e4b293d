//! The `compare` command.

use std::process::ExitCode;
use std::slice::from_ref;

use super::args::{CompareArgs, CompareFormat, PlanArgs};
use super::error::Error;
use super::gates::TRIPPED;
use super::input::{self, Extra};
use super::rules::RulesUse;
use super::{leave_to_exit, output, refuse_to_overwrite};
use crate::render::markdown;
use crate::render::{View, comparison};
use crate::report::{self, Wanted};

pub fn run(args: &CompareArgs) -> Result<ExitCode, Error> {
    let CompareArgs { old, new, no_source, engine, mask, config, destination, .. } = args;
    let files = vec![old.clone(), new.clone()];
    let plans = PlanArgs {
        files,
        no_source: *no_source,
        engine: engine.clone(),
        mask: mask.clone(),
        config: config.clone(),
        ..PlanArgs::default()
    };
    refuse_to_overwrite(&plans, destination)?;
    let extra = Extra { compares_plans: true, wanted: Wanted::Values, rules: RulesUse::Masks, ..Extra::default() };
    let is_one_plan = old.canonicalize().is_ok_and(|old| new.canonicalize().is_ok_and(|new| old == new));
    let [(old, _), (new, _)] = input::runs(&plans, [from_ref(old), from_ref(new)], extra)?;
    // A plan does what it does, however little of it can be read.
    let differences = if is_one_plan { Vec::new() } else { report::compare(&old, &new) };
    let view = View { full: args.full, ..output::view(destination) };
    output::write(destination.output.as_deref(), |mut out| match args.format {
        CompareFormat::Text => comparison::text(&differences, &view, &mut out),
        CompareFormat::Json => comparison::json(&differences, &mut out),
        CompareFormat::Markdown => {
            out.write_all(markdown::comparison(&differences, &view, &args.markdown.medium()).as_bytes())
        }
    })?;
    let code = if differences.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(TRIPPED) };
    leave_to_exit(differences);
    leave_to_exit([old, new]);
    Ok(code)
}
