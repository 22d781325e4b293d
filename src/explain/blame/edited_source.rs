//! Compares the modules of the base and the head, and gives the configuration with any choice of their edits undone.
//!
//! Only local modules are compared. If a call's `source` or `version` is edited, its old module is not at hand, so that
//! edit is recorded as an [`Upgrade`] and is never undone.

use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};

use super::case::Case;
use super::edited_unit::EditedUnit;
use super::file_versions::EditedFiles;
use super::root_variables::RootVariables;
use crate::base::address::{Instance, Mode, ModuleStep, Str};
use crate::base::threads::locked;
use crate::base::value::Location;
use crate::eval::terragrunt::UNIT_FILE;
use crate::eval::{LocalId, ModuleFiles};
use crate::input::config::edits::{EditId, FilePatch, ModulePatch, Renames, Side, UndoneEdits};
use crate::input::config::hcl::Fault;
use crate::input::config::{Module, join_dir};
use crate::input::plan::Plan;

const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Default)]
pub struct EditedSource {
    /// The root module with all edits undone. It still declares what only the head has, with no instances.
    pub base: Module,
    pub variables: RootVariables,
    /// The edits of each module, by its directory.
    patches: HashMap<Str, ModulePatch>,
    /// Each module that was compared, as the names of the calls that lead to it, with its directory.
    compared: Vec<(Arc<[Str]>, Str)>,
    pub upgrades: Vec<Upgrade>,
    lock_file: Option<FilePatch>,
    /// The directories that the base lacks, although it calls a module there.
    missing: Vec<Str>,
    faults: Vec<(Side, Fault)>,
    /// Copies of the configuration that no trial is using, each with the edits that are undone in it.
    spare_copies: Mutex<Vec<(Module, UndoneEdits)>>,
}

/// A call that has another `source` or `version` than in the base. A Terragrunt unit counts as a call of the root
/// module.
#[derive(Clone)]
pub struct Upgrade {
    /// The names of the calls that lead to the module. Empty for a unit.
    pub calls: Vec<Str>,
    pub location: Location,
    pub edits: Vec<EditId>,
}

/// What the plan tells of which blocks are renamed.
struct RenamedBlocks<'a> {
    /// By directory, the old name of each resource and call that the plan moves within its module.
    by_dir: HashMap<Str, Renames>,
    calls_with_objects: HashSet<&'a Str>,
}

impl EditedSource {
    pub fn new(case: &Case, versions: &EditedFiles) -> EditedSource {
        let (plan, head) = (case.context.inventory.plan, case.context.root);
        let mut source = EditedSource::default();
        let unit = case.unit.map(|place| EditedUnit::new(place, versions));
        let dir = unit.as_ref().map_or(".".into(), EditedUnit::dir);
        let edits = unit.as_ref().map(|unit| unit.edits_besides_inputs(versions)).unwrap_or_default();
        if !edits.is_empty() {
            let location = Location { file: join_dir(&dir, UNIT_FILE), line: 0 };
            source.upgrades.push(Upgrade { calls: Vec::new(), location, edits });
        }
        source.variables = RootVariables::new(plan, head, versions, case.var_files, unit);
        let lock_file = join_dir(&dir, LOCK_FILE);
        let [old, new] = versions.texts(&lock_file);
        if !old.is_empty() && !new.is_empty() {
            source.lock_file = FilePatch::versions(&lock_file, [&old, &new], &mut versions.edits()).ok();
        }
        if !case.unit.is_some_and(|unit| unit.is_downloaded) {
            source.compare(head, Vec::new(), versions, plan, &RenamedBlocks::new(plan, head));
        }
        let mut base = head.clone();
        source.rewrite(&mut base, &UndoneEdits::all(), None);
        EditedSource { base, ..source }
    }

    /// Compares `module`, which `calls` lead to, and the local modules that both versions call from it.
    fn compare(
        &mut self,
        module: &Module,
        calls: Vec<Str>,
        versions: &EditedFiles,
        plan: &Plan,
        renamed: &RenamedBlocks,
    ) {
        let (Some(dir), true) = (&module.dir, module.has_source_code) else { return };
        if !self.patches.contains_key(dir) {
            let [base, head] =
                [versions.base, versions.head].map(|files| ModuleFiles { files, engine: plan.engine }.of(dir));
            let is_new_stack = calls.is_empty() && plan.changes.iter().all(|change| change.before.is_null());
            if base.is_empty() && !is_new_stack || head.is_empty() {
                return self.missing.push(dir.clone());
            }
            let none = Renames::new();
            let renames = renamed.by_dir.get(dir).unwrap_or(&none);
            let mut patch =
                ModulePatch::new(dir, [base, head], renames, &renamed.calls_with_objects, &mut versions.edits());
            self.faults.append(&mut patch.faults);
            self.patches.insert(dir.clone(), patch);
        }
        self.compared.push((calls[..].into(), dir.clone()));
        for (name, call) in &module.calls {
            let patch = &self.patches[dir];
            let inner = [&calls[..], std::slice::from_ref(name)].concat();
            let edits = ["source", "version"].map(|it| patch.edits_in(&format!("module.{name}.{it}"))).concat();
            if let (Some(location), false) = (&call.location, edits.is_empty()) {
                self.upgrades.push(Upgrade { calls: inner, location: location.clone(), edits });
            } else if call.is_local() && patch.edits_of(&format!("module.{name}")).is_empty() {
                self.compare(&call.module, inner, versions, plan, renamed);
            }
        }
    }

