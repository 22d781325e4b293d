//! Partial evaluation of the configuration against a plan.
//!
//! A reference to a resource reads the plan and never evaluates that resource again, so the holes
//! in a result lead to the nearest unknown attributes. Without source, every expression is opaque
//! and the same engine follows its references.

pub mod access;
mod body;
mod bounds;
mod budget;
mod calls;
mod expr;
mod files;
mod frame;
pub mod functions;
mod inventory;
mod iterate;
mod modules;
mod names;
pub mod operators;
mod pass;
mod refinements;
mod resources;
#[cfg(test)]
pub mod samples;
mod scope;
pub mod shapes;
pub mod terragrunt;
mod try_can;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

pub use body::{NestedBlocks, Written};
use budget::{Budget, OUT_OF_STEPS};
pub use files::content_hash;
use frame::{Frame, Repeated};
pub use inventory::{Inventory, ModuleInstance, ResourceInstance};
pub use iterate::unordered_members;
pub use pass::{Hypothesis, Input, Pass};
use scope::{Scope, ScopeId};

use crate::base::address::{Instance, ModuleStep, Step, Str};
use crate::base::value::{Gap, Outcome, Value};
use crate::input::config::{Argument, Body, Expr, Module, Repetition};
use crate::input::plan::withheld;

/// The files that `file()` and `templatefile()` name.
pub trait Files: Send + Sync {
    /// The file at `path`, which is relative to the root module. None if it is missing, too large,
    /// or outside both the repository and `module_dir`, the module that names it.
    fn read(&self, path: &str, module_dir: &str) -> Option<FileContent>;

    /// The files under `dir` whose paths from there match `pattern`. None on the same terms, or if there are too many.
    fn list(&self, dir: &str, pattern: &str, module_dir: &str) -> Option<Vec<String>>;

    /// The SHA-256 of a file, also of one that is too large to read.
    fn sha256(&self, _path: &str, _module_dir: &str) -> Option<[u8; 32]> {
        None
    }

    /// When the file or directory was last written, in Unix time. None where that is not known.
    fn modified(&self, _path: &str, _module_dir: &str) -> Option<i64> {
        None
    }

    /// The files that `read` has refused so far, because they were edited after the plan was made.
    fn edited_since_plan(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether these are the files of a commit, and Git keeps this one out of all commits.
    fn ignores(&self, _path: &str) -> bool {
        false
    }

    /// Whether these are the files of a commit, and Git's index has this one just as that does.
    fn is_as_in_index(&self, _path: &str) -> bool {
        false
    }

    /// Whether Git holds this file only in another form, so that the repository's readers may be unable to read it.
    fn is_stored_encrypted(&self, _path: &str) -> bool {
        false
    }

    /// The paths of the files at or below `path` that may be executed. None where that is not known.
    fn executables(&self, _path: &str) -> Option<Vec<Str>> {
        None
    }
}

pub struct FileContent {
    pub bytes: Vec<u8>,
    /// It is in a Git work tree and not in Git, like the credentials that CI writes.
    pub is_untracked: bool,
}

/// Identifies the definition of a local, whichever instance of its module reads it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LocalId(usize);

impl LocalId {
    fn of(definition: &Argument) -> LocalId {
        LocalId(std::ptr::from_ref(definition).addr())
    }
}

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
    pass: Pass,
    hypothesis: Option<&'a dyn Hypothesis>,
    /// How many loops over unknown collections enclose the expression that is being evaluated.
    unknown_loops: usize,
    /// Through how many resources the bounds of a value are being followed.
    resources_followed: usize,
    scopes: Vec<Scope<'a>>,
    /// Results that are the same for every instance and iteration, by scope and expression.
    invariants: HashMap<(ScopeId, *const Expr), Outcome>,
    /// Parsed templates by their text. They are kept so that no address in `invariants` is ever reused.
    templates: HashMap<Str, Option<Arc<Expr>>>,
    /// By path and by the directory of the module that names it.
    file_texts: HashMap<(Str, Str), Option<Value>>,
    /// The same for the files that are no text.
    file_hashes: HashMap<(Str, Str), Option<Value>>,
    /// By the path of a source file: whether Git holds it only encrypted.
    encrypted: HashMap<Str, bool>,
    budget: Budget,
    depth: usize,
    locals_read: HashSet<LocalId>,
    /// The values that the configuration has marked as sensitive.
    secrets: Vec<Value>,
    /// The identities of the collections among them.
    marked: HashSet<*const ()>,
}

impl<'a> Evaluator<'a> {
    pub fn new(context: Context<'a>, pass: Pass) -> Self {
        Evaluator {
            context,
            pass,
            hypothesis: None,
            unknown_loops: 0,
            resources_followed: 0,
            scopes: vec![Scope::new(context.root, None, Some(&context.inventory.root))],
            invariants: HashMap::default(),
            templates: HashMap::default(),
            file_texts: HashMap::default(),
            encrypted: HashMap::default(),
            file_hashes: HashMap::default(),
            budget: Budget::new(context.inventory.plan.changes.len()),
            depth: 0,
            locals_read: HashSet::default(),
            secrets: Vec::new(),
            marked: HashSet::default(),
        }
    }

    pub fn supposing(context: Context<'a>, hypothesis: &'a dyn Hypothesis) -> Self {
        let pass = if hypothesis.sees_as_terraform() { Pass::AsTerraform } else { Pass::Planned };
        Evaluator { hypothesis: Some(hypothesis), ..Evaluator::new(context, pass) }
    }

