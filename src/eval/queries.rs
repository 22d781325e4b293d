//! What the other stages can ask of an evaluator. Each answer is None if the configuration lacks what is asked about.

use foldhash::HashSet;

use super::body::Written;
use super::frame::{Frame, Repeated};
use super::repetition::BlockId;
use super::scope::ScopeId;
use super::{Context, Evaluator, Files, Hypothesis, Inventory};
use crate::base::address::{Instance, ModuleStep, Step, Str};
use crate::base::value::Value;
use crate::input::config::{Accessor, Body, Expr, Module, Reference};
use crate::input::plan::withheld;

impl<'a> Evaluator<'a> {
    /// What the configuration writes for those attributes of a resource instance that `wanted` accepts by name.
    pub fn resource(&mut self, instance: &Instance, wanted: &dyn Fn(&str) -> bool) -> Option<Written<'a>> {
        let (mut frame, resource) = self.resource_frame(instance)?;
        Some(self.body(&resource.body, &mut frame, wanted))
    }

    /// All that the configuration writes for a resource instance, as one object.
    pub fn arguments(&mut self, instance: &Instance) -> Option<Value> {
        self.resource(instance, &|_| true).map(|written| written.value())
    }

    /// What the `config` block of an action writes. Only the source has it.
    pub fn action(&mut self, instance: &Instance, wanted: &dyn Fn(&str) -> bool) -> Option<Written<'a>> {
        let mut frame = self.frame(&instance.module, BlockId::Action(instance.resource.clone()), &instance.key)?;
        let action = self.module(frame.scope).actions.get(&instance.resource)?;
        Some(self.body(&action.body, &mut frame, wanted))
    }

    /// The value of an expression that stands in the block of a resource instance.
    pub fn within(&mut self, instance: &Instance, expr: &'a Expr) -> Option<Value> {
        let (mut frame, _) = self.resource_frame(instance)?;
        Some(self.whole(expr, &mut frame))
    }

    /// The same for a condition. `own` is what `self` stands for.
    pub fn condition(&mut self, instance: &Instance, expr: &'a Expr, own: &Value) -> Option<Value> {
        let (mut frame, _) = self.resource_frame(instance)?;
        frame.bindings.push(("self".into(), own.clone()));
        Some(self.whole(expr, &mut frame))
    }

    /// The value of an expression that stands in a module instance, in no block that repeats.
    pub fn in_module(&mut self, module: &[ModuleStep], expr: &'a Expr) -> Option<Value> {
        let scope = self.scopes.at(module)?;
        Some(self.whole(expr, &mut Frame::new(scope)))
    }

    /// The values that the `replace_triggered_by` of a resource instance names, as a tuple.
    pub fn triggers(&mut self, instance: &Instance) -> Option<Value> {
        let triggers = &self.context.root.resource(instance)?.lifecycle.as_ref()?.replace_triggered_by;
        Some(Value::tuple(triggers.iter().filter_map(|trigger| self.within(instance, &trigger.expr))))
    }

    /// The value of a reference in the block of a resource instance. None if it starts at `self`.
    pub fn reference_in(&mut self, instance: &Instance, reference: &Reference) -> Option<Value> {
        let [Step::Key(root), steps @ ..] = &reference[..] else { return None };
        if &**root == "self" {
            return None;
        }
        // No part of such an expression is costly enough to be cached by its address.
        let accesses = steps.iter().map(|step| Accessor::Index(Expr::Literal(step.into())));
        let expr = Expr::Traversal(Box::new(Expr::Name(root.clone())), accesses.collect());
        let (mut frame, _) = self.resource_frame(instance)?;
        Some(self.whole(&expr, &mut frame))
    }

    /// The value of an expression in the instance of a block that has this key.
    pub fn expression_in(
        &mut self,
        module: &[ModuleStep],
        block: &BlockId,
        key: &Option<Step>,
        expr: &'a Expr,
    ) -> Option<Value> {
        let mut frame = self.frame(module, block.clone(), key)?;
        Some(self.whole(expr, &mut frame))
    }

    /// The `count`, `for_each` or `enabled` of a block in a module instance.
    pub fn repetition_of(&mut self, module: &[ModuleStep], block: &BlockId) -> Option<Value> {
        let scope = self.scopes.at(module)?;
        self.repetition_in(scope, block)
    }

    /// The same for the resource of an instance.
    pub fn repetition(&mut self, instance: &Instance) -> Option<Value> {
        self.repetition_of(&instance.module, &BlockId::Resource(instance.resource.clone()))
    }

    /// The same for the last call on a path.
    pub fn call_repetition(&mut self, path: &[ModuleStep]) -> Option<Value> {
        let (step, outer) = path.split_last()?;
        self.repetition_of(outer, &BlockId::Call(step.call.clone()))
    }

    /// What the last call on a path passes to its module, as one object.
    pub fn call_inputs(&mut self, path: &[ModuleStep]) -> Option<Value> {
        let (step, outer) = path.split_last()?;
        let mut frame = self.frame(outer, BlockId::Call(step.call.clone()), &step.key)?;
        let arguments = &self.module(frame.scope).calls.get(&step.call)?.arguments;
        Some(Value::object(arguments.iter().map(|(name, it)| (name.clone(), self.whole(&it.expr, &mut frame)))))
    }

    /// The `source` and `version` of the last call on a path, where they are no constants.
    pub fn computed_source(&mut self, path: &[ModuleStep]) -> Option<Value> {
        let (step, outer) = path.split_last()?;
        let mut frame = Frame::new(self.scopes.at(outer)?);
        let arguments = &self.module(frame.scope).calls.get(&step.call)?.computed_source;
        Some(Value::tuple(arguments.iter().map(|argument| self.whole(&argument.expr, &mut frame))))
    }

    /// What a block in a module instance writes.
    pub fn block(&mut self, module: &[ModuleStep], body: &'a Body) -> Option<Written<'a>> {
        let scope = self.scopes.at(module)?;
        Some(self.body(body, &mut Frame::new(scope), &|_| true))
    }

    /// What a provisioner writes that stands in `module` and runs for `instance`. `own` is what `self` stands for.
    pub fn provisioner(
        &mut self,
        module: &[ModuleStep],
        instance: &Instance,
        body: &'a Body,
        own: &Value,
    ) -> Option<Written<'a>> {
        let mut frame = match self.resource_frame(instance) {
            Some((frame, _)) => frame,
            None => self.frame(module, BlockId::Resource(instance.resource.clone()), &instance.key)?,
        };
        frame.bindings.push(("self".into(), own.clone()));
        Some(self.body(body, &mut frame, &|_| true))
    }

    /// The settings that a module writes or inherits for a provider, under the names that `wanted` accepts.
    pub fn provider(&mut self, module: &[ModuleStep], name: &str, wanted: &dyn Fn(&str) -> bool) -> Option<Value> {
        let configures =
            |depth: &usize| self.context.root.descend(&module[..*depth]).is_some_and(|it| it.configures(name));
        let scope = self.scopes.at(&module[..(1..=module.len()).rfind(configures).unwrap_or(0)])?;
        let body = self.module(scope).providers.get(name)?;
        Some(self.body(body, &mut Frame::new(scope), wanted).value())
    }

    /// What the configuration writes for an output of the root module.
    pub fn root_output(&mut self, name: &str) -> Option<Written<'a>> {
        let output = self.context.root.outputs.get(name).filter(|output| !output.is_absent)?;
        Some(Written::Argument(
            withheld::named(name, self.output_value(output, ScopeId::ROOT)),
            output.value.location.as_ref(),
        ))
    }

    fn frame(&mut self, module: &[ModuleStep], block: BlockId, key: &Option<Step>) -> Option<Frame> {
        let instance = key.clone().map(|key| Repeated { block, key, instances: 0 });
        Some(Frame::of_instance(self.scopes.at(module)?, instance))
    }
}

