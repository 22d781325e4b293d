//! Gives each change its edits, and its causes that are no edit.

use foldhash::{HashMap, HashSet};

use super::bench::{Bench, Ends};
use super::edits_behind::edits_behind;
use super::focus::{Facet, Focus, Subject};
use super::idle::{self, Unblamed};
use super::measure::Measure;
use super::model::NotTraced;
use super::outside::Inquiry;
use super::refactorings::{self, Refactored};
use super::search::culprits;
use super::settings::{self, SettingEdits};
use super::suspects::{Remainders, Suspect, Suspects, edit_ids, named};
use super::trial::{Setup, Viewpoint};
use super::{grants, named_files, unknown_parts};
use crate::base::address::{Instance, Mode, Step};
use crate::base::compare::Formulas;
use crate::base::providers::policy;
use crate::base::threads::locked;
use crate::base::value::ChangeId;
use crate::eval::{Evaluator, Pass};
use crate::explain::causes::named_files::NamedFiles;
use crate::explain::causes::{Causes, OutsideInputs, Watched};
use crate::explain::forecast::Forecasts;
use crate::explain::trace::Walker;
use crate::input::config::edits::UndoneEdits;
use crate::input::plan::{Action, Owner, ResourceChange, StateResource};
use crate::redact::Secrets;

/// A longer chain of changes that only follow from others stays untraced.
const MAX_FOLLOWED: usize = 16;

/// Who is behind each subject.
pub struct SearchResults {
    pub suspects: Suspects,
    /// The changes and outputs that rest on something that we cannot see.
    pub blind: HashSet<Owner>,
    pub unblamed: Unblamed,
}

pub fn find(bench: &Bench, causes: &Causes, forecasts: &Forecasts, secrets: &Secrets) -> SearchResults {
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
    let baseline = Some(&ends.head.1);
    let setup = Setup { plan, causes, focus: &focus, baseline, forecasts: None, viewpoint: Viewpoint::Planned };
    let edits = edits_behind(bench, setup, &ends.subjects, [&ends.base.0, &ends.head.0]);
    let mut suspects: Suspects = ends.subjects.iter().cloned().zip(edits).collect();
    unknown_parts::add(bench, setup, &ends, &mut suspects);
    let settings = SettingEdits::new(&bench.source, bench.context.root, &suspects);
    for id in created {
        let mut edits = suspects.insert(Subject::Change(id, Facet::Whole), Vec::new()).unwrap_or_default();
        // Its provider decides where it is created.
        edits.extend(named(settings.of_whereabouts(&plan.change(id).instance)));
        suspects.insert(Subject::Change(id, Facet::Arguments), edits);
    }
    let blind = ends.subjects.iter().zip(&ends.head.0).filter(|(_, measure)| measure.fingerprint.is_blind);
    let blind: HashSet<Owner> = blind.filter_map(|(subject, _)| subject.owner()).collect();

    let mut refactored = refactorings::find(plan, bench.context.root, &bench.source);
    for (subject, found) in &suspects {
        if let Subject::Change(id, Facet::Import) = subject {
            refactored.add_imports(*id, plan.change(*id), edit_ids(found));
        }
    }
    let known = SearchContext { settings: &settings, refactored: &refactored, blind: &blind, secrets };
    let remainders = add_outside(bench, setup, &ends, known, &mut suspects);
    for (id, edits) in refactored.asked {
        let facet = if plan.change(id).action == Action::Forget { Facet::Whole } else { Facet::Address };
        suspects.entry(Subject::Change(id, facet)).or_default().extend(named(edits));
    }
    add_followed(causes, &blind, &mut suspects);
    grants::add_openings(bench, setup, &ends, &mut suspects);
    grants::add_new_policies(bench, setup, &ends, &mut suspects);
    add_outcomes(bench, Setup { forecasts: Some(forecasts), ..setup }, &ends, &remainders, &mut suspects);
    settings.add_new_defaults(&locked(&bench.versions.edits), &mut suspects);

    // A state that holds objects may have been migrated, and then the backend is not what causes the change.
    if plan.changes.iter().any(|change| !change.before.is_null()) {
        let backend = named(settings::of_backend(&bench.source));
        let doubted = suspects.values_mut().filter(|all| backend.iter().any(|edit| all.contains(edit)));
        doubted.for_each(|all| all.push(Suspect::Unnamed(NotTraced::Backend)));
    }
    SearchResults { blind, unblamed: idle::sort(bench, setup, &ends, &settings, &suspects), suspects }
}

