//! The analysis of one plan: what its configuration writes for each unknown value, and which values
//! are secret. It does no I/O, and its result may hold secrets.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::base::address::Str;
use crate::base::value::Value;
use crate::eval::terragrunt::UnitPlace;
use crate::eval::{Context, Files, Inventory, LocalId, ModuleInstance};
use crate::explain::blame::Base;
use crate::explain::effects::DiskTrust;
use crate::explain::trace::{self, Assignments, UnfollowedSecrets, Versions};
use crate::input::config::{self, Module};
use crate::input::notice::Notice;
use crate::input::plan::Plan;
use crate::redact::Declared;

/// Each round of evaluation follows an unmarked secret through one more resource. A small plan
/// gets as many as make up this many changes, and a large one no fewer than `MIN_ROUNDS`. Past that, every value is
/// masked, and a notice says so.
const CHANGES_IN_ALL_ROUNDS: usize = 200_000;
const MIN_ROUNDS: usize = 16;

/// The `.tf` files, matched with a plan.
pub struct SourceCode {
    /// The plan's configuration, with the source's expressions wherever the two agree.
    pub root: Module,
    /// It comes from the binary plan, so it cannot be stale.
    pub exact: bool,
    /// The root module's directory, if it is at hand, and the files that can be read from there.
    pub dir: Option<PathBuf>,
    pub files: Box<dyn Files>,
    /// The source in that directory is no longer the binary plan's, so the files there may have been edited too.
    pub is_dir_edited: bool,
    /// What matching it with the plan cost.
    pub notice: Option<Notice>,
}

pub struct Analysis {
    /// With a mark on every value that derives from a secret.
    pub plan: Plan,
    /// The plan's objects, by module instance.
    pub instances: ModuleInstance,
    pub configuration: Configuration,
    pub assignments: Assignments,
    pub declared: Declared,
    /// What cost precision.
    pub notices: Vec<Notice>,
    /// What to compare the source with, and the files that were given to `-var-file`, from the root module.
    pub base: Option<Base>,
    pub var_files: Vec<Str>,
    pub unit: Option<UnitPlace>,
}

/// What the caller has found around a plan. Each is as in [`Analysis`].
#[derive(Default)]
pub struct PlanSurroundings {
    pub base: Option<Base>,
    pub var_files: Vec<Str>,
    pub unit: Option<UnitPlace>,
}

/// The configuration of one plan, as far as we trust it.
pub struct Configuration {
    /// From plan JSON alone.
    outline: Module,
    source: Option<SourceCode>,
    stale: HashSet<LocalId>,
}

pub fn analyse(mut plan: Plan, source: Option<SourceCode>, surroundings: PlanSurroundings) -> Analysis {
    let PlanSurroundings { base, var_files, unit } = surroundings;
    let outline = config::from_plan(&plan.configuration);
    let (has_outline, outline) = (outline.is_some(), outline.unwrap_or_default());
    let mut configuration = Configuration { outline, source, stale: HashSet::default() };
    let mut declared = Declared { inputs: plan_inputs(&plan, configuration.root()), ..Declared::default() };
    sensitive_constants(configuration.root(), &mut declared.constants);

    let max_rounds = MIN_ROUNDS.max(CHANGES_IN_ALL_ROUNDS / plan.changes.len().max(1));
    let (instances, mut round) = (ModuleInstance::root_of(&plan), 0);
    let old_secrets = base.as_ref().zip(configuration.source.as_ref()).map_or(Some(Vec::new()), |(base, source)| {
        let versions =
            Versions { base: &*base.files, head: &*source.files, var_files: &var_files, unit: unit.as_ref() };
        trace::secrets_in_old_values(configuration.context(&Inventory::new(&plan, &instances)), versions, max_rounds)
    });
    let has_all_old_secrets = old_secrets.is_some();
    declared.marked.extend(old_secrets.into_iter().flatten());

    // Evaluate until that finds no more stale locals and no more secrets that the plan misses. None if the rounds run out.
    let assignments = loop {
        round += 1;
        let written =
            |plan: &Plan| configuration.assign(&Inventory::new(plan, &instances), None).written_by_owner(plan);
        let unfollowed = UnfollowedSecrets::find(&mut plan, configuration.root(), &mut declared, written);
        let inventory = Inventory::new(&plan, &instances);
        let mut assignments = configuration.assign(&inventory, unfollowed.as_ref());
        declared.marked.append(&mut assignments.secrets);
        let found_stale = round == 1 && configuration.find_stale_locals(&inventory, &assignments);
        if assignments.unmarked.is_empty() && !found_stale {
            break Some(assignments);
        }
        for same in assignments.unmarked.chunk_by(|a, b| a.0 == b.0) {
            plan.conceal(same[0].0, &same.iter().map(|(_, path)| &path[..]).collect::<Vec<_>>());
        }
        if round == max_rounds {
            break None;
        }
    };
    let mut notices = Vec::from_iter(configuration.notice());
    // Source is of no use without the plan's own configuration to match it with.
    if configuration.source.is_none() && has_outline && plan.changes.iter().any(|change| change.action.is_pending()) {
        notices.push(Notice::OnlyJson);
    }
    let assignments = assignments.filter(|_| has_all_old_secrets).unwrap_or_else(|| {
        notices.push(Notice::AllMasked);
        plan.conceal_all();
        let mut assignments = configuration.assign(&Inventory::new(&plan, &instances), None);
        declared.marked.append(&mut assignments.secrets);
        assignments
    });
    Analysis { plan, instances, configuration, assignments, declared, notices, base, var_files, unit }
}

