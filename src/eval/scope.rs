//! The module instances that evaluation has entered, each with the named values that it has worked out.

use std::ops::Index;
use std::sync::Arc;

use foldhash::HashMap;

use super::context::DeclarationId;
use super::inventory::ModuleInstance;
use super::repetition::BlockId;
use crate::base::address::{ModuleStep, ResourceName, Str};
use crate::base::value::Value;
use crate::input::config::{Module, ModuleCall};

/// Room for this many named values spares most module instances from growing their table.
const FIRST_NAMES: usize = 14;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(usize);

impl ScopeId {
    pub const ROOT: ScopeId = ScopeId(0);
}

pub struct Scopes<'a> {
    all: Vec<Scope<'a>>,
    /// The module instance that was last asked for by its path. The next question is nearly always about the same.
    last: (Vec<ModuleStep>, ScopeId),
}

/// One module instance.
pub struct Scope<'a> {
    pub module: &'a Module,
    /// The names of the calls that lead to it.
    calls: Arc<[Str]>,
    /// None for the root module.
    pub caller: Option<Caller<'a>>,
    pub planned: Option<&'a ModuleInstance>,
    children: HashMap<ModuleStep, ScopeId>,
    /// None while it is being worked out.
    pub values: HashMap<Named, Option<Value>>,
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
    Repetition(BlockId),
    /// A module argument that is the same for every instance, converted and routed.
    SharedArgument {
        call: Str,
        variable: Str,
    },
}

impl<'a> Scopes<'a> {
    pub fn new(root: &'a Module, planned: &'a ModuleInstance) -> Self {
        let (calls, children, values) = Default::default();
        let root = Scope { module: root, calls, caller: None, planned: Some(planned), children, values };
        Scopes { all: vec![root], last: (Vec::new(), ScopeId::ROOT) }
    }

    pub fn at(&mut self, path: &[ModuleStep]) -> Option<ScopeId> {
        if self.last.0 != path {
            self.last.1 = path.iter().try_fold(ScopeId::ROOT, |scope, step| self.child(scope, step))?;
            path.clone_into(&mut self.last.0);
        }
        Some(self.last.1)
    }

    /// None if the configuration has no such call.
    pub fn child(&mut self, scope: ScopeId, step: &ModuleStep) -> Option<ScopeId> {
        let parent = &self[scope];
        if let Some(child) = parent.children.get(step) {
            return Some(*child);
        }
        let call = parent.module.calls.get(&step.call)?;
        let child = ScopeId(self.all.len());
        self.all.push(Scope {
            module: &call.module,
            calls: parent.calls.iter().chain([&step.call]).cloned().collect(),
            caller: Some(Caller { scope, call, step: step.clone() }),
            planned: parent.planned.and_then(|module| module.child(step)),
            children: HashMap::default(),
            values: HashMap::with_capacity_and_hasher(FIRST_NAMES, Default::default()),
        });
        self.all[scope.0].children.insert(step.clone(), child);
        Some(child)
    }

    pub fn keep(&mut self, scope: ScopeId, name: Named, value: Option<Value>) {
        self.all[scope.0].values.insert(name, value);
    }
}

impl<'a> Index<ScopeId> for Scopes<'a> {
    type Output = Scope<'a>;

    fn index(&self, id: ScopeId) -> &Scope<'a> {
        &self.all[id.0]
    }
}

impl Scope<'_> {
    /// The id of the local or the variable of this name in its module.
    pub fn declaration(&self, name: &Str) -> DeclarationId {
        DeclarationId { calls: self.calls.clone(), name: name.clone() }
    }
}
