//! How alike two members are, for pairing those that nothing identifies.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::limits::MAX_COMPARISONS;
use super::pairing::leftovers;
use super::values::{DiffSide, has_hole, is_blank, is_default, is_sequence, members, present, zip_entries};
use super::{Differ, overlay};
use crate::redact::{Placeholder, Redacted, Text};

/// Members that are less alike than this are shown as one removed and one added.
const ALIKE: f32 = 0.5;
/// How alike a hole is to a value that it may stand for. Known text around it counts for more.
const OPEN: f32 = 0.6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Equality {
    Strict,
    /// Ignores blank attributes, and takes a hole for the old value of its source.
    Lenient,
}

impl<'a> Differ<'a> {
    /// A key for each value that is equal for equal values. Paired values are still compared, so
    /// a collision hides nothing.
    pub(super) fn fingerprints(&self, values: &[Redacted]) -> Vec<u64> {
        values.iter().map(|value| self.fingerprint(value, Equality::Strict)).collect()
    }

    pub(super) fn lenient_fingerprints(&self, values: &[Redacted]) -> Vec<u64> {
        values.iter().map(|value| self.lenient_fingerprint(value)).collect()
    }

    pub(super) fn lenient_fingerprint(&self, value: &Redacted) -> u64 {
        self.fingerprint(value, Equality::Lenient)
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

    pub(super) fn pair_by_similarity(
        &self,
        old: &'a [Redacted],
        new: &'a [Redacted],
        may_pair: &dyn Fn(usize, usize) -> bool,
        partners: &mut [Option<usize>],
    ) {
        let (removed, mut added) = leftovers(partners, new.len());
        // Two different known strings are never the same member.
        added.retain(|j| {
            let value = self.previewed(&new[*j]);
            !value.entries().is_empty() || value.content().is_some() || has_hole(value) || *value != new[*j]
        });
        let old_size: usize = removed.iter().map(|i| size(&old[*i])).sum();
        let new_size: usize = added.iter().map(|j| size(self.previewed(&new[*j]))).sum();
        if old_size.saturating_mul(new_size) > MAX_COMPARISONS {
            return;
        }
        let candidates = removed.iter().flat_map(|i| added.iter().map(move |j| (*i, *j)));
        let candidates = candidates.filter(|(i, j)| may_pair(*i, *j) && self.may_become(&old[*i], &new[*j]));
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

    /// An old string is paired with an unknown value only if it is the old value of that one's source, or fits the
    /// known text of its preview.
    fn may_become(&self, old: &'a Redacted, new: &'a Redacted) -> bool {
        let source = match (new, self.previews) {
            (Redacted::Unknown(id), Some(all)) => all.source(*id).and_then(|source| all.former(source)),
            _ => None,
        };
        let new = self.previewed(new);
        let is_text = matches!(old, Redacted::String(_) | Redacted::Number(_));
        !is_text || source == Some(old) || old == new || self.known_share(old, new).is_some_and(|share| share > 0.0)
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

    /// What a hole was before this plan, where it is one attribute that had a value.
    fn former(&self, hole: &Placeholder) -> Option<&'a Redacted> {
        let ([source], [], true) = (&hole.sources[..], &hole.others[..], hole.verbatim) else { return None };
        present(self.previews?.former(source))
    }

    fn known_share(&self, old: &Redacted, new: &Redacted) -> Option<f32> {
        let was_its_source = matches!(new, Redacted::Hole(hole) if self.former(hole) == Some(old));
        if was_its_source { Some(1.0) } else { overlay::known_share(old, new) }
    }

    fn hole_similarity(&self, old: &Redacted, new: &Redacted) -> f32 {
        self.known_share(old, new).map_or(0.0, |known_share| ALIKE + (1.0 - OPEN) * known_share)
    }

    fn overlap(&self, old: &'a [Redacted], new: &'a [Redacted]) -> f32 {
        let best = |new| old.iter().map(|old| self.similarity(old, new)).fold(0.0, f32::max);
        new.iter().map(best).sum::<f32>() / old.len().max(new.len()).max(1) as f32
    }

    fn object_similarity(&self, old: &'a Redacted, new: &'a Redacted) -> f32 {
        let telling = |side: DiffSide<'a>| side.filter(|value| !is_default(value));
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
        total / count.max(1.0)
    }
}

fn size(value: &Redacted) -> usize {
    1 + value.children().map(size).sum::<usize>()
}
