//! Chooses what trials compare of each change: only the attributes that make it a change.
//!
//! If the plan updates a server's `size`, then an edit that alters only its `tags` is not behind that update.

use foldhash::{HashMap, HashSet};

use super::edited_source::EditedSource;
use super::imports;
use crate::base::address::{Instance, Mode, ModuleStep, Str};
use crate::base::providers::{conventions, policy};
use crate::base::threads;
use crate::base::value::ChangeId;
use crate::eval::trial::{ProviderBlock, Subject};
use crate::explain::causes::Causes;
use crate::input::config::Module;
use crate::input::config::edits::EditId;
use crate::input::plan::{Action, ActionReason, Plan, ResourceChange};

pub type BlameSubject = Subject<Aspect>;

/// The questions that can be asked about a change. Each has its own suspects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// Why does it happen?
    Whole,
    /// What forces its replacement?
    Forcing,
    /// What alters its policy?
    Policy,
    /// What makes it let in every network address?
    Opening,
    /// What moves or imports it?
    Address,
    /// What decides whether an `import` block covers it, and with which id?
    Import,
    /// What changes the values of an update, leaving aside those that are forecast to stay?
    Outcome,
    /// What goes into any argument that the apply uses, whether that changes or not?
    Arguments,
}

/// Has an entry for each change that does something, if only a move or an import.
pub struct Focus(HashMap<ChangeId, Box<ChangeFocus>>);

#[derive(Default)]
pub struct ChangeFocus {
    /// The attributes to compare, sorted. A create or a destroy has none: what counts is whether the instance exists.
    pub attributes: Vec<Str>,
    /// Those of them that force a replacement.
    pub forcing: Vec<Str>,
    /// Those that are named like a policy.
    pub policy: Vec<Str>,
    /// Those whose value stays and whose sensitivity changes.
    pub marked: Vec<Str>,
    /// Those whose value stays, so that only another type can explain their part in the change.
    pub retyped: Vec<Str>,
    /// Where it is moved from, if it is updated or replaced too.
    pub previous: Option<Instance>,
    /// An `import` block names its resource.
    may_be_imported: bool,
    pub provider: ProviderBlock,
    /// The provider's default tags go into an attribute that changes.
    pub takes_defaults: bool,
    /// For a data source, the edits of each `depends_on` that can defer it.
    pub depends_on: Vec<EditId>,
}

impl Focus {
    pub fn new(plan: &Plan, causes: &Causes, root: &Module, source: Option<&EditedSource>) -> Focus {
        let imported: HashSet<String> = root.imports.iter().filter_map(imports::target).collect();
        let changes = plan.changes().filter(|(id, it)| causes.get(*id).is_some() || is_moved_or_imported(it));
        let focus_of = |&(id, change): &(ChangeId, &ResourceChange)| {
            let instance = &change.instance;
            let is_unexplained = causes.get(id).is_some_and(|cause| cause.links.is_empty() && cause.edits.is_empty());
            let mut focus = ChangeFocus::new(change, is_unexplained);
            focus.provider = provider_block(source.map_or(root, |source| &source.base), instance);
            focus.may_be_imported = (change.importing.is_some() || change.action == Action::Create)
                && !imported.is_empty()
                && imported.contains(&imports::resource_of(instance));
            if let (Some(source), Mode::Data) = (source, instance.resource.mode) {
                focus.depends_on = source.edits_around(instance, "depends_on");
            }
            [(id, Box::new(focus))]
        };
        Focus(HashMap::from_iter(threads::flat_map(&Vec::from_iter(changes), focus_of)))
    }

    pub fn get(&self, id: ChangeId) -> Option<&ChangeFocus> {
        self.0.get(&id).map(Box::as_ref)
    }

    /// Has trials compare all the arguments of a new object.
    pub fn add_all_arguments(&mut self, id: ChangeId, change: &ResourceChange) {
        let Some(focus) = self.0.get_mut(&id) else { return };
        focus.attributes = attributes_where(change, |_| true);
        focus.takes_defaults = change.knowledge.mirrors().any(|mirror| mirror.merged);
    }

