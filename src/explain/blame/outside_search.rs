//! What the search for causes outside the edits knows, and the questions that it asks of any value: which data
//! sources, variables and files go into it, and whether it depends on the workspace.
//!
//! `outside_changes` and `outside_values` use these answers to decide on each change and each value.

use foldhash::HashSet;

use super::model::{NotTraced, Outside};
use super::named_files;
use super::refactorings::RefactoringEdits;
use super::runner::{BaseAndHead, BlameResult, TrialRunner};
use super::settings::SettingEdits;
use super::suspects::{Suspect, as_suspects};
use super::trial_setup::ChangeInputs;
use crate::base::address::{Instance, Mode};
use crate::base::compare::Formulas;
use crate::base::value::{ChangeId, Hole, Value};
use crate::eval::{Evaluator, ObjectId, Pass};
use crate::explain::causes::named_files::NamedFiles;
use crate::explain::causes::{OutsideInput, OutsideInputs, Watched};
use crate::explain::trace::Walker;
use crate::input::plan::{Action, Owner, ResourceChange};

pub struct OutsideSearch<'a> {
    pub runner: TrialRunner<'a>,
    pub main: &'a BaseAndHead,
    /// The same subjects in the base, evaluated with the objects of the state.
    pub base_on_state: &'a BlameResult,
    pub settings: &'a SettingEdits<'a>,
    pub refactorings: &'a RefactoringEdits,
    pub suspect_reads: &'a [SuspectRead<'a>],
    /// The changes and outputs that are made from something that we cannot read.
    pub blind: &'a HashSet<Owner>,
    /// Evaluates the head with a hole for each input from outside the edits. `outside_inputs` names those holes.
    pub evaluator: Evaluator<'a>,
    pub outside_inputs: &'a OutsideInputs<'a>,
    pub walker: Walker<'a>,
    pub formulas: Formulas,
}

/// A data source to which an edit may give a new result while its arguments stay, as an edit of its script does.
pub struct SuspectRead<'a> {
    instance: &'a Instance,
    suspects: Vec<Suspect>,
}

/// The first `known_edits` edits were found by evaluating the source, so they have another use than to serve a script.
pub fn suspect_reads<'a>(runner: TrialRunner<'a>, settings: &SettingEdits, known_edits: usize) -> Vec<SuspectRead<'a>> {
    let (plan, versions) = (runner.setup.plan, runner.versions);
    let mut evaluator = Evaluator::new(runner.context, Pass::Planned);
    let (mut reads, mut programs) = (Vec::new(), Vec::new());
    for read in plan.state.iter().filter(|read| read.instance.resource.mode == Mode::Data) {
        let instance = &read.instance;
        if plan.previous_read(instance).is_some_and(|old| !old.differs(&read.values)) {
            continue;
        }
        let arguments = evaluator.arguments(instance).unwrap_or_default();
        let files = NamedFiles::new(instance, &arguments);
        let mut suspects = as_suspects(settings.of_provider_settings(instance));
        suspects.extend(as_suspects(named_files::unseen_edits(&files, versions, known_edits)));
        if files.paths.is_empty() {
            suspects.extend(named_files::suspects_at_paths(&arguments, versions));
        }
        if !suspects.is_empty() {
            reads.push(SuspectRead { instance, suspects });
        } else if files.runs_program {
            programs.push(SuspectRead { instance, suspects: vec![Suspect::Doubt(NotTraced::Program)] });
        }
    }
    if !programs.is_empty() && named_files::has_unread_edits(versions) {
        reads.append(&mut programs);
    }
    reads
}

/// The inputs for which [`OutsideSearch::evaluator`] has holes.
pub fn watched<'a>(
    runner: TrialRunner<'a>,
    main: &BaseAndHead,
    settings: &SettingEdits,
    reads: &[SuspectRead<'a>],
) -> Watched<'a> {
    let plan = runner.setup.plan;
    let hash = |side: &BlameResult, at| side.baseline.get(ObjectId::State(at)).map(|inputs| inputs.fingerprint.hash);
    let edited_reads = (0..plan.state.len()).filter(|at| hash(&main.base, *at) != hash(&main.head, *at));
    Watched {
        variables: runner.source.variables.able_to_change_unedited(runner.context.root),
        calls: settings.upgrades.iter().map(|upgrade| upgrade.location.clone()).collect(),
        reads: reads.iter().map(|read| read.instance).collect(),
        edited_reads: edited_reads.map(|at| &plan.state[at].instance).collect(),
        drift: plan.drift.iter().filter(|it| it.action == Action::Update).map(|it| (&it.address, it)).collect(),
        doubts_first_reads: true,
        follows_reads: false,
    }
}

impl<'a> OutsideSearch<'a> {
    /// The inputs of a change in the base with the objects of the state, in the base, and in the head.
    pub fn versions_of(&self, id: ChangeId) -> [&'a ChangeInputs; 3] {
        [self.base_on_state, &self.main.base, &self.main.head]
            .map(|side| side.baseline.get(ObjectId::Change(id)).expect("each trial has measured every change in focus"))
    }

