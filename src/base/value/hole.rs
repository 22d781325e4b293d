//! Holes: the parts of a value that are not known, as a shared graph that leads to their sources.
//!
//! Three things look alike and stay apart. Terraform does not know yet: any hole but a [`Gap`].
//! We could not work it out: a `Gap`. Terraform would fail: [`super::Failure`], which is no value.

use triomphe::Arc;

use super::{Formula, Mark, Type, Value};
use crate::base::address::{Step, Str};
use crate::base::stack;

/// Position of a change in the plan's `resource_changes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ChangeId(pub usize);

/// Position of one `true` among all the `after_unknown` masks of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UnknownId(pub usize);

#[derive(Debug)]
pub enum Hole {
    /// A value that the plan calls unknown.
    Unknown {
        id: UnknownId,
        /// It is an `id` or `arn`, which the apply leaves neither null nor empty.
        present: bool,
        /// It will be no collection.
        scalar: bool,
    },
    /// A known attribute that differs from its old value. Only the search for causes makes these.
    Changed(ChangeId, Str),
    /// The result of a function such as `timestamp()`.
    Impure(&'static str),
    Gap(Gap),
    /// The part of a hole at one step. Taking it may fail during the apply.
    Part(Value, Step),
    /// A hole of no known type, converted to this one. That may fail too.
    Converted(Value, Box<Type>),
    /// Computed from all these inputs, in a way that shows nothing of the result.
    Derived(Box<[Value]>),
    /// Computed from some of these inputs, or from none: plan JSON lists only the references.
    /// `guessed` is set where even a single input is only a candidate.
    Opaque {
        inputs: Box<[Value]>,
        guessed: bool,
    },
    /// One of the candidates, as the holes in `decider` turn out.
    Choice {
        decider: Value,
        candidates: Box<[Value]>,
    },
    /// A string joined from known strings, holes and file contents.
    Template(Box<[Value]>),
    /// A string that encodes a value with holes, such as the result of `jsonencode`.
    Encoded(Encoding, Value),
    /// `replace` of a plain substring in a string with holes: the string, the old text and the new.
    Replaced(Box<[Value]>),
    /// A list or set of these members, whose order and duplicates depend on their holes.
    Unordered(Box<[Value]>),
    /// A map or object whose keys are not known. Holds what its keys are computed from, then its values.
    Keyed(Box<[Value; 2]>),
    /// Only in a preview: an object with these arguments, to which the provider may add others.
    Block(Value),
    /// A hole, with the computation that gives it.
    Computed(Box<Formula>, Arc<Hole>),
    /// A hole that has passed through a variable, a local or a module output.
    Routed(Arc<Hop>, Arc<Hole>),
    /// A hole that will get the type that it has in common with this value, as a result of `?:` does with the other
    /// result. It is the same hole to all but a preview, where `5` beside `"none"` is `"5"`.
    Beside(Value, Arc<Hole>),
}

/// How a string holds another value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Json,
    Base64,
    /// Gzip within base64.
    Gzip,
    /// Only known text is read as this.
    Yaml,
}

/// Why we could not work out a value, which Terraform may well know.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gap {
    /// Something that we do not compute, such as a provider's function. It hides no source. Holds words for a reader.
    Unevaluated(Str),
    /// A value that is given from outside the source and the plan, such as `path.cwd`. Holds its name: two gaps with
    /// one name are one value.
    External(Str),
    /// A value that a hypothesis supposes. Two gaps with one number are one value.
    Supposed(u64),
    /// A local, of which plan JSON has nothing. Holds the reference, such as `local.name`.
    Local(Str),
    /// A local whose source disagrees with the plan. Holds the reference.
    Stale(Str),
    /// Plan JSON has nothing of a `dynamic` block either.
    DynamicBlock,
    /// Something that the configuration names and the plan does not hold. Holds the reference.
    Missing(Str),
    /// An expression that fails for us although Terraform planned it.
    Failed,
    /// Holds the name of the budget.
    Budget(&'static str),
}

/// A named value on the route from a source to its use, such as `local.subnets`.
#[derive(Debug)]
pub struct Hop {
    pub name: Str,
    /// Where it gets its value.
    pub location: Option<Location>,
}

/// A file and a line. In a report, `T` is a `Label`, since `--mask` may match the file's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema, derive_more::Display)]
#[display("{file}:{line}")]
#[schemars(description = "A file and a line.")]
pub struct Location<T = Str> {
    /// Relative to the root module.
    pub file: T,
    pub line: usize,
}

impl Hole {
    /// The hole itself, whatever route it took and whatever its formula.
    pub fn core(&self) -> &Hole {
        self.layers().last().unwrap_or(self)
    }

    /// This hole, then each one that it only wraps with a route, a formula or a neighbour. The last is its core.
    pub fn layers(&self) -> impl Iterator<Item = &Hole> {
        std::iter::successors(Some(self), |hole| hole.wrapped().map(|inner| &**inner))
    }

    /// The next of its [layers](Hole::layers).
    pub fn wrapped(&self) -> Option<&Arc<Hole>> {
        match self {
            Hole::Routed(_, inner) | Hole::Computed(_, inner) | Hole::Beside(_, inner) => Some(inner),
            _ => None,
        }
    }
}

/// Dropping a chain of holes is a recursion as long as the chain.
impl Drop for Hole {
    fn drop(&mut self) {
        stack::grow_if_low!(drop(std::mem::replace(self, Hole::Gap(Gap::Failed))));
    }
}

