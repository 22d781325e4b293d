//! Finds what changes inside an edited block or document, so that a summary can say `image` rather than `spec`.

use foldhash::HashMap;

use super::change::Change;
use super::limits::MAX_SIBLINGS;
use super::model::Report;
use super::policies::is_known;
use crate::base::address::{Step, is_identifier};
use crate::base::providers::about_type;
use crate::base::providers::conventions::{holds_policy, is_weighty};
use crate::explain::causes::{Cause, Causes, ChangedLeaf, Note, OwnCause};
use crate::redact::{Label, Redacted, Secrets, Text};
use crate::report::diff::{self, Brief, Diff, DiffAction, DiffNode, HoleFilling, MemberKey};

/// A path starts at the nearest named member, or else has this many steps at most.
const NAMED_STEPS: usize = 4;

/// One step of a path: how it is written, and whether it is a member's name.
type SpelledSteps = Vec<(String, bool)>;

/// `causes` with the leaves of each edited value, and with a note where one of them lets in every address.
pub(super) fn with_leaves(mut causes: Causes, report: &Report, secrets: &Secrets) -> Causes {
    let mut siblings = None;
    for (change, cause) in report.changes.iter().zip(&mut causes.changes) {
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
                visit(diff, &mut vec![(value.path.to_string(), false)], false, &mut found, secrets);
            }
            found.sort_by_key(|(rank, _)| *rank);
            value.leaves = found.into_iter().map(|(_, leaf)| leaf).collect();
        }
        let Some(cause) = cause else { continue };
        let opened = openings(change, &cause.edits, secrets);
        if !opened.is_empty() && !is_shifted(change, siblings.get_or_insert_with(|| by_resource(&report.changes))) {
            cause.notes.splice(..0, opened);
        }
    }
    causes
}

type SiblingChanges<'a> = HashMap<(Option<&'a Label>, &'a Label, &'a Label), Vec<&'a Change>>;

/// The changes of the instances of each resource.
fn by_resource(changes: &[Change]) -> SiblingChanges<'_> {
    let mut siblings = SiblingChanges::default();
    for change in changes.iter().filter(|change| change.key.is_some() && change.action.is_pending()) {
        siblings.entry((change.module.as_ref(), &change.type_name, &change.name)).or_default().push(change);
    }
    siblings
}

/// Whether it only takes over the old values of another instance, as all do when a list behind a `count` loses a member.
fn is_shifted(change: &Change, siblings: &SiblingChanges) -> bool {
    let was_alike = |other: &&Change| {
        let was = |name| diff::entry(&other.before, name);
        change.after.entries().iter().all(|(name, new)| match was(name) {
            Some(old) if is_known(new) => old == new || is_blank(old) && is_blank(new),
            // What the provider fills in says nothing of the rule, but an argument that is not known may hold anything.
            Some(_) => !change
                .replace_paths
                .iter()
                .any(|path| path.first().and_then(Step::as_key).is_some_and(|it| **it == **name)),
            None => false,
        })
    };
    let all = siblings.get(&(change.module.as_ref(), &change.type_name, &change.name));
    all.into_iter().flatten().take(MAX_SIBLINGS).filter(|other| other.address != change.address).any(was_alike)
}

fn is_blank(value: &Redacted) -> bool {
    matches!(value, Redacted::Null) || plain(value) == Some("")
}

