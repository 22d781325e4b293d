//! Gives each change its edits, and its causes that are no edit.

use foldhash::{HashMap, HashSet};

use super::bench::{Bench, differences};
use super::focus::{Facet, Focus, Subject};
use super::measure::Measure;
use super::model::Outside;
use super::outside::{Inquiry, Remainders, Suspect, named};
use super::refactorings::{self, Refactored};
use super::search::culprits;
use super::settings::{self, Settings};
use super::trial::{Baseline, Setup};
use crate::address::{Mode, Step};
use crate::causes::{Causes, Inputs, Watched};
use crate::config::edits::{EditId, Undone};
use crate::eval::{Context, Evaluator};
use crate::forecast::Forecasts;
use crate::plan::{Action, Owner};
use crate::redact::Secrets;
use crate::threads::locked;
use crate::trace::Walker;
use crate::value::ChangeId;

/// A longer chain of changes that only follow from others stays untraced.
const MAX_FOLLOWED: usize = 16;

/// Who is behind each subject.
pub struct Findings {
    pub suspects: HashMap<Subject, Vec<Suspect>>,
    /// The changes and outputs that rest on something that we cannot see.
    pub blind: HashSet<Owner>,
    /// The edits that reach nothing in the plan.
    pub idle: Vec<EditId>,
}

/// The trials of the two versions themselves.
struct Ends {
    subjects: Vec<Subject>,
    head: (Vec<Measure>, Baseline),
    base: (Vec<Measure>, Baseline),
}

pub fn find(bench: &Bench, causes: &Causes, forecasts: &Forecasts, secrets: &Secrets) -> Findings {
    let plan = bench.context.inventory.plan;
    let mut focus = Focus::new(plan, causes, bench.context.root, Some(&bench.source));
    let mut ends = Ends::new(bench, causes, &focus);
    // The base creates these too, so what counts is whether it would create them otherwise.
    let created = ends
        .base
        .1
        .changes
        .iter()
        .filter(|(id, footing)| footing.exists == Some(true) && plan.change(**id).action == Action::Create);
    if created.map(|(id, _)| focus.widen(*id, plan.change(*id))).count() > 0 {
        ends = Ends::new(bench, causes, &focus);
    }
    let setup = Setup { plan, causes, focus: &focus, baseline: Some(&ends.head.1), forecasts: None };
    let edits = bench.edits_behind(setup, &ends.subjects, [&ends.base.0, &ends.head.0]);
    let mut suspects: HashMap<Subject, Vec<Suspect>> =
        ends.subjects.iter().cloned().zip(edits.into_iter().map(named)).collect();

    let refactored = refactorings::find(plan, bench.context.root, &bench.source);
    let remainders = remainders(bench, setup, &ends, &suspects, &refactored, secrets);
    add_inherited(bench, setup, &ends, &remainders, &mut suspects);
    for (id, edits) in refactored.asked {
        // An object that is moved to where nothing is declared is destroyed by that.
        let facet = if plan.change(id).action.removes() { Facet::Whole } else { Facet::Address };
        suspects.entry(Subject::Change(id, facet)).or_default().extend(named(edits));
    }
    let blind = ends.subjects.iter().zip(&ends.head.0).filter(|(_, measure)| measure.digest.is_blind);
    let mut blind: HashSet<Owner> = blind.filter_map(|(subject, _)| subject.owner()).collect();
    add_followed(causes, &blind, &mut suspects);
    add_outputs(&ends, &mut suspects);
    add_openings(bench, setup, &ends, &mut suspects);
    add_policies(bench, Setup { forecasts: Some(forecasts), baseline: None, ..setup }, &mut suspects);

    // A state that holds objects may have been migrated, and then the backend is not what causes the change.
    if plan.changes.iter().any(|change| !change.before.is_null()) {
        let backend = named(settings::of_backend(&bench.source));
        let doubted = suspects.iter().filter(|(_, all)| backend.iter().any(|edit| all.contains(edit)));
        blind.extend(doubted.filter_map(|(subject, _)| subject.owner()));
    }
    Findings { blind, idle: idle(bench, setup, &ends, &suspects), suspects }
}

