//! Evaluates, within one trial, all that decides what happens to one object: its arguments, whether it exists, what it
//! waits for, and the files that its provider reads. An edit is behind a change if undoing it alters any of these.

use by_address::ByAddress;

use super::focus::ChangeFocus;
use super::named_files;
use super::trial_setup::{BlameRules, ChangeDetails, ChangeInputs, ObjectView};
use crate::base::address::{Instance, Step, Str};
use crate::base::compare::Fingerprint;
use crate::base::providers::conventions::{default_map, holds_defaults};
use crate::base::value::{ChangeId, Value};
use crate::eval::trial::{ProviderBlock, Trial, ignored_paths, without_paths};
use crate::eval::{BlockId, Evaluator, InstanceKeys, ObjectId, Written};
use crate::explain::causes::LinkKind;
use crate::explain::causes::named_files::NamedFiles;
use crate::explain::trace::{SourceRole, WalkTarget, Walker};
use crate::input::config::edits::EditId;
use crate::input::plan::{Action, ActionReason, ResourceChange};

/// Whether the configuration asks for an instance.
pub struct Existence {
    /// None if holes decide.
    exists: Option<bool>,
    /// Of that answer, or of those holes.
    pub fingerprint: Fingerprint,
}

impl Existence {
    fn known(exists: bool) -> Existence {
        Existence { exists: Some(exists), fingerprint: Fingerprint::of(&exists) }
    }
}

impl Trial<'_, BlameRules<'_>> {
    /// None for a change that is not in focus.
    pub(super) fn inputs_of_change(&self, evaluator: &mut Evaluator, id: ChangeId) -> Option<ChangeInputs> {
        let (focus, change) = (self.rules.setup.focus.get(id)?, self.rules.setup.plan.change(id));
        let (mut instance, mut existence) = (&change.instance, self.existence(evaluator, &change.instance));
        // A move changes no value. So if this source lacks the new block, the old one stands for it.
        let old = focus.previous.as_ref().filter(|old| evaluator.context().root.resource(old).is_some());
        if let (Some(old), Some(false)) = (old, existence.exists) {
            (instance, existence) = (old, Existence::known(true));
        }
        let (mut written, is_complete) = self.arguments_in_focus(evaluator, instance, change, focus);
        if let Some(paths) = self.rules.removed_causes.get(&id) {
            remove_causes(paths, change, &mut written, &mut existence);
        }
        existence.fingerprint.is_blind |= !is_complete;

        let types = focus.retyped.iter().map(|name| Fingerprint::of_type(written.field(name)));
        let is_triggered = change.reason == Some(ActionReason::Triggered);
        let triggers = if is_triggered { evaluator.triggers(&change.instance) } else { None };
        let triggers = self.fingerprint(&triggers.unwrap_or_else(|| Value::tuple([])));
        let identity = types.fold(existence.fingerprint, Fingerprint::and).and(triggers);
        let forcing = focus.forcing.iter().fold(identity, |all, name| all.and(self.fingerprint(written.field(name))));

        let marks: Vec<bool> = focus.marked.iter().map(|name| written.field(name).is_sensitive()).collect();
        let defaults =
            if focus.takes_defaults { default_tags(evaluator, change, &focus.provider) } else { Value::NULL };
        let besides_arguments = identity
            .and(Fingerprint::of(&marks))
            .and(self.fingerprint(&defaults))
            .and(self.awaited_changes(evaluator, id, focus))
            .and(self.files_read_by_provider(&change.instance, &written));
        let (exists, uses_old_block) = (existence.exists, *instance != change.instance);
        let details = ChangeDetails { exists, uses_old_block, defaults, identity, forcing, besides_arguments };
        Some(ChangeInputs { fingerprint: besides_arguments.and(self.fingerprint(&written)), written, details })
    }

    /// For a data source that was read while planning.
    pub(super) fn inputs_of_read(&self, evaluator: &mut Evaluator, instance: &Instance) -> ChangeInputs {
        let arguments = evaluator.arguments(instance).unwrap_or_default();
        let mut fingerprint = self.fingerprint(&arguments).and(self.files_read_by_provider(instance, &arguments));
        if self.rules.setup.view == ObjectView::Declarations {
            fingerprint = fingerprint.and(self.existence(evaluator, instance).fingerprint);
        }
        ChangeInputs { written: Value::NULL, fingerprint, details: ChangeDetails::default() }
    }

