//! Names the edited lines behind each change, and the changes that no edit caused.
//!
//! The source is evaluated with some of its edits undone. An edit is behind a change if undoing it alters what that
//! change rests on. What is left over when all are undone comes from outside, or from a new version.

mod bench;
mod culprits;
mod definitions;
mod existence;
mod files;
mod focus;
mod grants;
mod idle;
mod measure;
mod model;
mod named_files;
mod outside;
mod probe;
mod refactorings;
mod search;
mod settings;
mod sieve;
mod source;
mod trial;
mod unit;
mod variables;

use foldhash::{HashMap, HashSet};

pub use definitions::{Definition, Definitions};
pub use model::{Blame, Culprit, Idle, Line, Outside, Repository, Role, Share, Verdict};
pub use probe::{Reach, reach};
pub use unit::UnitPlace;

use crate::address::Str;
use crate::causes::Causes;
use crate::config::edits::{EditId, Side};
use crate::eval::{Context, Files};
use crate::forecast::Forecasts;
use crate::notice::Notice;
use crate::plan::Action;
use crate::redact::Secrets;
use crate::threads::locked;
use bench::Bench;
use culprits::Findings;
use files::Versions;
use focus::{Facet, Subject};
use outside::{Suspect, edit_ids};
use source::Source;

/// The previous version of the root module, and of all around it.
pub struct Base {
    pub name: String,
    pub files: Box<dyn Files>,
    pub repository: Option<Repository>,
}

/// What blame needs of a plan's analysis.
pub struct Case<'a> {
    pub context: Context<'a>,
    pub causes: &'a Causes,
    pub forecasts: &'a Forecasts,
    pub secrets: &'a Secrets,
    /// The files that were given to `-var-file`, from the root module.
    pub var_files: &'a [Str],
    pub unit: Option<&'a UnitPlace>,
    /// The source is what was planned, as far as we can tell.
    pub trusts_source: bool,
}

/// There is no blame if the two versions cannot be compared at all.
pub fn blame(case: &Case, base: &Base) -> (Option<Blame>, Option<Notice>) {
    let (context, plan) = (case.context, case.context.inventory.plan);
    let Some(head) = context.files.filter(|_| context.root.has_source_code) else {
        return (None, Some(Notice::NoHead));
    };
    let versions = Versions::new(&*base.files, head);
    let source = Source::new(plan, context.root, &versions, case.var_files, case.unit);
    let faults = source
        .faults
        .iter()
        .map(|(side, fault)| if *side == Side::Base { format!("its {fault}") } else { fault.to_string() });
    let missing = source.missing.iter().map(|dir| {
        if **dir == *"." { "it has no such root module".into() } else { format!("it has no module in {dir}") }
    });
    let of_unit = source.variables.unit.iter().flat_map(|unit| unit.problems(&versions));
    let problems: Vec<String> = missing.chain(faults).chain(of_unit).collect();
    // What cannot be compared may hold any edit, so nothing could be said to come from outside.
    if !problems.is_empty() {
        return (None, Some(Notice::UnreadBase { place: base.name.clone(), problems }));
    }
    let bench = Bench { context, versions: &versions, source, drafts: Default::default() };
    let findings = culprits::find(&bench, case.causes, case.forecasts, case.secrets);
    let blame = Blame {
        base: case.secrets.label(&base.name.as_str().into()),
        repository: base.repository.clone(),
        ..assemble(case, &bench, findings)
    };
    (Some(blame), None)
}