/// The value of an expression that stands in no module, and sees only these names.
pub fn evaluate_alone(expr: &Expr, names: Vec<(Str, Value)>, files: &dyn Files, hypothesis: &dyn Hypothesis) -> Value {
    let (plan, instances) = Default::default();
    let (inventory, root, stale) = (Inventory::new(&plan, &instances), Module::default(), HashSet::default());
    let context = Context { inventory: &inventory, root: &root, files: Some(files), stale: &stale };
    let mut frame = Frame::new(ScopeId::ROOT);
    frame.bindings = names;
    Evaluator::supposing(context, hypothesis).whole(expr, &mut frame)
}

/// The value of an expression that names nothing but the holes in [`samples::HOLES`].
#[cfg(test)]
pub fn evaluate_constant(expr: &Expr) -> crate::base::value::Outcome {
    use super::{Pass, samples};

    let (plan, instances) = Default::default();
    let (inventory, root, stale) = (Inventory::new(&plan, &instances), Module::default(), HashSet::default());
    let mut evaluator =
        Evaluator::new(Context { inventory: &inventory, root: &root, files: None, stale: &stale }, Pass::Planned);
    evaluator.budget.open();
    let mut frame = Frame::new(ScopeId::ROOT);
    frame.bindings.extend(samples::HOLES.map(|name| (name.into(), samples::value(name))));
    evaluator.eval(expr, &mut frame)
}
