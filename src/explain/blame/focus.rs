//! What to compare of each change: the parts that make it one.

use foldhash::{HashMap, HashSet};

use super::imports;
use super::refactorings::is_refactored;
use super::settings::{ProviderBlock, provider_block};
use super::source::EditedSource;
use crate::base::address::{Instance, Mode, ModuleStep, Step, Str};
use crate::base::providers::{conventions, policy};
use crate::base::value::ChangeId;
use crate::explain::causes::Causes;
use crate::input::config::Module;
use crate::input::config::edits::EditId;
use crate::input::plan::{Action, ActionReason, Owner, Plan, ResourceChange};

/// What a trial measures.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Change(ChangeId, Facet),
    Output(usize),
    /// The settings of a provider.
    Provider(ProviderBlock),
    /// The `source` and `version` of the last of these calls.
    Source(Vec<ModuleStep>),
    /// What the last of these calls passes to its module.
    Inputs(Vec<ModuleStep>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Facet {
    Whole,
    /// What forces its replacement.
    Forcing,
    Policy,
    /// That it lets in every address.
    Opening,
    /// That it is moved or imported.
    Address,
    /// Whether an `import` block covers it, and with which id.
    Import,
    /// The values of an update that are not forecast to stay.
    Outcome,
    /// All that is written for it and that the apply heeds, whether it changes or not.
    Arguments,
}

#[derive(Default)]
pub struct Focus(HashMap<ChangeId, ChangeParts>);

#[derive(Default)]
struct ChangeParts {
    /// None is needed of a create or a destroy: only whether it is asked for.
    attributes: Vec<Str>,
    forcing: Vec<Str>,
    policy: Vec<Str>,
    /// Those whose sensitivity changes.
    marked: Vec<Str>,
    /// Those that are seen to stay the same, if only their type can be behind the change.
    retyped: Vec<Str>,
    /// Where it is moved from, if it is updated or replaced too.
    previous: Option<Instance>,
    /// An `import` block names its resource.
    may_be_imported: bool,
    provider: ProviderBlock,
    /// The provider's defaults go into an attribute that changes.
    takes_defaults: bool,
    /// The edits of the `depends_on` that can defer it.
    depends_on: Vec<EditId>,
}

impl Subject {
    pub fn owner(&self) -> Option<Owner> {
        match self {
            Subject::Change(id, _) => Some(Owner::Change(*id)),
            Subject::Output(at) => Some(Owner::Output(*at)),
            Subject::Provider(_) | Subject::Source(_) | Subject::Inputs(_) => None,
        }
    }
}

impl Focus {
    pub fn new(plan: &Plan, causes: &Causes, root: &Module, source: Option<&EditedSource>) -> Focus {
        let shown = plan.changes().filter(|(id, change)| causes.get(*id).is_some() || is_refactored(change));
        let imported: HashSet<String> = root.imports.iter().filter_map(imports::target).collect();
        let parts = |(id, change): (ChangeId, &ResourceChange)| {
            let instance = &change.instance;
            let provider = provider_block(source.map_or(root, |source| &source.root), instance);
            let is_unexplained = causes.get(id).is_some_and(|cause| cause.links.is_empty() && cause.edits.is_empty());
            let mut parts = ChangeParts { provider, ..ChangeParts::of(change, is_unexplained) };
            parts.may_be_imported = (change.importing.is_some() || change.action == Action::Create)
                && !imported.is_empty()
                && imported.contains(&imports::resource_of(instance));
            if let Some(source) = source.filter(|_| instance.resource.mode == Mode::Data) {
                parts.depends_on = source.edits_around(instance, "depends_on");
            }
            (id, parts)
        };
        Focus(shown.map(parts).collect())
    }

    /// Compares the arguments of a new object too.
    pub fn widen(&mut self, id: ChangeId, change: &ResourceChange) {
        let Some(parts) = self.0.get_mut(&id) else { return };
        parts.attributes = names(change, |_| true);
        parts.takes_defaults = change.knowledge().mirrors().any(|mirror| mirror.merged);
    }

    /// In the plan's order.
    pub fn subjects(&self, plan: &Plan) -> Vec<Subject> {
        let changes = plan.changes().filter(|(id, _)| self.0.contains_key(id)).flat_map(|(id, change)| {
            [
                Some(Facet::Whole),
                change.action.replaces().then_some(Facet::Forcing),
                self.previous(id).and(Some(Facet::Address)),
                self.0[&id].may_be_imported.then_some(Facet::Import),
            ]
            .into_iter()
            .flatten()
            .map(move |facet| Subject::Change(id, facet))
        });
        let outputs = plan.outputs.iter().enumerate().filter(|(_, output)| output.action != Action::NoOp);
        changes.chain(outputs.map(|(at, _)| Subject::Output(at))).collect()
    }

    pub fn attributes(&self, id: ChangeId) -> Option<&[Str]> {
        Some(&self.0.get(&id)?.attributes)
    }

    pub fn forcing(&self, id: ChangeId) -> &[Str] {
        &self.0[&id].forcing
    }

    /// None if no attribute is named like a policy.
    pub fn policy(&self, id: ChangeId) -> Option<&[Str]> {
        Some(&self.0[&id].policy[..]).filter(|names| !names.is_empty())
    }

    pub fn retyped(&self, id: ChangeId) -> &[Str] {
        &self.0[&id].retyped
    }

    pub fn previous(&self, id: ChangeId) -> Option<&Instance> {
        self.0[&id].previous.as_ref()
    }

    pub fn marked(&self, id: ChangeId) -> &[Str] {
        &self.0[&id].marked
    }

    /// The provider whose defaults it takes.
    pub fn defaults(&self, id: ChangeId) -> Option<&ProviderBlock> {
        Some(&self.0[&id]).filter(|parts| parts.takes_defaults).map(|parts| &parts.provider)
    }

    pub fn depends_on(&self, id: ChangeId) -> &[EditId] {
        &self.0[&id].depends_on
    }
}

impl ChangeParts {
    /// If `is_unexplained`, no argument is seen to differ, so any may be behind the change.
    fn of(change: &ResourceChange, is_unexplained: bool) -> ChangeParts {
        if change.action == Action::Read {
            return ChangeParts { attributes: names(change, |_| true), ..ChangeParts::default() };
        }
        if !change.action.updates_or_replaces() {
            return ChangeParts::default();
        }
        let (before, after) = (&change.before, &change.after);
        let is_forcing = |name: &str| {
            change
                .replace_paths
                .iter()
                .any(|path| path.first().and_then(Step::as_key).is_some_and(|own| **own == *name))
        };
        let marked = names(change, |name| {
            before.field(name).is_sensitive() != after.field(name).is_sensitive()
                && before.field(name).same(after.field(name))
        });
        // The plan has null for a write-only argument, whatever the provider is sent.
        let is_sent = |name: &str| {
            let triggers = names(change, |other| conventions::triggers_writing(other, name));
            change.action.replaces()
                || triggers.is_empty()
                || triggers.iter().any(|trigger| !before.field(trigger).same(after.field(trigger)))
        };
        let attributes = names(change, |name| {
            if conventions::is_write_only(name) {
                return is_sent(name);
            }
            is_unexplained
                || is_forcing(name)
                || !before.field(name).same(after.field(name))
                || marked.iter().any(|own| **own == *name)
        });
        let has_reason =
            !change.replace_paths.is_empty() || !matches!(change.reason, None | Some(ActionReason::CannotUpdate));
        let knowledge = change.knowledge();
        let mut merged = knowledge
            .mirrors()
            .filter(|mirror| mirror.merged)
            .map(|mirror| (before.field(mirror.copy), after.field(mirror.copy)));
        ChangeParts {
            forcing: attributes
                .iter()
                .filter(|name| change.action.replaces() && (is_forcing(name) || !has_reason))
                .cloned()
                .collect(),
            policy: attributes.iter().filter(|name| policy::is_named_like_a_policy(name)).cloned().collect(),
            takes_defaults: merged.any(|(old, new)| old.differs(new)),
            retyped: names(change, |name| {
                (is_unexplained || is_forcing(name)) && before.field(name).same(after.field(name))
            }),
            previous: change.previous_instance(),
            attributes,
            marked,
            ..ChangeParts::default()
        }
    }
}

fn names(change: &ResourceChange, wanted: impl Fn(&str) -> bool) -> Vec<Str> {
    let names = change.after.unmarked().entries().iter().map(|(name, _)| name);
    names.filter(|name| wanted(name)).cloned().collect()
}
