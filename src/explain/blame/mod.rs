//! Names the edited lines behind each change, and the changes that no edit caused.
//!
//! The source is evaluated with some of its edits undone. An edit is behind a change if undoing it alters what that
//! change rests on. A cause lies outside the edits only if the base is seen to differ from the state. What is left over
//! is not traced, and a [`Doubt`] says why.

mod bench;
mod culprits;
mod defaults;
mod definitions;
mod edits_behind;
mod existence;
mod files;
mod focus;
mod grants;
mod idle;
mod imports;
mod measure;
mod model;
mod named_files;
mod outside;
mod outside_outputs;
mod outside_values;
mod probe;
mod refactorings;
mod search;
mod settings;
mod sieve;
mod source;
mod suspects;
mod trial;
mod unit;
mod unknown_parts;
mod variables;
mod verdicts;

pub use definitions::{Definition, Definitions};
pub use model::{Blame, Culprit, CulpritRole, EditedLine, NoEffect, NotTraced, Outside, Repository, Share};
pub use probe::{Dependents, reach};
pub use unit::UnitPlace;

use crate::base::address::Str;
use crate::eval::{Context, Files};
use crate::explain::causes::Causes;
use crate::explain::forecast::Forecasts;
use crate::input::config::edits::Side;
use crate::input::notice::Notice;
use crate::redact::Secrets;
use bench::Bench;
use files::Versions;
use source::EditedSource;

/// The previous version of the root module, and of all around it.
pub struct Base {
    pub name: String,
    pub files: Box<dyn Files>,
    pub repository: Option<Repository>,
}

/// What blame needs of a plan's analysis.
pub struct Case<'a> {
    pub context: Context<'a>,
    pub causes: &'a Causes,
    pub forecasts: &'a Forecasts,
    pub secrets: &'a Secrets,
    /// The files that were given to `-var-file`, from the root module.
    pub var_files: &'a [Str],
    pub unit: Option<&'a UnitPlace>,
    /// The source is what was planned, as far as we can tell.
    pub trusts_source: bool,
}

/// There is no blame if the two versions cannot be compared at all.
pub fn blame(case: &Case, base: &Base) -> (Option<Blame>, Option<Notice>) {
    let (context, plan) = (case.context, case.context.inventory.plan);
    let Some(head) = context.files.filter(|_| context.root.has_source_code) else {
        return (None, Some(Notice::NoHead));
    };
    let versions = Versions::new(&*base.files, head);
    let source = EditedSource::new(plan, context.root, &versions, case.var_files, case.unit);
    let faults = source
        .faults
        .iter()
        .map(|(side, fault)| if *side == Side::Base { format!("its {fault}") } else { fault.to_string() });
    let missing = source.missing.iter().map(|dir| {
        if **dir == *"." { "it has no such root module".into() } else { format!("it has no module in {dir}") }
    });
    let of_unit = source.variables.unit.iter().flat_map(|unit| unit.problems(&versions));
    let problems: Vec<String> = missing.chain(faults).chain(of_unit).collect();
    // What cannot be compared may hold any edit, so nothing could be said to come from outside.
    if !problems.is_empty() {
        return (None, Some(Notice::UnreadBase { place: base.name.clone(), problems }));
    }
    let bench = Bench { context, versions: &versions, source, drafts: Default::default() };
    let findings = culprits::find(&bench, case.causes, case.forecasts, case.secrets);
    let blame = Blame {
        base: case.secrets.label(&base.name.as_str().into()),
        repository: base.repository.as_ref().map(|repository| repository.redacted(case.secrets)),
        ..verdicts::assemble(case, &bench, findings)
    };
    (Some(blame), None)
}
