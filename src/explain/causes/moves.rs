//! The `moved` blocks that would keep the objects which a plan only destroys because their address changed.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use crate::base::address::{AddressParts, Mode, Str};
use crate::base::value::ChangeId;
use crate::input::plan::{Action, Plan};
use crate::redact::{Label, Secrets};

#[derive(Debug)]
pub struct Moves {
    /// The resource or module call whose instances shift by an index, if that is the reason. The blocks then
    /// need it to have `for_each`, since Terraform moves nothing from an address that is still declared.
    pub shifted: Option<Label>,
    pub blocks: Vec<MovedBlock>,
}

#[derive(Debug, serde::Serialize, schemars::JsonSchema)]
pub struct MovedBlock {
    pub from: Label,
    pub to: Label,
}

/// A destroy and a create that seem to be one object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Rename {
    pub old: ChangeId,
    pub new: ChangeId,
}

pub(super) fn label(parts: &[String], secrets: &Secrets) -> Label {
    secrets.address(&Str::from(parts.concat().trim_start_matches('.')))
}

/// As few blocks as cover `renames`: one for a whole module or resource wherever that is safe.
///
/// An address is taken as [`AddressParts`], in which names and keys alternate. A block moves a prefix of those.
pub(super) fn for_renames(plan: &Plan, renames: &[Rename], secrets: &Secrets) -> Option<Moves> {
    if renames.is_empty() {
        return None;
    }
    let managed = plan.changes.iter().filter(|change| change.instance.resource.mode == Mode::Managed);
    let all: Vec<(AddressParts, &Action)> = managed.map(|change| (change.instance.parts(), &change.action)).collect();
    let prefixes_except = |except: Action| -> HashSet<&[String]> {
        all.iter().filter(|(_, action)| **action != except).flat_map(|(parts, _)| prefixes(parts)).collect()
    };
    // A block is refused if its old address is still declared, and has no effect if its new one has an object.
    let (declared, occupied) = (prefixes_except(Action::Delete), prefixes_except(Action::Create));
    let pairs: Vec<_> = renames.iter().map(|it| [it.old, it.new].map(|id| plan.change(id).instance.parts())).collect();
    let destinations = counterparts(pairs.iter().map(|[old, new]| (old, new)));
    let origins = counterparts(pairs.iter().map(|[old, new]| (new, old)));
    let is_safe = |&(from, to): &(&[String], &[String])| {
        // Two addresses that end in a missing key would stand for all instances.
        let both_lack_key = from.len() % 2 == 0 && [from, to].iter().all(|it| it.last().is_some_and(String::is_empty));
        let is_one_to_one = || destinations[from].len() == 1 && origins[to].len() == 1;
        !to.is_empty() && !both_lack_key && !declared.contains(from) && !occupied.contains(to) && is_one_to_one()
    };
    let mut blocks = BTreeMap::new();
    for [old, new] in &pairs {
        let mut candidates = prefixes(old).filter_map(|from| Some((from, new.strip_suffix(&old[from.len()..])?)));
        let (from, to) = candidates.find(is_safe).unwrap_or((old, new));
        blocks.insert(from, to);
    }
    let block = |(from, to)| MovedBlock { from: label(from, secrets), to: label(to, secrets) };
    Some(Moves { shifted: None, blocks: blocks.into_iter().map(block).collect() })
}

/// The shortest first.
fn prefixes(address: &[String]) -> impl Iterator<Item = &[String]> {
    (1..=address.len()).map(|length| &address[..length])
}

/// For each prefix of the first addresses, what stands in its place in the second ones. That is None where the rest of
/// the address changes too.
fn counterparts<'a>(
    pairs: impl Iterator<Item = (&'a AddressParts, &'a AddressParts)>,
) -> HashMap<&'a [String], BTreeSet<Option<&'a [String]>>> {
    let mut found: HashMap<_, BTreeSet<_>> = HashMap::default();
    for (own, other) in pairs {
        for prefix in prefixes(own) {
            found.entry(prefix).or_default().insert(other.strip_suffix(&own[prefix.len()..]));
        }
    }
    found
}