    /// Why the two versions cannot be compared, in words about the base. Empty if they can.
    pub fn problems(&self, versions: &EditedFiles) -> Vec<String> {
        let missing = self.missing.iter().map(|dir| match &**dir {
            "." => "it has no such root module".into(),
            dir => format!("it has no module in {dir}"),
        });
        let faults = self.variables.faults.iter().chain(&self.faults).map(|(side, fault)| match side {
            Side::Base => format!("its {fault}"),
            Side::Head => fault.to_string(),
        });
        missing.chain(faults).chain(self.variables.unit.iter().flat_map(|unit| unit.problems(versions))).collect()
    }

    /// Runs `trial` on the root module with these edits undone. It reuses an earlier trial's copy, to rewrite less.
    pub fn with_undone<T>(&self, undone: &UndoneEdits, trial: impl FnOnce(&Module) -> T) -> T {
        let spare = locked(&self.spare_copies).pop();
        let (mut root, undone_before) = spare.unwrap_or_else(|| (self.base.clone(), UndoneEdits::all()));
        self.rewrite(&mut root, undone, Some(&undone_before));
        let result = trial(&root);
        locked(&self.spare_copies).push((root, undone.clone()));
        result
    }

    fn rewrite(&self, root: &mut Module, undone: &UndoneEdits, undone_before: Option<&UndoneEdits>) {
        for (calls, dir) in &self.compared {
            if let Some(module) =
                calls.iter().try_fold(&mut *root, |it, name| Some(&mut it.calls.get_mut(name)?.module))
            {
                self.patches[dir].apply(module, undone, undone_before);
            }
        }
    }

    /// The locals that only the head declares, if their edits are undone. The configuration keeps them all the same.
    pub fn undone_new_locals(&self, undone: &UndoneEdits) -> HashSet<LocalId> {
        let mut found = HashSet::default();
        for (calls, dir) in &self.compared {
            let names = self.patches[dir].new_locals.iter().filter(|(_, edit)| undone.has(*edit));
            found.extend(names.map(|(name, _)| LocalId { calls: calls.clone(), name: name.clone() }));
        }
        found
    }

    /// The edits of a module. None if it was not compared.
    pub fn patch(&self, module: &Module) -> Option<&ModulePatch> {
        self.patches.get(module.dir.as_ref()?)
    }

    /// The edits in what has this name in a module, such as `aws_instance.web.lifecycle`.
    pub fn edits_in(&self, module: &[ModuleStep], name: &str) -> Vec<EditId> {
        let patch = self.base.descend(module).and_then(|module| self.patch(module));
        patch.map(|patch| patch.edits_in(name)).unwrap_or_default()
    }

    /// The edits in one argument, such as `depends_on`, of an instance's resource and of each call around it.
    pub fn edits_around(&self, instance: &Instance, argument: &str) -> Vec<EditId> {
        let blocks = block_names(instance).into_iter().enumerate();
        blocks
            .flat_map(|(depth, block)| self.edits_in(&instance.module[..depth], &format!("{block}.{argument}")))
            .collect()
    }

    /// The edits that give a provider another version. `name` is the last part of its address.
    pub fn provider_upgrade(&self, name: &str) -> Vec<EditId> {
        let locked = self.lock_file.iter().flat_map(|patch| patch.edits_in(&format!("provider.{name}")));
        let required =
            self.compared.iter().flat_map(|(_, dir)| self.patches[dir].edits_in(&format!("required_providers.{name}")));
        locked.chain(required).collect()
    }
}

impl<'a> RenamedBlocks<'a> {
    fn new(plan: &'a Plan, root: &Module) -> Self {
        let mut by_dir: HashMap<Str, Renames> = HashMap::default();
        for change in &plan.changes {
            let new = &change.instance;
            let Some(old) = change.previous_instance().filter(|old| old.module.len() == new.module.len()) else {
                continue;
            };
            for (depth, (new_name, old_name)) in block_names(new).into_iter().zip(block_names(&old)).enumerate() {
                if new_name != old_name
                    && let Some(dir) = root.descend(&new.module[..depth]).and_then(|it| it.dir.clone())
                {
                    by_dir.entry(dir).or_default().insert(new_name, old_name);
                }
            }
        }
        let objects = plan.changes.iter().filter(|change| change.instance.resource.mode == Mode::Managed);
        RenamedBlocks {
            by_dir,
            calls_with_objects: objects.flat_map(|it| &it.instance.module).map(|it| &it.call).collect(),
        }
    }
}

/// The names of the calls around an instance and of its resource, such as `module.web` and `aws_instance.a`.
fn block_names(instance: &Instance) -> Vec<String> {
    instance.module.iter().map(|step| format!("module.{}", step.call)).chain([instance.resource.to_string()]).collect()
}
