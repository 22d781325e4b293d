//! Finds what changes inside an edited block or document, so that a summary can say `image` rather than `spec`.

use std::collections::BTreeSet;

use super::default_tags::{self, key_step};
use super::model::Report;
use super::policies::is_known;
use crate::base::address::Step;
use crate::base::providers::conventions::{holds_policy, is_weighty};
use crate::explain::causes::{Cause, Causes, ChangedLeaf, Note};
use crate::redact::{Redacted, Secrets, Text};
use crate::report::diff::{self, Brief, CollectionKind, Diff, DiffAction, DiffNode, HoleFilling, MemberKey};

/// A path starts at the nearest named member, or else has this many steps at most.
const NAMED_STEPS: usize = 4;

/// One step of a path: how it is written, and whether it is a member's name.
type SpelledSteps = Vec<(String, bool)>;

/// The least comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LeafRank {
    is_in_place: bool,
    /// It is a number that only shifts because a neighbour comes or goes, such as a priority.
    is_renumbered: bool,
    is_light: bool,
    comes_or_goes: bool,
}

/// What holds for all leaves below one part of a diff.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    forces: bool,
    /// The closest list or set around them gains or loses a member.
    has_turnover: bool,
    /// The part is itself a member of a list or set, and has no name.
    is_nameless_member: bool,
}

/// `causes` with the leaves of each edited value, and with a note on each change that opens something to the internet.
pub(super) fn with_leaves(mut causes: Causes, report: &Report, secrets: &Secrets) -> Causes {
    let exposures = &report.exposures;
    for (at, (change, cause)) in report.changes.iter().zip(&mut causes.changes).enumerate() {
        let mut whole = None;
        for value in cause.iter_mut().flat_map(Cause::changed_values) {
            let is_scalar = value.sides.as_ref().is_some_and(|sides| {
                sides.iter().all(|side| side.content().is_none() && !matches!(side, Redacted::Unknown(_)))
            });
            // A policy has a summary of its own.
            if is_scalar || value.path.iter().filter_map(Step::as_key).any(|name| holds_policy(name)) {
                continue;
            }
            let whole = &*whole.get_or_insert_with(|| report.diff(change, HoleFilling::Named));
            let member = |diff, step| named_member(diff, step);
            let mut found = Vec::new();
            if let Some(diff) = value.path.iter().try_fold(whole, member) {
                visit(diff, &mut vec![(value.path.to_string(), false)], Surroundings::default(), &mut found, secrets);
            }
            found.sort_by(|(one, _), (other, _)| one.cmp(other));
            value.leaves = found.into_iter().map(|(_, leaf)| leaf).collect();
        }
        if let Some(cause) = cause {
            default_tags::add_edit(cause, change, secrets);
            let places = exposures.iter().skip(exposures.partition_point(|it| it.change.0 < at));
            let places = places.take_while(|it| it.change.0 == at).flat_map(|it| &it.openings);
            let places: BTreeSet<&str> = places.map(|opening| opening.argument).collect();
            cause.outcome_notes.extend(places.into_iter().map(|place| Note::OpensToAll { place: secrets.name(place) }));
        }
    }
    causes
}

fn named_member<'d, 'a>(diff: &'d Diff<'a>, step: &Step) -> Option<&'d Diff<'a>> {
    diff.members()
        .iter()
        .find(|member| step.as_key().is_some_and(|key| **key == *member.name()))
        .map(|member| &member.diff)
}

