//! Chooses what the explained view of a resource folds into a count. Nothing that has a part in
//! forcing a replacement is folded.
//!
//! To add a kind of fold, add a variant to `Fold` in `diff/tree.rs`, set it here, and word it in
//! `render/layout/tally.rs`. The JSON ignores folds.

use super::change::Change;
use super::model::Report;
use crate::base::providers::conventions::{NAMES, is_address};
use crate::base::providers::{self, Knowledge};
use crate::explain::trace::OriginKind;
use crate::redact::{Redacted, Text};
use crate::report::diff::{self, Diff, DiffAction, DiffNode, DiffSide, Fold, MemberDiff, MemberKey, Style};

/// A resource shows this many of the provider's own unknowns, or else folds them.
const MAX_PROVIDER_UNKNOWNS: usize = 3;
/// The provider's copy of a longer argument is always folded.
const MAX_COPY_BYTES: usize = 100;

pub(super) fn apply(report: &Report, change: &Change, resource: &mut Diff) {
    fold_mirrors(&providers::about_type(change.mode, &change.type_name), resource.members_mut());
    fold_filled_members(report, resource);
    if room_after_provider_unknowns(report, resource, MAX_PROVIDER_UNKNOWNS).is_none() {
        fold_provider_unknowns(report, resource, 1);
    }
    for member in resource.members_mut() {
        // The legacy SDK reads an unset number or flag back as zero, and plans the new object without it.
        let is_unset = member.diff.after.is_none() && member.diff.before.is_some_and(diff::is_zero);
        if change.action.replaces() && is_unset && !member.diff.decisive {
            member.diff.fold = member.diff.fold.or(Some(Fold::Blank));
        }
        // Such as `terraform_data.output` or Helm's `metadata`, whose old value would fill the screen as if removed.
        if let DiffNode::Unknown(pending) = &member.diff.node
            && pending
                .old
                .as_ref()
                .is_some_and(|old| !matches!(old.node, DiffNode::Scalar) || pending.preview.is_some() && is_long(old))
        {
            member.diff.fold = member.diff.fold.or(provider_fold(report, member));
        }
    }
}

/// Whether the folded diff shows a difference other than the provider's own unknown values.
pub(super) fn shows_difference(report: &Report, diff: &Diff) -> bool {
    diff.members().iter().filter(|it| it.diff.edit != DiffAction::Keep && it.diff.fold.is_none()).any(|member| {
        let Diff { edit, moved, node, .. } = &member.diff;
        match node {
            DiffNode::Collection(_) if *edit == DiffAction::Update && moved.is_none() => {
                shows_difference(report, &member.diff)
            }
            _ => provider_fold(report, member).is_none(),
        }
    })
}

/// The provider's unknown values stay folded: a note names them where they are all that differs.
pub(super) fn unfold_blanks(diff: &mut Diff) {
    diff.fold.take_if(|fold| matches!(fold, Fold::Blank | Fold::Filled));
    diff.members_mut().iter_mut().for_each(|member| unfold_blanks(&mut member.diff));
}

fn is_long(scalar: &Diff) -> bool {
    matches!(scalar.before.and_then(diff::as_text), Some(Text::Plain(text)) if text.len() > MAX_COPY_BYTES)
}

fn fold_mirrors(knowledge: &Knowledge, members: &mut [MemberDiff]) {
    for (copy, argument) in knowledge.repeats() {
        let position = |name: &str| members.binary_search_by(|member| member.name().cmp(name)).ok();
        let Some((at, model)) = position(copy).zip(position(argument)) else { continue };
        let model = [members[model].diff.before, members[model].diff.after];
        fold_repeats(&mut members[at].diff, model);
    }
}

/// Folds each part of a copy, such as all tags, that changes just as the same part of the argument that it copies.
fn fold_repeats(mirror: &mut Diff, [before, after]: [DiffSide; 2]) {
    if mirror.edit == DiffAction::Keep || mirror.fold.is_some() || mirror.decisive || mirror.moved.is_some() {
        return;
    }
    let is_unknown = |side: DiffSide| matches!(side, Some(Redacted::Unknown(_)));
    if is_unknown(mirror.after) && is_unknown(after) || (mirror.before, mirror.after) == (before, after) {
        mirror.fold = Some(Fold::Mirror);
        return;
    }
    for member in mirror.members_mut() {
        let part = [before, after].map(|side| match member.key {
            MemberKey::Name(name) => diff::entry(side?, name),
            MemberKey::Index(index) => side?.items().get(index),
        });
        // A member that comes or goes has one side, and its index says nothing of the other.
        let part = match (member.key, member.diff.edit) {
            (MemberKey::Index(_), DiffAction::Create) if !holds(before, part[1]) => [None, part[1]],
            (MemberKey::Index(_), DiffAction::Delete) if !holds(after, part[0]) => [part[0], None],
            _ => part,
        };
        fold_repeats(&mut member.diff, part);
    }
    let mut changed = mirror.members().iter().filter(|member| member.diff.edit != DiffAction::Keep).peekable();
    if changed.peek().is_some() && changed.all(|member| member.diff.fold == Some(Fold::Mirror)) {
        mirror.fold = Some(Fold::Mirror);
    }
}

