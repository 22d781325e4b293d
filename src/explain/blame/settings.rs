//! The edits that can change an object without altering what is written for it: of its provider, of the version of a
//! module around it, and of the backend.

use foldhash::HashMap;

use super::focus::Subject;
use super::source::{EditedSource, Upgrade};
use super::suspects::{Suspects, edit_ids, named};
use crate::base::address::{Instance, ModuleStep, Str};
use crate::base::providers::backends;
use crate::input::config::Module;
use crate::input::config::edits::{EditId, Edits, Side};
use crate::input::plan::ResourceChange;

/// The innermost module that configures a provider in either version, and the provider's name there with any alias.
pub type ProviderBlock = (Vec<ModuleStep>, Str);

pub struct SettingEdits<'a> {
    source: &'a EditedSource,
    /// The edits that alter the settings of each provider.
    providers: HashMap<ProviderBlock, Vec<EditId>>,
    pub upgrades: Vec<Upgrade>,
}

impl<'a> SettingEdits<'a> {
    /// `suspects` has the edits behind `subjects`.
    pub fn new(source: &'a EditedSource, head: &Module, suspects: &Suspects) -> Self {
        let mut settings = SettingEdits { source, providers: HashMap::default(), upgrades: source.upgrades.clone() };
        for subject in subjects(&source.root, &[]) {
            let edits: Vec<EditId> = suspects.get(&subject).into_iter().flat_map(|all| edit_ids(all)).collect();
            match subject {
                Subject::Provider(block) => drop(settings.providers.insert(block, edits)),
                Subject::Source(path) if !edits.is_empty() => {
                    let calls: Vec<Str> = path.into_iter().map(|step| step.call).collect();
                    let call = calls.split_last().and_then(|(name, outer)| head.called(outer)?.calls.get(name));
                    let location = call.and_then(|call| call.location.clone());
                    settings.upgrades.extend(location.map(|location| Upgrade { calls, location, edits }));
                }
                _ => {}
            }
        }
        settings
    }

    /// An input that is no longer passed takes its default from the module's new version, so the edits of that version
    /// are behind all that the removal of the input is.
    pub fn add_new_defaults(&self, edits: &Edits, suspects: &mut Suspects) {
        for upgrade in &self.upgrades {
            let Some((name, outer)) = upgrade.calls.split_last() else { continue };
            let Some(patch) = self.source.root.called(outer).and_then(|module| self.source.patch(module)) else {
                continue;
            };
            let mut removals = patch.edits_in(&format!("module.{name}"));
            removals.retain(|edit| edits.all[edit.0].side == Side::Base);
            if removals.is_empty() {
                continue;
            }
            for all in suspects.values_mut().filter(|all| edit_ids(all).any(|edit| removals.contains(&edit))) {
                all.extend(named(upgrade.edits.iter().copied()));
            }
        }
    }

    /// The edits that give a module around it another version.
    pub fn of_modules(&self, instance: &Instance) -> Vec<EditId> {
        let calls = || instance.module.iter().map(|step| &step.call);
        let around = self.upgrades.iter().filter(|upgrade| calls().take(upgrade.calls.len()).eq(&upgrade.calls));
        around.flat_map(|upgrade| upgrade.edits.iter().copied()).collect()
    }

    /// The edits that may have its provider look somewhere else, such as in another region.
    pub fn of_whereabouts(&self, instance: &Instance) -> Vec<EditId> {
        let settings = self.providers.get(&provider_block(&self.source.root, instance)).into_iter().flatten().copied();
        let choice = ["provider", "providers"].into_iter().flat_map(|name| self.source.edits_around(instance, name));
        settings.chain(choice).collect()
    }

    /// Those, and the edits of the provider's version.
    pub fn of_provider(&self, change: &ResourceChange) -> Vec<EditId> {
        let versions = self.source.provider_upgrade(change.provider.rsplit('/').next().unwrap_or_default());
        [self.of_whereabouts(&change.instance), versions].concat()
    }
}

/// The edits that have the plan start from another state.
pub fn of_backend(source: &EditedSource) -> Vec<EditId> {
    let whole = source.patch(&source.root).into_iter().flat_map(|patch| patch.edits_of("backend")).copied();
    whole.chain(backends::naming_settings().flat_map(|name| source.edits_in(&[], &format!("backend.{name}")))).collect()
}

pub fn provider_block(root: &Module, instance: &Instance) -> ProviderBlock {
    let key = root.resource(instance).map_or("", |resource| &resource.provider);
    // Before Terraform 1.2, the key starts with the module that uses the provider, even if that inherits it.
    let name = key.rsplit(':').next().unwrap_or_default();
    let has_block = |path: &&[ModuleStep]| root.descend(path).is_some_and(|it| it.providers.contains_key(name));
    let path = (1..=instance.module.len()).rev().map(|depth| &instance.module[..depth]).find(has_block);
    (path.unwrap_or_default().to_vec(), name.into())
}

/// The providers and the computed sources in `module`, which is at `path`, and in all below it. Neither can differ
/// between the instances of a module.
pub fn subjects(module: &Module, path: &[ModuleStep]) -> Vec<Subject> {
    let mut all: Vec<_> =
        module.providers.keys().map(|name| Subject::Provider((path.to_vec(), name.clone()))).collect();
    for (name, call) in &module.calls {
        let inner = [path, &[ModuleStep { call: name.clone(), key: None }]].concat();
        all.extend(subjects(&call.module, &inner));
        all.extend((!call.computed_source.is_empty()).then_some(Subject::Source(inner)));
    }
    all
}
