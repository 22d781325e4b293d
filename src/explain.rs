//! The whole pipeline for one plan, free of I/O.

use crate::config::Module;
use crate::eval::Files;
use crate::plan::Plan;
use crate::redact::Secrets;
use crate::report::{self, Options, Report};

/// Source that has been matched with a plan.
pub struct Source {
    /// The plan's configuration, with the source's expressions wherever the two agree.
    pub root: Module,
    /// It comes from the binary plan, so it cannot be stale.
    pub exact: bool,
    pub files: Box<dyn Files>,
}

pub fn explain(plan: Plan, _source: Option<Source>, options: &Options) -> Report {
    let secrets = Secrets::new(&plan, &[]);
    report::build(&plan, &secrets, Vec::new(), options)
}
