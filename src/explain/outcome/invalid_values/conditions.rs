//! Finds the conditions that Terraform could not check while planning, and that cannot hold.

use foldhash::HashMap;

use super::inputs::OutcomeInputs;
use super::model::{ConditionKind, InvalidValue, ValueProblem};
use super::stopped::StoppedSteps;
use super::unknown_bounds::UnknownBounds;
use crate::base::address::ModuleStep;
use crate::base::compare::Standard;
use crate::base::value::{ChangeId, Value};
use crate::eval::{BlockId, Evaluator, InstanceKeys, Pass};
use crate::input::config::graph::{Item, Node, call_names};
use crate::input::config::{Argument, Module};
use crate::input::plan::Action;

struct ConditionSearch<'a> {
    inputs: &'a OutcomeInputs<'a>,
    bounds: UnknownBounds<'a>,
    precise: Evaluator<'a>,
    as_terraform: Evaluator<'a>,
    /// By address: whether the plan leaves the conditions of that object open. Older plans do not list variables.
    is_open: HashMap<&'a str, bool>,
    stopped: Option<StoppedSteps<'a>>,
    found: Vec<InvalidValue>,
}

pub fn find<'a>(inputs: &'a OutcomeInputs<'a>) -> Vec<InvalidValue> {
    let context = inputs.context;
    let checks = context.inventory.plan.checks.iter();
    let mut search = ConditionSearch {
        inputs,
        bounds: UnknownBounds::new(inputs),
        precise: Evaluator::new(context, Pass::Planned),
        as_terraform: Evaluator::new(context, Pass::AsTerraform),
        is_open: checks.map(|check| (&*check.address, &*check.status == "unknown")).collect(),
        stopped: None,
        found: Vec::new(),
    };
    if context.root.has_source_code {
        search.resources();
        search.module(context.root, &mut Vec::new());
    }
    search.found
}

impl<'a> ConditionSearch<'a> {
    fn resources(&mut self) {
        let context = self.inputs.context;
        for (id, change) in context.inventory.plan.changes() {
            if self.is_open.get(&*change.address) != Some(&true)
                || change.action.removes()
                || change.action == Action::Open
            {
                continue;
            }
            let Some(lifecycle) = context.root.resource(&change.instance).and_then(|it| it.lifecycle.as_ref()) else {
                continue;
            };
            let before = lifecycle.preconditions.iter().map(|condition| (ConditionKind::Precondition, condition));
            let after = lifecycle.postconditions.iter().map(|condition| (ConditionKind::Postcondition, condition));
            for (kind, condition) in before.chain(after) {
                let value = self.precise.condition(&change.instance, &condition.expr, &change.after);
                if let Some(certain) = value.and_then(|value| self.fails(&value)) {
                    self.add(id, certain, kind, condition);
                }
            }
        }
    }

    /// The variables and outputs of a module instance, and of all below it.
    fn module(&mut self, module: &'a Module, path: &mut Vec<ModuleStep>) {
        for (name, variable) in module.variables.iter().filter(|(_, variable)| !variable.validations.is_empty()) {
            self.named_value(path, Item::Variable(name.clone()), &variable.validations);
        }
        for (name, output) in module.outputs.iter().filter(|(_, output)| !output.preconditions.is_empty()) {
            self.named_value(path, Item::Output(name.clone()), &output.preconditions);
        }
        for (name, call) in module.calls.iter().filter(|(_, call)| has_conditions(&call.module)) {
            // A module without resources leaves no instance in the plan, so only the configuration tells its keys.
            let block = BlockId::Call(name.clone());
            let repetition = self.precise.repetition_of(path, &block).unwrap_or_default();
            for key in InstanceKeys::of(module, &block, &repetition).list().unwrap_or_default() {
                path.push(ModuleStep { call: name.clone(), key });
                self.module(&call.module, path);
                path.pop();
            }
        }
    }

    fn named_value(&mut self, path: &[ModuleStep], item: Item, conditions: &'a [Argument]) {
        let prefix: String = path.iter().map(|step| format!("{step}.")).collect();
        let address = format!("{prefix}{}", Node { module: Vec::new(), item: item.clone() });
        let is_open = self.is_open.get(&*address).copied();
        if is_open == Some(false) {
            return;
        }
        for condition in conditions {
            let Some(certain) = self.precise.in_module(path, &condition.expr).and_then(|it| self.fails(&it)) else {
                continue;
            };
            // Had Terraform known that it fails, there would be no plan. So then the source is not what was planned.
            if is_open.is_none() && !self.as_terraform.in_module(path, &condition.expr).is_some_and(|it| it.has_hole())
            {
                continue;
            }
            let label = self.inputs.secrets.address(&address.into());
            let kind = match item {
                Item::Variable(_) => ConditionKind::Validation(label),
                _ => ConditionKind::OutputPrecondition(label),
            };
            let stopped = self.stopped.get_or_insert_with(|| StoppedSteps::new(self.inputs.context));
            for id in stopped.by(path, &Node { module: call_names(path), item }) {
                self.add(id, certain, kind.clone(), condition);
            }
            return;
        }
    }

    /// If a condition with this value will fail: whether that is certain.
    fn fails(&mut self, value: &Value) -> Option<bool> {
        let mut is_false = |standard| self.bounds.of(value, standard).bounds.truth == Some(false);
        is_false(Standard::Likelihood).then(|| is_false(Standard::Proof) && self.inputs.trusts_source)
    }

    fn add(&mut self, change: ChangeId, certain: bool, kind: ConditionKind, condition: &Argument) {
        self.found.push(InvalidValue {
            change,
            certain,
            fails_afterwards: matches!(kind, ConditionKind::Postcondition),
            problem: ValueProblem::Condition(kind),
            location: self.inputs.secrets.location(condition.location.as_ref()),
        });
    }
}

/// Whether a variable or an output has any, in this module or below it.
fn has_conditions(module: &Module) -> bool {
    module.variables.values().any(|variable| !variable.validations.is_empty())
        || module.outputs.values().any(|output| !output.preconditions.is_empty())
        || module.calls.values().any(|call| has_conditions(&call.module))
}
