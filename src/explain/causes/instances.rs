//! Explains a create or a destroy, and links changes to the instances that come and go upstream. `length`, `keys` and
//! a chained `for_each` depend on those without taking any value from them.

use super::index::Depth;
use super::limits::MAX_FOLLOWED_NAMES;
use super::links::{FoundLinks, TOO_MANY_SOURCES};
use super::model::{Cause, CauseKind, CauseLink, LinkKind, OwnCause, Removal};
use super::search::CauseSearch;
use crate::base::address::{Instance, Step};
use crate::base::value::{ChangeId, Value};
use crate::input::config::Argument;
use crate::input::config::graph::call_names;
use crate::input::config::references::references;
use crate::input::plan::{Action, ActionReason};
use crate::redact::sentence::Sentence;

impl CauseSearch<'_> {
    pub(super) fn explain_removal(&mut self, id: ChangeId, cause: &mut Cause) {
        let change = self.plan.change(id);
        let removal = match &change.reason {
            _ if change.deposed.is_some() => Some(Removal::Deposed),
            _ if change.action == Action::Forget => Some(Removal::Forgotten),
            Some(ActionReason::Other(name)) => {
                Some(Removal::Reason(ActionReason::Other((*self.secrets.label(name)).into())))
            }
            Some(known) => Some(Removal::Reason(known.clone())),
            None => self.plan.plans_nothing.then_some(Removal::DestroyPlan),
        };
        cause.edits.extend(removal.map(OwnCause::Removal));
        self.explain_instance(id, cause);
    }

    /// A create or a destroy follows from others if its `count` or `for_each` would not have asked
    /// for it without them. The first instances of a resource are there because it was written.
    pub(super) fn explain_instance(&mut self, id: ChangeId, cause: &mut Cause) {
        let change = self.plan.change(id);
        let (instance, is_create) = (&change.instance, change.action == Action::Create);
        if is_create && !self.context.inventory.had_instances(instance) || change.deposed.is_some() {
            return;
        }
        let Some(repetition) = self.context.root.resource(instance).and_then(|resource| resource.repetition.as_ref())
        else {
            return;
        };
        let Some(prior) = self.changed_before.repetition(instance) else { return };
        let argument = repetition.argument();
        let name = [Step::key(if matches!(instance.key, Some(Step::Key(_))) { "for_each" } else { "count" })];
        let found = match makes_instance(&prior, instance) {
            // Without the other changes, this one would not happen.
            Some(would_exist) if would_exist != is_create => self.instance_links(id, &name, argument),
            Some(_) => return,
            None => {
                let traced = self.walker.walk(&prior);
                self.known_value_links(id, &name, &traced, argument.location.as_ref())
            }
        };
        cause.links = found.links.into_iter().filter(|link| link.certain).collect();
        cause.notes.extend(found.past_limit);
        if !cause.links.is_empty() {
            (cause.kind, cause.edits) = (CauseKind::Consequence, Vec::new());
        }
    }

    /// Links to the created and removed instances of the resources that `argument` reads.
    pub(super) fn instance_links(&mut self, id: ChangeId, path: &[Step], argument: &Argument) -> FoundLinks {
        let change = self.plan.change(id);
        let (instance, attribute) = (&change.instance, self.path(path));
        let (calls, references) = (call_names(&instance.module), references(&argument.expr));
        let (resources, is_complete) = self.pending.graph().resources_read(&calls, &references, MAX_FOLLOWED_NAMES);
        let mut links = Vec::new();
        for resource in resources {
            let Some(pending) = self.pending.behind(resource, Depth::Direct, &instance.module) else { continue };
            let from = self.pending.created_or_removed(&pending, instance.key.as_ref());
            if !from.is_empty() {
                let summary = Sentence::of_code(&attribute).words(" <- its instances");
                let location = self.secrets.location(argument.location.as_ref());
                let link = CauseLink::new(from, LinkKind::Instances, summary, location);
                links.push(CauseLink {
                    attribute: attribute.clone(),
                    forces_replacement: change.is_forced_by(path),
                    ..link
                });
            }
        }
        FoundLinks { links, past_limit: (!is_complete).then(|| self.past_limit(path, TOO_MANY_SOURCES)) }
    }
}

/// Whether a `count` or `for_each` of this value makes the instance. None if a hole decides.
fn makes_instance(repetition: &Value, instance: &Instance) -> Option<bool> {
    match (repetition.unmarked(), instance.key.as_ref()?) {
        (Value::Number(count), Step::Index(index)) => Some(*index < count.as_index()?),
        (Value::Object(map), Step::Key(key)) => Some(map.get(key).is_some()),
        (Value::Sequence(set), Step::Key(key)) if !repetition.has_hole() => {
            Some(set.iter().any(|one| one.as_str() == Some(key)))
        }
        _ => None,
    }
}