    pub fn context(&self) -> Context<'a> {
        self.context
    }

    /// What the configuration writes for those attributes of a resource instance that `wanted`
    /// accepts by name. None if it does not declare that resource.
    pub fn resource(&mut self, instance: &Instance, wanted: &dyn Fn(&str) -> bool) -> Option<Written<'a>> {
        let (mut frame, resource) = self.resource_frame(instance)?;
        Some(self.body(&resource.body, &mut frame, wanted))
    }

    /// What the `config` block of an action writes. Only the source has it.
    pub fn action(&mut self, instance: &Instance, wanted: &dyn Fn(&str) -> bool) -> Option<Written<'a>> {
        let scope = self.scope_of(&instance.module)?;
        let action = self.module(scope).actions.get(&instance.resource)?;
        let repeated =
            instance.key.clone().map(|key| Repeated { repetition: action.repetition.as_ref(), key, instances: 0 });
        Some(self.body(&action.body, &mut Frame::of_instance(scope, repeated), wanted))
    }

    /// All that the configuration writes for a resource instance, as one object.
    pub fn arguments(&mut self, instance: &Instance) -> Option<Value> {
        self.resource(instance, &|_| true).map(|written| written.value())
    }

    /// The value of an expression that stands in the block of a resource instance.
    pub fn within(&mut self, instance: &Instance, expr: &Expr) -> Option<Value> {
        let (mut frame, _) = self.resource_frame(instance)?;
        Some(self.whole(expr, &mut frame))
    }

    /// The `count`, `for_each` or `enabled` of a resource in a module instance.
    pub fn repetition(&mut self, instance: &Instance) -> Option<Value> {
        let (frame, resource) = self.resource_frame(instance)?;
        Some(self.collection(frame.scope, resource.repetition.as_ref()?.argument()))
    }

    /// The `count`, `for_each` or `enabled` of the last call on a path. Null if it has none.
    pub fn call_repetition(&mut self, path: &[ModuleStep]) -> Option<Value> {
        let (step, outer) = path.split_last()?;
        let scope = self.scope_of(outer)?;
        let repetition = self.module(scope).calls.get(&step.call)?.repetition.as_ref();
        Some(repetition.map(|one| self.collection(scope, one.argument())).unwrap_or_default())
    }

    /// What is no constant of the `source` and `version` of the last call on a path.
    pub fn computed_source(&mut self, path: &[ModuleStep]) -> Option<Value> {
        let (step, outer) = path.split_last()?;
        let call = self.context.root.descend(outer)?.calls.get(&step.call)?;
        call.computed_source
            .iter()
            .map(|it| self.argument(outer, it, None))
            .collect::<Option<Vec<_>>>()
            .map(Value::tuple)
    }

    /// The value of an argument in a module instance. `each` is its block's `for_each`, and a key in that.
    pub fn argument(
        &mut self,
        module: &[ModuleStep],
        argument: &Argument,
        each: Option<(&'a Repetition, Step)>,
    ) -> Option<Value> {
        let scope = self.scope_of(module)?;
        let repeated = each.map(|(repetition, key)| Repeated { repetition: Some(repetition), key, instances: 0 });
        Some(self.whole(&argument.expr, &mut Frame::of_instance(scope, repeated)))
    }

    /// What a block in a module instance writes.
    pub fn block(&mut self, module: &[ModuleStep], body: &'a Body) -> Option<Written<'a>> {
        let scope = self.scope_of(module)?;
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
            None => {
                let repeated = instance.key.clone().map(|key| Repeated { repetition: None, key, instances: 0 });
                Frame::of_instance(self.scope_of(module)?, repeated)
            }
        };
        frame.bindings.push(("self".into(), own.clone()));
        Some(self.body(body, &mut frame, &|_| true))
    }

    /// The settings that a module writes or inherits for a provider, under the names that `wanted` accepts.
    pub fn provider(&mut self, module: &[ModuleStep], name: &str, wanted: &dyn Fn(&str) -> bool) -> Option<Value> {
        let configures =
            |depth: &usize| self.context.root.descend(&module[..*depth]).is_some_and(|it| it.configures(name));
        let scope = self.scope_of(&module[..(1..=module.len()).rfind(configures).unwrap_or(0)])?;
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
        let account = self.budget.open();
        let result = self.eval(expr, frame);
        let is_spent = self.budget.is_spent();
        self.budget.close(account);
        if is_spent { OUT_OF_STEPS.into() } else { or_failed(result) }
    }
}

/// The value of an expression that stands in no module, and sees only these names.
pub fn evaluate_alone(expr: &Expr, names: Vec<(Str, Value)>, files: &dyn Files, hypothesis: &dyn Hypothesis) -> Value {
    let plan = crate::input::plan::Plan::default();
    let (inventory, root, stale) = (Inventory::new(&plan), Module::default(), HashSet::default());
    let context = Context { inventory: &inventory, root: &root, files: Some(files), stale: &stale };
    let mut frame = Frame::new(ScopeId::ROOT);
    frame.bindings = names;
    Evaluator::supposing(context, hypothesis).whole(expr, &mut frame)
}

/// For where Terraform cannot have failed.
fn or_failed(outcome: Outcome) -> Value {
    outcome.unwrap_or_else(|_| Gap::Failed.into())
}

/// The value of an expression that names nothing but the holes in [`samples::HOLES`].
#[cfg(test)]
pub fn evaluate_constant(expr: &Expr) -> Outcome {
    let plan = crate::input::plan::Plan::default();
    let (inventory, root, stale) = (Inventory::new(&plan), Module::default(), HashSet::default());
    let mut evaluator =
        Evaluator::new(Context { inventory: &inventory, root: &root, files: None, stale: &stale }, Pass::Planned);
    evaluator.budget.open();
    let mut frame = Frame::new(ScopeId::ROOT);
    frame.bindings.extend(samples::HOLES.map(|name| (name.into(), samples::value(name))));
    evaluator.eval(expr, &mut frame)
}
