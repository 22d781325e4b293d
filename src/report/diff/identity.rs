//! Pairs the members of a list or set by what they are, so that one changed rule shows as one changed line: equal
//! ones first, then by a field that identifies them, then the most alike.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::Differ;
use super::limits::MAX_FIELDS_TRIED;
use super::pairing::{self, Pair, leftovers};
use super::values::{DiffSide, entry, is_blank, is_default, zip_entries};
use crate::base::providers::conventions::{MEMBER_NAMES, is_a_members_name, may_be_a_members_name};
use crate::redact::{Redacted, Text};

/// A field in which no two members of one side agree.
struct Candidate<'a> {
    name: &'a str,
    /// The members that agree in it.
    pairs: Vec<(usize, usize)>,
}

impl<'a> Differ<'a> {
    /// For each old member, the position of the new one that it has become.
    pub(super) fn by_identity(&self, old: &'a [Redacted], new: &'a [Redacted]) -> Vec<Option<usize>> {
        let mut partners = pairing::equal(&self.lenient_fingerprints(old), &self.lenient_fingerprints(new));
        if partners.iter().any(Option::is_none) {
            let name = name_field(old, new);
            let may_pair = |i: usize, j: usize| !is_renamed(name, &old[i], &new[j]);
            self.pair_by_fields(old, new, name, &mut partners);
            self.pair_by_similarity(old, new, &may_pair, &mut partners);
        }
        partners
    }

    pub(super) fn as_readable_list(&self, old: &'a [Redacted], new: &'a [Redacted]) -> Vec<Pair> {
        if (old.len(), new.len()) == (1, 1) {
            return pairing::by_position(1, 1);
        }
        // Equal members that keep their order go together, so that a repeated one does not seem to move.
        let (old_keys, new_keys) = (self.lenient_fingerprints(old), self.lenient_fingerprints(new));
        let kept = pairing::runs(&old_keys, &new_keys).into_iter().filter(|run| run.is_equal);
        let mut partners = vec![None; old.len()];
        kept.flat_map(|run| run.old.zip(run.new)).for_each(|(i, j)| partners[i] = Some(j));
        let (removed, added) = leftovers(&partners, new.len());

        // `--debug true --quiet false` has two edits where the values are swapped, and no moves.
        let edited = old_keys.iter().zip(&new_keys).filter(|(old, new)| old != new).count();
        if old.len() == new.len() && edited <= removed.len() && new.iter().all(|one| one.entries().is_empty()) {
            return pairing::by_position(old.len(), new.len());
        }
        let (is_removed, is_added) = (HashSet::from_iter(&removed), HashSet::from_iter(&added));
        let found = self.by_identity(old, new).into_iter().enumerate();
        for (i, j) in found.filter(|(i, j)| is_removed.contains(i) && j.is_some_and(|j| is_added.contains(&j))) {
            partners[i] = j;
        }
        let name = name_field(old, new);
        pairing::in_order(&partners, new.len(), |i, j| !is_renamed(name, &old[i], &new[j]))
    }

    /// Tries the name first, and then the fields whose pairs agree in most else. A field counts only if it is
    /// stable: an id that was renumbered differs within the pairs that a better field has made.
    fn pair_by_fields(&self, old: &[Redacted], new: &[Redacted], name: Option<&str>, partners: &mut [Option<usize>]) {
        let mut is_taken: HashSet<usize> = partners.iter().flatten().copied().collect();
        let fields = old.first().map_or(&[][..], Redacted::entries).iter().map(|(field, _)| &**field);
        let fields = MEMBER_NAMES.into_iter().chain(fields.filter(|field| !MEMBER_NAMES.contains(field)));
        let mut candidates: Vec<_> =
            fields.take(MAX_FIELDS_TRIED).filter_map(|field| self.candidate(field, old, new)).collect();
        candidates.sort_by_cached_key(|candidate| {
            let open = candidate.pairs.iter().filter(|(i, _)| partners[*i].is_none());
            let shared: usize = open.map(|(i, j)| shared_fields(&old[*i], &new[*j]).saturating_sub(1)).sum();
            (Some(candidate.name) != name, Reverse(shared))
        });
        for Candidate { name: field, pairs } in candidates {
            let is_stable = pairs.iter().all(|(i, j)| partners[*i].map_or(!is_taken.contains(j), |own| own == *j));
            let is_a_name = Some(field) == name || MEMBER_NAMES.contains(&field);
            if !is_stable && Some(field) != name {
                continue;
            }
            for (i, j) in pairs {
                let has_evidence = is_a_name || shared_fields(&old[i], &new[j]) > 1 || old.len().min(new.len()) > 1;
                if partners[i].is_none() && has_evidence && !is_renamed(name, &old[i], &new[j]) && is_taken.insert(j) {
                    partners[i] = Some(j);
                }
            }
        }
    }