/// What is known before the search for causes outside the edits.
struct SearchContext<'a> {
    settings: &'a SettingEdits<'a>,
    refactored: &'a Refactored,
    blind: &'a HashSet<Owner>,
    secrets: &'a Secrets,
}

/// Adds the causes that no trial of the edits shows. Returns the parts of changes in which each starts.
fn add_outside(bench: &Bench, setup: Setup, ends: &Ends, known: SearchContext, suspects: &mut Suspects) -> Remainders {
    let (Setup { plan, causes, .. }, source) = (setup, &bench.source);
    let SearchContext { settings, refactored, blind, secrets } = known;
    let in_state = Setup { viewpoint: Viewpoint::State, ..setup };
    let applied = bench.run(in_state, &UndoneEdits::all(), HashMap::default(), ends.subjects.iter());
    let used = locked(&bench.versions.edits).all.len();
    let reads = guessed_reads(bench, settings, used);
    let edited_reads = plan.state.iter().filter(|read| ends.head.1.reads_otherwise(&ends.base.1, read));
    let watched = Watched {
        variables: source.variables.open(bench.context.root),
        calls: settings.upgrades.iter().map(|upgrade| upgrade.location.clone()).collect(),
        reads: reads.iter().map(|(read, _)| *read).collect(),
        edited_reads: edited_reads.map(|read| &read.instance).collect(),
        drift: plan.drift.iter().filter(|it| it.action == Action::Update).map(|it| (&it.address, it)).collect(),
        doubts_first_reads: true,
        follows_reads: false,
    };
    let inputs = OutsideInputs::new(plan, secrets, watched);
    let mut inquiry = Inquiry {
        plan,
        causes,
        focus: setup.focus,
        source,
        refactored,
        versions: bench.versions,
        head: &ends.head.1,
        base: &ends.base.1,
        applied: &applied.1,
        settings,
        reads: &reads,
        backend: &settings::of_backend(source),
        blind,
        inputs: (&inputs, Evaluator::supposing(bench.context, &inputs)),
        walker: Walker::new(bench.context.inventory),
        formulas: Formulas::default(),
    };
    let mut remainders = Remainders::new();
    for (at, subject) in ends.subjects.iter().enumerate() {
        if let Subject::Change(id, Facet::Whole) = subject {
            let is_edited = ends.base.0[at].fingerprint.hash != ends.head.0[at].fingerprint.hash;
            remainders.extend(inquiry.remainders(*id, is_edited));
        }
    }
    add_inherited(bench, setup, (&ends.subjects, &ends.base.0), &remainders, suspects);
    for (at, subject) in ends.subjects.iter().enumerate() {
        if let Subject::Output(output) = subject {
            let found = suspects.entry(subject.clone()).or_default();
            let measures = [&applied.0[at], &ends.base.0[at], &ends.head.0[at]];
            found.extend(inquiry.suspects_of_output(*output, measures, found.is_empty()));
        }
    }
    // These files were only looked at on a guess, so it is no news if they change nothing.
    locked(&bench.versions.edits).all[used..].iter_mut().for_each(|edit| edit.is_quiet = true);
    remainders
}

/// The data sources whose results an edit may alter while their arguments stay, each with what may do that.
fn guessed_reads<'a>(bench: &Bench<'a>, settings: &SettingEdits, used: usize) -> Vec<(&'a Instance, Vec<Suspect>)> {
    let (plan, versions) = (bench.context.inventory.plan, bench.versions);
    let mut evaluator = Evaluator::new(bench.context, Pass::Planned);
    let may_be_new = |read: &&StateResource| {
        read.instance.resource.mode == Mode::Data
            && plan.previous_read(&read.instance).is_none_or(|old| old.differs(&read.values))
    };
    let (mut reads, mut programs) = (Vec::new(), Vec::new());
    for StateResource { instance, .. } in plan.state.iter().filter(may_be_new) {
        let arguments = evaluator.arguments(instance).unwrap_or_default();
        let files = NamedFiles::new(instance, &arguments);
        let mut edits = [settings.of_whereabouts(instance), named_files::unseen_edits(&files, versions, used)].concat();
        if files.paths.is_empty() {
            edits.extend(named_files::edits_at_paths(&arguments, versions));
        }
        if !edits.is_empty() {
            reads.push((instance, named(edits)));
        } else if files.runs_program {
            programs.push(instance);
        }
    }
    if !programs.is_empty() && named_files::has_unread_edits(versions) {
        reads.extend(programs.into_iter().map(|program| (program, vec![Suspect::Unnamed(NotTraced::Program)])));
    }
    reads
}