impl From<Hole> for Value {
    fn from(hole: Hole) -> Self {
        Value::Hole(Arc::new(hole))
    }
}

impl From<Gap> for Value {
    fn from(gap: Gap) -> Self {
        Hole::Gap(gap).into()
    }
}

impl Value {
    /// A hole that depends on every hole in `inputs`, under the greatest mark found in them. This
    /// is always a correct answer for a pure function that is handed a hole.
    pub fn derived<'a>(inputs: impl IntoIterator<Item = &'a Value>) -> Value {
        let mut mark = None;
        let inputs = inputs.into_iter().filter_map(|input| {
            mark = mark.max(input.deep_mark());
            input.has_hole().then(|| input.clone())
        });
        Value::from(Hole::Derived(inputs.collect())).marked(mark)
    }

    /// A map of which some `keys` are holes.
    pub fn keyed_by_holes<'a>(
        keys: impl IntoIterator<Item = &'a Value>,
        values: impl IntoIterator<Item = &'a Value>,
    ) -> Value {
        let parts = [Value::derived(keys), Value::derived(values)];
        let mark = parts.iter().filter_map(Value::mark).max();
        Value::from(Hole::Keyed(parts.into())).marked(mark)
    }

    /// The result of something that we do not compute, named by `what`: it depends on the holes in
    /// `inputs`, if there are any, and is otherwise known to Terraform alone.
    pub fn unseen(what: &str, inputs: &[Value]) -> Value {
        Value::derived(inputs.iter().chain([&Gap::Unevaluated(what.into()).into()]))
    }

    /// A hole that depends on some of `inputs`, or on none. Unlike [`Value::derived`], it takes no marks from them.
    pub fn opaque(inputs: impl IntoIterator<Item = Value>) -> Value {
        Hole::Opaque { inputs: inputs.into_iter().collect(), guessed: false }.into()
    }

    /// One of `candidates`, as the holes in `decider` turn out.
    pub fn choice(decider: Value, candidates: impl IntoIterator<Item = Value>) -> Value {
        let candidates: Box<[Value]> = candidates.into_iter().collect();
        let mark = candidates.iter().chain([&decider]).filter_map(|one| one.deep_mark()).max();
        Value::from(Hole::Choice { decider, candidates }).marked(mark)
    }

    /// Joins strings and holes, which may be marked, into one string. As in Terraform, a sensitive
    /// part marks the whole, since the literals around it may be secret too.
    pub fn template(parts: impl IntoIterator<Item = Value>) -> Value {
        let parts: Vec<Value> = parts.into_iter().collect();
        let mark = parts.iter().filter_map(Value::mark).max();
        if parts.iter().any(Value::has_hole) {
            return Value::from(Hole::Template(parts.into())).marked(mark.filter(|mark| *mark > Mark::CompareOnly));
        }
        let bytes: usize = parts.iter().filter_map(|part| Some(part.unmarked().as_str()?.len())).sum();
        if bytes > MAX_TEXT_BYTES {
            return Gap::Budget("value size").into();
        }
        let text: String = parts.iter().filter_map(|part| part.unmarked().as_str().map(|text| &**text)).collect();
        Value::String(super::normalised(&text)).marked(mark)
    }

    /// The hole that this value is as a whole, whatever its route and mark.
    pub fn as_hole(&self) -> Option<&Hole> {
        match self.unmarked() {
            Value::Hole(hole) => Some(hole.core()),
            _ => None,
        }
    }

    /// Whether it is a hole for an attribute that may have any type, or is taken or converted from one. A string stays one.
    pub fn is_hole_of_any_type(&self) -> bool {
        let mut value = self;
        while let Some(Hole::Part(inner, _) | Hole::Converted(inner, _)) = value.as_hole()
            && !matches!(value.primitive_type(), Some(Type::String))
        {
            value = inner;
        }
        matches!(value.as_hole(), Some(Hole::Unknown { present: false, scalar: false, .. }))
    }

    /// If this is a hole, the same one [beside](Hole::Beside) `other`.
    pub fn beside(self, other: Value) -> Value {
        match self.unmarked() {
            Value::Hole(hole) => Value::from(Hole::Beside(other, hole.clone())).marked(self.mark()),
            _ => self,
        }
    }

    /// The values that this hole has been put beside, the last first.
    pub fn neighbours(&self) -> impl Iterator<Item = &Value> {
        self.layers().filter_map(|hole| if let Hole::Beside(other, _) = hole { Some(other) } else { None })
    }

    /// The [layers](Hole::layers) of the hole that this value is as a whole. There are none if it is no hole.
    pub fn layers(&self) -> impl Iterator<Item = &Hole> {
        let outermost = if let Value::Hole(hole) = self.unmarked() { Some(hole) } else { None };
        outermost.into_iter().flat_map(|hole| hole.layers())
    }

    /// The same value, with `hop` added to the route of each hole in it.
    pub fn routed(&self, hop: &Arc<Hop>) -> Value {
        let route = |leaf: &Value| match leaf {
            Value::Hole(hole) => Hole::Routed(hop.clone(), hole.clone()).into(),
            _ => leaf.clone(),
        };
        self.map_holes(&route)
    }
}

/// The longest string that evaluation builds.
pub const MAX_TEXT_BYTES: usize = 16 << 20;
