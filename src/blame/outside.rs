//! Finds the parts of changes that no edit of a value accounts for, and what is behind each.

use foldhash::HashMap;

use super::files::Versions;
use super::focus::Subject;
use super::model::Outside;
use super::named_files::NamedFiles;
use super::refactorings::Refactored;
use super::settings::Settings;
use super::source::Source;
use super::trial::Baseline;
use crate::address::{Instance, Step, overlap};
use crate::causes::{Cause, Causes, Edit, Input, Inputs, Note, Removal};
use crate::compare::{Comparison, Formulas, Storage, Verdict};
use crate::config::edits::EditId;
use crate::eval::Evaluator;
use crate::plan::{Action, Plan, Reason, ResourceChange};
use crate::providers::conventions::LABELS;
use crate::redact::MASK;
use crate::trace::Walker;
use crate::value::{ChangeId, Mark, Value};

/// What is behind such a part. An edit can be, where we cannot see what it does: a new version, say.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Suspect {
    Edit(EditId),
    Outside(Outside),
}

pub type Suspects = HashMap<Subject, Vec<Suspect>>;

/// The parts are paths into a change. An empty one stands for the whole.
pub type Remainders = Vec<(Suspect, ChangeId, Vec<Step>)>;

pub struct Inquiry<'a, 'e> {
    pub plan: &'a Plan,
    pub causes: &'a Causes,
    pub source: &'a Source,
    pub refactored: &'a Refactored,
    pub versions: &'a Versions<'a>,
    pub head: &'a Baseline,
    pub base: &'a Baseline,
    pub settings: &'a Settings<'a>,
    /// The data sources that `inputs` watches, each with the edits that may alter its result.
    pub reads: &'a [(&'a Instance, Vec<EditId>)],
    /// The edits that have the plan start from another state.
    pub backend: &'a [EditId],
    pub inputs: (&'a Inputs<'e>, Evaluator<'e>),
    pub walker: Walker<'e>,
}

impl Inquiry<'_, '_> {
    /// A change that `is_edited` needs proof that it would happen anyway.
    pub fn remainders(&mut self, id: ChangeId, is_edited: bool) -> Remainders {
        let change = self.plan.change(id);
        let Some(cause) = self.causes.get(id) else {
            let suspects = if is_edited { Vec::new() } else { self.suspects_of_address(id) };
            return suspects.into_iter().map(|suspect| (suspect, id, Vec::new())).collect();
        };
        let mut found: Vec<(Vec<Suspect>, Vec<Step>)> = Vec::new();
        let whole = |outside| (vec![Suspect::Outside(outside)], Vec::new());
        for edit in &cause.edits {
            found.extend(match edit {
                Edit::Requested => Some(whole(Outside::Requested)),
                Edit::Tainted => Some(whole(Outside::Tainted)),
                Edit::Removal(Removal::DestroyPlan) => Some(whole(Outside::DestroyPlan)),
                Edit::Removal(Removal::Deposed) => Some(whole(Outside::Unapplied)),
                Edit::CheckRead if !is_edited => Some(whole(Outside::Always)),
                Edit::Impure { path, .. } if self.is_unedited(id, path) => {
                    Some((vec![Suspect::Outside(Outside::Always)], path.to_vec()))
                }
                _ => None,
            });
        }
        if change.action.updates_or_replaces() && self.base.changes[&id].exists != Some(false) {
            let paths = cause.edits.iter().filter_map(|edit| match edit {
                Edit::Value { value, .. } => Some(&value.path),
                Edit::Sensitivity { path, .. } => Some(path),
                _ => None,
            });
            for path in paths.chain(drifted(cause)) {
                let path = &path[..path
                    .iter()
                    .position(|step| step.as_key().is_some_and(|key| key.contains(MASK)))
                    .unwrap_or(path.len())];
                found.push((self.suspects_at(id, cause, path, is_edited), path.to_vec()));
            }
        }
        let comes_anyway = self.base.changes[&id].exists == Some(change.action == Action::Create)
            && (change.action == Action::Create || change.action.removes());
        let is_unexplained = !is_edited && found.iter().all(|(suspects, _)| suspects.is_empty());
        // A read always waits for something.
        let may_be_own = cause.links.is_empty() && change.action != Action::Read;
        if may_be_own && (is_unexplained || comes_anyway && found.is_empty()) {
            found.push((self.suspects_of_whole(id, cause), Vec::new()));
        }
        found
            .into_iter()
            .flat_map(|(suspects, path)| suspects.into_iter().map(move |suspect| (suspect, id, path.clone())))
            .collect()
    }

