//! From every change back to the edits behind it.

mod create_before_destroy;
mod deferral;
mod drift;
mod edits;
mod fit;
mod instances;
mod model;
mod only_unknown;
mod partial;
mod pending;
mod prune;
mod removal;
mod rename;
mod roots;
mod tally;
mod tree;
mod update;
mod values;
mod words;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use foldhash::HashMap;

pub use model::{Cause, CauseKind, Causes, ChangeIds, Link, LinkKind, Note, NoteKind};
pub use tally::Tally;
pub use tree::{Branch, Tree};

use crate::address::{Instance, Mode, Step, Str, without_keys};
use crate::config::Resource;
use crate::config::graph::Graph;
use crate::eval::{Context, Evaluator, Pass};
use crate::plan::{Action, Owner, Plan, ResourceChange};
use crate::redact::{Path, Secrets};
use crate::trace::{Assignments, Previews, Source, Stop, Unknown, Walker, range_of};
use crate::value::{ChangeId, UnknownId, Value};
use crate::wording::Sentence;

struct Search<'a> {
    context: Context<'a>,
    plan: &'a Plan,
    secrets: &'a Secrets,
    unknowns: &'a [Unknown],
    changed_after: Evaluator<'a>,
    changed_before: Evaluator<'a>,
    previews: Previews<'a>,
    walker: Walker<'a>,
    graph: OnceCell<Graph<'a>>,
    drift: HashMap<&'a Str, &'a ResourceChange>,
    pending: pending::Pending,
    deferrals: deferral::Deferrals,
    /// By the list of sources that several unknowns share.
    source_owners: HashMap<*const Source, ChangeIds>,
    /// By the list of pending changes that they are among.
    turnovers: HashMap<*const ChangeId, instances::Turnover<'a>>,
}

pub fn analyse<'a>(
    context: Context<'a>,
    assignments: &'a Assignments,
    unknowns: &'a [Unknown],
    secrets: &'a Secrets,
) -> Causes {
    let plan = context.inventory.plan;
    let mut search = Search {
        context,
        plan,
        secrets,
        unknowns,
        changed_after: Evaluator::new(context, Pass::ChangedAfter),
        changed_before: Evaluator::new(context, Pass::ChangedBefore),
        previews: Previews::new(plan, assignments),
        walker: Walker::new(context.inventory),
        graph: OnceCell::new(),
        drift: plan.drift.iter().filter(|drift| drift.deposed.is_none()).map(|drift| (&drift.address, drift)).collect(),
        pending: pending::Pending::default(),
        deferrals: deferral::Deferrals::default(),
        source_owners: HashMap::default(),
        turnovers: HashMap::default(),
    };
    let mut changes: Vec<_> =
        plan.changes().map(|(id, change)| is_explained(change).then(|| search.cause(id))).collect();
    rename::add_notes(plan, &mut changes);
    let left_out = partial::left_out(context);
    let is_targeted = !plan.errored && (!left_out.is_empty() || plan.complete == Some(false));
    for (change, cause) in plan.changes.iter().zip(&mut changes) {
        if is_targeted && let Some(cause) = cause {
            cause.notes.extend(removal::may_be_left_alone(change));
        }
    }
    roots::find(&mut changes);
    Causes {
        changes,
        left_out: left_out.iter().map(|address| secrets.address(address)).collect(),
        deferrals: search.deferrals.worded(),
    }
}

/// A data source that is no longer read only leaves the state.
fn is_explained(change: &ResourceChange) -> bool {
    change.action.is_pending() && !(change.action.removes() && change.instance.resource.mode == Mode::Data)
}

/// Sorted.
fn keys_of_either<'a>(one: &'a Value, other: &'a Value) -> BTreeSet<&'a Str> {
    one.entries().iter().chain(other.entries()).map(|(key, _)| key).collect()
}

impl<'a> Search<'a> {
    fn cause(&mut self, id: ChangeId) -> Cause {
        let change = self.plan.change(id);
        let mut cause = Cause {
            address: self.secrets.address(&change.address),
            action: change.action.clone(),
            declaration: self.secrets.address(&without_keys(&change.address).into()),
            links: Vec::new(),
            kind: CauseKind::Edit,
            edit: Sentence::default(),
            roots: Default::default(),
            notes: Vec::new(),
        };
        match &change.action {
            Action::Read => self.explain_read(id, &mut cause),
            action if action.updates_or_replaces() => self.explain_update(id, &mut cause),
            action if action.removes() => {
                cause.edit = removal::reason(self.plan, change, self.secrets);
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

    fn unknowns_of(&self, id: ChangeId) -> impl Iterator<Item = (UnknownId, &'a Unknown)> + use<'a> {
        let unknowns = self.unknowns;
        range_of(unknowns, Owner::Change(id)).map(move |index| (UnknownId(index), &unknowns[index]))
    }

    /// Where the first trace of one of its unknown values ends early.
    fn first_stop(&self, id: ChangeId) -> Option<&'a Stop> {
        self.unknowns_of(id).find_map(|(_, unknown)| unknown.origin.stop.as_ref())
    }

    fn path(&self, steps: &[Step]) -> Path {
        self.secrets.path(&steps.into())
    }

    fn declared(&self, instance: &Instance) -> Option<&'a Resource> {
        self.context.root.descend(&instance.module)?.resources.get(&instance.resource)
    }

    fn graph(&self) -> &Graph<'a> {
        self.graph.get_or_init(|| Graph::new(self.context.root))
    }
}
