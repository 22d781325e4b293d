//! Turns the suspects of each change into the [`Blame`] of a report: it numbers the causes, redacts their names, and
//! says for each change what part each cause has in it and whether there may be others.

use foldhash::{HashMap, HashSet};

use super::case::Case;
use super::edited_source::EditedSource;
use super::focus::Aspect;
use super::model::{Blame, ChangeBlame, Culprit, CulpritRole, EditedLine, NoEffect, NotTraced, Outside, Share};
use super::no_effect::Unblamed;
use super::suspects::{PlacedSuspect, Suspect, Suspects, edit_ids};
use crate::eval::trial::Subject;
use crate::input::config::edits::{Edit, EditId, RENAME, Side};
use crate::input::plan::{Action, Owner};

/// `blind` are the changes and outputs that are made from something that we cannot read.
pub fn assemble(
    case: &Case,
    source: &EditedSource,
    edits: &[Edit],
    (suspects, placed): (&Suspects, &[PlacedSuspect]),
    blind: &HashSet<Owner>,
    Unblamed { mut without_effect, mut untraced }: Unblamed,
) -> Blame {
    let plan = case.context.inventory.plan;
    // A plan that leaves things out may leave out what an edit reaches. And no trial evaluates a provider's actions.
    let is_partial = plan.is_partial() || plan.plans_nothing || !case.causes.left_out.is_empty();
    if !case.trusts_source || is_partial || !plan.invocations.is_empty() {
        untraced.extend(without_effect.drain());
    }
    let blamed = suspects.iter().filter(|(subject, _)| subject.owner().is_some()).flat_map(|(_, all)| edit_ids(all));
    let mut listed = Vec::from_iter(blamed.chain(without_effect.union(&untraced).copied()).collect::<HashSet<_>>());
    listed.sort_by_key(|id| {
        let Edit { location, side, name, .. } = &edits[id.0];
        (&location.file, location.line, *side == Side::Base, name)
    });

    let has_too_many_causes = suspects.values().flatten().any(|it| *it == Suspect::Doubt(NotTraced::TooManyCauses));
    let mut blame = Blame { has_too_many_causes, ..Blame::default() };
    blame.verdicts.reserve(suspects.len());
    let mut culprits: HashMap<Suspect, Culprit> = HashMap::default();
    for id in listed {
        let edit = &edits[id.0];
        culprits.insert(Suspect::Edit(id), Culprit::Edit(blame.edits.len()));
        blame.edits.push(EditedLine {
            file: case.secrets.label(&edit.location.file),
            line: edit.location.line,
            side: edit.side,
            name: case.secrets.address(&edit.name.trim_end_matches(RENAME).trim_end_matches('.').into()),
            idle: without_effect.contains(&id).then(|| why_no_effect(source, edit, id)),
            is_untraced: untraced.contains(&id),
        });
    }
    let after_blind = case.causes.with_followers(blind.iter().filter_map(|owner| owner.as_change()));
    let changes = plan.changes().map(|(id, _)| Subject::Change(id, Aspect::Whole));
    for subject in changes.chain((0..plan.outputs.len()).map(Subject::Output)) {
        let (Some(owner), Some(all)) = (subject.owner(), suspects.get(&subject)) else { continue };
        let (mut causes, mut doubts) = (Vec::new(), Vec::new());
        for suspect in all {
            match suspect {
                Suspect::Doubt(doubt) => doubts.push(*doubt),
                // Source that is not what was planned may hide an edit.
                Suspect::Outside(Outside::Unapplied | Outside::Provider) if !case.trusts_source => {}
                Suspect::Outside(outside) if !culprits.contains_key(suspect) => {
                    culprits.insert(suspect.clone(), Culprit::Outside(blame.outside.len()));
                    blame.outside.push(outside.clone());
                    causes.push(suspect);
                }
                _ => causes.push(suspect),
            }
        }
        let action = owner.as_change().map(|id| &plan.change(id).action);
        let mut shares = shares(owner, &causes, suspects, &culprits);
        // If we cannot tell which cause forces a replacement, any may.
        if action.is_some_and(Action::replaces) && !shares.iter().any(|share| share.forces_replacement) {
            for share in &mut shares {
                share.forces_replacement = share.role == CulpritRole::Causes;
            }
        }
        // It must not be called "not from this pull request" if an edit may be hidden in a change that it follows from.
        let may_follow_hidden_edit = owner.as_change().is_some_and(|id| after_blind.contains(&id))
            && !causes.iter().any(|suspect| matches!(suspect, Suspect::Edit(_)));
        if !case.trusts_source || blind.contains(&owner) || may_follow_hidden_edit {
            doubts.push(NotTraced::UnreadSource);
        }
        // An object that is only moved or imported is explained by what does that.
        if !shares.iter().any(|share| share.role == CulpritRole::Causes || action == Some(&Action::NoOp)) {
            doubts.push(NotTraced::NoCause);
        }
        blame.verdicts.insert(owner, ChangeBlame { doubt: doubts.into_iter().min(), shares, values: Vec::new() });
    }
    let is_updated = |one: &&PlacedSuspect| plan.change(one.change).action == Action::Update;
    for PlacedSuspect { suspect, change, path } in placed.iter().filter(is_updated) {
        if let (Some(culprit), Some(verdict)) = (culprits.get(suspect), blame.verdicts.get_mut(&Owner::Change(*change)))
        {
            verdict.values.push((case.secrets.path(&path[..].into()), *culprit));
        }
    }
    blame.verdicts.values_mut().for_each(|verdict| verdict.values.sort_by(|(one, _), (other, _)| one.cmp(other)));
    blame
}