fn visit(
    diff: &Diff,
    steps: &mut SpelledSteps,
    around: Surroundings,
    found: &mut Vec<(LeafRank, ChangedLeaf)>,
    secrets: &Secrets,
) {
    let around = Surroundings { forces: around.forces || diff.forces, ..around };
    let rank = LeafRank { is_in_place: !around.forces, is_renumbered: false, is_light: true, comes_or_goes: false };
    match &diff.node {
        _ if diff.edit == DiffAction::Keep || diff.fold.is_some() => {}
        _ if diff.moved.is_some() => found.push((rank, ChangedLeaf::Moves(secrets.name(&spelled(steps))))),
        DiffNode::Unknown(pending) => {
            pending.preview.iter().for_each(|preview| visit(preview, steps, around, found, secrets))
        }
        // What is not known follows from another change. A zero that becomes null is the provider's way to leave it unset.
        DiffNode::WriteOnly => {}
        DiffNode::Scalar | DiffNode::Lines(_) if diff.after.is_some_and(|after| !is_known(after)) => {}
        DiffNode::Scalar if diff.after.is_none() && diff.before.is_some_and(diff::is_zero) => {}
        DiffNode::Encoded(_, inner) if !matches!(inner.node, DiffNode::Scalar) => {
            visit(inner, steps, around, found, secrets)
        }
        DiffNode::Lines(text) if let Some(Brief::Yaml { document, .. }) = &text.brief => {
            visit(document, steps, around, found, secrets)
        }
        // A map that comes or goes as a whole is told by its entries too.
        DiffNode::Collection(all)
            if diff.edit == DiffAction::Update || all.kind == CollectionKind::Map && steps.len() == 1 =>
        {
            let field = [diff.after, diff.before].into_iter().find_map(|side| diff::telling_field(side?.items()));
            let has_turnover = match all.kind {
                CollectionKind::Object | CollectionKind::Map => around.has_turnover,
                _ => all.members.iter().any(|member| comes_or_goes(&member.diff)),
            };
            for member in &all.members {
                let name =
                    member.diff.after.or(member.diff.before).and_then(|value| plain(diff::entry(value, field?)?));
                let step = match (member.key, name) {
                    (MemberKey::Name(key), _) => (key_step(key), false),
                    _ if all.members.len() == 1 && member.diff.edit == DiffAction::Update => (String::new(), false),
                    (_, Some(name)) => (format!("[{name:?}]"), true),
                    (MemberKey::Index(index), None) if member.diff.edit == DiffAction::Update => {
                        (format!("[{index}]"), false)
                    }
                    _ => (String::new(), false),
                };
                let around = Surroundings { has_turnover, is_nameless_member: step.0.is_empty(), ..around };
                steps.push(step);
                visit(&member.diff, steps, around, found, secrets);
                steps.pop();
            }
        }
        _ => {
            let key = steps.iter().rev().find_map(|(step, _)| step.strip_prefix('.')).unwrap_or_default();
            let is_light = !is_weighty(key, diff.after.and_then(plain).unwrap_or_default());
            let is_renumbered = around.has_turnover && [diff.before, diff.after].into_iter().all(is_number);
            let rank = LeafRank { is_renumbered, is_light, comes_or_goes: comes_or_goes(diff), ..rank };
            let path = secrets.name(&spelled(steps));
            let leaf = match [diff.before, diff.after].map(Option::<&Redacted>::cloned) {
                [None, Some(value)] | [Some(value), None] if around.is_nameless_member => {
                    ChangedLeaf::Member { path, value, is_added: diff.after.is_some() }
                }
                [before, after] => ChangedLeaf::Value { path, before, after },
            };
            found.push((rank, leaf));
        }
    }
}

fn comes_or_goes(diff: &Diff) -> bool {
    matches!(diff.edit, DiffAction::Create | DiffAction::Delete)
}

fn is_number(side: Option<&Redacted>) -> bool {
    matches!(side, Some(Redacted::Number(_)))
}

fn plain(value: &Redacted) -> Option<&str> {
    if let Redacted::String(Text::Plain(text)) = value { Some(text) } else { None }
}

/// `container["app"].image` for `spec[0].template[0].spec[0].container[1].image`.
fn spelled(steps: &SpelledSteps) -> String {
    let starts: Vec<usize> = (0..steps.len()).filter(|at| *at == 0 || steps[*at].0.starts_with('.')).collect();
    let named = steps.iter().rposition(|(_, is_name)| *is_name);
    let start = match named {
        Some(named) => starts.iter().copied().rfind(|start| *start < named),
        None => starts.get(starts.len().saturating_sub(NAMED_STEPS)).copied(),
    };
    let text: String = steps[start.unwrap_or(0)..].iter().map(|(step, _)| step.as_str()).collect();
    text.trim_start_matches('.').into()
}
