//! Finds the parts of changes that no edit of a value accounts for, and what is behind each.
//!
//! A cause lies outside the edits only if the base is seen to plan the part too: its value or its instances differ from
//! the state, or it has just the formula that the head has.

use foldhash::HashSet;

use super::files::Versions;
use super::focus::Focus;
use super::model::{NotTraced, Outside};
use super::named_files;
use super::refactorings::Refactored;
use super::settings::SettingEdits;
use super::source::EditedSource;
use super::suspects::{Remainders, Suspect, named};
use super::trial::Baseline;
use crate::base::address::{Instance, Step};
use crate::base::compare::Formulas;
use crate::base::value::{ChangeId, Hole, Value};
use crate::eval::Evaluator;
use crate::explain::causes::named_files::NamedFiles;
use crate::explain::causes::{Cause, Causes, Note, OutsideInput, OutsideInputs, OwnCause, Removal};
use crate::explain::trace::Walker;
use crate::input::config::edits::EditId;
use crate::input::plan::{Action, ActionReason, Owner, Plan, ResourceChange};

pub struct Inquiry<'a, 'e> {
    pub plan: &'a Plan,
    pub causes: &'a Causes,
    pub focus: &'a Focus,
    pub source: &'a EditedSource,
    pub refactored: &'a Refactored,
    pub versions: &'a Versions<'a>,
    pub head: &'a Baseline,
    pub base: &'a Baseline,
    /// The base, evaluated with the objects of the state.
    pub applied: &'a Baseline,
    pub settings: &'a SettingEdits<'a>,
    /// The data sources that `inputs` watches, each with what may alter its result.
    pub reads: &'a [(&'a Instance, Vec<Suspect>)],
    /// The edits that have the plan start from another state.
    pub backend: &'a [EditId],
    /// The changes and outputs that rest on something that we cannot see.
    pub blind: &'a HashSet<Owner>,
    pub inputs: (&'a OutsideInputs<'e>, Evaluator<'e>),
    pub walker: Walker<'e>,
    pub formulas: Formulas,
}

impl Inquiry<'_, '_> {
    /// A change that `is_edited` needs proof that it would happen anyway.
    pub fn remainders(&mut self, id: ChangeId, is_edited: bool) -> Remainders {
        let found = match self.causes.get(id) {
            Some(cause) => self.parts(id, cause, is_edited),
            None if is_edited || self.refactored.asked.contains_key(&id) => Vec::new(),
            // It is only moved or imported.
            None => vec![(self.first_of([self.upgrades(self.plan.change(id))]), Vec::new())],
        };
        let mut remainders = Remainders::new();
        for (suspects, path) in found {
            let suspects = self.unless_blind(Owner::Change(id), suspects);
            remainders.extend(suspects.into_iter().map(|suspect| (suspect, id, path.clone())));
        }
        remainders
    }

    fn parts(&mut self, id: ChangeId, cause: &Cause, is_edited: bool) -> Vec<(Vec<Suspect>, Vec<Step>)> {
        let change = self.plan.change(id);
        let mut found = Vec::new();
        for edit in &cause.edits {
            let outside = match edit {
                OwnCause::Requested => Outside::Requested,
                OwnCause::Tainted => Outside::Tainted,
                OwnCause::Removal(Removal::DestroyPlan) => Outside::DestroyPlan,
                OwnCause::Removal(Removal::Deposed) => Outside::Unapplied,
                OwnCause::CheckRead if !is_edited => Outside::Always,
                _ => continue,
            };
            found.push((vec![Suspect::Outside(outside)], Vec::new()));
        }
        let in_base = self.base.changes[&id].exists;
        if change.action.updates_or_replaces() && in_base != Some(false) {
            found.extend(self.values(id, cause, is_edited));
        }
        let comes_anyway = in_base == Some(change.action == Action::Create)
            && (change.action == Action::Create || change.action.removes());
        let is_unexplained = !is_edited && found.iter().all(|(suspects, _)| suspects.is_empty());
        // A read always waits for something.
        let may_be_own = cause.links.is_empty() && change.action != Action::Read;
        if may_be_own && (is_unexplained || comes_anyway && found.is_empty()) {
            found.push((self.suspects_of_whole(id, cause), Vec::new()));
        }
        if is_edited && self.is_edited_by_workspace(id) {
            found.push((vec![Suspect::Unnamed(NotTraced::Workspace)], Vec::new()));
        }
        found
    }

