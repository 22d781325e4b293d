//! Links a change to those whose values it takes, whether unknown or known.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Analysis, Link, LinkKind};
use crate::address::Step;
use crate::plan::{Action, Owner, ResourceChange};
use crate::redact::Path;
use crate::trace::{Findings, Lead, Target};
use crate::trace::{Hop, Source};
use crate::value::{ChangeId, Location, Value};
use crate::wording::Sentence;

/// Beyond this many sources, one link stands for them all.
const MAX_SEPARATE_LINKS: usize = 16;

impl Analysis<'_> {
    pub(super) fn unknown_links(&mut self, id: ChangeId) -> Vec<Link> {
        let mut links = Vec::new();
        for (unknown_id, unknown) in self.unknowns_of(id) {
            let origin = &unknown.origin;
            let link = |from, source: &Source| Link {
                from,
                kind: LinkKind::UnknownValue,
                attribute: unknown.path.clone(),
                source: source.attribute.path.clone(),
                summary: takes(&unknown.path, &source.attribute.path),
                forces_replacement: self.plan.change(id).is_forced_by(&self.plan.site(unknown_id).path),
                certain: origin.certain,
                via: source.via.clone(),
                location: origin.location.clone(),
            };
            if origin.sources.len() > MAX_SEPARATE_LINKS {
                links.push(link(self.pending.owners(&origin.sources), &origin.sources[0]));
            } else {
                links.extend(origin.sources.iter().map(|source| link([source.attribute.change].into(), source)));
            }
        }
        links
    }

    /// Links for the known values in `findings` that change upstream and reach `path`.
    pub(super) fn changed_links(
        &self,
        id: ChangeId,
        path: &[Step],
        findings: &Findings,
        location: Option<&Location>,
    ) -> Vec<Link> {
        let attribute = self.secrets.path(&path.into());
        let mut seen = HashSet::default();
        let changed = findings.leads.iter().filter_map(|lead| match &lead.target {
            Target::Changed(from, name) if *from != id && seen.insert(*from) => {
                Some((lead, *from, self.secrets.path(&[Step::Key(name.clone())].into())))
            }
            _ => None,
        });
        let link = |(lead, from, source): (&Lead, ChangeId, Path)| Link {
            from: [from].into(),
            kind: LinkKind::ChangedValue,
            summary: takes(&attribute, &source),
            source,
            attribute: attribute.clone(),
            forces_replacement: self.plan.change(id).is_forced_by(path),
            certain: !findings.in_doubt && findings.stop.is_none(),
            via: lead
                .via
                .iter()
                .map(|hop| Hop { name: self.secrets.address(&hop.name), location: hop.location.clone() })
                .collect(),
            location: location.cloned(),
        };
        changed.map(link).collect()
    }

    /// The entries of `replace_triggered_by` that fire. Only an update or a replacement does.
    pub(super) fn trigger_links(&mut self, change: &ResourceChange) -> Vec<Link> {
        let lifecycle = self.declared(&change.instance).and_then(|resource| resource.lifecycle.as_ref());
        let mut links = Vec::new();
        for trigger in lifecycle.iter().flat_map(|lifecycle| &lifecycle.replace_triggered_by) {
            let value = self.changed_after.within(&change.instance, &trigger.expr).unwrap_or(Value::Null);
            let owner = |lead: &Lead| match lead.target {
                Target::Unknown(unknown, _) if let Owner::Change(id) = self.plan.site(unknown).owner => Some(id),
                Target::Changed(id, _) | Target::Instance(id) => Some(id),
                Target::Unknown(..) => None,
            };
            let fires = |id: &ChangeId| matches!(&self.plan.change(*id).action, action if *action == Action::Update || action.replaces());
            let mut from: Vec<ChangeId> =
                self.walker.walk(&value).leads.iter().filter_map(owner).filter(fires).collect();
            from.sort_unstable();
            from.dedup();
            let named = crate::config::references::references(&trigger.expr).into_iter().next().unwrap_or_default();
            links.extend((!from.is_empty()).then(|| {
                Link {
                    from: Arc::from(from),
                    kind: LinkKind::ReplaceTriggeredBy,
                    attribute: Path::default(),
                    source: Path::default(),
                    summary: Sentence::of_code(format!(
                        "replace_triggered_by = [{}]",
                        self.secrets.path(&named.into())
                    ))
                    .at(trigger.location.as_ref()),
                    forces_replacement: true,
                    certain: true,
                    via: Vec::new(),
                    location: trigger.location.clone(),
                }
            }));
        }
        links
    }
}

fn takes(attribute: &Path, source: &Path) -> Sentence {
    let taker = Sentence::of_code(attribute);
    if source.is_empty() { taker } else { taker.words(" <- ").code(source) }
}
