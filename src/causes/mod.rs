//! From every change back to the edits behind it.

mod create_before_destroy;
mod deferral;
mod drift;
mod edits;
mod fit;
mod graph;
mod instances;
mod model;
mod partial;
mod removal;
mod roots;
mod tree;
mod values;
mod words;

use std::cell::OnceCell;

use foldhash::HashMap;

pub use model::{Cause, Causes, Link, LinkKind, Note, NoteKind, Standing};
pub use tree::{Branch, Tally, Tree};

use crate::address::{Instance, Mode, Str, without_keys};
use crate::config::Resource;
use crate::eval::{Context, Evaluator, Lens};
use crate::plan::{Action, Owner, Plan, ResourceChange};
use crate::redact::Secrets;
use crate::trace::{Assignments, Previews, Unknown, Walker, range_of};
use crate::value::{ChangeId, UnknownId};
use crate::wording::Sentence;

struct Analysis<'a> {
    context: Context<'a>,
    plan: &'a Plan,
    secrets: &'a Secrets,
    unknowns: &'a [Unknown],
    changed_after: Evaluator<'a>,
    changed_before: Evaluator<'a>,
    previews: Previews<'a>,
    walker: Walker<'a>,
    graph: OnceCell<graph::Graph<'a>>,
    drift: HashMap<&'a Str, &'a ResourceChange>,
    pending: deferral::Pending,
}

pub fn analyse<'a>(
    context: Context<'a>,
    assignments: &'a Assignments,
    unknowns: &'a [Unknown],
    secrets: &'a Secrets,
) -> Causes {
    let plan = context.inventory.plan;
    let mut analysis = Analysis {
        context,
        plan,
        secrets,
        unknowns,
        changed_after: Evaluator::new(context, Lens::ChangedAfter),
        changed_before: Evaluator::new(context, Lens::ChangedBefore),
        previews: Previews::new(plan, assignments),
        walker: Walker::new(context.inventory),
        graph: OnceCell::new(),
        drift: plan.drift.iter().filter(|drift| drift.deposed.is_none()).map(|drift| (&drift.address, drift)).collect(),
        pending: deferral::Pending::default(),
    };
    let mut changes: Vec<_> =
        plan.changes().map(|(id, change)| is_explained(change).then(|| analysis.cause(id))).collect();
    let left_out = partial::left_out(context);
    removal::add_notes(plan, &mut changes, !left_out.is_empty() || plan.complete == Some(false));
    roots::find(&mut changes);
    Causes {
        changes,
        left_out: left_out.iter().map(|address| secrets.address(address)).collect(),
        deferrals: analysis.pending.deferrals(),
    }
}

/// A data source that is no longer read only leaves the state.
fn is_explained(change: &ResourceChange) -> bool {
    change.action.is_pending() && !(change.action.removes() && change.instance.resource.mode == Mode::Data)
}

impl<'a> Analysis<'a> {
    fn cause(&mut self, id: ChangeId) -> Cause {
        let change = self.plan.change(id);
        let mut cause = Cause {
            address: self.secrets.address(&change.address),
            action: change.action.clone(),
            declaration: self.secrets.address(&without_keys(&change.address).into()),
            links: Vec::new(),
            standing: Standing::Edit,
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

    fn declared(&self, instance: &Instance) -> Option<&'a Resource> {
        self.context.root.descend(&instance.module)?.resources.get(&instance.resource)
    }

    fn graph(&self) -> &graph::Graph<'a> {
        self.graph.get_or_init(|| graph::Graph::new(self.context.root))
    }
}
