//! Pairs members by what they are, so that one changed rule shows as one changed line: equal ones
//! first, then those of one name, then the most alike.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::collections::{is_blank, members};
use super::differ::is_sequence;
use super::overlay::has_hole;
use super::pairing::{self, Pair};
use super::{Differ, Side, entry, zip_entries};
use crate::providers::conventions::MEMBER_NAMES;
use crate::redact::{Redacted, Text};

/// The most work to spend on comparing every member with every other: the product of their sizes.
const MAX_COMPARISONS: usize = 4_000_000;
const MAX_NAMES_TRIED: usize = 20;
/// Members that are less alike than this are shown as one removed and one added.
const ALIKE: f32 = 0.5;
/// How alike a hole is to a value that it may stand for. Known text around it counts for more.
const OPEN: f32 = 0.6;
/// What it costs two objects to have different names.
const RENAMED: f32 = 0.15;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Equality {
    Strict,
    /// Blind to blank attributes, and a hole counts as what its source was.
    Lenient,
}

impl<'a> Differ<'a> {
    /// A key for each value that is equal for equal values. Paired values are still compared, so
    /// a collision hides nothing.
    pub(super) fn fingerprints(&self, values: &[Redacted]) -> Vec<u64> {
        values.iter().map(|value| self.fingerprint(value, Equality::Strict)).collect()
    }

    fn lenient_fingerprints(&self, values: &[Redacted]) -> Vec<u64> {
        values.iter().map(|value| self.fingerprint(value, Equality::Lenient)).collect()
    }