fn assemble(case: &Case, bench: &Bench, Findings { suspects, blind, idle }: Findings) -> Blame {
    let (plan, edits) = (case.context.inventory.plan, &locked(&bench.versions.edits).all);
    // A plan that leaves things out may leave out what an edit reaches.
    let sees_all = case.trusts_source
        && blind.is_empty()
        && !plan.errored
        && plan.complete != Some(false)
        && case.causes.left_out.is_empty();
    let idle: HashSet<EditId> =
        idle.into_iter().filter(|_| sees_all && !plan.is_targeted() && !plan.plans_nothing).collect();
    let named = suspects.iter().filter(|(subject, _)| subject.owner().is_some()).flat_map(|(_, all)| edit_ids(all));
    let mut listed: Vec<EditId> = named.chain(idle.iter().copied()).collect::<HashSet<_>>().into_iter().collect();
    listed.sort_by_key(|id| (&edits[id.0].location.file, edits[id.0].location.line, edits[id.0].side == Side::Base));
    let line = |id: &EditId| {
        let edit = &edits[id.0];
        let variable = edit
            .name
            .strip_prefix("var.")
            .filter(|_| !edit.location.file.contains('/') || edit.location.file.contains(".tfvars"));
        let is_overridden = || {
            variable
                .and_then(|name| name.split('.').next())
                .is_some_and(|name| bench.source.variables.overrides(name, *id))
        };
        Line {
            file: case.secrets.label(&edit.location.file),
            line: edit.location.line,
            side: edit.side,
            name: case
                .secrets
                .address(&edit.name.trim_end_matches(crate::config::edits::RENAME).trim_end_matches('.').into()),
            idle: idle.contains(id).then(|| if is_overridden() { Idle::Overridden } else { Idle::Unused }),
        }
    };
    let mut blame = Blame { edits: listed.iter().map(line).collect(), ..Blame::default() };
    let mut positions: HashMap<Suspect, Culprit> =
        listed.iter().enumerate().map(|(at, id)| (Suspect::Edit(*id), Culprit::Edit(at))).collect();
    let changes = plan.changes().map(|(id, _)| Subject::Change(id, Facet::Whole));
    for subject in changes.chain((0..plan.outputs.len()).map(Subject::Output)) {
        let Some((owner, all)) = subject.owner().zip(suspects.get(&subject)) else { continue };
        let has = |facet, suspect| {
            owner.as_change().and_then(|id| suspects.get(&Subject::Change(id, facet))).map(|all| all.contains(suspect))
        };
        let of_facet = |facet| owner.as_change().and_then(|id| suspects.get(&Subject::Change(id, facet)));
        let lesser =
            [(Facet::Address, Role::Moves), (Facet::Arguments, Role::Sets)].into_iter().flat_map(|(facet, role)| {
                of_facet(facet).into_iter().flatten().filter(|suspect| !all.contains(suspect)).map(move |it| (it, role))
            });
        let mut share = |(suspect, role)| {
            let culprit = *positions.entry(Suspect::clone(suspect)).or_insert_with_key(|suspect| {
                blame.outside.extend(if let Suspect::Outside(outside) = suspect {
                    Some(outside.clone())
                } else {
                    None
                });
                Culprit::Outside(blame.outside.len() - 1)
            });
            Share {
                culprit,
                forces_replacement: has(Facet::Forcing, suspect).unwrap_or(false),
                alters_policy: role != Role::Moves && has(Facet::Policy, suspect).unwrap_or(true),
                opens_to_all: has(Facet::Opening, suspect).unwrap_or(false),
                role,
            }
        };
        let mut shares: Vec<Share> = all.iter().map(|it| (it, Role::Causes)).chain(lesser).map(&mut share).collect();
        shares.sort();
        shares.dedup();
        let is_forced = owner.as_change().is_none_or(|id| !plan.change(id).action.replaces())
            || shares.iter().any(|share| share.forces_replacement);
        // If we cannot tell which of them forces it, any may.
        shares.iter_mut().for_each(|share| share.forces_replacement |= !is_forced && share.role == Role::Causes);
        let is_sure = case.trusts_source && !blind.contains(&owner);
        // What we cannot see may hold an edit, so that is no ground for clearing the author.
        shares.retain(|share| {
            is_sure || !matches!(share.culprit, Culprit::Outside(at) if blame.outside[at] == Outside::Unapplied)
        });
        let is_only_moved = owner.as_change().is_some_and(|id| plan.change(id).action == Action::NoOp);
        let is_explained = shares.iter().any(|share| is_only_moved || share.role == Role::Causes);
        blame.verdicts.insert(owner, Verdict { is_complete: is_sure && is_explained, shares });
    }
    blame
}