    /// What the base and the head write at a path, or as near to it as both are known.
    fn written(&self, id: ChangeId, path: &[Step]) -> [Value; 2] {
        [self.base, self.head].map(|side| {
            path.iter().fold(side.changes[&id].written.clone(), |value, step| match value.as_hole() {
                Some(_) => value,
                None => value.within(std::slice::from_ref(step)).unwrap_or_default(),
            })
        })
    }

    fn is_unedited(&self, id: ChangeId, path: &[Step]) -> bool {
        let [base, head] = self.written(id, path);
        Formulas::default().compare(&base, &head) == Verdict::Same
    }

    fn suspects_at(&mut self, id: ChangeId, cause: &Cause, path: &[Step], is_edited: bool) -> Vec<Suspect> {
        let change = self.plan.change(id);
        let [base, head] = self.written(id, path);
        let [before, after] = [&change.before, &change.after].map(|side| side.within(path).unwrap_or_default());
        let knowledge = change.knowledge();
        let differs =
            |new, old| Comparison::new(Storage::Written, &knowledge, path).compare(new, old) == Verdict::Different;
        let is_unedited = Formulas::default().read_alike(&base, &head);
        let is_proven = !base.is_null()
            && base.deep_mark() != Some(Mark::File)
            && !differs(&head, &after)
            && differs(&base, &before);
        let is_drift = drifted(cause).any(|drifted| overlap(drifted, path));

        let lifecycle = self.source.root.resource(&change.instance).and_then(|resource| resource.lifecycle.as_ref());
        if lifecycle.iter().flat_map(|lifecycle| &lifecycle.ignore_changes).any(|ignored| overlap(ignored, path)) {
            return Vec::new();
        }
        if is_drift && (is_proven || is_unedited && (!is_edited || change.action == Action::Update)) {
            return vec![Suspect::Outside(Outside::Drift)];
        }
        let upgrades = self.upgrades(change);
        if !(is_proven || is_unedited && (!is_edited || !upgrades.is_empty() && !after.has_hole())) {
            return Vec::new();
        }
        if !upgrades.is_empty() {
            return upgrades;
        }
        let attribute = path.first().and_then(Step::as_key);
        let body = self.inputs.1.resource(&change.instance, &|name| attribute.is_some_and(|own| **own == *name));
        let body = body.map(|body| body.value()).unwrap_or_default();
        let inputs = self.inputs(&body.within(path).unwrap_or(body), [&before, &after]);
        let provider = if head.is_null() { self.provider_edits(change) } else { Vec::new() };
        let mut suspects = self.first_of([self.refactored.behind(id, change), inputs, provider]);
        // A replacement also shows the differences that the provider would overlook in the old object.
        let is_kept_as_written =
            attribute.is_some_and(|name| knowledge.takes_any_type(name) || LABELS.contains(&&**name));
        if is_edited && change.action.replaces() && !change.is_forced_by(path) && !is_kept_as_written {
            suspects.retain(|suspect| *suspect != Suspect::Outside(Outside::Unapplied));
        }
        suspects
    }

