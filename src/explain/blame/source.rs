//! The whole configuration, with any choice of its edits undone.

use foldhash::{HashMap, HashSet};

use super::files::Versions;
use super::unit::{EditedUnit, UnitPlace};
use super::variables::Variables;
use crate::base::address::{Instance, Mode, ModuleStep, Str};
use crate::base::threads::locked;
use crate::base::value::Location;
use crate::eval::Files;
use crate::eval::terragrunt::UNIT_FILE;
use crate::input::config::edits::{EditId, FilePatch, ModulePatch, Renames, Side, UndoneEdits};
use crate::input::config::hcl::{self, Fault};
use crate::input::config::{Expr, Module, join_dir};
use crate::input::plan::{Engine, Plan};

const LOCK_FILE: &str = ".terraform.lock.hcl";

pub struct EditedSource {
    /// With all edits undone. It still declares what only the head has.
    pub root: Module,
    pub variables: Variables,
    /// By directory.
    patches: HashMap<Str, ModulePatch>,
    /// Each module that was compared, as the names of the calls that lead to it, with its directory.
    compared: Vec<(Vec<Str>, Str)>,
    /// The calls whose `source` or `version` is edited, so that their old module is not at hand. A unit is such a call too.
    pub upgrades: Vec<Upgrade>,
    lock_file: Option<FilePatch>,
    /// The directories that the base lacks, although it calls a module there.
    pub missing: Vec<Str>,
    pub faults: Vec<(Side, Fault)>,
}

/// The configuration as one trial has it. The next rewrites only what it has otherwise.
pub struct TrialSource {
    pub root: Module,
    undone: UndoneEdits,
}

#[derive(Clone)]
pub struct Upgrade {
    pub calls: Vec<Str>,
    pub location: Location,
    pub edits: Vec<EditId>,
}

impl EditedSource {
    pub fn new(
        plan: &Plan,
        root: &Module,
        versions: &Versions,
        var_files: &[Str],
        unit: Option<&UnitPlace>,
    ) -> EditedSource {
        let edited = unit.map(|place| EditedUnit::new(place, versions));
        let dir = edited.as_ref().map_or(".".into(), EditedUnit::dir);
        let edits = edited.as_ref().map(|unit| unit.opaque_edits(versions)).unwrap_or_default();
        let location = Location { file: join_dir(&dir, UNIT_FILE), line: 0 };
        let upgrades = Vec::from_iter((!edits.is_empty()).then_some(Upgrade { calls: Vec::new(), location, edits }));
        let mut variables = Variables::new(plan, root, versions, var_files, edited);
        let lock_file = join_dir(&dir, LOCK_FILE);
        let locks = versions
            .both(&lock_file, &dir)
            .map(|bytes| String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned());
        let lock_file = locks
            .iter()
            .all(|text| !text.is_empty())
            .then(|| FilePatch::versions(&lock_file, [&locks[0], &locks[1]], &mut locked(&versions.edits)).ok());
        let (patches, compared, missing) = Default::default();
        let (lock_file, faults) = (lock_file.flatten(), std::mem::take(&mut variables.faults));
        let mut source = EditedSource {
            root: Module::default(),
            variables,
            patches,
            compared,
            upgrades,
            lock_file,
            missing,
            faults,
        };
        if !unit.is_some_and(|unit| unit.is_downloaded) {
            let objects = plan.changes.iter().filter(|change| change.instance.resource.mode == Mode::Managed);
            let calls_with_objects = objects.flat_map(|it| &it.instance.module).map(|step| &step.call).collect();
            let names = RenamedBlocks { renamed: renamed(plan, root), calls_with_objects };
            source.compare(root, Vec::new(), versions, plan, &names);
        }
        let mut base = root.clone();
        source.undo(&mut base, &UndoneEdits::all(), None);
        EditedSource { root: base, ..source }
    }

    fn compare(&mut self, module: &Module, calls: Vec<Str>, versions: &Versions, plan: &Plan, names: &RenamedBlocks) {
        let Some(dir) = module.dir.clone().filter(|_| module.has_source_code) else { return };
        if !self.patches.contains_key(&dir) {
            let files = [versions.base, versions.head].map(|files| module_files(files, &dir, plan.engine));
            let is_new_stack = calls.is_empty() && plan.changes.iter().all(|change| change.before.is_null());
            if files[0].is_empty() && !is_new_stack || files[1].is_empty() {
                return self.missing.push(dir);
            }
            let mut patch = ModulePatch::new(
                &dir,
                files,
                names.renamed.get(&dir).unwrap_or(&Renames::new()),
                &names.calls_with_objects,
                &mut locked(&versions.edits),
            );
            self.faults.append(&mut patch.faults);
            self.patches.insert(dir.clone(), patch);
        }
        self.compared.push((calls.clone(), dir.clone()));
        for (name, call) in &module.calls {
            let patch = &self.patches[&dir];
            let inner = [&calls[..], std::slice::from_ref(name)].concat();
            let edits =
                ["source", "version"].map(|argument| patch.edits_in(&format!("module.{name}.{argument}"))).concat();
            if let Some(location) = call.location.clone().filter(|_| !edits.is_empty()) {
                self.upgrades.push(Upgrade { calls: inner, location, edits });
            } else if call.is_local() && patch.edits_of(&format!("module.{name}")).is_empty() {
                self.compare(&call.module, inner, versions, plan, names);
            }
        }
    }