impl Configuration {
    pub fn root(&self) -> &Module {
        self.source.as_ref().map_or(&self.outline, |source| &source.root)
    }

    pub fn dir(&self) -> Option<&Path> {
        self.source.as_ref()?.dir.as_deref()
    }

    pub fn context<'a>(&'a self, inventory: &'a Inventory) -> Context<'a> {
        Context {
            inventory,
            root: self.root(),
            files: self.source.as_ref().map(|source| &*source.files),
            stale: &self.stale,
        }
    }

    /// A context with only the source that is proven to have been planned, and how far the files on disk can be trusted.
    /// If the plan `shares` its directory with another, it may have been made from other source than is there now.
    pub fn as_planned<'a>(&'a self, inventory: &'a Inventory, shares: bool) -> (Context<'a>, DiskTrust) {
        let is_exact = self.source.as_ref().is_some_and(|source| source.exact);
        let root = if self.is_trusted() && (is_exact || !shares) { self.root() } else { &self.outline };
        let disk = match self.dir() {
            None => DiskTrust::Missing,
            Some(_) if shares || self.source.as_ref().is_some_and(|source| source.is_dir_edited) => DiskTrust::InDoubt,
            Some(_) => DiskTrust::Own,
        };
        (Context { root, ..self.context(inventory) }, disk)
    }

    /// Whether nothing shows that the source differs from what was planned.
    pub fn is_trusted(&self) -> bool {
        !matches!(self.notice(), Some(Notice::ChangedSource { .. } | Notice::StaleLocals))
    }

    fn assign(&self, inventory: &Inventory, unfollowed: Option<&UnfollowedSecrets>) -> Assignments {
        trace::assign(self.context(inventory), self.source.is_some().then_some(&self.outline), unfollowed)
    }

    /// Whether there are any. They are not traced from then on.
    fn find_stale_locals(&mut self, inventory: &Inventory, assignments: &Assignments) -> bool {
        if self.source.as_ref().is_some_and(|source| !source.exact) {
            self.stale = trace::stale_locals(self.context(inventory), assignments);
        }
        !self.stale.is_empty()
    }

    /// Matching has a notice of its own if it found a fault, and one is enough.
    fn notice(&self) -> Option<Notice> {
        self.source.as_ref()?.notice.clone().or_else(|| (!self.stale.is_empty()).then_some(Notice::StaleLocals))
    }
}

/// The values that were given to sensitive root variables.
fn plan_inputs(plan: &Plan, root: &Module) -> Vec<Value> {
    let sensitive = root.variables.iter().filter(|(_, variable)| variable.sensitive);
    sensitive.filter_map(|(name, _)| plan.variables.get(name).cloned()).collect()
}

/// The defaults of sensitive variables and the constants passed to them, used or not.
fn sensitive_constants(module: &Module, found: &mut Vec<Value>) {
    found.extend(
        module.variables.values().filter(|variable| variable.sensitive).filter_map(|variable| variable.default.clone()),
    );
    for call in module.calls.values() {
        let is_sensitive = |name| call.module.variables.get(name).is_some_and(|variable| variable.sensitive);
        let passed = call.arguments.iter().filter(|(name, _)| is_sensitive(*name));
        found.extend(passed.filter_map(|(_, argument)| config::references::constant(&argument.expr)));
        sensitive_constants(&call.module, found);
    }
}
