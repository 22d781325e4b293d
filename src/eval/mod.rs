//! Partial evaluation of the configuration against a plan.
//!
//! A reference to a resource reads the plan and never evaluates that resource again, so the holes
//! in a result lead to the nearest unknown attributes. Without source, every expression is opaque
//! and the same engine follows its references.

pub mod access;
mod body;
mod calls;
mod expr;
pub mod functions;
mod inventory;
mod iterate;
mod lens;
mod modules;
mod names;
pub mod operators;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

pub use body::{Blocks, Written};
pub use inventory::{Inventory, ModuleInstance};
pub use iterate::unordered_members;
pub use lens::Lens;
use names::{Frame, Scope, ScopeId};

use crate::address::{Instance, Str};
use crate::config::{Argument, Expr, Module};
use crate::value::{Gap, Outcome, Value};

/// Steps for one local, variable, output or argument, not counting the others that it names.
const MAX_STEPS: usize = 2_000_000;
/// Steps that any value may take, however many the others took.
const FREE_STEPS: usize = 2_000;
/// Steps beyond the free ones, for the whole plan.
const SHARED_STEPS: usize = 20_000_000;
const STEPS_PER_CHANGE: usize = 2_000;
/// Expressions within expressions, through any number of locals and modules.
const MAX_DEPTH: usize = 20_000;
const MAX_VALUE_SIZE: u32 = 1_000_000;
const MAX_VALUE_DEPTH: u16 = 256;

/// The files that `file()` and `templatefile()` name.
pub trait Files {
    /// The text at `path`, which is relative to the root module. None if it is missing, too large,
    /// not text, or outside both the repository and `module_dir`, the module that names it.
    fn read(&self, path: &str, module_dir: &str) -> Option<String>;
}

/// Identifies the definition of a local, whichever instance of its module reads it.
pub type LocalId = *const Argument;

/// All that evaluation reads.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub inventory: &'a Inventory<'a>,
    pub root: &'a Module,
    pub files: Option<&'a dyn Files>,
    /// Locals that are known to differ from what was planned.
    pub stale: &'a HashSet<LocalId>,
}

pub struct Evaluator<'a> {
    context: Context<'a>,
    lens: Lens,
    scopes: Vec<Scope<'a>>,
    /// Results that are the same for every instance and iteration, by scope and expression.
    invariants: HashMap<(ScopeId, *const Expr), Outcome>,
    /// By their text. They are kept so that no address in `invariants` is ever reused.
    templates: HashMap<Str, Option<Rc<Expr>>>,
    file_texts: HashMap<(Str, Str), Option<Str>>,
    steps_left: usize,
    shared_steps_left: usize,
    depth: usize,
    locals_read: HashSet<LocalId>,
    secrets: Vec<Value>,
    /// The identities of the collections among them.
    marked: HashSet<*const ()>,
}

impl<'a> Evaluator<'a> {
    pub fn new(context: Context<'a>, lens: Lens) -> Self {
        Evaluator {
            context,
            lens,
            scopes: vec![Scope::root(context)],
            invariants: HashMap::default(),
            templates: HashMap::default(),
            file_texts: HashMap::default(),
            steps_left: 0,
            shared_steps_left: SHARED_STEPS + STEPS_PER_CHANGE * context.inventory.plan.changes.len(),
            depth: 0,
            locals_read: HashSet::default(),
            secrets: Vec::new(),
            marked: HashSet::default(),
        }
    }

    /// What the configuration writes for those attributes of a resource instance that `wanted`
    /// accepts by name. None if it does not declare that resource.
    pub fn resource(&mut self, instance: &Instance, wanted: &dyn Fn(&str) -> bool) -> Option<Written<'a>> {
        let (mut frame, resource) = self.resource_frame(instance)?;
        Some(self.body(&resource.body, &mut frame, wanted))
    }

    /// All that the configuration writes for a resource instance, as one object.
    pub fn arguments(&mut self, instance: &Instance) -> Option<Value> {
        self.resource(instance, &|_| true).map(|written| written.value())
    }

    /// The value of an expression that stands in the block of a resource instance.
    pub fn within(&mut self, instance: &Instance, expr: &'a Expr) -> Option<Value> {
        let (mut frame, _) = self.resource_frame(instance)?;
        Some(self.whole(expr, &mut frame))
    }

    /// The `count`, `for_each` or `enabled` of a resource in a module instance.
    pub fn repetition(&mut self, instance: &Instance) -> Option<Value> {
        let (frame, resource) = self.resource_frame(instance)?;
        Some(self.collection(frame.scope, resource.repetition.as_ref()?.argument()))
    }

    /// What the configuration writes for an output of the root module.
    pub fn root_output(&mut self, name: &str) -> Option<Written<'a>> {
        let argument = &self.context.root.outputs.get(name)?.value;
        let value = self.whole(&argument.expr, &mut Frame::new(ScopeId::ROOT));
        Some(Written::Argument(value, argument.location.as_ref()))
    }

    /// The locals that evaluation has needed so far.
    pub fn locals_read(&self) -> &HashSet<LocalId> {
        &self.locals_read
    }

    /// The values that the configuration has marked as sensitive so far.
    pub fn take_secrets(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.secrets)
    }

    /// Evaluates a whole argument on a budget of its own. Terraform planned it, so a failure here
    /// is ours, and no `try` further on may take it for Terraform's.
    fn whole(&mut self, expr: &Expr, frame: &mut Frame<'a>) -> Value {
        let allowed = MAX_STEPS.min(FREE_STEPS + self.shared_steps_left);
        let outer = std::mem::replace(&mut self.steps_left, allowed);
        let result = self.eval(expr, frame);
        let left = std::mem::replace(&mut self.steps_left, outer);
        self.shared_steps_left = self.shared_steps_left.saturating_sub((allowed - left).saturating_sub(FREE_STEPS));
        match result {
            _ if left == 0 => Gap::Budget("evaluation steps").into(),
            Ok(value) => value,
            Err(_) => Gap::Failed.into(),
        }
    }

    /// Charges for going through values. False if that is more than is left.
    fn afford_reading(&mut self, values: &[Value]) -> bool {
        const NODES_PER_STEP: usize = 4;
        self.spend(values.iter().map(|value| value.extent().size as usize / NODES_PER_STEP).sum());
        self.steps_left > 0
    }

    fn spend(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }
}

/// The value of an expression that names nothing.
#[cfg(test)]
pub fn evaluate_constant(expr: &Expr) -> Outcome {
    let plan = crate::plan::Plan::default();
    let (inventory, root, stale) = (Inventory::new(&plan), Module::default(), HashSet::default());
    let mut evaluator =
        Evaluator::new(Context { inventory: &inventory, root: &root, files: None, stale: &stale }, Lens::Planned);
    evaluator.steps_left = MAX_STEPS;
    evaluator.eval(expr, &mut Frame::new(ScopeId::ROOT))
}
