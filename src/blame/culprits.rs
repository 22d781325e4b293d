//! Gives each change its edits, and its causes that are no edit.

use foldhash::{HashMap, HashSet};

use super::bench::{Bench, Ends};
use super::focus::{Facet, Focus, Subject};
use super::model::Outside;
use super::named_files::NamedFiles;
use super::outside::{Inquiry, Remainders, Suspect, Suspects, named};
use super::refactorings::{self, Refactored};
use super::search::culprits;
use super::settings::{self, Settings};
use super::trial::Setup;
use super::{grants, idle};
use crate::address::{Instance, Mode, Step};
use crate::causes::{Causes, Inputs, Watched};
use crate::config::edits::{EditId, Undone};
use crate::eval::{Context, Evaluator, Pass};
use crate::forecast::Forecasts;
use crate::plan::{Action, Owner, StateResource};
use crate::redact::Secrets;
use crate::threads::locked;
use crate::trace::Walker;
use crate::value::ChangeId;

/// A longer chain of changes that only follow from others stays untraced.
const MAX_FOLLOWED: usize = 16;

/// Who is behind each subject.
pub struct Findings {
    pub suspects: Suspects,
    /// The changes and outputs that rest on something that we cannot see.
    pub blind: HashSet<Owner>,
    /// The edits that reach nothing in the plan.
    pub idle: Vec<EditId>,
}

pub fn find(bench: &Bench, causes: &Causes, forecasts: &Forecasts, secrets: &Secrets) -> Findings {
    let plan = bench.context.inventory.plan;
    let mut focus = Focus::new(plan, causes, bench.context.root, Some(&bench.source));
    let mut ends = Ends::new(bench, causes, &focus);
    // The base creates these too, so what counts is whether it would create them otherwise.
    let is_created =
        |id: &ChangeId| plan.change(*id).action == Action::Create && ends.base.1.changes[id].exists == Some(true);
    let created: Vec<ChangeId> = ends.base.1.changes.keys().copied().filter(is_created).collect();
    created.iter().for_each(|id| focus.widen(*id, plan.change(*id)));
    if !created.is_empty() {
        ends = Ends::new(bench, causes, &focus);
    }
    let setup = Setup { plan, causes, focus: &focus, baseline: Some(&ends.head.1), forecasts: None };
    let edits = bench.edits_behind(setup, &ends.subjects, [&ends.base.0, &ends.head.0]);
    let mut suspects: Suspects = ends.subjects.iter().cloned().zip(edits.into_iter().map(named)).collect();
    for id in created {
        let edits = suspects.insert(Subject::Change(id, Facet::Whole), Vec::new());
        suspects.extend(edits.map(|edits| (Subject::Change(id, Facet::Arguments), edits)));
    }

    let refactored = refactorings::find(plan, bench.context.root, &bench.source);
    let remainders = remainders(bench, setup, &ends, &suspects, &refactored, secrets);
    add_inherited(bench, setup, &ends, &remainders, &mut suspects);
    for (id, edits) in refactored.asked {
        let facet = if plan.change(id).action == Action::Forget { Facet::Whole } else { Facet::Address };
        suspects.entry(Subject::Change(id, facet)).or_default().extend(named(edits));
    }
    let blind = ends.subjects.iter().zip(&ends.head.0).filter(|(_, measure)| measure.fingerprint.is_blind);
    let mut blind: HashSet<Owner> = blind.filter_map(|(subject, _)| subject.owner()).collect();
    add_followed(causes, &blind, &mut suspects);
    add_outputs(&ends, &mut suspects);
    grants::add_openings(bench, setup, &ends, &mut suspects);
    grants::add_policies(bench, Setup { forecasts: Some(forecasts), baseline: None, ..setup }, &mut suspects);

    // A state that holds objects may have been migrated, and then the backend is not what causes the change.
    if plan.changes.iter().any(|change| !change.before.is_null()) {
        let backend = named(settings::of_backend(&bench.source));
        let doubted = suspects.iter().filter(|(_, all)| backend.iter().any(|edit| all.contains(edit)));
        blind.extend(doubted.filter_map(|(subject, _)| subject.owner()));
    }
    Findings { blind, idle: idle::edits(bench, setup, &ends, &suspects), suspects }
}