    /// What goes into `written` from outside the edits, and can have turned the one side into the other.
    /// `written` must come from [`Self::evaluator`].
    pub fn inputs_behind(&mut self, written: &Value, sides: [&Value; 2]) -> Vec<Suspect> {
        let versions = self.runner.versions;
        let suspects = |input| match input {
            OutsideInput::Data { address, certain } => vec![Suspect::Outside(Outside::Data { address, certain })],
            OutsideInput::Variable(name) => vec![Suspect::Outside(Outside::Variable(name))],
            OutsideInput::Drift => vec![Suspect::Outside(Outside::Drift { certain: true })],
            OutsideInput::File(path) if versions.head.read(&path, ".").is_some_and(|file| file.is_untracked) => {
                vec![Suspect::Outside(Outside::File(path))]
            }
            OutsideInput::File(path) => as_suspects(versions.edit_of_line_ends(&path)),
            OutsideInput::Contents(path) => match versions.edits_below(&path, "**") {
                Some(edits) => as_suspects(edits.iter().copied()),
                None => vec![Suspect::Doubt(NotTraced::UnreadSource)],
            },
            OutsideInput::Module(at) => as_suspects(self.settings.upgrades[at].edits.iter().copied()),
            OutsideInput::Read(at) => self.suspect_reads[at].suspects.clone(),
        };
        let inputs = self.outside_inputs.behind(written, sides, &mut self.walker);
        let mut found: Vec<Suspect> = inputs.into_iter().flat_map(suspects).collect();
        // An edit whose effect we cannot see, such as a module's new version, may explain all of it.
        if found.iter().any(|suspect| matches!(suspect, Suspect::Edit(_))) {
            found.retain(|suspect| matches!(suspect, Suspect::Edit(_)));
        }
        found
    }

    /// The edits that may alter what the provider fills in: those of its settings and version, and of the files it
    /// reads.
    pub fn provider_edits(&mut self, change: &ResourceChange) -> Vec<Suspect> {
        let named_by_type = NamedFiles::of(&change.instance, &mut self.evaluator);
        let of_files = if named_by_type.paths.is_empty() {
            named_files::suspects_at_paths(&change.after, self.runner.versions)
        } else {
            as_suspects(named_files::edits(&named_by_type, self.runner.versions).unwrap_or_default())
        };
        [as_suspects(self.settings.of_provider(change)), of_files].concat()
    }

    /// Why the base would plan something too: the first of these explanations that names anything, else an edit of the
    /// backend, else that an earlier commit was never applied.
    pub fn first_explanation<const N: usize>(&self, explanations: [Vec<Suspect>; N]) -> Vec<Suspect> {
        let mut all = explanations.into_iter().chain([as_suspects(self.settings.of_backend.iter().copied())]);
        all.find(|suspects| !suspects.is_empty()).unwrap_or(vec![Suspect::Outside(Outside::Unapplied)])
    }

    /// What we cannot read may hold an edit. So there, finding no edit does not show that the cause lies outside them.
    pub fn doubt_if_blind(&self, owner: Owner, suspect: Suspect) -> Suspect {
        match suspect {
            Suspect::Outside(Outside::Unapplied | Outside::Provider) if self.blind.contains(&owner) => {
                Suspect::Doubt(NotTraced::UnreadSource)
            }
            other => other,
        }
    }

    /// Whether a value calls a function such as `timestamp`.
    pub fn is_new_in_every_plan(&mut self, value: &Value) -> bool {
        !self.walker.walk(value).functions.is_empty()
    }

    /// Whether two versions of a value differ in a part that `terraform.workspace` picks. Only the binary plan names
    /// the workspace, so the edit may be in a branch that this one does not take.
    pub fn differ_by_workspace(&mut self, base: &Value, head: &Value) -> bool {
        let (base, head) = (base.unmarked(), head.unmarked());
        if !base.has_hole() && !head.has_hole() || self.formulas.read_alike(base, head) {
            return false;
        }
        if base.as_hole().is_some() || head.as_hole().is_some() {
            return self.is_picked_by_workspace(base) || self.is_picked_by_workspace(head);
        }
        let items = base.items().iter().zip(head.items());
        let entries = head.entries().iter().map(|(key, value)| (base.field(key), value));
        items.chain(entries).any(|(base, head)| self.differ_by_workspace(base, head))
    }

    /// True of `local.sizes[terraform.workspace]`, and false of `"web-${terraform.workspace}"`.
    pub fn is_picked_by_workspace(&mut self, value: &Value) -> bool {
        crate::base::stack::grow_if_low!(self.is_picked_by_workspace(value));
        match value.as_hole() {
            None => value.unmarked().children().any(|part| part.has_hole() && self.is_picked_by_workspace(part)),
            Some(Hole::Gap(_)) => false,
            Some(Hole::Template(parts)) => parts.iter().any(|part| self.is_picked_by_workspace(part)),
            Some(Hole::Converted(inner, _) | Hole::Encoded(_, inner)) => self.is_picked_by_workspace(inner),
            Some(_) => self.walker.walk(value).unseen.iter().any(|name| name.ends_with(".workspace")),
        }
    }
}
