//! Links changes to the instances that come and go upstream. `length`, `keys` and a chained
//! `for_each` depend on those without taking any value from them.

use super::model::{Cause, CauseKind, CauseLink, LinkKind};
use super::pending::Depth;
use super::search::CauseSearch;
use crate::base::address::{Instance, Step};
use crate::base::value::{ChangeId, Value};
use crate::input::config::Argument;
use crate::input::config::graph::call_names;
use crate::input::config::references::references;
use crate::input::plan::Action;
use crate::redact::sentence::Sentence;

impl CauseSearch<'_> {
    /// A create or a destroy follows from others if its `count` or `for_each` would not have asked
    /// for it without them. The first instances of a resource are there because it was written.
    pub(super) fn explain_instance(&mut self, id: ChangeId, cause: &mut Cause) {
        let change = self.plan.change(id);
        let (instance, is_create) = (&change.instance, change.action == Action::Create);
        if is_create && !self.context.inventory.had_instances(instance) || change.deposed.is_some() {
            return;
        }
        let Some(repetition) = self.declared(instance).and_then(|resource| resource.repetition.as_ref()) else {
            return;
        };
        let Some(prior) = self.changed_before.repetition(instance) else { return };
        let argument = repetition.argument();
        let name = [Step::key(if matches!(instance.key, Some(Step::Key(_))) { "for_each" } else { "count" })];
        cause.links = match asks_for(&prior, instance) {
            Some(asked) if asked != is_create => self.instance_links(id, &name, argument),
            Some(_) => Vec::new(),
            None => {
                let traced = self.walker.walk(&prior);
                let links = self.changed_links(id, &name, &traced, argument.location.as_ref());
                links.into_iter().filter(|link| link.certain).collect()
            }
        };
        if !cause.links.is_empty() {
            (cause.kind, cause.edits) = (CauseKind::Consequence, Vec::new());
        }
    }

    /// Links to the created and removed instances of the resources that `argument` reads.
    pub(super) fn instance_links(&mut self, id: ChangeId, path: &[Step], argument: &Argument) -> Vec<CauseLink> {
        let change = self.plan.change(id);
        let instance = &change.instance;
        let attribute = self.path(path);
        let mut links = Vec::new();
        for resource in self.graph().resources_read(&call_names(&instance.module), &references(&argument.expr), 500).0 {
            let Some(pending) = self.pending.behind(resource, Depth::Direct, &instance.module) else { continue };
            let from = self.pending.turnover(&pending, instance.key.as_ref());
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
        links
    }
}

/// Whether a `count` or `for_each` of this value makes the instance. None if a hole decides.
fn asks_for(repetition: &Value, instance: &Instance) -> Option<bool> {
    match (repetition.unmarked(), instance.key.as_ref()?) {
        (Value::Number(count), Step::Index(index)) => Some(*index < count.as_index()?),
        (Value::Object(map), Step::Key(key)) => Some(map.get(key).is_some()),
        (Value::Sequence(set), Step::Key(key)) if !repetition.has_hole() => {
            Some(set.iter().any(|one| one.as_str() == Some(key)))
        }
        _ => None,
    }
}