fn openings(change: &Change, edits: &[OwnCause], secrets: &Secrets) -> Vec<Note> {
    let text_of = |name: &str| plain(&change.after.entries().iter().find(|(key, _)| **key == *name)?.1);
    let mut found = Vec::new();
    for edit in edits {
        let OwnCause::Value { value, .. } = edit else { continue };
        let (knowledge, argument) =
            (about_type(change.mode, &change.type_name), value.path.first().and_then(Step::as_key));
        let is_open = |text: &str| argument.is_some_and(|it| knowledge.admits_all(it, text, text_of));
        let admits = |side: Option<&Redacted>| side.is_some_and(|side| has_text(side, &is_open));
        let whole = if value.leaves.is_empty() { value.sides.as_ref() } else { None };
        let whole = whole.map(|[before, after]| (secrets.name(&value.path.to_string()), Some(before), Some(after)));
        let leaves = value.leaves.iter().filter_map(|leaf| match leaf {
            ChangedLeaf::Value { path, before, after } => Some((path.clone(), before.as_ref(), after.as_ref())),
            ChangedLeaf::Moves(_) => None,
        });
        let opened = whole.into_iter().chain(leaves).filter(|(_, before, after)| admits(*after) && !admits(*before));
        found.extend(opened.map(|(place, ..)| Note::OpensToAll { place }));
    }
    found
}

fn has_text(value: &Redacted, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    let mut parts = value.items().iter().chain(value.entries().iter().map(|(_, part)| part));
    plain(value).is_some_and(is_wanted) || parts.any(|part| has_text(part, is_wanted))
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
    forces: bool,
    found: &mut Vec<([bool; 3], ChangedLeaf)>,
    secrets: &Secrets,
) {
    let forces = forces || diff.forces;
    match &diff.node {
        _ if diff.edit == DiffAction::Keep || diff.fold.is_some() => {}
        _ if diff.moved.is_some() => {
            found.push(([!forces, true, false], ChangedLeaf::Moves(secrets.name(&spelled(steps)))))
        }
        DiffNode::Unknown(pending) => {
            pending.preview.iter().for_each(|preview| visit(preview, steps, forces, found, secrets))
        }
        // What is not known follows from another change. A zero that becomes null is the provider's way to leave it unset.
        DiffNode::WriteOnly => {}
        DiffNode::Scalar | DiffNode::Lines(_) if diff.after.is_some_and(|after| !is_known(after)) => {}
        DiffNode::Scalar if diff.after.is_none() && diff.before.is_some_and(diff::is_zero) => {}
        DiffNode::Encoded(_, inner) if !matches!(inner.node, DiffNode::Scalar) => {
            visit(inner, steps, forces, found, secrets)
        }
        DiffNode::Lines(text) if let Some(Brief::Yaml { document, .. }) = &text.brief => {
            visit(document, steps, forces, found, secrets)
        }
        DiffNode::Collection(all) if diff.edit == DiffAction::Update => {
            let field = diff.after.and_then(|after| diff::telling_field(after.items()));
            for member in &all.members {
                let name =
                    member.diff.after.or(member.diff.before).and_then(|value| plain(diff::entry(value, field?)?));
                let step = match (member.key, name) {
                    (MemberKey::Name(key), _) if is_identifier(key) => (format!(".{key}"), false),
                    (MemberKey::Name(key), _) => (format!("[{:?}]", &**key), false),
                    _ if all.members.len() == 1 && member.diff.edit == DiffAction::Update => (String::new(), false),
                    (_, Some(name)) => (format!("[{name:?}]"), true),
                    (MemberKey::Index(index), None) if member.diff.edit == DiffAction::Update => {
                        (format!("[{index}]"), false)
                    }
                    _ => (String::new(), false),
                };
                steps.push(step);
                visit(&member.diff, steps, forces, found, secrets);
                steps.pop();
            }
        }
        _ => {
            let key = steps.iter().rev().find_map(|(step, _)| step.strip_prefix('.')).unwrap_or_default();
            let is_weighty = is_weighty(key, diff.after.and_then(plain).unwrap_or_default());
            let (path, [before, after]) =
                (secrets.name(&spelled(steps)), [diff.before, diff.after].map(Option::<&Redacted>::cloned));
            found.push((
                [!forces, !is_weighty, diff.edit != DiffAction::Update],
                ChangedLeaf::Value { path, before, after },
            ));
        }
    }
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
