//! Why each change happens: because it was edited, or because of another change.
//!
//! ```hcl
//! resource "terraform_data" "a" { input = "new" }    # was "old"
//! resource "terraform_data" "b" { triggers_replace = terraform_data.a.output }
//! ```
//!
//! `a` gets a [`Cause`] of the kind `Edit`, with the [`OwnCause`] `input "old" -> "new"`. `b` gets one of the kind
//! `Consequence`, with the [`CauseLink`] `triggers_replace <- terraform_data.a.output`. `a` is the root cause of both.
//!
//! | Step | Files |
//! |---|---|
//! | Explain an update or a replacement | `update`, with `attributes`, `links` and `outside_inputs` |
//! | Explain a create or a destroy | `instances` |
//! | Explain a read during the apply | `deferred_reads`, with `pending` and `depends_on_costs` |
//! | Add [`Note`]s to one change | `update_notes`, `drift`, `inline_blocks`, `inline_owners`, `name_clashes`, `triggered_actions` |
//! | Note the safeguards that do not hold | `safeguards`, with `base_modules`; `ignored_values` |
//! | Look at the plan as a whole | `renames` with `kept_objects`, `index_shifts`, `moves`, `left_out` |
//! | Follow the links to the root causes | `roots` |

mod attributes;
mod base_modules;
mod deferred_reads;
mod depends_on_costs;
mod drift;
mod ignored_values;
mod index;
mod index_shifts;
mod inline_blocks;
mod inline_owners;
mod instances;
mod kept_objects;
mod left_out;
mod limits;
mod links;
mod model;
mod moves;
mod name_clashes;
pub mod named_files;
mod note;
mod outside_inputs;
mod pending;
mod renames;
mod roots;
mod safeguards;
mod search;
#[cfg(test)]
mod tests;
mod triggered_actions;
#[cfg(test)]
mod unseen_tests;
mod update;
mod update_notes;

pub use model::{Cause, CauseKind, CauseLink, Causes, DependsOnCost, LinkKind, OwnCause, Removal};
pub use moves::{MovedBlock, Moves};
pub use note::{ChangedLeaf, Note, SkipReason, ValueChange};
pub use outside_inputs::{OutsideInput, OutsideInputs, Watched};
pub use safeguards::add_lost_safeguards;

use crate::base::address::{Mode, without_keys};
use crate::base::threads;
use crate::base::value::ChangeId;
use crate::eval::Context;
use crate::explain::forecast::Forecasts;
use crate::explain::trace::{Assignments, Unknown};
use crate::input::plan::{Action, ActionReason};
use crate::redact::Secrets;
use index::ChangeIndex;
use search::CauseSearch;

pub fn analyse<'a>(
    context: Context<'a>,
    assignments: &'a Assignments,
    unknowns: &'a [Unknown],
    forecasts: &'a Forecasts,
    secrets: &'a Secrets,
) -> Causes {
    let plan = context.inventory.plan;
    let index = ChangeIndex::new(plan, context.root);
    let new_inputs = || OutsideInputs::new(plan, secrets, Watched { follows_reads: true, ..Watched::default() });
    let explain_part = |part: std::ops::Range<usize>| {
        let inputs = new_inputs();
        let mut search = CauseSearch::new(context, assignments, unknowns, forecasts, secrets, &inputs, &index);
        (Vec::from_iter(part.map(|at| search.cause(ChangeId(at)))), search.deferrals)
    };
    let (parts, (shifts, left_out)) = threads::both_if_long(
        plan.changes.len(),
        || threads::in_parts(plan.changes.len(), explain_part),
        || (index_shifts::find(plan, secrets), left_out::find(context)),
    );
    let (changes, deferrals): (_, Vec<_>) = parts.into_iter().unzip();
    let mut changes = threads::joined(changes);

    let inputs = new_inputs();
    let mut search = CauseSearch::new(context, assignments, unknowns, forecasts, secrets, &inputs, &index);
    search.add_inline_owner_notes(&mut changes);
    triggered_actions::add_notes(plan, &mut changes, secrets);
    roots::find(&mut changes);
    let renames = search.add_rename_notes(&mut changes);

    // With `-target` on one instance of a module, Terraform also lists what its other instances lose.
    let is_targeted = !plan.errored && (!left_out.is_empty() || plan.is_partial());
    for (change, cause) in plan.changes.iter().zip(&mut changes) {
        if let Some(cause) = cause
            && is_targeted
            && change.reason == Some(ActionReason::NoModule)
        {
            cause.notes.push(Note::MayBeLeftAlone);
        }
    }
    for cause in changes.iter_mut().flatten() {
        cause.outcome_notes.extend(cause.notes.extract_if(.., |note| note.is_about_outcome()));
    }
    Causes {
        changes,
        moves: moves::for_renames(plan, &renames, secrets).into_iter().chain(shifts).collect(),
        left_out: left_out.iter().map(|address| secrets.address(address)).collect(),
        depends_on_costs: depends_on_costs::sum(deferrals.into_iter().flatten()),
    }
}

impl CauseSearch<'_> {
    /// None for a no-op, and for a data source that is no longer read and only leaves the state.
    fn cause(&mut self, id: ChangeId) -> Option<Cause> {
        let change = self.plan.change(id);
        if !change.action.is_pending() || change.action.removes() && change.instance.resource.mode == Mode::Data {
            return None;
        }
        let mut cause = Cause {
            address: self.secrets.address(&change.address),
            action: change.action.clone(),
            declaration: self.secrets.address(&without_keys(&change.address).into()),
            links: Vec::new(),
            kind: CauseKind::Edit,
            edits: Vec::new(),
            forced_by: Vec::new(),
            has_all_roots: true,
            roots: Default::default(),
            notes: Vec::new(),
            outcome_notes: Vec::new(),
        };
        match &change.action {
            Action::Read => self.explain_read(id, &mut cause),
            action if action.updates_or_replaces() => self.explain_update(id, &mut cause),
            action if action.removes() => self.explain_removal(id, &mut cause),
            // A new object is there because someone asked for it, whatever values it takes from others.
            Action::Create => self.explain_instance(id, &mut cause),
            _ => {}
        }
        // A trigger that fired replaces the object even if every unknown value stays the same.
        cause
            .links
            .sort_by_key(|link| (!link.forces_replacement, link.kind != LinkKind::ReplaceTriggeredBy, !link.certain));
        cause.notes.extend(self.undone_drift(change));
        cause.notes.extend(self.ignored_values_change(change));
        Some(cause)
    }
}
