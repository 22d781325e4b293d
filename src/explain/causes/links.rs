//! Links a change to those whose values it takes, whether unknown or known.

use std::collections::BTreeSet;
use std::sync::Arc;

use by_address::ByAddress;
use foldhash::HashSet;

use super::limits::MAX_SEPARATE_LINKS;
use super::model::{CauseLink, ChangeIds, LinkKind};
use super::note::Note;
use super::search::CauseSearch;
use crate::base::address::{Step, Traversal};
use crate::base::value::{ChangeId, Location, Value};
use crate::explain::trace::{Source, Traced, Upstream, WalkTarget};
use crate::input::config::references::references;
use crate::input::plan::ResourceChange;
use crate::redact::sentence::Sentence;
use crate::redact::{Path, Secrets};

pub const TOO_MANY_SOURCES: &str = "it has too many sources to follow them all";

#[derive(Default)]
pub struct FoundLinks {
    pub links: Vec<CauseLink>,
    /// Says that there may be more links, if a limit ended the search.
    pub past_limit: Option<Note>,
}

impl FoundLinks {
    pub fn add(&mut self, other: FoundLinks) {
        self.links.extend(other.links);
        self.past_limit = self.past_limit.take().or(other.past_limit);
    }
}

impl CauseSearch<'_> {
    pub(super) fn unknown_value_links(&mut self, id: ChangeId) -> Vec<CauseLink> {
        let (plan, secrets) = (self.plan, self.secrets);
        let mut links = Vec::new();
        for (unknown_id, unknown) in self.unknowns_of(id) {
            let origin = &unknown.origin;
            let link = |from, source: &Source| CauseLink {
                from,
                kind: LinkKind::UnknownValue,
                attribute: unknown.path.clone(),
                source: source.attribute.path.clone(),
                summary: summary(&unknown.path, plan.change(source.attribute.change), &source.attribute.path, secrets),
                forces_replacement: plan.change(id).is_forced_by(&plan.site(unknown_id).path),
                certain: origin.certain,
                via: source.via.clone(),
                location: origin.location.clone(),
            };
            if origin.sources.len() > MAX_SEPARATE_LINKS {
                links.push(link(self.changes_behind(&origin.sources), &origin.sources[0]));
            } else {
                links.extend(origin.sources.iter().map(|source| link([source.attribute.change].into(), source)));
            }
        }
        links
    }

    /// The changes that a shared list of sources belongs to.
    fn changes_behind(&mut self, sources: &Arc<[Source]>) -> ChangeIds {
        let sorted = || BTreeSet::from_iter(sources.iter().map(|source| source.attribute.change)).into_iter().collect();
        self.source_changes.entry(ByAddress(sources.clone())).or_insert_with(sorted).clone()
    }

    /// Links for the known values in `traced` that change upstream and reach `path`.
    pub(super) fn known_value_links(
        &self,
        id: ChangeId,
        path: &[Step],
        traced: &Traced,
        location: Option<&Location>,
    ) -> FoundLinks {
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
                summary: summary(&attribute, self.plan.change(*from), &source, self.secrets),
                attribute: attribute.clone(),
                source,
                forces_replacement: self.plan.change(id).is_forced_by(path),
                certain: !traced.in_doubt && traced.stop.is_none(),
                via: input.route(self.secrets),
                location: self.secrets.location(location),
            });
        }
        FoundLinks { links, past_limit: traced.is_past_limit().then(|| self.past_limit(path, TOO_MANY_SOURCES)) }
    }

    /// A link for each entry of `replace_triggered_by` that fires. Only an update or a replacement fires one.
    pub(super) fn trigger_links(&mut self, change: &ResourceChange) -> FoundLinks {
        let lifecycle = self.context.root.resource(&change.instance).and_then(|resource| resource.lifecycle.as_ref());
        let mut found = FoundLinks::default();
        for trigger in lifecycle.iter().flat_map(|lifecycle| &lifecycle.replace_triggered_by) {
            let value = self.changed_after.within(&change.instance, &trigger.expr).unwrap_or_default();
            let (from, is_past_limit) = self.firing_changes(&value);
            if is_past_limit {
                found.past_limit = Some(self.past_limit(&[Step::key("replace_triggered_by")], TOO_MANY_SOURCES));
            }
            if from.is_empty() {
                continue;
            }
            let named = references(&trigger.expr).into_iter().next().unwrap_or_default();
            let location = self.secrets.location(trigger.location.as_ref());
            let summary =
                Sentence::of_code(format!("replace_triggered_by = [{}]", self.path(&named))).at(location.as_ref());
            let link = CauseLink::new(from, LinkKind::ReplaceTriggeredBy, summary, location);
            found.links.push(CauseLink { forces_replacement: true, ..link });
        }
        found
    }

    /// The changes that fire a trigger with this value, and whether a limit has ended the search for them.
    fn firing_changes(&mut self, value: &Value) -> (ChangeIds, bool) {
        let key = value.cache_key();
        if let Some(known) = key.as_ref().and_then(|key| self.trigger_changes.get(key)) {
            return known.clone();
        }
        let traced = self.walker.walk(value);
        let named = traced.upstream.iter().filter_map(|input| input.target.change(self.plan));
        let firing = BTreeSet::from_iter(named.filter(|id| self.plan.change(*id).action.updates_or_replaces()));
        let found = (ChangeIds::from_iter(firing), traced.is_past_limit());
        self.trigger_changes.extend(key.map(|key| (key, found.clone())));
        found
    }
}

/// Reads as `subnet_id <- example_subnet.private.id`. It leaves out the module and the key of `from`, so that the
/// instances of one resource have the same summary and can be shown as one.
fn summary(attribute: &Path, from: &ResourceChange, source: &Path, secrets: &Secrets) -> Sentence {
    let resource = secrets.address(&from.instance.resource.to_string().into());
    Sentence::of_code(attribute).words(" <- ").code(format!("{resource}{}", Traversal(source)))
}
