//! The state of one evaluation, and the [`Hypothesis`] through which a stage overrides what it reads.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::budget::{Budget, OUT_OF_STEPS};
use super::context::{Context, DeclarationId, LocalId};
use super::frame::Frame;
use super::inventory::ObjectId;
use super::pass::Pass;
use super::scope::{Named, ScopeId, Scopes};
use crate::base::address::{Step, Str};
use crate::base::providers::Knowledge;
use crate::base::stack;
use crate::base::value::{CacheKey, Gap, Outcome, Value};
use crate::input::config::{Expr, Module, ModuleCall, Resource};

pub struct Evaluator<'a> {
    pub(super) context: Context<'a>,
    pub(super) pass: Pass,
    pub(super) hypothesis: Option<&'a dyn Hypothesis>,
    /// How many loops over unknown collections enclose the expression that is being evaluated.
    pub(super) unknown_loops: usize,
    /// Through how many resources the bounds of a value are being followed.
    pub(super) resources_followed: usize,
    pub(super) scopes: Scopes<'a>,
    /// Results that are the same for every instance and iteration.
    pub(super) invariants: HashMap<(ScopeId, ExprAddress), Outcome>,
    /// Parsed templates by their text.
    pub(super) templates: HashMap<Str, Option<Arc<Expr>>>,
    /// By path and by the directory of the module that names it.
    pub(super) file_texts: HashMap<(Str, Str), Option<Value>>,
    /// The same for the files that are no text.
    pub(super) file_hashes: HashMap<(Str, Str), Option<Value>>,
    /// By the path of a source file: whether Git holds it only encrypted.
    pub(super) encrypted: HashMap<Str, bool>,
    pub(super) budget: Budget,
    pub(super) depth: usize,
    pub(super) locals_read: HashSet<LocalId>,
    /// The values that the configuration has marked as sensitive.
    pub(super) secrets: Vec<Value>,
    /// The collections among them, so that each is listed once.
    pub(super) listed_secrets: HashSet<CacheKey>,
}

/// Keys the cache of an expression's result, since hashing the expression itself would cost as much as evaluating it.
/// No address is reused while the cache lives: a query borrows its expression for as long as the evaluator exists, and
/// the evaluator keeps the templates that it parses.
#[derive(PartialEq, Eq, Hash)]
pub struct ExprAddress(usize);

impl ExprAddress {
    pub fn of(expr: &Expr) -> ExprAddress {
        ExprAddress(std::ptr::from_ref(expr).addr())
    }
}

/// Overrides what the evaluator reads: it may fill holes, or suppose that an edit was not made.
pub trait Hypothesis {
    /// What a reference sees of an instance, for which the plan gives `planned`. None if it does not exist.
    fn object<'a>(&self, evaluator: &mut Evaluator<'a>, member: ObjectId, planned: Option<Value>) -> Option<Value>;

    /// What to take for something that comes into the configuration, if not the real thing.
    fn input(&self, input: Input) -> Option<Value>;

    /// Whether to give up on a value wherever Terraform does, as in [`Pass::AsTerraform`].
    fn sees_as_terraform(&self) -> bool {
        false
    }

    /// The key under which the configuration finds a resource's only object, which the plan has under `key`.
    fn key_of_only_object(&self, _module: &Module, _resource: &Resource, key: Option<Step>) -> Option<Step> {
        key
    }

    /// Whether a resource has the instances that its `count` or `for_each` gives, and not those of the plan.
    fn follows_repetitions(&self) -> bool {
        false
    }

    /// Whether it is asked for [`Input::Instance`], for which the arguments must be evaluated.
    fn supposes_instances(&self) -> bool {
        false
    }

    /// Whether an expression that is known only by its references takes their marks, though it may not use their values.
    fn marks_what_refers_to_a_secret(&self) -> bool {
        false
    }
}