    /// What we cannot see may hold an edit, so equal formulas are no ground for clearing the author there.
    pub(super) fn unless_blind(&self, owner: Owner, mut suspects: Vec<Suspect>) -> Vec<Suspect> {
        for suspect in &mut suspects {
            if matches!(suspect, Suspect::Outside(Outside::Unapplied | Outside::Provider))
                && self.blind.contains(&owner)
            {
                *suspect = Suspect::Unnamed(NotTraced::UnreadSource);
            }
        }
        suspects
    }

    fn is_edited_by_workspace(&mut self, id: ChangeId) -> bool {
        let [base, head] = [self.base, self.head].map(|side| &side.changes[&id]);
        if (base.exists, head.exists) == (None, None) && base.identity != head.identity {
            let repetitions = self.repetitions(&self.plan.change(id).instance);
            if self.picks_by_workspace(&Value::tuple(repetitions)) {
                return true;
            }
        }
        self.differ_by_workspace(&base.written, &head.written)
    }

    /// Whether two versions of a value differ in a part that may be the same in this workspace.
    pub(super) fn differ_by_workspace(&mut self, base: &Value, head: &Value) -> bool {
        let (base, head) = (base.unmarked(), head.unmarked());
        if !base.has_hole() && !head.has_hole() || self.formulas.read_alike(base, head) {
            return false;
        }
        if base.as_hole().is_some() || head.as_hole().is_some() {
            return self.picks_by_workspace(base) || self.picks_by_workspace(head);
        }
        let items = base.items().iter().zip(head.items());
        let entries = head.entries().iter().map(|(key, value)| (base.field(key), value));
        items.chain(entries).any(|(base, head)| self.differ_by_workspace(base, head))
    }

    /// Whether `terraform.workspace` does more to a value than to stand in its text.
    fn picks_by_workspace(&mut self, value: &Value) -> bool {
        crate::base::stack::grow_if_low!(self.picks_by_workspace(value));
        match value.as_hole() {
            None => value.unmarked().children().any(|part| part.has_hole() && self.picks_by_workspace(part)),
            Some(Hole::Gap(_)) => false,
            Some(Hole::Template(parts)) => parts.iter().any(|part| self.picks_by_workspace(part)),
            Some(Hole::Converted(inner, _) | Hole::Encoded(_, inner)) => self.picks_by_workspace(inner),
            Some(_) => self.walker.walk(value).unseen.iter().any(|name| name.ends_with(".workspace")),
        }
    }

    fn suspects_of_whole(&mut self, id: ChangeId, cause: &Cause) -> Vec<Suspect> {
        let change = self.plan.change(id);
        if cause.notes.iter().any(|note| matches!(note, Note::UndoesDrift { deleted: true, .. } | Note::Expired { .. }))
        {
            // A provider that looks in another region finds nothing there.
            let edits = named(self.settings.of_whereabouts(&change.instance));
            return if edits.is_empty() { vec![Suspect::Outside(Outside::Drift { certain: true })] } else { edits };
        }
        let blocks = self.refactored.behind(id, change);
        let instance = &change.instance;
        let is_declared = !matches!(change.reason, Some(ActionReason::NoResourceConfig));
        let others = if change.action.updates_or_replaces() {
            self.provider_edits(change)
        } else if is_declared {
            let mut repetitions = self.repetitions(instance);
            // Only a hole in the place of the keys can decide which instances there are.
            repetitions.retain(|value| value.as_hole().is_some() || !value.unmarked().items().is_empty());
            let key = instance.key.as_ref().filter(|_| !change.action.removes()).map(Value::from).unwrap_or_default();
            self.inputs(&Value::tuple(repetitions), [&Value::NULL, &key])
        } else {
            Vec::new()
        };
        let suspects = self.first_of([blocks, self.upgrades(change), others]);
        let only_provider_asks = cause.notes.iter().any(|note| matches!(note, Note::OnlyProviderAsks { .. }));
        if only_provider_asks && suspects == [Suspect::Outside(Outside::Unapplied)] {
            return vec![Suspect::Outside(Outside::Provider)];
        }
        suspects
    }

