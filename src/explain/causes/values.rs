//! Links a change to those whose values it takes, whether unknown or known.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;

use super::model::{CauseLink, ChangeIds, LinkKind};
use super::search::CauseSearch;
use crate::base::address::{ResourceName, Step, Traversal};
use crate::base::value::{ChangeId, Location};
use crate::explain::trace::{Source, Traced, Upstream, WalkTarget};
use crate::input::config::references::references;
use crate::input::plan::ResourceChange;
use crate::redact::sentence::Sentence;
use crate::redact::{Path, Secrets};

/// Beyond this many sources, one link stands for them all.
const MAX_SEPARATE_LINKS: usize = 16;

impl CauseSearch<'_> {
    pub(super) fn unknown_links(&mut self, id: ChangeId) -> Vec<CauseLink> {
        let (plan, secrets) = (self.plan, self.secrets);
        let mut links = Vec::new();
        for (unknown_id, unknown) in self.unknowns_of(id) {
            let origin = &unknown.origin;
            let link = |from, source: &Source| CauseLink {
                from,
                kind: LinkKind::UnknownValue,
                attribute: unknown.path.clone(),
                source: source.attribute.path.clone(),
                summary: takes(
                    &unknown.path,
                    &plan.change(source.attribute.change).instance.resource,
                    &source.attribute.path,
                    secrets,
                ),
                forces_replacement: plan.change(id).is_forced_by(&plan.site(unknown_id).path),
                certain: origin.certain,
                via: source.via.clone(),
                location: origin.location.clone(),
            };
            if origin.sources.len() > MAX_SEPARATE_LINKS {
                links.push(link(self.owners(&origin.sources), &origin.sources[0]));
            } else {
                links.extend(origin.sources.iter().map(|source| link([source.attribute.change].into(), source)));
            }
        }
        links
    }

    /// The changes that a shared list of sources belongs to.
    fn owners(&mut self, sources: &Arc<[Source]>) -> ChangeIds {
        let owners = self.source_owners.entry(sources.as_ptr()).or_insert_with(|| {
            let owners: BTreeSet<_> = sources.iter().map(|source| source.attribute.change).collect();
            owners.into_iter().collect()
        });
        owners.clone()
    }

    /// Links for the known values in `traced` that change upstream and reach `path`.
    pub(super) fn changed_links(
        &self,
        id: ChangeId,
        path: &[Step],
        traced: &Traced,
        location: Option<&Location>,
    ) -> Vec<CauseLink> {
        let attribute = self.path(path);
        let mut seen = HashSet::default();
        let mut links = Vec::new();
        for input @ Upstream { target, .. } in &traced.upstream {
            let WalkTarget::Changed(from, name) = target else { continue };
            if *from == id || !seen.insert(*from) {
                continue;
            }
            let source = self.path(&[Step::Key(name.clone())]);
            links.push(CauseLink {
                from: [*from].into(),
                kind: LinkKind::ChangedValue,
                summary: takes(&attribute, &self.plan.change(*from).instance.resource, &source, self.secrets),
                attribute: attribute.clone(),
                source,
                forces_replacement: self.plan.change(id).is_forced_by(path),
                certain: !traced.in_doubt && traced.stop.is_none(),
                via: input.route(self.secrets),
                location: self.secrets.location(location),
            });
        }
        links
    }

    /// The entries of `replace_triggered_by` that fire.
    pub(super) fn trigger_links(&mut self, change: &ResourceChange) -> Vec<CauseLink> {
        let lifecycle = self.declared(&change.instance).and_then(|resource| resource.lifecycle.as_ref());
        let mut links = Vec::new();
        for trigger in lifecycle.iter().flat_map(|lifecycle| &lifecycle.replace_triggered_by) {
            let value = self.changed_after.within(&change.instance, &trigger.expr).unwrap_or_default();
            let upstream = self.walker.walk(&value).upstream;
            let from: BTreeSet<_> = upstream.iter().filter_map(|input| self.firing(&input.target)).collect();
            if from.is_empty() {
                continue;
            }
            let named = references(&trigger.expr).into_iter().next().unwrap_or_default();
            let location = self.secrets.location(trigger.location.as_ref());
            let summary =
                Sentence::of_code(format!("replace_triggered_by = [{}]", self.path(&named))).at(location.as_ref());
            let link = CauseLink::new(from.into_iter().collect(), LinkKind::ReplaceTriggeredBy, summary, location);
            links.push(CauseLink { forces_replacement: true, ..link });
        }
        links
    }

    /// The change that `target` is in, if it fires a trigger. Only an update or a replacement does.
    fn firing(&self, target: &WalkTarget) -> Option<ChangeId> {
        let id = match *target {
            WalkTarget::Changed(id, _) | WalkTarget::Instance(id) => id,
            WalkTarget::Unknown(unknown, _) => self.plan.site(unknown).owner.as_change()?,
        };
        self.plan.change(id).action.updates_or_replaces().then_some(id)
    }
}

/// The giver's module and key are left out, as they differ among like changes.
fn takes(attribute: &Path, giver: &ResourceName, source: &Path, secrets: &Secrets) -> Sentence {
    let giver = secrets.address(&giver.to_string().into());
    Sentence::of_code(attribute).words(" <- ").code(format!("{giver}{}", Traversal(source)))
}