fn holds(sequence: DiffSide, member: DiffSide) -> bool {
    sequence.zip(member).is_some_and(|(sequence, member)| sequence.items().contains(member))
}

/// When one block of a set changes, the legacy SDK plans all of them anew: their ids become unknown, and an unset
/// flag turns from false to null.
fn fold_filled_members(report: &Report, diff: &mut Diff) {
    if diff.edit != DiffAction::Update {
        return;
    }
    let is_among_others = matches!(&diff.node, DiffNode::Collection(all) if all.style == Style::Block)
        && diff
            .members()
            .iter()
            .any(|member| matches!(member.key, MemberKey::Index(_)) && !is_only_filled(report, member));
    for member in diff.members_mut().iter_mut().filter(|member| member.diff.edit == DiffAction::Update) {
        match is_among_others && member.diff.fold.is_none() && is_only_filled(report, member) {
            true => member.diff.fold = Some(Fold::Filled),
            false => fold_filled_members(report, &mut member.diff),
        }
    }
}

fn is_only_filled(report: &Report, member: &MemberDiff) -> bool {
    let diff = &member.diff;
    match &diff.node {
        _ if diff.edit == DiffAction::Keep || diff.fold == Some(Fold::Blank) => true,
        _ if diff.decisive || diff.moved.is_some() => false,
        DiffNode::Scalar => diff.after.is_none() && diff.before.is_some_and(diff::is_zero),
        DiffNode::Collection(all) => {
            diff.edit == DiffAction::Update
                && all.members.iter().all(|inner| {
                    // In a map or a list, a false that goes is an entry that goes.
                    (all.style == Style::Block || inner.diff.edit == DiffAction::Keep) && is_only_filled(report, inner)
                })
        }
        _ => provider_fold(report, member).is_some(),
    }
}

/// `room`, less one for each of the provider's unknown values. None if there are more of those.
fn room_after_provider_unknowns(report: &Report, diff: &Diff, room: usize) -> Option<usize> {
    diff.members().iter().try_fold(room, |room, member| match provider_fold(report, member) {
        Some(_) => room.checked_sub(1),
        None => room_after_provider_unknowns(report, &member.diff, room),
    })
}

/// Folds wherever at least `least` stand together: in a nested block, a count of one saves nothing.
fn fold_provider_unknowns(report: &Report, diff: &mut Diff, least: usize) {
    let members = diff.members_mut();
    let is_worthwhile =
        members.iter().filter(|member| provider_fold(report, member).is_some()).nth(least - 1).is_some();
    for member in members {
        // The old id tells which object is replaced.
        let names_the_object = member.diff.before.is_some() && member.name() == "id";
        match provider_fold(report, member) {
            Some(fold) if is_worthwhile && !names_the_object => member.diff.fold = Some(fold),
            _ if member.diff.members().is_empty() => {}
            _ => fold_provider_unknowns(report, &mut member.diff, 2),
        }
    }
}

fn provider_fold(report: &Report, member: &MemberDiff) -> Option<Fold> {
    let diff = &member.diff;
    let is_foldable = matches!(diff.node, DiffNode::Unknown(_)) && !diff.decisive && diff.fold.is_none();
    if !is_foldable || member.name().is_empty() {
        return None;
    }
    let origin = report.origin(*diff.unknowns().first()?)?;
    // The provider's copy of an argument loses nothing that the argument does not show.
    let stays = || {
        origin.preview.is_some() && !is_address(member.name())
            || report.forecast_of(diff).is_some_and(|forecast| forecast.is_same())
    };
    let is_name =
        |old: &Redacted| NAMES.contains(&member.name()) && diff::as_text(old).is_some() && !diff::is_default(old);
    let is_lost = diff.before.is_some_and(|old| is_name(old) || holds_address(member.name(), old)) && !stays();
    (origin.kind == OriginKind::Provider && !is_lost).then_some(if origin.certain {
        Fold::Provider
    } else {
        Fold::LikelyProvider
    })
}

fn holds_address(name: &str, value: &Redacted) -> bool {
    match value {
        Redacted::String(_) => is_address(name) && !diff::is_default(value),
        _ => {
            value.items().iter().any(|item| holds_address(name, item))
                || value.entries().iter().any(|(key, child)| holds_address(key, child))
        }
    }
}
