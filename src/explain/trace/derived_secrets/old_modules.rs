//! Finds the downloaded modules of the base that may have computed anything from a secret.
//!
//! No commit holds a downloaded module. The version that was planned stands in for it, but the base may have called
//! another version, its tag may have been moved, or the call may be removed now. If such a module was given a secret that
//! Terraform does not mark, any old value of its objects and outputs may be made from that.

use by_address::ByAddress;
use foldhash::HashSet;

use crate::base::address::{Instance, ModuleStep, Step, Str};
use crate::base::value::Value;
use crate::eval::{BlockId, Evaluator, InstanceKeys, ModuleInstance};
use crate::input::config::graph::call_names;
use crate::input::config::{Module, ModuleCall, Pin};
use crate::input::plan::Plan;

/// The calls in the base whose module is not at hand, and that are given an unmarked secret.
#[derive(Default)]
pub struct UnreadCalls<'a> {
    calls: HashSet<ByAddress<&'a ModuleCall>>,
    /// The names of the calls that lead to each.
    paths: HashSet<Vec<Str>>,
    /// What their instances are given.
    pub inputs: Vec<Value>,
}

/// One instance of a module of the base that is at hand.
struct BaseModule<'a, 'p> {
    path: Vec<ModuleStep>,
    module: &'a Module,
    /// None if the planned source no longer calls it.
    head: Option<&'a Module>,
    /// None if the plan has no object in it.
    objects: Option<&'p ModuleInstance>,
}

/// Lets the planned version of each downloaded module stand in for the one that the base lacks.
pub fn add_planned_versions(base: &mut Module, head: &Module) {
    for (name, call) in &mut base.calls {
        match head.calls.get(name) {
            Some(planned) if call.module.has_source_code => add_planned_versions(&mut call.module, &planned.module),
            Some(planned) => call.module = planned.module.clone(),
            None => {}
        }
    }
}

impl<'a> UnreadCalls<'a> {
    /// `evaluator` runs on the base, with a marked hole for each secret.
    pub fn given_a_secret(
        evaluator: &mut Evaluator,
        [base, head]: [&'a Module; 2],
        is_trusted: &dyn Fn(Pin) -> bool,
    ) -> Self {
        let (objects, mut found) = (Some(evaluator.context().inventory.root), UnreadCalls::default());
        let mut pending = vec![BaseModule { path: Vec::new(), module: base, head: Some(head), objects }];
        while let Some(outer) = pending.pop() {
            for (name, call) in &outer.module.calls {
                let planned = outer.head.and_then(|head| head.calls.get(name));
                // The planned version of such a module is the old one, but the modules that it calls may not be.
                let is_at_hand = call.is_local() || planned.is_some_and(|planned| is_trusted(call.common_pin(planned)));
                let (keys, repetition) = outer.instances(name, evaluator);
                for key in keys {
                    let step = ModuleStep { call: name.clone(), key };
                    let objects = outer.objects.and_then(|objects| objects.child(&step));
                    let path = [&outer.path[..], &[step]].concat();
                    if is_at_hand {
                        let head = planned.map(|planned| &planned.module);
                        pending.push(BaseModule { path, module: &call.module, head, objects });
                        continue;
                    }
                    let inputs = evaluator.call_inputs(&path).unwrap_or_else(|| repetition.clone());
                    if inputs.has_inferred_mark() {
                        found.calls.insert(ByAddress(call));
                        found.paths.insert(call_names(&path));
                        found.inputs.push(inputs);
                    }
                }
            }
        }
        found
    }

    pub fn len(&self) -> usize {
        self.calls.len()
    }

    pub fn contains(&self, call: &'a ModuleCall) -> bool {
        self.calls.contains(&ByAddress(call))
    }

    /// The old values of the objects that were in these modules.
    pub fn old_objects<'p>(&self, plan: &'p Plan) -> impl Iterator<Item = &'p Value> {
        let is_inside = |instance: &Instance| {
            let names = call_names(&instance.module);
            (1..=names.len()).any(|length| self.paths.contains(&names[..length]))
        };
        plan.all_changes()
            .filter(move |it| is_inside(&it.instance) || it.previous_instance().is_some_and(|old| is_inside(&old)))
            .map(|change| &change.before)
    }
}

impl BaseModule<'_, '_> {
    /// The keys of a call, and the value of its `count` or `for_each`. Where that is unknown, one instance without a key
    /// stands for those that have left no object in the plan.
    fn instances(&self, call: &Str, evaluator: &mut Evaluator) -> (Vec<Option<Step>>, Value) {
        let block = BlockId::Call(call.clone());
        let repetition = evaluator.repetition_of(&self.path, &block).unwrap_or_default();
        let in_plan = || self.objects.and_then(|objects| objects.calls.get(call)).into_iter().flat_map(|it| it.keys());
        let keys = InstanceKeys::of(self.module, &block, &repetition).list();
        (keys.unwrap_or_else(|| in_plan().cloned().chain([None]).collect()), repetition)
    }
}