fn why_no_effect(source: &EditedSource, edit: &Edit, id: EditId) -> NoEffect {
    // A file of variables may lie anywhere, and have any name.
    let is_of_root = !edit.location.file.contains('/') || source.variables.has_edit(id);
    match edit.name.strip_prefix("var.").and_then(|name| name.split('.').next()) {
        Some(variable) if is_of_root && source.variables.overrides(variable, id) => NoEffect::Overridden,
        _ => NoEffect::Unused,
    }
}

/// The shares of the `causes` of a change, and of the edits that only move it or set a value in it.
fn shares(owner: Owner, causes: &[&Suspect], suspects: &Suspects, culprits: &HashMap<Suspect, Culprit>) -> Vec<Share> {
    // None if that aspect was not searched.
    let of_aspect = |aspect| Some(HashSet::from_iter(suspects.get(&Subject::Change(owner.as_change()?, aspect))?));
    let [forcing, outcome, policy, opening] =
        [Aspect::Forcing, Aspect::Outcome, Aspect::Policy, Aspect::Opening].map(of_aspect);
    let share = |suspect: &Suspect, role| Share {
        culprit: culprits[suspect],
        forces_replacement: forcing.as_ref().is_some_and(|all| all.contains(suspect)),
        changes_values: outcome.as_ref().is_none_or(|all| all.contains(suspect)),
        alters_policy: role != CulpritRole::Moves && policy.as_ref().is_none_or(|all| all.contains(suspect)),
        opens_to_all: opening.as_ref().is_some_and(|all| all.contains(suspect)),
        role,
    };
    let mut shares: Vec<Share> = causes.iter().map(|suspect| share(suspect, CulpritRole::Causes)).collect();
    for (aspect, role) in [(Aspect::Address, CulpritRole::Moves), (Aspect::Arguments, CulpritRole::Sets)] {
        let edits = of_aspect(aspect).into_iter().flatten().filter(|suspect| matches!(suspect, Suspect::Edit(_)));
        shares.extend(edits.filter(|edit| !causes.contains(edit)).map(|edit| share(edit, role)));
    }
    shares.sort();
    shares.dedup();
    shares
}