/// Something other than a resource that a hypothesis can override.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// The result of a function, such as `timestamp`.
    Function(&'a str, &'a [Value]),
    /// The value that a variable of the root module is given, before it is converted.
    RootVariable(&'a Str),
    /// The final value of any variable.
    Variable(&'a DeclarationId),
    Local(&'a LocalId),
    /// The text of a file, by its path from the root module.
    File(&'a str),
    /// Any output of this call.
    Output(&'a ModuleCall),
    /// The part at this key of a value that is not known.
    PartOfHole(&'a str),
    /// An instance with these arguments that the plan lacks, or that is a data source which renders a document.
    Instance(Knowledge, &'a Value),
}

impl<'a> Evaluator<'a> {
    pub fn new(context: Context<'a>, pass: Pass) -> Self {
        Evaluator {
            context,
            pass,
            hypothesis: None,
            unknown_loops: 0,
            resources_followed: 0,
            scopes: Scopes::new(context.root, context.inventory.root),
            invariants: HashMap::default(),
            templates: HashMap::default(),
            file_texts: HashMap::default(),
            encrypted: HashMap::default(),
            file_hashes: HashMap::default(),
            budget: Budget::new(context.inventory.plan.changes.len()),
            depth: 0,
            locals_read: HashSet::default(),
            secrets: Vec::new(),
            listed_secrets: HashSet::default(),
        }
    }

    pub fn supposing(context: Context<'a>, hypothesis: &'a dyn Hypothesis) -> Self {
        let pass = if hypothesis.sees_as_terraform() { Pass::AsTerraform } else { Pass::Planned };
        Evaluator::new(context, pass).with_hypothesis(hypothesis)
    }

    pub fn with_hypothesis(self, hypothesis: &'a dyn Hypothesis) -> Self {
        Evaluator { hypothesis: Some(hypothesis), ..self }
    }

    pub fn context(&self) -> Context<'a> {
        self.context
    }

    /// The locals that evaluation has needed so far.
    pub fn locals_read(&self) -> &HashSet<LocalId> {
        &self.locals_read
    }

    /// The values that the configuration has marked as sensitive so far.
    pub fn take_secrets(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.secrets)
    }

    /// What the hypothesis puts in the place of an input, if anything.
    pub(super) fn supposed(&self, input: Input) -> Option<Value> {
        self.hypothesis?.input(input)
    }

    pub(super) fn follows_repetitions(&self, scope: ScopeId) -> bool {
        self.hypothesis.is_some_and(|hypothesis| hypothesis.follows_repetitions()) && self.module(scope).has_source_code
    }

    pub(super) fn module(&self, scope: ScopeId) -> &'a Module {
        self.scopes[scope].module
    }

    /// Computes a named value when it is first needed, and keeps it.
    pub(super) fn once(&mut self, scope: ScopeId, name: Named, compute: impl FnOnce(&mut Self) -> Value) -> Value {
        stack::grow_if_low!(self.once(scope, name, compute));
        match self.scopes[scope].values.get(&name) {
            Some(Some(value)) => return value.clone(),
            // Terraform refuses a cycle, so this source is not what it planned.
            Some(None) => return Gap::Failed.into(),
            None => self.scopes.keep(scope, name.clone(), None),
        }
        // A named value is no part of the loop that happens to need it first.
        let loops = std::mem::take(&mut self.unknown_loops);
        let value = compute(self);
        self.unknown_loops = loops;
        self.scopes.keep(scope, name, Some(value.clone()));
        value
    }

    /// Evaluates a whole argument on a budget of its own. Terraform planned it, so a failure here
    /// is ours, and no `try` further on may take it for Terraform's.
    pub(super) fn whole(&mut self, expr: &Expr, frame: &mut Frame) -> Value {
        let account = self.budget.open();
        let result = self.eval(expr, frame);
        let is_spent = self.budget.is_spent();
        self.budget.close(account);
        if is_spent { OUT_OF_STEPS.into() } else { or_failed(result) }
    }
}

/// For where Terraform cannot have failed.
pub fn or_failed(outcome: Outcome) -> Value {
    outcome.unwrap_or_else(|_| Gap::Failed.into())
}
