//! The edits that can change an object without altering what is written for it: those of its provider, of the version
//! of a module around it, and of the backend.
//!
//! No trial can show what a new `region` does. So these edits get the changes that nothing else explains, and a
//! module's new version also gets each input that falls back to its default.

use foldhash::HashMap;

use super::edited_source::{EditedSource, Upgrade};
use super::focus::{add_settings, provider_block};
use super::model::NotTraced;
use super::suspects::{Suspect, Suspects, as_suspects, edit_ids};
use crate::base::address::{Instance, Str};
use crate::base::providers::backends;
use crate::eval::trial::{ProviderBlock, Subject};
use crate::input::config::Module;
use crate::input::config::edits::{EditId, Edits, Side};
use crate::input::plan::ResourceChange;

pub struct SettingEdits<'a> {
    source: &'a EditedSource,
    /// The edits that alter the settings of each provider.
    providers: HashMap<ProviderBlock, Vec<EditId>>,
    /// The module calls with an edited `source` or `version`, and those whose `source` or `version` comes from an edited local or variable.
    pub upgrades: Vec<Upgrade>,
    /// The edits that have the plan start from another state.
    pub of_backend: Vec<EditId>,
}

impl<'a> SettingEdits<'a> {
    /// `suspects` must have the edits that trials show behind each provider's settings and each computed source.
    pub fn new(source: &'a EditedSource, head: &Module, suspects: &Suspects) -> Self {
        let mut of_backend = source.patch(&source.base).map_or(Vec::new(), |patch| patch.edits_of("backend").to_vec());
        of_backend
            .extend(backends::naming_settings().flat_map(|name| source.edits_in(&[], &format!("backend.{name}"))));
        let (mut providers, mut upgrades, mut subjects) = (HashMap::default(), source.upgrades.clone(), Vec::new());
        add_settings(&source.base, &[], &mut subjects);
        for subject in subjects {
            let edits: Vec<EditId> = suspects.get(&subject).into_iter().flat_map(|all| edit_ids(all)).collect();
            match subject {
                Subject::Provider(block) => _ = providers.insert(block, edits),
                Subject::CallSource(path) if !edits.is_empty() => {
                    let calls: Vec<Str> = path.into_iter().map(|step| step.call).collect();
                    let call = calls.split_last().and_then(|(name, outer)| head.called(outer)?.calls.get(name));
                    if let Some(location) = call.and_then(|call| call.location.clone()) {
                        upgrades.push(Upgrade { calls, location, edits });
                    }
                }
                _ => {}
            }
        }
        SettingEdits { source, providers, upgrades, of_backend }
    }

    /// An input that is no longer passed takes its default from the module's new version. So wherever the removal of
    /// an input is a suspect, the edit of that version is one too.
    pub fn add_new_defaults(&self, edits: &Edits, suspects: &mut Suspects) {
        for upgrade in &self.upgrades {
            let Some((name, outer)) = upgrade.calls.split_last() else { continue };
            let patch = self.source.base.called(outer).and_then(|module| self.source.patch(module));
            let mut removals = patch.map(|patch| patch.edits_in(&format!("module.{name}"))).unwrap_or_default();
            removals.retain(|edit| edits.all[edit.0].side == Side::Base);
            add_beside(&removals, &as_suspects(upgrade.edits.iter().copied()), suspects);
        }
    }

    /// Call this only if the state holds objects. It may have been migrated, and then the edited backend causes nothing.
    pub fn doubt_backend(&self, suspects: &mut Suspects) {
        add_beside(&self.of_backend, &[Suspect::Doubt(NotTraced::Backend)], suspects);
    }

    /// The edits that give a module around an instance another version.
    pub fn of_modules(&self, instance: &Instance) -> Vec<EditId> {
        let calls = || instance.module.iter().map(|step| &step.call);
        let around = self.upgrades.iter().filter(|upgrade| calls().take(upgrade.calls.len()).eq(&upgrade.calls));
        around.flat_map(|upgrade| upgrade.edits.iter().copied()).collect()
    }

    /// The edits by which a Terragrunt unit gives the root module itself another version.
    pub fn of_root_module(&self) -> Vec<EditId> {
        self.upgrades.iter().filter(|it| it.calls.is_empty()).flat_map(|it| it.edits.iter().copied()).collect()
    }

    /// The edits that give an instance another provider, or its provider other settings, such as another region.
    pub fn of_provider_settings(&self, instance: &Instance) -> Vec<EditId> {
        let settings = self.providers.get(&provider_block(&self.source.base, instance)).into_iter().flatten().copied();
        let choice = ["provider", "providers"].into_iter().flat_map(|name| self.source.edits_around(instance, name));
        settings.chain(choice).collect()
    }

    /// The edits of the settings and of the version of the change's provider.
    pub fn of_provider(&self, change: &ResourceChange) -> Vec<EditId> {
        let versions = self.source.provider_upgrade(change.provider.rsplit('/').next().unwrap_or_default());
        [self.of_provider_settings(&change.instance), versions].concat()
    }
}

/// Adds `more` to each list of suspects that has one of these edits.
fn add_beside(edits: &[EditId], more: &[Suspect], suspects: &mut Suspects) {
    if edits.is_empty() {
        return;
    }
    for all in suspects.values_mut().filter(|all| edit_ids(all).any(|edit| edits.contains(&edit))) {
        all.extend_from_slice(more);
    }
}