    /// The changes in the plan's order, then the outputs that change, then the settings in `root`.
    pub fn subjects(&self, plan: &Plan, root: &Module) -> Vec<BlameSubject> {
        let mut subjects = Vec::new();
        for (id, change) in plan.changes() {
            let Some(focus) = self.get(id) else { continue };
            let aspects = [
                (Aspect::Whole, true),
                (Aspect::Forcing, change.action.replaces()),
                (Aspect::Address, focus.previous.is_some()),
                (Aspect::Import, focus.may_be_imported),
            ];
            subjects.extend(aspects.iter().filter(|(_, applies)| *applies).map(|(it, _)| Subject::Change(id, *it)));
        }
        let outputs = (0..plan.outputs.len()).filter(|at| plan.outputs[*at].action != Action::NoOp);
        subjects.extend(outputs.map(Subject::Output));
        add_settings(root, &[], &mut subjects);
        subjects
    }
}

impl ChangeFocus {
    /// If the change `is_unexplained`, the plan shows no argument that differs, so any of them may be behind it.
    fn new(change: &ResourceChange, is_unexplained: bool) -> ChangeFocus {
        if change.action == Action::Read {
            return ChangeFocus { attributes: attributes_where(change, |_| true), ..ChangeFocus::default() };
        }
        if !change.action.updates_or_replaces() {
            return ChangeFocus::default();
        }
        let (before, after) = (&change.before, &change.after);
        let stays = |name: &str| before.field(name).same(after.field(name));
        let forcing: HashSet<&str> =
            change.replace_paths.iter().filter_map(|path| Some(&**path.first()?.as_key()?)).collect();
        let is_forcing = |name: &str| forcing.contains(name);
        let is_marked =
            |name: &str| before.field(name).is_sensitive() != after.field(name).is_sensitive() && stays(name);
        let attributes = attributes_where(change, |name| {
            if !conventions::is_write_only(name) {
                return is_unexplained || is_forcing(name) || !stays(name) || is_marked(name);
            }
            // The plan has null for it. An update sends it only if its `_version` changes, where it has one.
            let versions = attributes_where(change, |other| conventions::triggers_writing(other, name));
            change.action.replaces() || versions.is_empty() || !versions.iter().all(|version| stays(version))
        });
        // If the plan does not say what forces a replacement, any attribute may.
        let has_reason =
            !change.replace_paths.is_empty() || !matches!(change.reason, None | Some(ActionReason::CannotUpdate));
        let forces = |name: &&Str| change.action.replaces() && (is_forcing(name) || !has_reason);
        let differs = |name| before.field(name).differs(after.field(name));
        ChangeFocus {
            forcing: attributes.iter().filter(forces).cloned().collect(),
            policy: attributes.iter().filter(|name| policy::is_named_like_a_policy(name)).cloned().collect(),
            marked: attributes_where(change, is_marked),
            retyped: attributes_where(change, |name| (is_unexplained || is_forcing(name)) && stays(name)),
            takes_defaults: change.knowledge.mirrors().any(|mirror| mirror.merged && differs(mirror.copy)),
            previous: change.previous_instance(),
            attributes,
            ..ChangeFocus::default()
        }
    }
}

pub fn is_moved_or_imported(change: &ResourceChange) -> bool {
    change.importing.is_some() || change.previous_address.as_ref().is_some_and(|old| *old != change.address)
}

/// The innermost block that configures the provider of an instance.
pub fn provider_block(root: &Module, instance: &Instance) -> ProviderBlock {
    let key = root.resource(instance).map_or("", |resource| &resource.provider);
    // Before Terraform 1.2, the key starts with the module that uses the provider, even if that inherits it.
    let name = key.rsplit(':').next().unwrap_or_default();
    let has_block = |path: &&[ModuleStep]| root.descend(path).is_some_and(|it| it.providers.contains_key(name));
    let path = (1..=instance.module.len()).rev().map(|depth| &instance.module[..depth]).find(has_block);
    ProviderBlock { module: path.unwrap_or_default().to_vec(), name: name.into() }
}

/// Adds the providers and the computed module sources in `module`, which is at `path`, and in all modules below it.
/// Neither can differ between the instances of a module.
pub fn add_settings(module: &Module, path: &[ModuleStep], subjects: &mut Vec<BlameSubject>) {
    for name in module.providers.keys() {
        subjects.push(Subject::Provider(ProviderBlock { module: path.to_vec(), name: name.clone() }));
    }
    for (name, call) in &module.calls {
        let inner = [path, &[ModuleStep { call: name.clone(), key: None }]].concat();
        add_settings(&call.module, &inner, subjects);
        if !call.computed_source.is_empty() {
            subjects.push(Subject::CallSource(inner));
        }
    }
}

fn attributes_where(change: &ResourceChange, wanted: impl Fn(&str) -> bool) -> Vec<Str> {
    change.after.unmarked().entries().iter().map(|(name, _)| name).filter(|name| wanted(name)).cloned().collect()
}
