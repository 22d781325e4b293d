//! Where an expression stands: its module instance, its own instance and the names bound around it.

use super::repetition::BlockId;
use super::scope::ScopeId;
use crate::base::address::{Step, Str};
use crate::base::value::Value;

pub struct Frame {
    pub scope: ScopeId,
    instance: Option<Repeated>,
    /// Names bound by `for`, `dynamic` and templates, innermost last.
    pub bindings: Vec<(Str, Value)>,
    outermost_read: Read,
}

/// One instance of a block with `count` or `for_each`.
#[derive(Clone)]
pub struct Repeated {
    pub block: BlockId,
    pub key: Step,
    /// How many instances the plan has of that block.
    pub instances: usize,
}

/// What an expression can read of its frame, outermost first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Read {
    Instance,
    /// Holds a position in the frame's bindings.
    Binding(usize),
    Nothing,
}

impl Frame {
    pub fn new(scope: ScopeId) -> Self {
        Frame::of_instance(scope, None)
    }

    pub fn of_instance(scope: ScopeId, instance: Option<Repeated>) -> Self {
        Frame { scope, instance, bindings: Vec::new(), outermost_read: Read::Nothing }
    }

    /// Whether its expressions may be evaluated more than once in their scope.
    pub fn repeats(&self) -> bool {
        self.instance.is_some() || !self.bindings.is_empty()
    }

    pub fn bound(&mut self, name: &str) -> Option<Value> {
        let position = self.bindings.iter().rposition(|(bound, _)| &**bound == name)?;
        self.outermost_read = self.outermost_read.min(Read::Binding(position));
        Some(self.bindings[position].1.clone())
    }

    pub fn read_instance(&mut self) -> Option<Repeated> {
        self.outermost_read = Read::Instance;
        self.instance.clone()
    }

    /// Whether there are other instances, and nothing that was evaluated here has asked which this is.
    pub fn is_same_for_other_instances(&self) -> bool {
        self.instance.is_some() && self.outermost_read != Read::Instance
    }

    /// The result of `evaluate`, and whether it read neither the instance nor a name that was already bound.
    pub fn watch_reads<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let outer = std::mem::replace(&mut self.outermost_read, Read::Nothing);
        let result = evaluate(self);
        let is_invariant = self.outermost_read >= Read::Binding(self.bindings.len());
        self.outermost_read = self.outermost_read.min(outer);
        (result, is_invariant)
    }
}