    fn candidate<'n>(&self, name: &'n str, old: &[Redacted], new: &[Redacted]) -> Option<Candidate<'n>> {
        let positions = |members: &[Redacted]| {
            let values = members.iter().enumerate().filter_map(|(at, member)| Some((named(member, name)?, at)));
            let mut positions = HashMap::default();
            let mut keys = values.map(|(value, at)| (self.lenient_fingerprint(value), at));
            keys.all(|(key, at)| positions.insert(key, at).is_none()).then_some(positions)
        };
        let (old, new) = (positions(old)?, positions(new)?);
        let mut pairs: Vec<_> = old.iter().filter_map(|(key, i)| Some((*i, *new.get(key)?))).collect();
        pairs.sort_unstable();
        (!pairs.is_empty()).then_some(Candidate { name, pairs })
    }
}

/// The field by which a reader tells these members apart.
pub fn telling_field(members: &[Redacted]) -> Option<&str> {
    let fields = members.first()?.entries().iter().map(|(field, _)| &**field);
    let others = || fields.filter(|field| members.len() > 1 && is_unique(members, field));
    name_field(members, &[]).or_else(|| others().min_by_key(|field| !MEMBER_NAMES.contains(field)))
}

/// The field that holds the members' names. A `host_name` is taken for one only if it tells several apart.
fn name_field<'m>(old: &'m [Redacted], new: &[Redacted]) -> Option<&'m str> {
    let fields = || old.first().map_or(&[][..], Redacted::entries).iter().map(|(field, _)| &**field);
    let tells_apart = |field: &&str| is_unique(old, field) && is_unique(new, field);
    let sure =
        fields().filter(|field| is_a_members_name(field)).filter(tells_apart).min_by_key(|field| *field != "name");
    let mut likely = fields().filter(|field| may_be_a_members_name(field) && old.len() > 1).filter(tells_apart);
    sure.or_else(|| if let (only, None) = (likely.next(), likely.next()) { only } else { None })
}

/// Whether each member has a text of its own there, or one that is not known yet.
fn is_unique(members: &[Redacted], field: &str) -> bool {
    let mut seen = HashSet::default();
    members.iter().all(|member| match entry(member, field) {
        Some(value @ Redacted::String(_)) => !is_blank(value) && seen.insert(value),
        value => matches!(value, Some(Redacted::Unknown(_) | Redacted::Hole(_))),
    })
}

fn is_renamed(name: Option<&str>, old: &Redacted, new: &Redacted) -> bool {
    let known = |member| named(member, name?).filter(|value| matches!(value, Redacted::String(Text::Plain(_))));
    known(old).zip(known(new)).is_some_and(|(old, new)| old != new)
}

fn shared_fields(old: &Redacted, new: &Redacted) -> usize {
    let fields = zip_entries(Some(old), Some(new));
    fields.filter(|(_, old, new)| old == new && !old.is_some_and(is_default)).count()
}

fn named<'a>(member: &'a Redacted, name: &str) -> DiffSide<'a> {
    entry(member, name).filter(|value| !is_blank(value) && !matches!(value, Redacted::Unknown(_) | Redacted::Bool(_)))
}
