//! The whole pipeline for one plan, free of I/O.

use foldhash::HashSet;

use crate::causes;
use crate::config::{self, Module};
use crate::eval::{Context, Files, Inventory, LocalId};
use crate::plan::Plan;
use crate::redact::{Declared, Label, Secrets};
use crate::report::{self, Options, Report};
use crate::trace::{self, Assignments};
use crate::value::Value;

/// Each round of evaluation follows an unmarked secret through one more resource. A small plan
/// gets as many as make up this many changes, and a large one no fewer than `MIN_ROUNDS`.
const CHANGES_IN_ALL_ROUNDS: usize = 200_000;
const MIN_ROUNDS: usize = 16;
const ALL_CONCEALED: &str =
    "A secret that the plan does not mark passes through too many resources to follow, so all values are masked.";

/// Source that has been matched with a plan.
pub struct Source {
    /// The plan's configuration, with the source's expressions wherever the two agree.
    pub root: Module,
    /// It comes from the binary plan, so it cannot be stale.
    pub exact: bool,
    pub files: Box<dyn Files>,
    /// What matching it with the plan cost.
    pub notice: Option<String>,
}

/// The configuration of one plan, as far as we trust it.
struct Configuration<'a> {
    /// From plan JSON alone.
    outline: &'a Module,
    source: Option<&'a Source>,
    stale: HashSet<LocalId>,
}

/// Uses `plan` up. It is only borrowed so that the caller can choose not to free what is left.
pub fn explain(plan: &mut Plan, source: Option<&Source>, options: &Options) -> Report {
    let outline = config::from_plan(&plan.configuration).unwrap_or_default();
    let mut configuration = Configuration { outline: &outline, source, stale: HashSet::default() };
    let mut declared = Declared { inputs: plan_inputs(plan, configuration.root()), marked: Vec::new() };
    sensitive_constants(configuration.root(), &mut declared.inputs);

    // Evaluate until that finds no more stale locals and no more secrets that the plan misses.
    let max_rounds = MIN_ROUNDS.max(CHANGES_IN_ALL_ROUNDS / plan.changes.len().max(1));
    let mut round = 0;
    let (inventory, assignments) = loop {
        round += 1;
        let inventory = Inventory::new(plan);
        let mut assignments = trace::assign(configuration.context(&inventory), &outline);
        declared.marked.append(&mut assignments.secrets);
        let found_stale = round == 1 && configuration.find_stale_locals(&inventory, &assignments);
        if assignments.unmarked.is_empty() && !found_stale || round > max_rounds {
            break (inventory, assignments);
        }
        for same in assignments.unmarked.chunk_by(|a, b| a.0 == b.0) {
            plan.conceal(same[0].0, &same.iter().map(|(_, path)| &path[..]).collect::<Vec<_>>());
        }
        if round == max_rounds {
            plan.conceal_all();
        }
    };
    let secrets = Secrets::new(plan, &declared);

    let (mut unknowns, mut causes) = Default::default();
    if options.explain {
        unknowns = trace::origins(&inventory, &assignments, &secrets, configuration.root().has_source);
        causes = causes::analyse(configuration.context(&inventory), &assignments, &unknowns, &secrets);
    }
    // The report is the largest thing that we build, so this makes room for it.
    drop((assignments, inventory));
    let mut report = report::build(plan, &secrets, unknowns, causes, options);
    report.notices.extend(configuration.notice().map(|notice| secrets.label(&notice.into())));
    report.notices.extend((round > max_rounds).then(|| Label::fixed(ALL_CONCEALED)));
    report
}

impl Configuration<'_> {
    fn root(&self) -> &Module {
        self.source.map_or(self.outline, |source| &source.root)
    }

    fn context<'a>(&'a self, inventory: &'a Inventory) -> Context<'a> {
        Context { inventory, root: self.root(), files: self.source.map(|source| &*source.files), stale: &self.stale }
    }

    /// Whether there are any. They are not traced from then on.
    fn find_stale_locals(&mut self, inventory: &Inventory, assignments: &Assignments) -> bool {
        if self.source.is_some_and(|source| !source.exact) {
            self.stale = trace::stale_locals(self.context(inventory), assignments);
        }
        !self.stale.is_empty()
    }

    /// Matching has a notice of its own if it found a fault, and one is enough.
    fn notice(&self) -> Option<String> {
        const STALE_LOCALS: &str = "Some locals in the source give other values than the plan has, so origins \
                                    behind them are not traced. Plan again, or pass the binary plan with --source PLANFILE.";
        self.source?.notice.clone().or_else(|| (!self.stale.is_empty()).then(|| STALE_LOCALS.into()))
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
