//! Runs the gates and the query, and prints what they find.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use super::args::GateArgs;
use super::error::Error;
use super::output;
use crate::base::text::counted;
use crate::gate::{self, Query};
use crate::render::markdown::Trip;
use crate::report::Report;

/// The exit code for a plan that did not pass.
pub const TRIPPED: u8 = 3;
const NAMED_CULPRITS: usize = 20;

/// What the gates found, to be told after the report.
#[derive(Default)]
pub struct GateResults {
    notices: Vec<String>,
    pub trips: Vec<Trip>,
}

impl GateResults {
    /// Call this before `--only` narrows the reports.
    pub fn of(reports: &[Report], args: &GateArgs) -> GateResults {
        let mut verdict = GateResults::default();
        for report in reports {
            let label = report.prefix();
            let blind_spots = if args.fail_if.is_empty() { 0 } else { gate::blind_spots(report) };
            if blind_spots > 0 {
                let values = counted(blind_spots, "unknown value");
                verdict.notices.push(format!(
                    "{label}--fail-if sees no preview of {values} without source and templates. Pass --source."
                ));
            }
            verdict.trips.extend(gate::check(report, &args.fail_on, &args.fail_if));
        }
        verdict
    }

    pub fn tell(self) -> ExitCode {
        self.notices.iter().for_each(|notice| output::tell("notice", notice));
        for Trip { prefix, gate, culprits } in &self.trips {
            let more =
                (culprits.len() > NAMED_CULPRITS).then(|| format!("and {} more", culprits.len() - NAMED_CULPRITS));
            let culprits = culprits.iter().take(NAMED_CULPRITS).chain(&more);
            culprits.for_each(|culprit| output::tell("failed", &format!("{prefix}{gate}: {culprit}")));
        }
        if self.trips.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(TRIPPED) }
    }
}

/// Prints the matches of `--query` to the file, or to stdout.
pub fn query(reports: &[Report], query: &Query, with_label: bool, file: Option<&Path>) -> Result<(), Error> {
    let mut refusal = None;
    let written = output::write(file, |out| {
        reports.iter().try_for_each(|report| {
            query.print(report, with_label, &mut *out).unwrap_or_else(|reason| {
                refusal = Some(Error::Query(reason.to_string()));
                // A failed write leaves the file as it was.
                Err(io::ErrorKind::Other.into())
            })
        })
    });
    refusal.map_or(written, Err)
}
