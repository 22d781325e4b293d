//! Module calls: their instances and their outputs.

use super::evaluator::{Evaluator, Input, or_failed};
use super::frame::Frame;
use super::inventory::ModuleInstance;
use super::names::routed;
use super::repetition::{BlockId, InstanceKeys, arrange_planned};
use super::scope::{Named, ScopeId};
use crate::base::address::{ModuleStep, Step, Str};
use crate::base::value::convert::convert;
use crate::base::value::{Formula, Gap, Hole, Value};
use crate::input::config::OutputBlock;
use crate::input::plan::withheld;

impl Evaluator<'_> {
    /// A reference to one output reads that output alone, so two modules can feed each other.
    /// Returns the value and how many steps it took, `name` included.
    pub(super) fn module_reference(&mut self, scope: ScopeId, name: &Str, steps: &[Step]) -> (Value, usize) {
        let missing = || Value::from(Gap::Missing(format!("module.{name}").into()));
        let Some(call) = self.module(scope).calls.get(name) else { return (missing(), 1) };
        if self.hypothesis.is_some() && call.location.is_some() && call.module.is_unread() {
            return (self.supposed(Input::Output(call)).unwrap_or_else(missing), 1);
        }
        let keys = self.instance_keys(scope, name);
        let (key, output) = match (&keys, steps) {
            (Value::Null(_), [Step::Key(output), ..]) => (None, Some(output)),
            (Value::Sequence(_) | Value::Object(_), [key, Step::Key(output), ..]) if keys.child(key).is_some() => {
                (Some(key.clone()), Some(output))
            }
            _ => (None, None),
        };
        if let Some(output) = output.filter(|output| call.module.outputs.contains_key(*output)) {
            let taken = 2 + usize::from(key.is_some());
            let child = self.scopes.child(scope, &ModuleStep { call: name.clone(), key });
            return (child.map_or_else(missing, |child| self.output(child, output)), taken);
        }
        let whole = self.once(scope, Named::Call(name.clone()), |this| {
            let mut outputs = |key| match this.scopes.child(scope, &ModuleStep { call: name.clone(), key }) {
                Some(child) => {
                    let present = call.module.outputs.iter().filter(|(_, output)| !output.is_absent);
                    Value::object(present.map(|(one, _)| (one.clone(), this.output(child, one))))
                }
                None => missing(),
            };
            match &keys {
                Value::Null(_) => outputs(None),
                Value::Bool(_) => Value::NULL,
                Value::Sequence(keys) => Value::tuple((0..keys.len()).map(|index| outputs(Some(Step::Index(index))))),
                Value::Object(keys) => {
                    Value::object(keys.iter().map(|(key, _)| (key.clone(), outputs(Some(Step::Key(key.clone()))))))
                }
                // The keys are unknown to us, so one instance stands for all.
                _ => Hole::Opaque { inputs: [keys.clone(), outputs(None)].into(), guessed: true }.into(),
            }
        });
        (whole, 1)
    }

    /// The instances of a module call: null for a single one, false for a disabled one, a sequence
    /// or object with an entry for each, or a hole. A module without resources leaves no instance in
    /// the plan, so the configuration is asked first.
    fn instance_keys(&mut self, scope: ScopeId, name: &Str) -> Value {
        self.once(scope, Named::InstanceKeys(name.clone()), |this| {
            let is_prior = this.pass.looks_back();
            let block = BlockId::Call(name.clone());
            let written = this.repetition_in(scope, &block);
            let planned = this.scopes[scope].planned.and_then(|module| module.calls.get(name));
            let plan = this.context.inventory.plan;
            let exists = |module: &ModuleInstance| if is_prior { module.existed() } else { module.will_exist(plan) };
            let planned = planned.into_iter().flatten().filter(|(_, module)| exists(module));
            let planned: Vec<_> = planned.map(|(key, _)| ((*key).clone(), Value::NULL)).collect();
            // Without source, a `count` or `for_each` may have left no trace but the keys in the plan.
            if !planned.is_empty() && (is_prior || written.is_none()) {
                return arrange_planned(planned, None, Value::NULL);
            }
            let written = written.unwrap_or_default();
            let keys = InstanceKeys::of(this.module(scope), &block, &written);
            match keys.arrange(|_| Value::NULL) {
                Some(_) if matches!(keys, InstanceKeys::Disabled) => false.into(),
                Some(instances) => instances,
                None if written.has_hole() && this.follows_repetitions(scope) => {
                    let operands = [written.unmarked().clone()];
                    Value::unseen("instances", &operands).computed_by(|| Formula::operator("instances", operands))
                }
                // A call that may be enabled is taken to be.
                None if keys.contains(&None).is_none() => Value::NULL,
                None if !planned.is_empty() => arrange_planned(planned, None, Value::NULL),
                None => Value::unseen("the instances of a module", &[]),
            }
        })
    }

    pub(super) fn output_value(&mut self, output: &OutputBlock, scope: ScopeId) -> Value {
        or_failed(convert(&self.argument_value(&output.value, &mut Frame::new(scope)), &output.constraint))
    }

    fn output(&mut self, scope: ScopeId, name: &Str) -> Value {
        self.once(scope, Named::Output(name.clone()), |this| {
            let Some(output) = this.module(scope).outputs.get(name) else { return Gap::Failed.into() };
            let supposed =
                this.scopes[scope].caller.as_ref().and_then(|caller| this.supposed(Input::Output(caller.call)));
            let value = supposed.unwrap_or_else(|| this.output_value(output, scope));
            let step = this.scopes[scope].caller.as_ref().map(|caller| caller.step.to_string()).unwrap_or_default();
            routed(
                this.mark_if(output.sensitive, withheld::named(name, value)),
                || format!("{step}.{name}"),
                &output.value,
            )
        })
    }
}