impl Ends {
    fn new(bench: &Bench, causes: &Causes, focus: &Focus) -> Ends {
        let plan = bench.context.inventory.plan;
        let mut subjects = focus.subjects(plan);
        subjects.extend(settings::provider_blocks(&bench.source.root, &[]).into_iter().map(Subject::Provider));
        let setup = Setup { plan, causes, focus, baseline: None, forecasts: None };
        let head = bench.run(setup, &Undone::default(), HashMap::default(), subjects.iter());
        let base =
            bench.run(Setup { baseline: Some(&head.1), ..setup }, &Undone::all(), HashMap::default(), subjects.iter());
        Ends { subjects, head, base }
    }
}

fn edit_ids(suspects: &[Suspect]) -> impl Iterator<Item = EditId> {
    suspects.iter().filter_map(|suspect| if let Suspect::Edit(edit) = suspect { Some(*edit) } else { None })
}

fn remainders(
    bench: &Bench,
    setup: Setup,
    ends: &Ends,
    suspects: &HashMap<Subject, Vec<Suspect>>,
    refactored: &Refactored,
    secrets: &Secrets,
) -> Remainders {
    let (Setup { plan, causes, .. }, source) = (setup, &bench.source);
    let of_provider = |(subject, suspects): (&Subject, &Vec<Suspect>)| match subject {
        Subject::Provider(key) => Some((key.clone(), edit_ids(suspects).collect())),
        _ => None,
    };
    let settings = &Settings { source, providers: suspects.iter().filter_map(of_provider).collect() };
    let reads = plan.state.iter().map(|resource| &resource.instance).filter(|it| it.resource.mode == Mode::Data);
    let watched = Watched {
        variables: source.variables.open(bench.context.root),
        calls: source.upgrades.iter().map(|upgrade| upgrade.location.clone()).collect(),
        reads: reads.filter(|read| !settings.of_whereabouts(read).is_empty()).collect(),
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
        backend: &settings::of_backend(source),
        inputs: (&inputs, Evaluator::supposing(context, &inputs)),
        walker: Walker::new(context.inventory),
    };
    let changes = ends.subjects.iter().enumerate().filter_map(|(at, subject)| match subject {
        Subject::Change(id, Facet::Whole) => Some((*id, ends.base.0[at].digest.hash != ends.head.0[at].digest.hash)),
        _ => None,
    });
    changes.flat_map(|(id, is_edited)| inquiry.remainders(id, is_edited)).collect()
}

/// Takes each cause away from the base, to see which changes follow from it.
fn add_inherited(
    bench: &Bench,
    setup: Setup,
    ends: &Ends,
    remainders: &Remainders,
    suspects: &mut HashMap<Subject, Vec<Suspect>>,
) {
    let mut positions: HashMap<&Suspect, usize> = HashMap::default();
    let mut parts: Vec<(&Suspect, Vec<_>)> = Vec::new();
    for (suspect, id, path) in remainders {
        let at = *positions.entry(suspect).or_insert(parts.len());
        parts.extend((at == parts.len()).then(|| (suspect, Vec::new())));
        parts[at].1.push((*id, &path[..]));
    }
    let expected: Vec<_> = ends.base.0.iter().map(|measure| measure.digest.hash).collect();
    let found = culprits(&(0..parts.len()).collect::<Vec<_>>(), &expected, |flipped, asked| {
        let mut relieved: HashMap<ChangeId, Vec<&[Step]>> = HashMap::default();
        flipped.iter().flat_map(|at| &parts[*at].1).for_each(|(id, path)| relieved.entry(*id).or_default().push(path));
        let (measures, _) = bench.run(setup, &Undone::all(), relieved, asked.iter().map(|at| &ends.subjects[*at]));
        measures.iter().map(|measure| measure.digest.hash).collect()
    });
    for (subject, found) in ends.subjects.iter().zip(found) {
        suspects.entry(subject.clone()).or_default().extend(found.into_iter().map(|at| parts[at].0.clone()));
    }
}

