//! Runs the steps of blame in order. Each adds to the suspects of some changes.

use foldhash::HashSet;

use super::assemble::assemble;
use super::case::{Base, Case};
use super::edit_search::edits_behind_values;
use super::edited_source::EditedSource;
use super::file_versions::EditedFiles;
use super::focus::{Aspect, Focus};
use super::limits::MAX_FOLLOWED_CHANGES;
use super::model::Blame;
use super::refactorings::RefactoringEdits;
use super::runner::TrialRunner;
use super::settings::SettingEdits;
use super::suspects::{Suspect, Suspects, as_suspects};
use super::trial_setup::{ObjectView, TrialSetup};
use super::{aspects, no_effect, outside_changes, unknown_parts};
use crate::base::threads;
use crate::base::value::ChangeId;
use crate::eval::ObjectId;
use crate::eval::trial::Subject;
use crate::explain::causes::{Cause, Causes};
use crate::input::notice::Notice;
use crate::input::plan::{Action, Owner};

/// Gives a notice and no blame if the two versions cannot be compared.
pub fn blame(case: &Case, base: &Base) -> (Option<Blame>, Option<Notice>) {
    let (Some(head), true) = (case.context.files, case.context.root.has_source_code) else {
        return (None, Some(Notice::NoHead));
    };
    let versions = EditedFiles::new(&*base.files, head);
    let source = EditedSource::new(case, &versions);
    // What cannot be compared may hold any edit, so nothing could be said to come from outside the edits.
    let problems = source.problems(&versions);
    if !problems.is_empty() {
        return (None, Some(Notice::UnreadBase { place: base.name.clone(), problems }));
    }
    let mut blame = find_causes(case, &versions, &source);
    blame.base = case.secrets.label(&base.name.as_str().into());
    blame.repository = base.repository.as_ref().map(|repository| repository.redacted(case.secrets));
    (Some(blame), None)
}

fn find_causes(case: &Case, versions: &EditedFiles, source: &EditedSource) -> Blame {
    let (context, causes, plan) = (case.context, case.causes, case.context.inventory.plan);

    // Evaluate the base and the head. For an object that the base would create too, compare its arguments as well.
    let mut focus = Focus::new(plan, causes, context.root, Some(source));
    // The edits of a file are numbered when it is first read, so the order of these two trials must not depend on threads.
    let first = TrialRunner { may_split: false, ..new_runner(case, versions, source, &focus) };
    let mut main = first.base_and_head(focus.subjects(plan, &source.base), &[]);
    let is_in_base =
        |id| main.base.baseline.get(ObjectId::Change(id)).is_some_and(|it| it.details.exists == Some(true));
    let created_anyway: Vec<_> =
        plan.changes().filter(|(id, it)| it.action == Action::Create && is_in_base(*id)).collect();
    for (id, change) in &created_anyway {
        focus.add_all_arguments(*id, change);
    }
    let runner = new_runner(case, versions, source, &focus);
    if !created_anyway.is_empty() {
        main = runner.base_and_head(main.subjects, &[]);
    }
    let runner = runner.against(&main);
    // These are made from something that we cannot read, which may hold an edit.
    let blind = main.subjects.iter().zip(&main.head.measurements).filter(|(_, it)| it.fingerprint.is_blind);
    let blind: HashSet<Owner> = blind.filter_map(|(subject, _)| subject.owner()).collect();

    // Find the edits that trials show.
    let (mut suspects, mut placed) = edits_behind_values(runner, &main);
    unknown_parts::add_edits(runner, &main, &mut suspects);
    let settings = SettingEdits::new(source, context.root, &suspects);
    let refactorings = RefactoringEdits::new(plan, context.root, source, &suspects);
    for (id, change) in created_anyway {
        // Its edits do not cause it. They only set its values, or have its provider create it somewhere else.
        let mut edits = suspects.insert(Subject::Change(id, Aspect::Whole), Vec::new()).unwrap_or_default();
        edits.extend(as_suspects(settings.of_provider_settings(&change.instance)));
        suspects.insert(Subject::Change(id, Aspect::Arguments), edits);
    }

    // Find the causes that no trial shows: those outside the edits, and edits such as a module's new version.
    let unseen =
        outside_changes::add_causes(runner, &main, &settings, &refactorings, &blind, case.secrets, &mut suspects);
    for (id, edits) in refactorings.requesting {
        let aspect = if plan.change(id).action == Action::Forget { Aspect::Whole } else { Aspect::Address };
        suspects.entry(Subject::Change(id, aspect)).or_default().extend(as_suspects(edits));
    }
    inherit_along_links(causes, &blind, &mut suspects);

    // Tell what each cause does to its change.
    aspects::add_openings(runner, &main, &mut suspects);
    aspects::add_new_policies(runner, &main, &mut suspects);
    aspects::add_outcomes(runner, &main, case.forecasts, &unseen, &mut suspects);

    settings.add_new_defaults(&versions.edits(), &mut suspects);
    if plan.changes.iter().any(|change| !change.before.is_null()) {
        settings.doubt_backend(&mut suspects);
    }
    let unblamed = no_effect::sort(runner, &main, &settings, &suspects);
    placed.extend(unseen);
    let blame = assemble(case, source, &versions.edits().all, (&suspects, &placed), &blind, unblamed);
    threads::free_if_long(plan.changes.len(), (main, focus, suspects, placed));
    blame
}

fn new_runner<'a>(
    case: &Case<'a>,
    versions: &'a EditedFiles,
    source: &'a EditedSource,
    focus: &'a Focus,
) -> TrialRunner<'a> {
    let (plan, view) = (case.context.inventory.plan, ObjectView::Planned);
    let setup = TrialSetup { plan, causes: case.causes, focus, view, forecasts: None };
    TrialRunner { context: case.context, versions, source, setup, baseline: None, may_split: true }
}

/// Terraform calls some values unknown that come out the same in every trial, such as a known member that it picks from
/// a list with unknown ones. A change that has no suspect so far gets those of the changes that it follows from.
fn inherit_along_links(causes: &Causes, blind: &HashSet<Owner>, suspects: &mut Suspects) {
    let whole = |id: ChangeId| Subject::Change(id, Aspect::Whole);
    // None unless every link is certain, and leads to changes that are explained.
    let inherited = |cause: &Cause, suspects: &Suspects| {
        let mut all: HashSet<Suspect> = HashSet::default();
        for link in &cause.links {
            for from in link.from.iter() {
                let own = suspects.get(&whole(*from))?;
                if !link.certain || own.is_empty() || blind.contains(&Owner::Change(*from)) {
                    return None;
                }
                all.extend(own.iter().cloned());
            }
        }
        Some(Vec::from_iter(all))
    };
    let mut waiting: Vec<_> =
        causes.iter().filter(|(id, _)| suspects.get(&whole(*id)).is_some_and(Vec::is_empty)).collect();
    for _ in 0..MAX_FOLLOWED_CHANGES {
        for (id, cause) in std::mem::take(&mut waiting) {
            match inherited(cause, suspects) {
                Some(all) => _ = suspects.insert(whole(id), all),
                None => waiting.push((id, cause)),
            }
        }
    }
}
