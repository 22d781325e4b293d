//! From every change back to the edits behind it.

mod create_before_destroy;
mod deferral;
mod depends_on_costs;
mod drift;
mod edits;
mod inputs;
mod instances;
mod model;
mod moves;
pub mod named_files;
mod names;
mod note;
mod only_provider;
mod only_unknown;
mod partial;
mod pending;
mod removal;
mod rename;
mod rivals;
mod roots;
mod search;
mod shift;
mod update;
mod values;

pub use inputs::{OutsideInput, OutsideInputs, Watched};
pub use model::{Cause, CauseKind, CauseLink, Causes, DependsOnCost, LinkKind, OwnCause, Removal};
pub use moves::{MovedBlock, Moves};
pub use note::{ChangedLeaf, Note, ValueChange};

use foldhash::HashSet;

use crate::base::address::{Mode, without_keys};
use crate::base::threads;
use crate::base::value::ChangeId;
use crate::eval::Context;
use crate::explain::forecast::Forecasts;
use crate::explain::trace::{Assignments, Unknown};
use crate::input::plan::{Action, ResourceChange};
use crate::redact::Secrets;
use search::CauseSearch;

pub fn analyse<'a>(
    context: Context<'a>,
    assignments: &'a Assignments,
    unknowns: &'a [Unknown],
    forecasts: &'a Forecasts,
    secrets: &'a Secrets,
) -> Causes {
    let plan = context.inventory.plan;
    let of_part = |part: std::ops::Range<usize>| {
        let inputs = OutsideInputs::new(plan, secrets, Watched::for_causes());
        let mut search = CauseSearch::new(context, assignments, unknowns, forecasts, secrets, &inputs);
        let causes = part.map(ChangeId).map(|id| is_explained(plan.change(id)).then(|| search.cause(id)));
        (Vec::from_iter(causes), search.costs)
    };
    let (parts, (shifts, left_out)) = threads::both_if_long(
        plan.changes.len(),
        || threads::in_parts(plan.changes.len(), of_part),
        || (shift::find(plan, secrets), partial::left_out(context)),
    );
    let (changes, costs): (_, Vec<_>) = parts.into_iter().unzip();
    let mut changes = threads::joined(changes);
    let inputs = OutsideInputs::new(plan, secrets, Watched::for_causes());
    let search = CauseSearch::new(context, assignments, unknowns, forecasts, secrets, &inputs);
    let mut renames = rename::add_notes(plan, &mut changes);
    let same_objects = search.add_same_objects(&mut changes);
    // Agreement in a unique name counts for more than a likeness.
    let named: HashSet<ChangeId> = same_objects.iter().flat_map(|(old, new)| [*old, *new]).collect();
    renames.retain(|(old, new)| !named.contains(old) && !named.contains(new));
    renames.extend(same_objects);
    let moves = moves::of_renames(plan, &renames, secrets).into_iter().chain(shifts).collect();
    let is_targeted = !plan.errored && (!left_out.is_empty() || plan.is_partial());
    for (change, cause) in plan.changes.iter().zip(&mut changes) {
        if is_targeted && let Some(cause) = cause {
            cause.notes.extend(removal::may_be_left_alone(change));
        }
    }
    roots::find(&mut changes);
    Causes {
        changes,
        moves,
        left_out: left_out.iter().map(|address| secrets.address(address)).collect(),
        depends_on_costs: depends_on_costs::sum(costs.into_iter().flatten()),
    }
}

/// A data source that is no longer read only leaves the state.
fn is_explained(change: &ResourceChange) -> bool {
    change.action.is_pending() && !(change.action.removes() && change.instance.resource.mode == Mode::Data)
}

impl CauseSearch<'_> {
    fn cause(&mut self, id: ChangeId) -> Cause {
        let change = self.plan.change(id);
        let mut cause = Cause {
            address: self.secrets.address(&change.address),
            action: change.action.clone(),
            declaration: self.secrets.address(&without_keys(&change.address).into()),
            links: Vec::new(),
            kind: CauseKind::Edit,
            edits: Vec::new(),
            forced_by: Vec::new(),
            roots: Default::default(),
            notes: Vec::new(),
        };
        match &change.action {
            Action::Read => self.explain_read(id, &mut cause),
            action if action.updates_or_replaces() => self.explain_update(id, &mut cause),
            action if action.removes() => {
                cause.edits.extend(removal::reason(self.plan, change, self.secrets).map(OwnCause::Removal));
                self.explain_instance(id, &mut cause);
            }
            // A new object is there because someone asked for it, whatever values it takes from others.
            Action::Create => self.explain_instance(id, &mut cause),
            _ => {}
        }
        cause.links.sort_by_key(|link| (!link.forces_replacement, !link.certain));
        cause.notes.extend(self.undone_drift(change));
        cause
    }
}