    pub fn draft(&self, earlier: Option<TrialSource>, undone: &UndoneEdits) -> TrialSource {
        let TrialSource { mut root, undone: was } =
            earlier.unwrap_or_else(|| TrialSource { root: self.root.clone(), undone: UndoneEdits::all() });
        self.undo(&mut root, undone, Some(&was));
        TrialSource { root, undone: undone.clone() }
    }

    fn undo(&self, root: &mut Module, undone: &UndoneEdits, was: Option<&UndoneEdits>) {
        for (calls, dir) in &self.compared {
            let module =
                calls.iter().try_fold(&mut *root, |module, name| Some(&mut module.calls.get_mut(name)?.module));
            module.into_iter().for_each(|module| self.patches[dir].apply(module, undone, was));
        }
    }

    /// The edits in what has this name in a module, such as `aws_instance.web.lifecycle`.
    pub fn edits_in(&self, module: &[ModuleStep], name: &str) -> Vec<EditId> {
        let patch = self.root.descend(module).and_then(|module| self.patch(module));
        patch.map(|patch| patch.edits_in(name)).unwrap_or_default()
    }

    /// The expressions in `root` of the locals that only the head has, if their edits are undone.
    pub fn new_locals(&self, root: &Module, undone: &UndoneEdits) -> HashSet<*const Expr> {
        let mut found = HashSet::default();
        for (calls, dir) in &self.compared {
            let names = self.patches[dir].new_locals.iter().filter(|(_, edit)| undone.has(*edit));
            found.extend(names.filter_map(|(name, _)| Some(&raw const root.called(calls)?.locals.get(name)?.expr)));
        }
        found
    }

    pub fn patch(&self, module: &Module) -> Option<&ModulePatch> {
        self.patches.get(module.dir.as_ref()?)
    }

    /// The edits in one argument or block of the resource, and in that of each call around it.
    pub fn edits_around(&self, instance: &Instance, part: &str) -> Vec<EditId> {
        let of_call =
            |at: usize| self.edits_in(&instance.module[..at], &format!("module.{}.{part}", instance.module[at].call));
        let own = self.edits_in(&instance.module, &format!("{}.{part}", instance.resource));
        (0..instance.module.len()).flat_map(of_call).chain(own).collect()
    }

    /// The edits that give a provider another version. `name` is the last part of its address.
    pub fn provider_upgrade(&self, name: &str) -> Vec<EditId> {
        let locked = self.lock_file.iter().flat_map(|patch| patch.edits_in(&format!("provider.{name}")));
        let required =
            self.compared.iter().flat_map(|(_, dir)| self.patches[dir].edits_in(&format!("required_providers.{name}")));
        locked.chain(required).collect()
    }
}

/// What the plan tells of which blocks are renamed.
struct RenamedBlocks<'a> {
    renamed: Renamed,
    calls_with_objects: HashSet<&'a Str>,
}

/// By directory, the old name of each resource and call that the plan moves within its module.
type Renamed = HashMap<Str, Renames>;

fn renamed(plan: &Plan, root: &Module) -> Renamed {
    let mut renamed = Renamed::default();
    for change in &plan.changes {
        let new = &change.instance;
        let Some(old) = change.previous_instance().filter(|old| old.module.len() == new.module.len()) else { continue };
        let names = |one: &Instance| {
            one.module
                .iter()
                .map(|step| format!("module.{}", step.call))
                .chain([one.resource.to_string()])
                .collect::<Vec<_>>()
        };
        for (depth, (new_name, old_name)) in names(new).into_iter().zip(names(&old)).enumerate() {
            let dir = root.descend(&new.module[..depth]).and_then(|module| module.dir.clone());
            dir.into_iter().for_each(|dir| {
                renamed
                    .entry(dir)
                    .or_default()
                    .extend((new_name != old_name).then(|| (new_name.clone(), old_name.clone())))
            });
        }
    }
    renamed
}

fn module_files(files: &dyn Files, dir: &str, engine: Engine) -> Vec<hcl::SourceFile> {
    let names = hcl::module_files(files.list(dir, "*", dir).unwrap_or_default(), engine == Engine::OpenTofu);
    let text = |name: &str| Some(String::from_utf8_lossy(&files.read(&join_dir(dir, name), dir)?.bytes).into_owned());
    names
        .into_iter()
        .map(|name| hcl::SourceFile { text: text(&name).ok_or(hcl::FaultKind::Unreadable), name })
        .collect()
}
