//! Explains why a data source is read during the apply.
//!
//! Terraform defers the read for an unknown argument, or for a pending change in a managed resource
//! that the data source refers to directly, or that its own or an enclosing `depends_on` leads to.

use foldhash::HashSet;

use super::depends_on_costs::Deferral;
use super::index::Depth;
use super::model::{Cause, CauseKind, CauseLink, LinkKind, OwnCause};
use super::note::Note;
use super::search::CauseSearch;
use crate::base::address::{Instance, ModuleStep};
use crate::base::value::ChangeId;
use crate::input::config::graph::{Node, call_names, module_prefix};
use crate::input::config::mentions::{self, Mention};
use crate::input::config::{Dependencies, Resource};
use crate::input::plan::ActionReason;
use crate::redact::Label;
use crate::redact::sentence::Sentence;

/// The block in which a `depends_on` is written.
struct Holder<'a> {
    name: Label,
    /// The module instance that the block stands in.
    module: &'a [ModuleStep],
    is_call: bool,
}

impl CauseSearch<'_> {
    pub(super) fn explain_read(&mut self, id: ChangeId, cause: &mut Cause) {
        let change = self.plan.change(id);
        let instance = &change.instance;
        cause.links = self.unknown_value_links(id);
        if change.reason == Some(ActionReason::CheckNested) {
            cause.edits.push(OwnCause::CheckRead);
            return;
        }
        if let Some(declared) = self.context.root.resource(instance) {
            self.add_reference_links(declared, instance, &mut cause.links);
            let holder = Holder { name: cause.declaration.clone(), module: &instance.module, is_call: false };
            self.add_depends_on_links(id, &declared.depends_on, &holder, &mut cause.links);
        }
        for (position, step) in instance.module.iter().enumerate().rev() {
            let module = &instance.module[..position];
            if let Some(call) = self.context.root.descend(module).and_then(|outer| outer.calls.get(&step.call)) {
                let name = format!("{}module.{}", module_prefix(&call_names(module)), step.call);
                let holder = Holder { name: self.secrets.address(&name.into()), module, is_call: true };
                self.add_depends_on_links(id, &call.depends_on, &holder, &mut cause.links);
            }
        }
        // A data source with a precondition or postcondition waits for all that it depends on.
        if cause.links.is_empty()
            && change.reason == Some(ActionReason::DependencyPending)
            && let Some(from) = self.pending.behind(Node::of(instance), Depth::Transitive, &instance.module)
        {
            let link = CauseLink::new(from, LinkKind::DependsOn, Sentence::of("waits for it"), None);
            cause.links.push(CauseLink { certain: false, ..link });
        }
        cause.notes.extend(self.first_stop(id).map(Note::stopped));
        let is_impure = self.unknowns_of(id).any(|(_, unknown)| !unknown.origin.functions.is_empty());
        cause.kind = match (is_impure, cause.links.is_empty()) {
            (true, _) => CauseKind::Edit,
            (false, true) => CauseKind::Untraced,
            (false, false) => CauseKind::Consequence,
        };
    }

    /// Links to the resources that the block refers to, except those that `links` lead to already.
    fn add_reference_links(&mut self, declared: &Resource, instance: &Instance, links: &mut Vec<CauseLink>) {
        let calls = call_names(&instance.module);
        let mut seen: HashSet<_> =
            links.iter().map(|link| Node::of(&self.plan.change(link.from[0]).instance)).collect();
        for Mention { reference, location, .. } in mentions::in_resource(declared) {
            if let Some(target) = self.pending.graph().target(&calls, &reference)
                && target.is_resource()
                && seen.insert(target.clone())
                && let Some(from) = self.pending.behind(target, Depth::Direct, &instance.module)
            {
                let location = self.secrets.location(location);
                let summary = Sentence::of("refers to ").code(self.path(&reference)).at(location.as_ref());
                links.push(CauseLink::new(from, LinkKind::DirectReference, summary, location));
            }
        }
    }

    fn add_depends_on_links(
        &mut self,
        read: ChangeId,
        depends_on: &Dependencies,
        holder: &Holder,
        links: &mut Vec<CauseLink>,
    ) {
        let calls = call_names(holder.module);
        let location = self.secrets.location(depends_on.location.as_ref());
        for reference in &depends_on.references {
            let Some(target) = self.pending.graph().target(&calls, reference) else { continue };
            // Only a data source's own `depends_on` on a resource stops at that resource.
            let depth = if target.is_resource() && !holder.is_call { Depth::Direct } else { Depth::Transitive };
            let Some(from) = self.pending.behind(target, depth, holder.module) else { continue };
            let reference = self.path(reference);
            let mut summary = Sentence::of_code(format!("depends_on = [{reference}]")).at(location.as_ref());
            if holder.is_call {
                summary = Sentence::of_code(&holder.name).words(" has ").then(summary);
            }
            let (holder, changes) = (holder.name.clone(), from.clone());
            self.deferrals.push(Deferral { holder, reference, location: location.clone(), read, changes });
            links.push(CauseLink::new(from, LinkKind::DependsOn, summary, location.clone()));
        }
    }
}
