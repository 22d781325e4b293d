//! Chooses what the explained view of a resource folds into a count. Nothing that has a part in
//! forcing a replacement is folded.

use foldhash::HashSet;

use super::change::Change;
use super::model::Report;
use crate::diff::{self, Diff, Edit, Fold, Member, Node, Side};
use crate::plan::{Action, Owner};
use crate::providers::{self, Knowledge, Mirror};
use crate::redact::Redacted;
use crate::trace::{Kind, Unknown};
use crate::value::ChangeId;

/// A resource shows this many of the provider's own unknowns, or else folds them.
const MAX_PROVIDER_UNKNOWNS: usize = 3;

pub(super) fn apply(report: &Report, change: &Change, resource: &mut Diff) {
    fold_mirrors(&providers::about_type(change.mode, &change.type_name), resource.members_mut());
    if count_provider_unknowns(report, resource) > MAX_PROVIDER_UNKNOWNS {
        fold_provider_unknowns(report, resource, 1);
    }
    for member in resource.members_mut() {
        // Such as `terraform_data.output`, which would show as removed what `input` shows as kept.
        if let Node::Unknown(pending) = &member.diff.node
            && pending.preview.is_some()
            && pending.old.as_ref().is_some_and(|old| !matches!(old.node, Node::Scalar))
        {
            member.diff.fold = member.diff.fold.or(provider_fold(report, member));
        }
    }
    if is_previewed_read(report, resource) {
        let blocks = resource.members_mut().iter_mut().filter(|member| member.is_block);
        for block in blocks.flat_map(|member| member.diff.members_mut()) {
            block.diff.fold = Some(Fold::Previewed);
        }
    }
}

/// The deferred reads with a previewed result that some other preview is made from.
pub(super) fn previewed_reads(unknowns: &[Unknown], changes: &[Change]) -> HashSet<ChangeId> {
    let is_read = |id: ChangeId| changes.get(id.0).is_some_and(|change| change.action == Action::Read);
    let has_preview = |unknown: &Unknown| unknown.origin.preview.is_some();
    let users =
        unknowns.iter().filter(|one| has_preview(one) && matches!(one.owner, Owner::Change(id) if !is_read(id)));
    let sources = users
        .filter_map(|user| Some(&user.origin.sources.first().filter(|_| user.origin.sources.len() == 1)?.attribute));
    let previewed = sources.filter(|source| source.unknown.and_then(|id| unknowns.get(id.0)).is_some_and(has_preview));
    previewed.map(|source| source.change).filter(|id| is_read(*id)).collect()
}

fn is_previewed_read(report: &Report, resource: &Diff) -> bool {
    let unknown = resource.members().iter().find_map(|member| report.unknowns.get(member.diff.unknowns().first()?.0));
    unknown.is_some_and(|one| matches!(one.owner, Owner::Change(id) if report.previewed_reads.contains(&id)))
}

fn fold_mirrors(knowledge: &Knowledge, members: &mut [Member]) {
    for Mirror { argument, copy, .. } in knowledge.mirrors().filter(|mirror| mirror.merged) {
        let position = |name: &str| members.binary_search_by(|member| member.name().cmp(name)).ok();
        let Some((at, model)) = position(copy).zip(position(argument)) else { continue };
        let model = [members[model].diff.before, members[model].diff.after];
        let diff = &mut members[at].diff;
        if diff.edit == Edit::Keep || diff.fold.is_some() || diff.decisive {
            continue;
        }
        let is_repeated = |entry: &Member| repeats(&entry.diff, model.map(|side| diff::entry(side?, entry.name())));
        let mut changed = diff.members().iter().filter(|entry| entry.diff.edit != Edit::Keep).peekable();
        if repeats(diff, model) || changed.peek().is_some() && changed.all(is_repeated) {
            diff.fold = Some(Fold::Mirror(argument));
            continue;
        }
        for entry in diff.members_mut().iter_mut().filter(|entry| entry.diff.edit != Edit::Keep && is_repeated(entry)) {
            entry.diff.fold = Some(Fold::Mirror(argument));
        }
    }
}

/// Whether `mirror` shows no difference that the two sides of its model do not.
fn repeats(mirror: &Diff, [before, after]: [Side; 2]) -> bool {
    let is_unknown = |side: Side| matches!(side, Some(Redacted::Unknown(_)));
    is_unknown(mirror.after) && is_unknown(after) || (mirror.before, mirror.after) == (before, after)
}

fn count_provider_unknowns(report: &Report, diff: &Diff) -> usize {
    let count = |member: &Member| match provider_fold(report, member) {
        Some(_) => 1,
        None => count_provider_unknowns(report, &member.diff),
    };
    diff.members().iter().map(count).sum()
}

/// Folds wherever at least `least` stand together: in a nested block, a count of one saves nothing.
fn fold_provider_unknowns(report: &Report, diff: &mut Diff, least: usize) {
    let members = diff.members_mut();
    let is_worthwhile = members.iter().filter(|member| provider_fold(report, member).is_some()).count() >= least;
    for member in members {
        // The old id tells which object is replaced.
        let names_the_object = member.name() == "id" && member.diff.before.is_some();
        match provider_fold(report, member) {
            Some(fold) if is_worthwhile && !names_the_object => member.diff.fold = Some(fold),
            _ => fold_provider_unknowns(report, &mut member.diff, 2),
        }
    }
}

fn provider_fold(report: &Report, member: &Member) -> Option<Fold> {
    let diff = &member.diff;
    let is_foldable = matches!(diff.node, Node::Unknown(_)) && !diff.decisive && diff.fold.is_none();
    let origin = report.origin(*diff.unknowns().first().filter(|_| is_foldable && !member.name().is_empty())?)?;
    (origin.kind == Kind::Provider).then_some(if origin.certain { Fold::Provider } else { Fold::LikelyProvider })
}