    /// Goes through the calls around an instance and then its own block. Each must ask for the instance's key.
    pub(super) fn existence(&self, evaluator: &mut Evaluator, instance: &Instance) -> Existence {
        let calls = instance.module.iter().map(|step| (BlockId::Call(step.call.clone()), &step.key));
        let blocks = calls.chain([(BlockId::Resource(instance.resource.clone()), &instance.key)]);
        let mut module = evaluator.context().root;
        let mut holes: Option<Fingerprint> = None;
        for (depth, (block, key)) in blocks.enumerate() {
            // Of a call that only the base has, we lack the module. We take it to have declared what the state holds.
            if depth > 0 && module.is_unread() {
                break;
            }
            let inner = match &block {
                BlockId::Call(name) => module.calls.get(name).map(|call| &call.module),
                _ => module.resources.contains_key(&instance.resource).then_some(module),
            };
            let Some(inner) = inner else { return Existence::known(false) };
            let repetition = evaluator.repetition_of(&instance.module[..depth], &block).unwrap_or_default();
            match InstanceKeys::of(module, &block, &repetition).contains(key) {
                Some(true) => {}
                Some(false) => return Existence::known(false),
                None => holes = Some(holes.unwrap_or_default().and(self.fingerprint(&repetition))),
            }
            module = inner;
        }
        holes.map_or(Existence::known(true), |fingerprint| Existence { exists: None, fingerprint })
    }

    /// What the block of `instance` writes for the attributes in focus, and whether we can see all of that block.
    fn arguments_in_focus(
        &self,
        evaluator: &mut Evaluator,
        instance: &Instance,
        change: &ResourceChange,
        focus: &ChangeFocus,
    ) -> (Value, bool) {
        if focus.attributes.is_empty() {
            return (Value::NULL, true);
        }
        let body =
            evaluator.resource(instance, &|name| focus.attributes.binary_search_by(|own| (**own).cmp(name)).is_ok());
        let is_complete = !matches!(body, Some(Written::Body { complete: false, .. }));
        let written = self.in_view(evaluator, body.map(|body| body.value()).unwrap_or_default());
        // A new object takes even the values that `ignore_changes` names. They only cannot force its replacement.
        let is_forcing = |path: &[Step]| match path.first() {
            Some(step) => step.as_key().is_some_and(|name| focus.forcing.binary_search(name).is_ok()),
            None => !focus.forcing.is_empty(),
        };
        let ignored = ignored_paths(evaluator.context().root, instance).iter();
        (
            without_paths(written, ignored.filter(|path| change.action == Action::Update || is_forcing(path))),
            is_complete,
        )
    }

    /// A value as the trial's view has it.
    pub(super) fn in_view(&self, evaluator: &Evaluator, value: Value) -> Value {
        match self.rules.setup.view {
            ObjectView::AsTerraform => as_plan_shows(&value, &mut Walker::new(evaluator.context().inventory)),
            _ => value,
        }
    }

    /// The changes that defer a read without passing it a value, and the undone edits of its `depends_on`.
    fn awaited_changes(&self, evaluator: &mut Evaluator, id: ChangeId, focus: &ChangeFocus) -> Fingerprint {
        let mut all = Fingerprint::default();
        let (Some(cause), None) = (self.rules.setup.causes.get(id), self.rules.setup.forecasts) else { return all };
        for link in cause.links.iter().filter(|it| matches!(it.kind, LinkKind::DependsOn | LinkKind::DirectReference)) {
            let list = ByAddress(link.from.clone());
            let cached = self.rules.awaited.borrow().get(&list).copied();
            let fingerprint = cached.unwrap_or_else(|| {
                let inputs = link.from.iter().filter_map(|from| self.inputs(evaluator, ObjectId::Change(*from)));
                inputs.fold(Fingerprint::default(), |all, one| all.and(one.fingerprint))
            });
            self.rules.awaited.borrow_mut().insert(list, fingerprint);
            all = all.and(fingerprint).and(self.undone_among(&focus.depends_on));
        }
        all
    }

