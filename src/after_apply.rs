//! From a plan and what its apply left to the report of `applied`. The new state's secrets are masked in all of it.

use crate::base::address::Str;
use crate::base::value::Value;
use crate::explain::analysis::Analysis;
use crate::explain::applied::{self, Foreign};
use crate::input::apply::{ApplyEvents, NewState};
use crate::input::plan::{Action, OutputChange, Plan};
use crate::redact::{Declared, Label, Secrets};
use crate::report::Options;
use crate::report::applied::{self as report, AppliedReport};
use crate::review::{self, RunMember};

pub struct AfterApply<'a> {
    pub state: &'a NewState,
    pub events: Option<&'a ApplyEvents>,
    /// The plan that was made after the apply.
    pub next: Option<&'a Analysis>,
    /// The report is for a pull request, which more people may read than the log of the apply.
    pub is_posted: bool,
}

pub fn report(analysis: Analysis, after: &AfterApply, options: &Options) -> Result<AppliedReport, Foreign<Label>> {
    let observed =
        applied::observe(&analysis, after.state, after.events, after.next.map(|next| &next.plan), after.is_posted);
    let output = |(name, value): (&Str, &Value)| OutputChange {
        name: name.clone(),
        action: Action::NoOp,
        before: value.clone(),
        after: value.clone(),
    };
    let (outputs, of_state) = (
        Plan { outputs: after.state.outputs.iter().map(output).collect(), ..Plan::default() },
        Declared { ids_are_printed: true, ..Declared::default() },
    );
    let new = observed.iter().map(|observed| &observed.diff).chain([&outputs]).map(|plan| (plan, &of_state));
    let plans = [&analysis].into_iter().chain(after.next).map(|analysis| (&analysis.plan, &analysis.declared));
    let secrets = Secrets::new(plans.chain(new), options.masks);
    let observed = observed.map_err(|foreign| foreign.map(|address| secrets.address(&address)))?;
    let leftovers = after.next.map(|next| applied::leftovers(&next.plan, after.state));

    let member = RunMember {
        label: None,
        is_named: false,
        shares_directory: false,
        home: Default::default(),
        plan: Ok(analysis),
    };
    let planned = review::of_run(vec![member], &secrets, options).remove(0);
    Ok(report::build(planned, observed, after.events, leftovers, &secrets, options))
}