    fn suspects_of_whole(&mut self, id: ChangeId, cause: &Cause) -> Vec<Suspect> {
        let change = self.plan.change(id);
        if cause.notes.iter().any(|note| matches!(note, Note::UndoesDeletion | Note::Expired(_))) {
            // A provider that looks in another region finds nothing there.
            let edits = named(self.settings.of_whereabouts(&change.instance));
            return if edits.is_empty() { vec![Suspect::Outside(Outside::Drift)] } else { edits };
        }
        let blocks = self.refactored.behind(id, change);
        let instance = &change.instance;
        let is_declared = !matches!(change.reason, Some(Reason::NoResourceConfig));
        let others = if change.action.updates_or_replaces() {
            self.provider_edits(change)
        } else if is_declared {
            let calls = (0..instance.module.len()).map(|at| self.inputs.1.call_repetition(&instance.module[..=at]));
            let mut repetitions: Vec<Value> = calls.flatten().collect();
            repetitions.extend(self.inputs.1.repetition(instance));
            // Only a hole in the place of the keys can decide which instances there are.
            repetitions.retain(|value| value.as_hole().is_some() || !value.unmarked().items().is_empty());
            let key = instance.key.as_ref().filter(|_| !change.action.removes()).map(Value::from).unwrap_or_default();
            self.inputs(&Value::tuple(repetitions), [&Value::NULL, &key])
        } else {
            Vec::new()
        };
        self.first_of([blocks, self.upgrades(change), others])
    }

    /// For an object that is only moved or imported.
    fn suspects_of_address(&self, id: ChangeId) -> Vec<Suspect> {
        // We do not follow an edit into the `for_each` of an import.
        let is_unseen = self.plan.change(id).importing.is_some()
            && self.source.root.imports.iter().any(|import| import.repetition.is_some());
        if self.refactored.asked.contains_key(&id) || is_unseen {
            return Vec::new();
        }
        self.first_of([self.upgrades(self.plan.change(id))])
    }

    fn inputs(&mut self, written: &Value, sides: [&Value; 2]) -> Vec<Suspect> {
        let suspects = |input| match input {
            Input::Data { address, certain } => vec![Suspect::Outside(Outside::Data { address, certain })],
            Input::Variable(name) => vec![Suspect::Outside(Outside::Variable(name))],
            Input::File(path) if self.versions.head.read(&path, ".").is_some_and(|file| file.is_untracked) => {
                vec![Suspect::Outside(Outside::File(path))]
            }
            Input::File(path) => named(self.versions.edit_of_line_ends(&path)),
            Input::Module(at) => named(self.settings.upgrades[at].edits.iter().copied()),
            Input::Read(at) => named(self.reads[at].1.iter().copied()),
        };
        let mut found: Vec<Suspect> =
            self.inputs.0.behind(written, sides, &mut self.walker).into_iter().flat_map(suspects).collect();
        // What the new version of a module gives may be all there is to it.
        if found.iter().any(|suspect| matches!(suspect, Suspect::Edit(_))) {
            found.retain(|suspect| matches!(suspect, Suspect::Edit(_)));
        }
        found
    }

    fn upgrades(&self, change: &ResourceChange) -> Vec<Suspect> {
        named(self.settings.of_modules(&change.instance))
    }

    /// The edits that may alter what the provider fills in: its own, and those of the files that it reads.
    fn provider_edits(&mut self, change: &ResourceChange) -> Vec<Suspect> {
        let files = NamedFiles::of(&change.instance, &mut self.inputs.1).edits(self.versions).unwrap_or_default();
        named(self.settings.of_provider(change).into_iter().chain(files))
    }

    /// The first of these that has any. If none has, the base plans the change too, unless it has another state.
    fn first_of<const N: usize>(&self, explanations: [Vec<Suspect>; N]) -> Vec<Suspect> {
        let mut all = explanations.into_iter().chain([named(self.backend.iter().copied())]);
        all.find(|suspects| !suspects.is_empty()).unwrap_or(vec![Suspect::Outside(Outside::Unapplied)])
    }
}

pub fn edit_ids(suspects: &[Suspect]) -> impl Iterator<Item = EditId> {
    suspects.iter().filter_map(|suspect| if let Suspect::Edit(edit) = suspect { Some(*edit) } else { None })
}

pub fn named(edits: impl IntoIterator<Item = EditId>) -> Vec<Suspect> {
    edits.into_iter().map(Suspect::Edit).collect()
}

fn drifted(cause: &Cause) -> impl Iterator<Item = &crate::redact::Path> {
    let values =
        cause.notes.iter().flat_map(|note| if let Note::UndoesDrift(values) = note { &values[..] } else { &[] });
    values.map(|value| &value.path)
}