    /// The `count` or `for_each` of an instance and of each call around it, with holes for their inputs.
    fn repetitions(&mut self, instance: &Instance) -> Vec<Value> {
        let calls = (0..instance.module.len()).map(|at| self.inputs.1.call_repetition(&instance.module[..=at]));
        let mut repetitions: Vec<Value> = calls.flatten().collect();
        repetitions.extend(self.inputs.1.repetition(instance));
        repetitions
    }

    /// What goes into `written` from outside the edits, and can have turned the one side into the other.
    pub(super) fn inputs(&mut self, written: &Value, sides: [&Value; 2]) -> Vec<Suspect> {
        let suspects = |input| match input {
            OutsideInput::Data { address, certain } => vec![Suspect::Outside(Outside::Data { address, certain })],
            OutsideInput::Variable(name) => vec![Suspect::Outside(Outside::Variable(name))],
            OutsideInput::Drift => vec![Suspect::Outside(Outside::Drift { certain: true })],
            OutsideInput::File(path) if self.versions.head.read(&path, ".").is_some_and(|file| file.is_untracked) => {
                vec![Suspect::Outside(Outside::File(path))]
            }
            OutsideInput::File(path) => named(self.versions.edit_of_line_ends(&path)),
            OutsideInput::Contents(path) => {
                named(self.versions.edits_below(&path, "**").iter().flat_map(|all| all.to_vec()))
            }
            OutsideInput::Module(at) => named(self.settings.upgrades[at].edits.iter().copied()),
            OutsideInput::Read(at) => self.reads[at].1.clone(),
        };
        let mut found: Vec<Suspect> =
            self.inputs.0.behind(written, sides, &mut self.walker).into_iter().flat_map(suspects).collect();
        // What the new version of a module gives may be all there is to it.
        if found.iter().any(|suspect| matches!(suspect, Suspect::Edit(_))) {
            found.retain(|suspect| matches!(suspect, Suspect::Edit(_)));
        }
        found
    }

    pub(super) fn upgrades(&self, change: &ResourceChange) -> Vec<Suspect> {
        named(self.settings.of_modules(&change.instance))
    }

    /// The edits that may alter what the provider fills in: its own, and those of the files that it reads.
    pub(super) fn provider_edits(&mut self, change: &ResourceChange) -> Vec<Suspect> {
        let named_by_type = NamedFiles::of(&change.instance, &mut self.inputs.1);
        let files = match named_by_type.paths.is_empty() {
            true => named_files::edits_at_paths(&change.after, self.versions),
            false => named_files::edits(&named_by_type, self.versions).unwrap_or_default(),
        };
        named(self.settings.of_provider(change).into_iter().chain(files))
    }

    /// For a part that the base is seen to plan too: the first of these that has any, or an edit that leads to
    /// another state, or else that it was pending.
    pub(super) fn first_of<const N: usize>(&self, explanations: [Vec<Suspect>; N]) -> Vec<Suspect> {
        let mut all = explanations.into_iter().chain([named(self.backend.iter().copied())]);
        all.find(|suspects| !suspects.is_empty()).unwrap_or(vec![Suspect::Outside(Outside::Unapplied)])
    }
}
