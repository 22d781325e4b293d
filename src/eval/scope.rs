//! Module instances, and their named values. Each is worked out when first needed, and once.

use foldhash::HashMap;

use super::Evaluator;
use super::inventory::ModuleInstance;
use crate::base::address::{ModuleStep, ResourceName, Str};
use crate::base::value::{Gap, Value};
use crate::input::config::{Argument, Module, ModuleCall};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(usize);

impl ScopeId {
    pub const ROOT: ScopeId = ScopeId(0);
}

/// One module instance.
pub struct Scope<'a> {
    module: &'a Module,
    /// None for the root module.
    pub caller: Option<Caller<'a>>,
    pub planned: Option<&'a ModuleInstance<'a>>,
    children: HashMap<ModuleStep, ScopeId>,
    /// None while it is being worked out.
    values: HashMap<Named, Option<Value>>,
}

#[derive(Clone)]
pub struct Caller<'a> {
    /// The one in which the call stands.
    pub scope: ScopeId,
    pub call: &'a ModuleCall,
    pub step: ModuleStep,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Named {
    Variable(Str),
    Local(Str),
    Output(Str),
    Resource(ResourceName),
    Call(Str),
    InstanceKeys(Str),
    /// The value of a `count`, `for_each` or `enabled`.
    Collection(*const Argument),
    /// A module argument that is the same for every instance, converted and routed.
    SharedArgument(*const Argument),
}

impl<'a> Scope<'a> {
    pub fn new(module: &'a Module, caller: Option<Caller<'a>>, planned: Option<&'a ModuleInstance<'a>>) -> Self {
        Scope { module, caller, planned, children: HashMap::default(), values: HashMap::default() }
    }

    pub fn known(&self, name: &Named) -> Option<&Value> {
        self.values.get(name)?.as_ref()
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn scope(&self, id: ScopeId) -> &Scope<'a> {
        &self.scopes[id.0]
    }

    pub(super) fn module(&self, scope: ScopeId) -> &'a Module {
        self.scope(scope).module
    }

    pub(super) fn scope_of(&mut self, path: &[ModuleStep]) -> Option<ScopeId> {
        path.iter().try_fold(ScopeId::ROOT, |scope, step| self.child(scope, step))
    }

    /// None if the configuration has no such call.
    pub(super) fn child(&mut self, scope: ScopeId, step: &ModuleStep) -> Option<ScopeId> {
        let parent = self.scope(scope);
        if let Some(child) = parent.children.get(step) {
            return Some(*child);
        }
        let call = parent.module.calls.get(&step.call)?;
        let planned = parent.planned.and_then(|module| module.child(step));
        let child = ScopeId(self.scopes.len());
        self.scopes.push(Scope::new(&call.module, Some(Caller { scope, call, step: step.clone() }), planned));
        self.scopes[scope.0].children.insert(step.clone(), child);
        Some(child)
    }

    pub(super) fn once(&mut self, scope: ScopeId, name: Named, compute: impl FnOnce(&mut Self) -> Value) -> Value {
        crate::base::stack::grow_if_low!(self.once(scope, name, compute));
        match self.scope(scope).values.get(&name) {
            Some(Some(value)) => return value.clone(),
            // Terraform refuses a cycle, so this source is not what it planned.
            Some(None) => return Gap::Failed.into(),
            None => self.scopes[scope.0].values.insert(name.clone(), None),
        };
        // A named value is no part of the loop that happens to need it first.
        let loops = std::mem::take(&mut self.unknown_loops);
        let value = compute(self);
        self.unknown_loops = loops;
        self.keep(scope, name, value.clone());
        value
    }

    pub(super) fn keep(&mut self, scope: ScopeId, name: Named, value: Value) {
        self.scopes[scope.0].values.insert(name, Some(value));
    }
}
