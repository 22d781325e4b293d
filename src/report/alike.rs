//! Finds changes that have the same diff, so that a view can show it once.

use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;

use by_address::ByAddress;
use foldhash::quality::{FixedState, RandomState};
use foldhash::{HashMap, HashSet};

use super::change::{Change, StandIn};
use super::grouping::{MIN_GROUP, grouped};
use super::model::Report;
use super::words;
use crate::base::address::without_keys;
use crate::base::threads;
use crate::base::value::UnknownId;
use crate::explain::trace::{Source, Unknown};
use crate::input::plan::{Action, Owner};
use crate::redact::Redacted;
use crate::report::diff::{self, CollectionKind, Diff, DiffAction, DiffNode, DiffSide, HoleFilling, MemberDiff, Style};

/// A longer list of sources is hashed once for all the values that have it.
const MAX_REHASHED_SOURCES: usize = 16;

/// Changes with the same diff, or one that has a diff of its own.
#[derive(Debug)]
pub struct AlikeChanges<'a> {
    /// Never empty.
    pub members: Vec<(Owner, &'a Change)>,
    /// If it stands apart from a larger group of instances of its resource: the size of that group.
    pub differs_from: Option<usize>,
}

impl Report {
    /// In the order of their first members. With `is_full`, each change stands alone.
    pub fn alike<'a>(
        &self,
        changes: impl Iterator<Item = (Owner, &'a Change)>,
        is_full: bool,
    ) -> Vec<AlikeChanges<'a>> {
        let (hasher, changes) = (RandomState::default(), Vec::from_iter(changes));
        let may_fold = self.explained && !is_full && changes.len() >= MIN_GROUP;
        // Most changes differ in where their unknown values come from, which is much cheaper to tell than their diffs.
        let mut counts: HashMap<u64, usize> = HashMap::default();
        let outlines = threads::flat_map(&changes, |(owner, _)| [may_fold.then(|| self.hash_first_sources(*owner))]);
        outlines.iter().flatten().for_each(|outline| *counts.entry(*outline).or_default() += 1);
        let key = |at: usize| {
            let ((owner, change), mut hasher) = (changes[at], hasher.build_hasher());
            outlines[at].filter(|outline| counts[outline] >= MIN_GROUP)?.hash(&mut hasher);
            self.hash_change(owner, change, &mut hasher)?;
            Some(hasher.finish())
        };
        let keys = threads::joined(threads::in_parts(changes.len(), |part| part.map(key).collect()));
        let mut positions = Vec::new();
        for group in grouped(&keys) {
            match group.len() {
                1 | MIN_GROUP.. => positions.push(group),
                _ => positions.extend(group.into_iter().map(|at| vec![at])),
            }
        }
        positions.sort_by_key(|group| group[0]);
        let members = positions.into_iter().map(|group| group.into_iter().map(|at| changes[at]).collect());
        let mut groups: Vec<_> = members.map(|members| AlikeChanges { members, differs_from: None }).collect();
        if groups.len() < changes.len() {
            self.mark_odd_ones(&mut groups);
        }
        groups
    }

    fn mark_odd_ones(&self, groups: &mut [AlikeChanges]) {
        let resource = |change: &Change| (without_keys(&change.address), discriminant(&change.action));
        // An instance can only stand apart from a group, so the resources without one are passed over.
        let in_groups = groups.iter().filter(|group| group.members.len() >= MIN_GROUP).flat_map(|group| &group.members);
        let with_group: HashSet<_> = in_groups.map(|&(_, change)| (&change.type_name, &change.name)).collect();
        let has_group = |change: &Change| with_group.contains(&(&change.type_name, &change.name));
        // For each resource: how many of its instances have the commonest diff, a change that has it, and how many there are.
        let mut counts = HashMap::default();
        for group in groups.iter() {
            let mut own: HashMap<_, usize> = HashMap::default();
            for (_, change) in group.members.iter().filter(|(_, change)| has_group(change)) {
                *own.entry(resource(change)).or_default() += 1;
            }
            for (resource, count) in own {
                let this = (count, group.members[0].0);
                let (commonest, all) = counts.entry(resource).or_insert((this, 0));
                (*commonest, *all) = (this.max(*commonest), *all + count);
            }
        }
        for group in groups.iter_mut().filter(|group| has_group(group.members[0].1)) {
            let (owner, change) = group.members[0];
            let ((most, model), all) = counts[&resource(change)];
            let is_odd = most >= MIN_GROUP * group.members.len() && 2 * most > all;
            group.differs_from = (is_odd && self.are_explained_as_far(owner, model)).then_some(most);
        }
    }

    /// Past a limit, a value lacks the sources or the preview that its neighbour has. The two changes may still be the same.
    fn are_explained_as_far(&self, one: Owner, other: Owner) -> bool {
        let known = |id: UnknownId| {
            let origin = &self.unknowns[id.0].origin;
            [origin.stop.is_none(), origin.preview.is_some(), self.forecasts.expected.contains_key(&id)]
        };
        let mut pairs = self.unknown_ids_of(one).zip(self.unknown_ids_of(other));
        pairs.all(|(a, b)| self.unknowns[a.0].path != self.unknowns[b.0].path || known(a) == known(b))
    }

    /// A hash of the first source of each of its unknown values.
    fn hash_first_sources(&self, owner: Owner) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        let sources = self.unknowns_of(owner).iter().filter_map(|it| it.origin.sources.first());
        sources.for_each(|source| source.attribute.change.hash(&mut hasher));
        hasher.finish()
    }

    /// Hashes all that the diff of a change shows. None for one that is never folded, such as a destroy.
    fn hash_change(&self, owner: Owner, change: &Change, hasher: &mut impl Hasher) -> Option<()> {
        let is_plain = change.import.is_none() && change.previous_address.is_none() && change.invocations.is_empty();
        match change.action {
            Action::Update if is_plain => {}
            Action::Create | Action::Read if is_plain => change.type_name.hash(hasher),
            _ => return None,
        }
        (discriminant(&change.action), change.reason.as_ref().map(discriminant)).hash(hasher);
        if let (Some(blame), Owner::Change(_)) = (&self.blame, owner) {
            words::behind_in_brief(blame, owner).hash(hasher);
        }
        owner.as_change().map(|id| words::notes_in_diff(self, id)).hash(hasher);
        self.hash_stand_ins(&change.stand_ins, hasher);
        match change.action {
            Action::Update => self.hash_shown(&self.diff(change, HoleFilling::Expected), false, hasher),
            // With no old values to hide, the new ones tell what is shown, and are cheaper than the diff.
            _ => self.hash_difference(Some(&change.before), Some(&change.after), hasher),
        }
    }

    /// What is folded counts only by its name, since its old value, such as a timestamp, is not shown. A member that
    /// stands `among_others` also shows unchanged attributes, which tell it from those.
    fn hash_shown(&self, diff: &Diff, among_others: bool, hasher: &mut impl Hasher) -> Option<()> {
        let all = match &diff.node {
            DiffNode::Collection(all) if diff.edit == DiffAction::Update => all,
            _ => return [diff.before, diff.after].into_iter().try_for_each(|side| self.hash_value(side, hasher)),
        };
        let is_sequence = matches!(all.kind, CollectionKind::List | CollectionKind::Set);
        let are_among_others = is_sequence && (all.members.len() > 1 || all.style != Style::Block);
        // The neighbours in a list show where a change stands.
        let shows_unchanged = |member: &MemberDiff| {
            all.kind == CollectionKind::List || among_others && matches!(member.diff.node, DiffNode::Scalar)
        };
        for member in
            all.members.iter().filter(|member| member.diff.edit != DiffAction::Keep || shows_unchanged(member))
        {
            (member.name(), member.diff.fold, member.diff.moved.map(|it| (it.from, it.to))).hash(hasher);
            if member.diff.fold.is_none() {
                self.hash_shown(&member.diff, are_among_others, hasher)?;
            }
        }
        '}'.hash(hasher);
        Some(())
    }

    pub(super) fn hash_stand_ins(&self, stand_ins: &[StandIn], hasher: &mut impl Hasher) {
        for StandIn { path, input } in stand_ins {
            (path, &self.stale_inputs[*input].output).hash(hasher);
        }
    }

    pub(super) fn hash_difference(&self, before: DiffSide, after: DiffSide, hasher: &mut impl Hasher) -> Option<()> {
        match (before, after) {
            (Some(Redacted::Object(_)), Some(Redacted::Object(_))) => {
                for (key, old, new) in diff::zip_entries(before, after).filter(|(_, old, new)| old != new) {
                    key.hash(hasher);
                    self.hash_difference(old, new, hasher)?;
                }
                '}'.hash(hasher);
            }
            (Some(Redacted::List(old)), Some(Redacted::List(new))) if old.len() == 1 && new.len() == 1 => {
                '['.hash(hasher);
                self.hash_difference(old.first(), new.first(), hasher)?;
            }
            _ => [before, after].into_iter().try_for_each(|side| self.hash_value(side, hasher))?,
        }
        Some(())
    }

    fn hash_value(&self, value: DiffSide, hasher: &mut impl Hasher) -> Option<()> {
        value.map(discriminant).hash(hasher);
        match value {
            // That two secrets are equal is a secret too.
            Some(value @ (Redacted::Sensitive(_) | Redacted::String(_) | Redacted::Encoded(_))) if value.has_mask() => {
                return None;
            }
            Some(Redacted::Unknown(id)) => {
                let origin = self.origin(*id)?;
                (discriminant(&origin.kind), origin.certain, &origin.functions, &origin.preview).hash(hasher);
                origin.stop.as_ref().map(|stop| &stop.at).hash(hasher);
                match &*origin.sources {
                    long if long.len() > MAX_REHASHED_SOURCES => {
                        self.source_hashes.get_or_init(|| source_hashes(&self.unknowns))[id.0].hash(hasher)
                    }
                    short => hash_of_sources(short).hash(hasher),
                }
                self.forecasts.unknowns.get(id).map(|forecast| (forecast.outcome, forecast.certain)).hash(hasher);
                self.forecasts.expected.get(id).map(|expected| &expected.value).hash(hasher);
            }
            Some(value @ (Redacted::List(_) | Redacted::Object(_))) => {
                (value.items().len(), value.entries().len()).hash(hasher);
                value.items().iter().try_for_each(|item| self.hash_value(Some(item), hasher))?;
                for (key, child) in value.entries() {
                    key.hash(hasher);
                    self.hash_value(Some(child), hasher)?;
                }
            }
            _ => value.hash(hasher),
        }
        Some(())
    }
}

fn hash_of_sources(sources: &[Source]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    sources.iter().for_each(|source| (&source.attribute, discriminant(&source.role)).hash(&mut hasher));
    hasher.finish()
}

/// The same for each unknown value. Thousands of values may share a list of thousands, which is read once.
fn source_hashes<'a>(unknowns: &'a [Unknown]) -> Vec<u64> {
    let mut lists = HashMap::default();
    let of_list = |sources: &'a [Source]| *lists.entry(ByAddress(sources)).or_insert_with(|| hash_of_sources(sources));
    unknowns.iter().map(|unknown| &*unknown.origin.sources).map(of_list).collect()
}

impl AlikeChanges<'_> {
    /// The resources of all members but the first, each with how many of its instances those are.
    pub fn others(&self) -> Vec<(String, usize)> {
        let mut found: Vec<(String, usize)> = Vec::new();
        let mut positions = HashMap::default();
        for (_, change) in &self.members[1..] {
            let declaration = without_keys(&change.address);
            let at = *positions.entry(declaration.clone()).or_insert(found.len());
            match found.get_mut(at) {
                Some(entry) => *entry = (declaration, entry.1 + 1),
                None => found.push((change.address.to_string(), 1)),
            }
        }
        found
    }
}
