//! Turns the suspects of each change into what a report says of it.

use foldhash::{HashMap, HashSet};

use super::Case;
use super::bench::Bench;
use super::culprits::SearchResults;
use super::focus::{Facet, Subject};
use super::model::{Blame, ChangeBlame, Culprit, CulpritRole, EditedLine, NoEffect, NotTraced, Outside, Share};
use super::suspects::{Suspect, Suspects, edit_ids};
use crate::base::threads::locked;
use crate::input::config::edits::{Edit, EditId, RENAME, Side};
use crate::input::plan::{Action, Owner};

pub fn assemble(case: &Case, bench: &Bench, SearchResults { suspects, blind, unblamed }: SearchResults) -> Blame {
    let (plan, edits) = (case.context.inventory.plan, &locked(&bench.versions.edits).all);
    // A plan that leaves things out may leave out what an edit reaches.
    let is_partial = plan.is_partial() || plan.plans_nothing;
    let mut idle: HashSet<EditId> = unblamed.idle.into_iter().collect();
    let mut untraced: HashSet<EditId> = unblamed.untraced.into_iter().collect();
    // No trial evaluates what a provider action is given.
    if !case.trusts_source || is_partial || !case.causes.left_out.is_empty() || !plan.invocations.is_empty() {
        untraced.extend(idle.drain());
    }
    let named = suspects.iter().filter(|(subject, _)| subject.owner().is_some()).flat_map(|(_, all)| edit_ids(all));
    let mut listed: Vec<EditId> =
        named.chain(idle.union(&untraced).copied()).collect::<HashSet<_>>().into_iter().collect();
    listed.sort_by_key(|id| {
        let Edit { location, side, name, .. } = &edits[id.0];
        (&location.file, location.line, *side == Side::Base, name)
    });

    let line = |id: &EditId| {
        let edit = &edits[id.0];
        EditedLine {
            file: case.secrets.label(&edit.location.file),
            line: edit.location.line,
            side: edit.side,
            name: case.secrets.address(&edit.name.trim_end_matches(RENAME).trim_end_matches('.').into()),
            idle: idle.contains(id).then(|| why_idle(bench, edit, *id)),
            is_untraced: untraced.contains(id),
        }
    };
    let mut blame = Blame { edits: listed.iter().map(line).collect(), ..Blame::default() };
    let mut positions: HashMap<&Suspect, Culprit> = HashMap::default();
    let listed: Vec<Suspect> = listed.into_iter().map(Suspect::Edit).collect();
    positions.extend(listed.iter().zip((0..).map(Culprit::Edit)));
    let changes = plan.changes().map(|(id, _)| Subject::Change(id, Facet::Whole));
    for subject in changes.chain((0..plan.outputs.len()).map(Subject::Output)) {
        let Some((owner, all)) = subject.owner().zip(suspects.get(&subject)) else { continue };
        let causes = all.iter().filter(|suspect| match suspect {
            // Source that is not what was planned may hide an edit.
            Suspect::Outside(Outside::Unapplied | Outside::Provider) => case.trusts_source,
            Suspect::Unnamed(_) => false,
            _ => true,
        });
        let culprit = |suspect| {
            *positions.entry(suspect).or_insert_with(|| {
                blame.outside.extend(if let Suspect::Outside(it) = suspect { Some(it.clone()) } else { None });
                Culprit::Outside(blame.outside.len() - 1)
            })
        };
        let action = owner.as_change().map(|id| &plan.change(id).action);
        let mut shares = shares(owner, causes.collect(), &suspects, culprit);
        // If we cannot tell which of them forces it, any may.
        if action.is_some_and(Action::replaces) && !shares.iter().any(|share| share.forces_replacement) {
            shares.iter_mut().for_each(|share| share.forces_replacement = share.role == CulpritRole::Causes);
        }
        let is_explained =
            shares.iter().any(|share| action == Some(&Action::NoOp) || share.role == CulpritRole::Causes);
        let doubt = if !case.trusts_source || blind.contains(&owner) {
            Some(NotTraced::UnreadSource)
        } else {
            let doubts = all.iter().filter_map(|it| if let Suspect::Unnamed(doubt) = it { Some(*doubt) } else { None });
            doubts.min().or(if is_explained { None } else { Some(NotTraced::NoCause) })
        };
        blame.verdicts.insert(owner, ChangeBlame { doubt, shares });
    }
    blame
}

fn why_idle(bench: &Bench, edit: &Edit, id: EditId) -> NoEffect {
    // A file of variables may lie anywhere, and have any name.
    let is_of_root = !edit.location.file.contains('/') || bench.source.variables.has_edit(id);
    let variable = edit.name.strip_prefix("var.").filter(|_| is_of_root).and_then(|name| name.split('.').next());
    if variable.is_some_and(|name| bench.source.variables.overrides(name, id)) {
        NoEffect::Overridden
    } else {
        NoEffect::Unused
    }
}

/// Those of `causes`, and of the edits that have a lesser part in the change.
fn shares<'a>(
    owner: Owner,
    causes: Vec<&'a Suspect>,
    suspects: &'a Suspects,
    mut culprit: impl FnMut(&'a Suspect) -> Culprit,
) -> Vec<Share> {
    let of_facet = |facet| owner.as_change().and_then(|id| suspects.get(&Subject::Change(id, facet)));
    let has = |facet, suspect| of_facet(facet).map(|all| all.contains(suspect));
    let lesser = [(Facet::Address, CulpritRole::Moves), (Facet::Arguments, CulpritRole::Sets)].into_iter().flat_map(
        |(facet, role)| {
            let edits = of_facet(facet).into_iter().flatten().filter(|suspect| matches!(suspect, Suspect::Edit(_)));
            edits.filter(|edit| !causes.contains(edit)).map(move |edit| (edit, role))
        },
    );
    let share = |(suspect, role)| Share {
        culprit: culprit(suspect),
        forces_replacement: has(Facet::Forcing, suspect).unwrap_or(false),
        changes_values: has(Facet::Outcome, suspect).unwrap_or(true),
        alters_policy: role != CulpritRole::Moves && has(Facet::Policy, suspect).unwrap_or(true),
        opens_to_all: has(Facet::Opening, suspect).unwrap_or(false),
        role,
    };
    let mut shares: Vec<Share> =
        causes.iter().map(|suspect| (*suspect, CulpritRole::Causes)).chain(lesser).map(share).collect();
    shares.sort();
    shares.dedup();
    shares
}