fn remainders(
    bench: &Bench,
    setup: Setup,
    ends: &Ends,
    suspects: &Suspects,
    refactored: &Refactored,
    secrets: &Secrets,
) -> Remainders {
    let (Setup { plan, causes, .. }, source) = (setup, &bench.source);
    let settings = &Settings::new(source, bench.context.root, suspects);
    let used = locked(&bench.versions.edits).all.len();
    let reads = edited_reads(bench, settings, used);
    let watched = Watched {
        variables: source.variables.open(bench.context.root),
        calls: settings.upgrades.iter().map(|upgrade| upgrade.location.clone()).collect(),
        reads: reads.iter().map(|(read, _)| *read).collect(),
        doubts_first_reads: true,
    };
    let inputs = Inputs::new(plan, secrets, watched);
    let context: Context = bench.context;
    let mut inquiry = Inquiry {
        plan,
        causes,
        source,
        refactored,
        versions: bench.versions,
        head: &ends.head.1,
        base: &ends.base.1,
        settings,
        reads: &reads,
        backend: &settings::of_backend(source),
        inputs: (&inputs, Evaluator::supposing(context, &inputs)),
        walker: Walker::new(context.inventory),
    };
    let changes = ends.subjects.iter().enumerate().filter_map(|(at, subject)| match subject {
        Subject::Change(id, Facet::Whole) => {
            Some((*id, ends.base.0[at].fingerprint.hash != ends.head.0[at].fingerprint.hash))
        }
        _ => None,
    });
    let remainders = changes.flat_map(|(id, is_edited)| inquiry.remainders(id, is_edited)).collect();
    // These files were only looked at on a guess, so it is no news if they change nothing.
    locked(&bench.versions.edits).all[used..].iter_mut().for_each(|edit| edit.is_quiet = true);
    remainders
}

/// The data sources whose results an edit may alter while their arguments stay, each with those edits.
fn edited_reads<'a>(bench: &Bench<'a>, settings: &Settings, used: usize) -> Vec<(&'a Instance, Vec<EditId>)> {
    let plan = bench.context.inventory.plan;
    let mut evaluator = Evaluator::new(bench.context, Pass::Planned);
    let may_be_new = |read: &&StateResource| {
        read.instance.resource.mode == Mode::Data
            && plan.previous_read(&read.instance).is_none_or(|old| old.differs(&read.values))
    };
    let with_edits = |StateResource { instance, .. }: &'a StateResource| {
        let files = NamedFiles::of(instance, &mut evaluator).unseen_edits(bench.versions, used);
        (instance, [settings.of_whereabouts(instance), files].concat())
    };
    plan.state.iter().filter(may_be_new).map(with_edits).filter(|(_, edits)| !edits.is_empty()).collect()
}

/// Takes each cause away from the base, to see which changes follow from it.
fn add_inherited(bench: &Bench, setup: Setup, ends: &Ends, remainders: &Remainders, suspects: &mut Suspects) {
    let mut positions: HashMap<&Suspect, usize> = HashMap::default();
    let mut parts: Vec<(&Suspect, Vec<_>)> = Vec::new();
    for (suspect, id, path) in remainders {
        let at = *positions.entry(suspect).or_insert(parts.len());
        parts.extend((at == parts.len()).then(|| (suspect, Vec::new())));
        parts[at].1.push((*id, &path[..]));
    }
    let expected: Vec<_> = ends.base.0.iter().map(|measure| measure.fingerprint.hash).collect();
    let found = culprits(&(0..parts.len()).collect::<Vec<_>>(), &expected, |flipped, asked| {
        let mut relieved: HashMap<ChangeId, Vec<&[Step]>> = HashMap::default();
        flipped.iter().flat_map(|at| &parts[*at].1).for_each(|(id, path)| relieved.entry(*id).or_default().push(path));
        let (measures, _) = bench.run(setup, &Undone::all(), relieved, asked.iter().map(|at| &ends.subjects[*at]));
        measures.iter().map(|measure| measure.fingerprint.hash).collect()
    });
    for (subject, found) in ends.subjects.iter().zip(found) {
        suspects.entry(subject.clone()).or_default().extend(found.into_iter().map(|at| parts[at].0.clone()));
    }
}

/// Terraform calls some values unknown that come out the same in every trial, such as a member that it picks from
/// a list with other unknown members. Such a change has the culprits of the changes that it follows from.
fn add_followed(causes: &Causes, blind: &HashSet<Owner>, suspects: &mut Suspects) {
    let whole = |id| Subject::Change(id, Facet::Whole);
    let mut open: Vec<_> =
        causes.iter().filter(|(id, _)| suspects.get(&whole(*id)).is_some_and(Vec::is_empty)).collect();
    for _ in 0..MAX_FOLLOWED {
        open.retain(|(id, cause)| {
            let of_source = |from: &ChangeId| {
                suspects.get(&whole(*from)).filter(|all| !all.is_empty() && !blind.contains(&Owner::Change(*from)))
            };
            let sources =
                cause.links.iter().flat_map(|link| link.from.iter().map(|it| of_source(it).filter(|_| link.certain)));
            let Some(lists) = sources.collect::<Option<Vec<_>>>() else { return true };
            let all: HashSet<Suspect> = lists.into_iter().flatten().cloned().collect();
            suspects.insert(whole(*id), all.into_iter().collect());
            false
        });
    }
}

/// An output that nothing else explains would change in the base too.
fn add_outputs(ends: &Ends, suspects: &mut Suspects) {
    let outputs = ends
        .subjects
        .iter()
        .zip(ends.base.0.iter().zip(&ends.head.0))
        .filter(|(subject, _)| matches!(subject, Subject::Output(_)));
    for (subject, _) in outputs.filter(|(_, (base, head))| base.fingerprint.hash == head.fingerprint.hash) {
        suspects
            .entry(subject.clone())
            .and_modify(|all| all.extend(all.is_empty().then_some(Suspect::Outside(Outside::Unapplied))));
    }
}
