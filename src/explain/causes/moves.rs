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

pub(super) fn label(parts: &[String], secrets: &Secrets) -> Label {
    secrets.address(&Str::from(parts.concat().trim_start_matches('.')))
}

/// As few blocks as cover `pairs` of a destroy and a create: one for a whole module or resource where that is safe.
pub(super) fn of_renames(plan: &Plan, pairs: &[(ChangeId, ChangeId)], secrets: &Secrets) -> Option<Moves> {
    pairs.first()?;
    let managed = plan.changes.iter().filter(|change| change.instance.resource.mode == Mode::Managed);
    let all: Vec<(AddressParts, &Action)> = managed.map(|change| (change.instance.parts(), &change.action)).collect();
    // A block is refused if its old address is still declared, and has no effect if its new one has an object.
    let starts = |is_ruled_out: fn(&Action) -> bool| -> HashSet<&[String]> {
        let ruled_out = all.iter().filter(|(_, action)| is_ruled_out(action));
        ruled_out.flat_map(|(parts, _)| (1..=parts.len()).map(|length| &parts[..length])).collect()
    };
    let (declared, occupied) = (starts(|action| *action != Action::Delete), starts(|action| *action != Action::Create));
    let pairs: Vec<[AddressParts; 2]> =
        pairs.iter().map(|(old, new)| [old, new].map(|id| plan.change(*id).instance.parts())).collect();
    // For each side and each start of an address: what it must turn into. None if the rest of the address changes too.
    let mut targets = [(); 2].map(|()| HashMap::<&[String], BTreeSet<_>>::default());
    for pair in &pairs {
        for (side, targets) in targets.iter_mut().enumerate() {
            let (own, other) = (&pair[side], &pair[1 - side]);
            for length in 1..=own.len() {
                targets.entry(&own[..length]).or_default().insert(other.strip_suffix(&own[length..]));
            }
        }
    }
    let mut blocks = BTreeMap::new();
    for [old, new] in &pairs {
        let shortest = (1..=old.len()).find_map(|length| {
            let (from, to) = (&old[..length], new.strip_suffix(&old[length..]).filter(|to| !to.is_empty())?);
            // Two addresses without a key stand for all instances.
            let is_spelled_right =
                from.len() % 2 == 1 || from.last() != Some(&String::new()) || to.last() != Some(&String::new());
            let is_safe = !declared.contains(from)
                && !occupied.contains(to)
                && targets[0][from].len() == 1
                && targets[1][to].len() == 1;
            (is_safe && is_spelled_right).then_some((from, to))
        });
        blocks.extend([shortest.unwrap_or((old, new))]);
    }
    let block = |(from, to)| MovedBlock { from: label(from, secrets), to: label(to, secrets) };
    Some(Moves { shifted: None, blocks: blocks.into_iter().map(block).collect() })
}