    fn fingerprint(&self, value: &Redacted, equality: Equality) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.feed(value, equality, &mut hasher);
        hasher.finish()
    }

    fn feed(&self, value: &Redacted, equality: Equality, hasher: &mut DefaultHasher) {
        match value {
            Redacted::Sensitive(secret) => secret.token.hash(hasher),
            Redacted::Hole(hole) if let (Equality::Lenient, Some(former)) = (equality, self.former(hole)) => {
                self.feed(former, equality, hasher);
            }
            Redacted::List(items) | Redacted::Set(items) => {
                ('[', items.len()).hash(hasher);
                items.iter().for_each(|item| self.feed(item, equality, hasher));
            }
            Redacted::Object(entries) | Redacted::Block(entries) => {
                for (key, child) in entries.iter().filter(|(_, child)| equality == Equality::Strict || !is_blank(child))
                {
                    key.hash(hasher);
                    self.feed(child, equality, hasher);
                }
                '}'.hash(hasher);
            }
            _ => value.hash(hasher),
        }
    }

    /// For each old member, the position of the new one that it has become.
    pub(super) fn by_identity(&self, old: &'a [Redacted], new: &'a [Redacted]) -> Vec<Option<usize>> {
        let mut partners = pairing::equal(&self.lenient_fingerprints(old), &self.lenient_fingerprints(new));
        for name in MEMBER_NAMES {
            self.pair_by_name(name, old, new, &mut partners);
        }
        self.pair_by_similarity(old, new, &mut partners);
        partners
    }

    /// Keeps the order, so a member that has moved is removed and added.
    pub(super) fn as_readable_list(&self, old: &'a [Redacted], new: &'a [Redacted]) -> Vec<Pair> {
        let (old_keys, mut new_keys) = (self.lenient_fingerprints(old), self.lenient_fingerprints(new));
        for (key, partner) in old_keys.iter().zip(self.by_identity(old, new)) {
            partner.into_iter().for_each(|j| new_keys[j] = *key);
        }
        let mut pairs = Vec::new();
        for run in pairing::runs(&old_keys, &new_keys) {
            let is_edited_in_place = run.old.len() == run.new.len();
            run.pairs(|_, _| is_edited_in_place, &mut pairs);
        }
        pairs
    }

    fn pair_by_name(&self, name: &str, old: &[Redacted], new: &[Redacted], partners: &mut [Option<usize>]) {
        let (removed, added) = leftovers(partners, new.len());
        let mut namesakes: foldhash::HashMap<u64, [Vec<usize>; 2]> = foldhash::HashMap::default();
        for (side, (positions, values)) in [(removed, old), (added, new)].into_iter().enumerate() {
            for at in positions {
                let Some(value) = named(&values[at], name) else { continue };
                namesakes.entry(self.fingerprint(value, Equality::Lenient)).or_default()[side].push(at);
            }
        }
        for [removed, added] in namesakes.values() {
            if let ([i], [j]) = (&removed[..], &added[..]) {
                partners[*i] = Some(*j);
            }
        }
    }

    fn pair_by_similarity(&self, old: &'a [Redacted], new: &'a [Redacted], partners: &mut [Option<usize>]) {
        let (removed, mut added) = leftovers(partners, new.len());
        // Two different known strings are never the same member.
        added.retain(|j| {
            let value = self.previewed(&new[*j]);
            !value.entries().is_empty() || value.content().is_some() || has_hole(value) || *value != new[*j]
        });
        let old_size: usize = removed.iter().map(|i| size(&old[*i])).sum();
        let new_size: usize = added.iter().map(|j| size(self.previewed(&new[*j]))).sum();
        if old_size.saturating_mul(new_size) > MAX_COMPARISONS {
            // Among so many, any attribute that sets one member apart is as good as a name.
            let names = old[removed[0]].entries().iter().take(MAX_NAMES_TRIED);
            return names.for_each(|(name, _)| self.pair_by_name(name, old, new, partners));
        }
        let candidates = removed.iter().flat_map(|i| added.iter().map(move |j| (*i, *j)));
        let scored = candidates.map(|(i, j)| (self.similarity(&old[i], &new[j]), i, j));
        let mut alike: Vec<_> = scored.filter(|(score, ..)| *score >= ALIKE).collect();
        alike.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut is_taken = vec![false; new.len()];
        for (_, i, j) in alike {
            if partners[i].is_none() && !std::mem::replace(&mut is_taken[j], true) {
                partners[i] = Some(j);
            }
        }
    }

    /// The preview of an unknown value, or else the value itself.
    fn previewed(&self, value: &'a Redacted) -> &'a Redacted {
        match (value, self.previews) {
            (Redacted::Unknown(id), Some(previews)) => {
                previews.preview(*id, self.holes).map_or(value, |preview| preview.new)
            }
            _ => value,
        }
    }

    /// From 0 for nothing in common to 1 for the same.
    fn similarity(&self, old: &'a Redacted, new: &'a Redacted) -> f32 {
        let (is_unknown, new) = (matches!(new, Redacted::Unknown(_)), self.previewed(new));
        match new {
            _ if old == new => 1.0,
            Redacted::String(Text::Plain(_)) if is_unknown => ALIKE,
            Redacted::Unknown(_) => OPEN,
            Redacted::Hole(_) => self.hole_similarity(old, new),
            _ if is_sequence(old) || is_sequence(new) => self.overlap(members(old), members(new)),
            Redacted::Object(_) | Redacted::Block(_) => self.object_similarity(old, new),
            _ if let Some((old, new)) = old.content().zip(new.content()) => self.similarity(old, new),
            _ if has_hole(new) => self.hole_similarity(old, new),
            _ => 0.0,
        }
    }

    fn hole_similarity(&self, old: &Redacted, new: &Redacted) -> f32 {
        self.known_share(old, new).map_or(0.0, |known_share| ALIKE + (1.0 - OPEN) * known_share)
    }

    fn overlap(&self, old: &'a [Redacted], new: &'a [Redacted]) -> f32 {
        let best = |new| old.iter().map(|old| self.similarity(old, new)).fold(0.0, f32::max);
        new.iter().map(best).sum::<f32>() / old.len().max(new.len()).max(1) as f32
    }

    fn object_similarity(&self, old: &'a Redacted, new: &'a Redacted) -> f32 {
        let telling = |side: Side<'a>| side.filter(|value| !is_default(value));
        let (mut total, mut count) = (0.0, 0.0_f32);
        for (_, before, after) in zip_entries(Some(old), Some(new)) {
            match (telling(before), telling(after)) {
                (None, None) => continue,
                (Some(_), None) if matches!(new, Redacted::Block(_)) => continue,
                (None, Some(Redacted::Unknown(_))) => continue,
                (Some(before), Some(after)) => total += self.similarity(before, after),
                _ => {}
            }
            count += 1.0;
        }
        let names = MEMBER_NAMES.iter().find_map(|name| named(old, name).zip(named(new, name)));
        let is_renamed = names.is_some_and(|(old, new)| old != new && !has_hole(new));
        total / count.max(1.0) - if is_renamed { RENAMED } else { 0.0 }
    }
}

/// Whether a value is what an unset attribute gets, and so tells nothing about its object.
pub fn is_default(value: &Redacted) -> bool {
    is_blank(value) || matches!(value, Redacted::Bool(false))
}

fn named<'a>(member: &'a Redacted, name: &str) -> Side<'a> {
    entry(member, name).filter(|value| !is_blank(value) && !matches!(value, Redacted::Unknown(_)))
}

/// The positions on each side that have no partner yet.
fn leftovers(partners: &[Option<usize>], new: usize) -> (Vec<usize>, Vec<usize>) {
    ((0..partners.len()).filter(|i| partners[*i].is_none()).collect(), pairing::unpaired(partners, new))
}

fn size(value: &Redacted) -> usize {
    let children = value.items().iter().chain(value.entries().iter().map(|(_, child)| child)).chain(value.content());
    1 + children.map(size).sum::<usize>()
}
