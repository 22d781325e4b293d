//! Compares what the rules of one object let in from the internet, before and after.
//!
//! The rules cut all possible requests into cells, within each of which every rule matches or none does. One request
//! from each cell is put to both sets of rules.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use wildmatch::WildMatch;

use super::limits::MAX_MATCHES;
use super::targets::{GuardedObject, PlacedRule};
use crate::base::address::Str;
use crate::base::providers::exposure::{ALL_PORTS, Door, RuleSource, TrafficRule};

struct TrafficRequest<'a> {
    door: RequestedDoor<'a>,
    address: u128,
    /// None for a machine that no rule singles out.
    scope: Option<&'a Str>,
}

#[derive(Clone, Copy)]
enum RequestedDoor<'a> {
    /// None for a protocol that no rule names.
    Port(Option<&'a Str>, u32),
    Other(&'a Door),
}

/// The rules that let something new in, each with the rule of the change that is responsible for it, and then the rules
/// of which we cannot tell.
pub fn compare(target: &GuardedObject) -> (Vec<(&PlacedRule, TrafficRule)>, Vec<&PlacedRule>) {
    let [before, after] =
        [&target.before, &target.after].map(|all| Vec::from_iter(all.iter().filter(|it| it.rule.may_reach_internet())));
    let [old, new]: [HashSet<TrafficRule>; 2] =
        [&before, &after].map(|all| all.iter().map(|it| it.rule.effect()).collect());
    let wide_open =
        Vec::from_iter(old.iter().filter(|it| matches!(&it.door, Door::Ports(_, ports) if *ports == ALL_PORTS)));
    let had_denial = old.iter().any(|rule| rule.denies);
    let was_open = |rule: &TrafficRule| {
        !rule.is_readable() && !had_denial && wide_open.iter().any(|old| old.allows_any_ports_of(rule))
    };
    let is_new = |rule: &TrafficRule| (!old.contains(&rule.effect()) || rule.has_unknown_part()) && !was_open(rule);
    let added = after.iter().filter(|it| !it.rule.denies && is_new(&it.rule));
    let lifted = before.iter().filter(|it| it.rule.denies && !new.contains(&it.rule.effect()));
    let suspects: Vec<&PlacedRule> = added.chain(lifted).copied().filter(|it| it.is_pending).collect();
    if suspects.is_empty() {
        return Default::default();
    }
    let [before, after] = [before, after].map(in_order);
    let Some(requests) = requests(&before, &after) else { return (Vec::new(), suspects) };
    let mut widened: BTreeMap<usize, &PlacedRule> = BTreeMap::new();
    for request in requests {
        let decide = |rules: &[&PlacedRule]| rules.iter().position(|placed| matches(&placed.rule, &request));
        let Some(at) = decide(&after).filter(|at| !after[*at].rule.denies) else { continue };
        let responsible = match decide(&before).map(|old| before[old]) {
            Some(old) if !old.rule.denies => continue,
            Some(denial) if old.contains(&after[at].rule.effect()) && denial.is_pending => denial,
            _ => after[at],
        };
        widened.entry(at).or_insert(responsible);
    }
    let mut widened: Vec<_> = widened.into_iter().map(|(at, placed)| (placed, after[at].rule.clone())).collect();
    // Unknown ports that are open to every address are open all the same.
    let is_open = |it: &&PlacedRule| !it.rule.denies && matches!(it.rule.source, RuleSource::Addresses(_));
    let (open, unread): (Vec<_>, Vec<_>) =
        suspects.into_iter().filter(|it| !it.rule.is_readable()).partition(|it| is_open(it) && old.is_empty());
    widened.extend(open.into_iter().map(|placed| (placed, placed.rule.clone())));
    (widened, unread)
}

/// The readable ones, in the order in which they decide.
fn in_order(mut rules: Vec<&PlacedRule>) -> Vec<&PlacedRule> {
    rules.retain(|placed| placed.rule.is_readable());
    rules.sort_by_key(|placed| (placed.rule.priority, !placed.rule.denies, !placed.is_pending));
    rules
}

/// None past the limit.
fn requests<'a>(
    before: &[&'a PlacedRule],
    after: &[&'a PlacedRule],
) -> Option<impl Iterator<Item = TrafficRequest<'a>> + use<'a>> {
    let (mut protocols, mut scopes) = (BTreeSet::from([None]), BTreeSet::from([None]));
    let (mut ports, mut addresses, mut others) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for rule in before.iter().chain(after).map(|placed| &placed.rule) {
        match &rule.door {
            Door::Ports(protocol, range) => {
                protocols.insert(protocol.as_ref());
                ports.extend([*range.start(), range.end().saturating_add(1)]);
            }
            other => others.push(RequestedDoor::Other(other)),
        }
        if let RuleSource::Addresses(range) = &rule.source {
            addresses.extend([*range.numbers.start(), range.numbers.end() + 1]);
        }
        scopes.insert(rule.scope.as_ref());
    }
    let sizes =
        [protocols.len() * ports.len() + others.len(), addresses.len(), scopes.len(), before.len() + after.len()];
    if sizes.into_iter().fold(1, usize::saturating_mul) > MAX_MATCHES {
        return None;
    }
    let doors = protocols.iter().flat_map(|protocol| ports.iter().map(|port| RequestedDoor::Port(*protocol, *port)));
    let doors: Vec<_> = doors.chain(others).collect();
    let origins: Vec<_> = addresses.iter().flat_map(|address| scopes.iter().map(|scope| (*address, *scope))).collect();
    let cells = doors.len() * origins.len();
    Some((0..cells).map(move |at| {
        let (address, scope) = origins[at % origins.len()];
        TrafficRequest { door: doors[at / origins.len()], address, scope }
    }))
}

fn matches(rule: &TrafficRule, request: &TrafficRequest) -> bool {
    let has_door = match (&rule.door, request.door) {
        (Door::Ports(own, ports), RequestedDoor::Port(protocol, port)) => {
            (own.is_none() || own.as_ref() == protocol) && ports.contains(&port)
        }
        (Door::Public(own, pattern), RequestedDoor::Other(Door::Public(its, action))) => {
            own == its && covers(pattern, action)
        }
        (own, RequestedDoor::Other(door)) => own == door,
        _ => false,
    };
    has_door
        && matches!(&rule.source, RuleSource::Addresses(range) if range.numbers.contains(&request.address))
        && rule.scope.as_ref().is_none_or(|own| covers(own, request.scope.map_or("\0", |scope| scope)))
}

fn covers(pattern: &str, text: &str) -> bool {
    pattern == text || pattern.contains('*') && WildMatch::new(pattern).matches(text)
}