    /// Stands for the files that the arguments name and the provider reads by itself, such as those of an archive.
    pub(super) fn files_read_by_provider(&self, instance: &Instance, written: &Value) -> Fingerprint {
        if written.entries().is_empty() {
            return Fingerprint::default();
        }
        let named = NamedFiles::new(instance, written);
        match self.rules.files.map(|files| named_files::edits(&named, files.versions)) {
            Some(Some(edits)) => self.undone_among(&edits),
            Some(None) => Fingerprint { hash: 0, is_blind: true },
            None => Fingerprint::of(&named.paths.iter().any(|path| self.has_unknown_file(path))),
        }
    }

    /// Differs between two trials if they undo other ones of these edits.
    fn undone_among(&self, edits: &[EditId]) -> Fingerprint {
        let is_undone = |edit: &&EditId| self.rules.files.is_some_and(|files| files.undone.has(**edit));
        Fingerprint::of(&Vec::from_iter(edits.iter().filter(is_undone)))
    }
}

/// Supposes that the cause at each path were gone: the value there is another, or for an empty path the whole change is.
fn remove_causes(paths: &[&[Step]], change: &ResourceChange, written: &mut Value, existence: &mut Existence) {
    let other = existence.fingerprint.hole();
    let of_values = paths.iter().copied().filter(|path| !path.is_empty());
    let (present, absent): (Vec<_>, Vec<_>) = of_values.partition(|path| written.at(path).is_some());
    *written = written.map_at_each(&present, &|_| other.clone());
    if !absent.is_empty() {
        let added = absent.iter().filter_map(|path| Some((path[0].as_key()?.clone(), other.clone())));
        *written = Value::object(written.entries().iter().cloned().chain(added));
    }
    for _ in paths.iter().filter(|path| path.is_empty()) {
        existence.fingerprint = existence.fingerprint.and(Fingerprint::of("without its cause"));
        if change.action == Action::Create || change.action.removes() {
            existence.exists = existence.exists.map(|exists| !exists);
        }
    }
}

/// The provider's `default_tags` or `default_labels` that a resource does not override, by the attribute that they go
/// into.
fn default_tags(evaluator: &mut Evaluator, change: &ResourceChange, provider: &ProviderBlock) -> Value {
    let settings = evaluator.provider(&provider.module, &provider.name, &holds_defaults).unwrap_or_default();
    let mut maps = Vec::new();
    for mirror in change.knowledge.mirrors().filter(|mirror| mirror.merged) {
        let written = evaluator.resource(&change.instance, &|name| name == mirror.argument);
        let written = written.map(|body| body.value()).unwrap_or_default();
        let own = written.field(mirror.argument).unmarked();
        let defaults = default_map(&settings, mirror.argument);
        let kept = match defaults.unmarked() {
            Value::Object(all) => Value::object(all.iter().filter(|(key, _)| own.field(key).is_null()).cloned()),
            Value::Null(_) => Value::object([]),
            _ => defaults.clone(),
        };
        maps.push((Str::from(mirror.copy), kept));
    }
    Value::object(maps)
}

/// A value as a plan shows it, where all unknown parts look alike. A hole that is not sure to be unknown in the plan
/// keeps a hash of what it is made from.
pub fn as_plan_shows(value: &Value, walker: &mut Walker) -> Value {
    if !value.has_hole() {
        return value.clone();
    }
    if value.as_hole().is_none() {
        return value.unmarked().map_children(|child| as_plan_shows(child, walker));
    }
    let mut traced = walker.walk(value);
    if !traced.functions.is_empty() || traced.upstream.iter().any(|source| source.role == SourceRole::Value) {
        return Fingerprint::of("unknown").hole();
    }
    let unknown = |source: &WalkTarget| if let WalkTarget::Unknown(id, _) = source { Some(*id) } else { None };
    let mut sources: Vec<_> = traced.upstream.iter().filter_map(|source| unknown(&source.target)).collect();
    sources.sort_unstable();
    sources.dedup();
    traced.supposed.sort_unstable();
    traced.supposed.dedup();
    Fingerprint::of(&(sources, traced.supposed)).hole()
}