/// Of the culprits of a change, some may only make a value unknown that will stay, or leave its policy alone.
/// `setup` has the forecasts.
fn add_outcomes(bench: &Bench, setup: Setup, ends: &Ends, remainders: &Remainders, suspects: &mut Suspects) {
    let facets = |(id, change): (ChangeId, &ResourceChange)| {
        let has_choice = change.action.updates_or_replaces()
            && suspects.get(&Subject::Change(id, Facet::Whole)).is_some_and(|all| all.iter().any(|it| *it != all[0]));
        let is_policy =
            || setup.focus.policy(id).is_some() || policy::binding(&change.instance.resource.type_name).is_some();
        let follows = || setup.causes.get(id).is_some_and(|cause| !cause.links.is_empty());
        let facets = [
            (has_choice && is_policy()).then_some(Facet::Policy),
            (has_choice && change.action == Action::Update && follows()).then_some(Facet::Outcome),
        ];
        facets.into_iter().flatten().map(move |facet| Subject::Change(id, facet))
    };
    let subjects: Vec<_> = setup.plan.changes().flat_map(facets).collect();
    if subjects.is_empty() {
        return;
    }
    let everything = subjects.iter().chain(&ends.subjects);
    let (head, baseline) =
        bench.run(Setup { baseline: None, ..setup }, &UndoneEdits::default(), HashMap::default(), everything);
    let setup = Setup { baseline: Some(&baseline), ..setup };
    let base = bench.measure(setup, &UndoneEdits::all(), subjects.iter());
    let mut found: Suspects =
        subjects.iter().cloned().zip(edits_behind(bench, setup, &subjects, [&base, &head])).collect();
    add_inherited(bench, setup, (&subjects, &base), remainders, &mut found);
    // Where none is seen to do it, or not all that do can be named, any of the culprits may.
    let is_settled = |all: &[Suspect]| !all.is_empty() && !all.iter().any(|one| matches!(one, Suspect::Unnamed(_)));
    suspects.extend(found.into_iter().filter(|(_, all)| is_settled(all)));
}

/// Takes each cause away from the base, to see which changes follow from it.
fn add_inherited(
    bench: &Bench,
    setup: Setup,
    (subjects, base): (&[Subject], &[Measure]),
    remainders: &Remainders,
    suspects: &mut Suspects,
) {
    let mut positions: HashMap<&Suspect, usize> = HashMap::default();
    let mut parts: Vec<(&Suspect, Vec<_>)> = Vec::new();
    for (suspect, id, path) in remainders {
        let at = *positions.entry(suspect).or_insert(parts.len());
        parts.extend((at == parts.len()).then(|| (suspect, Vec::new())));
        parts[at].1.push((*id, &path[..]));
    }
    let expected: Vec<_> = base.iter().map(|measure| measure.fingerprint.hash).collect();
    let found = culprits(&(0..parts.len()).collect::<Vec<_>>(), &expected, |flipped, asked| {
        let mut relieved: HashMap<ChangeId, Vec<&[Step]>> = HashMap::default();
        flipped.iter().flat_map(|at| &parts[*at].1).for_each(|(id, path)| relieved.entry(*id).or_default().push(path));
        let (measures, _) = bench.run(setup, &UndoneEdits::all(), relieved, asked.iter().map(|at| &subjects[*at]));
        measures.iter().map(|measure| measure.fingerprint.hash).collect()
    });
    for (subject, found) in subjects.iter().zip(found) {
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