/// Terraform calls some values unknown that come out the same in every trial, such as a member that it picks from
/// a list with other unknown members. Such a change has the culprits of the changes that it follows from.
fn add_followed(causes: &Causes, blind: &HashSet<Owner>, suspects: &mut HashMap<Subject, Vec<Suspect>>) {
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
fn add_outputs(ends: &Ends, suspects: &mut HashMap<Subject, Vec<Suspect>>) {
    let outputs = ends
        .subjects
        .iter()
        .zip(ends.base.0.iter().zip(&ends.head.0))
        .filter(|(subject, _)| matches!(subject, Subject::Output(_)));
    for (subject, _) in outputs.filter(|(_, (base, head))| base.digest.hash == head.digest.hash) {
        suspects
            .entry(subject.clone())
            .and_modify(|all| all.extend(all.is_empty().then_some(Suspect::Outside(Outside::Unapplied))));
    }
}

fn add_openings(bench: &Bench, setup: Setup, ends: &Ends, suspects: &mut HashMap<Subject, Vec<Suspect>>) {
    let opens = |id: &ChangeId| {
        let [base, head] = [&ends.base, &ends.head].map(|end| Some(end.1.changes.get(id)?.openings(setup.plan, *id)));
        base < head
    };
    let opened = setup.causes.iter().map(|(id, _)| id).filter(opens);
    let subjects: Vec<_> = opened.map(|id| Subject::Change(id, Facet::Opening)).collect();
    if !subjects.is_empty() {
        let [base, head] = [Undone::all(), Undone::default()].map(|it| bench.measure(setup, &it, subjects.iter()));
        let edits = bench.edits_behind(setup, &subjects, [&base, &head]);
        suspects.extend(subjects.into_iter().zip(edits.into_iter().map(named)));
    }
}

/// Of a change's edits, some may only make its policy unknown, or alter another attribute.
fn add_policies(bench: &Bench, setup: Setup, suspects: &mut HashMap<Subject, Vec<Suspect>>) {
    let has_choice = |(id, change): &(ChangeId, &crate::plan::ResourceChange)| {
        change.action.updates_or_replaces()
            && suspects.get(&Subject::Change(*id, Facet::Whole)).is_some_and(|all| all.len() > 1)
            && (setup.focus.policy(*id).is_some()
                || crate::providers::policy::binding(&change.instance.resource.type_name).is_some())
    };
    let subjects: Vec<_> =
        setup.plan.changes().filter(has_choice).map(|(id, _)| Subject::Change(id, Facet::Policy)).collect();
    if subjects.is_empty() {
        return;
    }
    let everything = setup.focus.subjects(setup.plan);
    let (head, baseline) = bench.run(setup, &Undone::default(), HashMap::default(), subjects.iter().chain(&everything));
    let setup = Setup { baseline: Some(&baseline), ..setup };
    let base = bench.measure(setup, &Undone::all(), subjects.iter());
    let edits = bench.edits_behind(setup, &subjects, [&base, &head]);
    // If no edit of a value does it, any of the other culprits may.
    for (subject, edits) in subjects.into_iter().zip(edits).filter(|(_, edits)| !edits.is_empty()) {
        suspects.insert(subject, named(edits));
    }
}

/// An edit that causes no change may still set a value in one, as in a new object.
fn idle(bench: &Bench, setup: Setup, ends: &Ends, suspects: &HashMap<Subject, Vec<Suspect>>) -> Vec<EditId> {
    let mut is_idle: Vec<bool> = locked(&bench.versions.edits).all.iter().map(|edit| edit.is_of_value()).collect();
    suspects.values().flat_map(|all| edit_ids(all)).for_each(|edit| is_idle[edit.0] = false);
    let is_new = |id: &ChangeId| setup.plan.change(*id).action.creates();
    let created = setup.causes.iter().map(|(id, _)| id).filter(is_new).map(|id| Subject::Change(id, Facet::Arguments));
    let subjects: Vec<Subject> = created.chain(ends.subjects.iter().cloned()).collect();
    for others in [false, true] {
        let open: Vec<usize> = (0..is_idle.len()).filter(|at| is_idle[*at]).collect();
        if open.is_empty() {
            break;
        }
        // The base has no new objects to compare.
        let subjects = &subjects[if others { subjects.len() - ends.subjects.len() } else { 0 }..];
        let start = bench.measure(setup, &Undone { others, ..Undone::default() }, subjects.iter());
        let flipped = bench.measure(
            setup,
            &Undone { others, exceptions: open.iter().copied().map(EditId).collect() },
            subjects.iter(),
        );
        bench
            .search(setup, &open, subjects, &start, &differences(&start, &flipped), others)
            .into_iter()
            .flatten()
            .for_each(|edit| is_idle[edit] = false);
    }
    (0..is_idle.len()).filter(|at| is_idle[*at]).map(EditId).collect()
}
