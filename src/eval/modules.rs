//! Module calls: their instances and their outputs.

use super::frame::Frame;
use super::inventory::ModuleInstance;
use super::names::routed;
use super::resources::{MAX_INSTANCES, arrange};
use super::scope::{Named, ScopeId};
use super::{Evaluator, Input, or_failed};
use crate::base::address::{ModuleStep, Step, Str};
use crate::base::value::convert::convert;
use crate::base::value::{Formula, Gap, Hole, Value};
use crate::input::config::{ModuleCall, OutputBlock, Repetition};
use crate::input::plan::withheld;

impl<'a> Evaluator<'a> {
    /// A reference to one output reads that output alone, so two modules can feed each other.
    /// Returns the value and how many steps it took, `name` included.
    pub(super) fn module_reference(&mut self, scope: ScopeId, name: &Str, steps: &[Step]) -> (Value, usize) {
        let missing = || Value::from(Gap::Missing(format!("module.{name}").into()));
        let Some(call) = self.module(scope).calls.get(name) else { return (missing(), 1) };
        if self.hypothesis.is_some() && call.location.is_some() && call.module.is_unread() {
            return (missing(), 1);
        }
        let keys = self.instance_keys(scope, name, call);
        let (key, output) = match (&keys, steps) {
            (Value::Null(_), [Step::Key(output), ..]) => (None, Some(output)),
            (Value::Sequence(_) | Value::Object(_), [key, Step::Key(output), ..]) if keys.child(key).is_some() => {
                (Some(key.clone()), Some(output))
            }
            _ => (None, None),
        };
        if let Some(output) = output.filter(|output| call.module.outputs.contains_key(*output)) {
            let taken = 2 + usize::from(key.is_some());
            let child = self.child(scope, &ModuleStep { call: name.clone(), key });
            return (child.map_or_else(missing, |child| self.output(child, output)), taken);
        }
        let whole = self.once(scope, Named::Call(name.clone()), |this| {
            let mut outputs = |key| match this.child(scope, &ModuleStep { call: name.clone(), key }) {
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
    fn instance_keys(&mut self, scope: ScopeId, name: &Str, call: &'a ModuleCall) -> Value {
        self.once(scope, Named::InstanceKeys(name.clone()), |this| {
            let is_prior = this.pass.looks_back();
            let written =
                call.repetition.as_ref().map(|one| this.collection(scope, one.argument())).unwrap_or_default();
            let planned = this.scope(scope).planned.and_then(|module| module.calls.get(name));
            let plan = this.context.inventory.plan;
            let exists = |module: &ModuleInstance| if is_prior { module.existed() } else { module.will_exist(plan) };
            let planned = planned.into_iter().flatten().filter(|(_, module)| exists(module));
            let planned: Vec<_> = planned.map(|(key, _)| ((*key).clone(), Value::NULL)).collect();
            let member = |key: &Value| Some((key.unmarked().as_str()?.clone(), Value::NULL));
            match (&call.repetition, written.unmarked()) {
                _ if is_prior && !planned.is_empty() => arrange(planned, None, Value::NULL),
                (Some(_), keys) if keys.has_hole() && keys.entries().is_empty() && this.follows_repetitions(scope) => {
                    Value::unseen("instances", std::slice::from_ref(keys))
                        .computed_by(|| Formula::operator("instances", [keys.clone()]))
                }
                (Some(Repetition::Enabled(_)), Value::Bool(false)) => false.into(),
                (Some(Repetition::Enabled(_)), _) => Value::NULL,
                (Some(Repetition::Count(_)), Value::Number(count))
                    if let Some(count @ ..MAX_INSTANCES) = count.as_index() =>
                {
                    Value::tuple(vec![Value::NULL; count])
                }
                (Some(Repetition::ForEach(_)), Value::Object(_)) => written.unmarked().map_children(|_| Value::NULL),
                (Some(Repetition::ForEach(_)), Value::Sequence(keys)) => Value::object(keys.iter().filter_map(member)),
                _ if !planned.is_empty() => arrange(planned, None, Value::NULL),
                (None, _) => Value::NULL,
                _ => Value::unseen("the instances of a module", &[]),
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
                this.scope(scope).caller.as_ref().and_then(|caller| this.supposed(Input::Output(caller.call)));
            let value = supposed.unwrap_or_else(|| this.output_value(output, scope));
            let step = this.scope(scope).caller.as_ref().map(|caller| caller.step.to_string()).unwrap_or_default();
            routed(
                this.mark_if(output.sensitive, withheld::named(name, value)),
                || format!("{step}.{name}"),
                &output.value,
            )
        })
    }
}
