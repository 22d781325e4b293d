//! Evaluates the arguments and nested blocks of a resource, expanding `dynamic` blocks.

use std::collections::BTreeMap;

use super::Evaluator;
use super::budget::OUT_OF_STEPS;
use super::frame::Frame;
use super::iterate::{Elements, Enumeration, elements};
use crate::base::address::Str;
use crate::base::names;
use crate::base::value::{Formula, Gap, Location, SequenceKind, Value};
use crate::input::config::{Block, Body};

/// What the configuration writes at one place in a resource.
#[derive(Clone, Debug)]
pub enum Written<'a> {
    Argument(Value, Option<&'a Location>),
    Body {
        /// Sorted by name.
        members: Vec<(&'a Str, Written<'a>)>,
        /// False if there may be `dynamic` blocks that we cannot see.
        complete: bool,
    },
    Blocks(NestedBlocks<'a>),
}

/// All nested blocks of one name.
#[derive(Clone, Debug, Default)]
pub struct NestedBlocks<'a> {
    pub bodies: Vec<Written<'a>>,
    /// The bodies are in the order in which Terraform expands them.
    pub ordered: bool,
    /// The holes that decide how many there are. A body may then stand for any number of blocks.
    pub deciders: Vec<Value>,
    /// For each of those, the position of the body that it repeats.
    pub repeated: Vec<usize>,
    pub location: Option<&'a Location>,
}

impl<'a> Written<'a> {
    pub fn member(&self, name: &str) -> Option<&Written<'a>> {
        let Written::Body { members, .. } = self else { return None };
        names::find(members, name)
    }

    pub fn location(&self) -> Option<&'a Location> {
        match self {
            Written::Argument(_, location) => *location,
            Written::Body { .. } => None,
            Written::Blocks(blocks) => blocks.location,
        }
    }

    /// The same as one value, in which a block is an object.
    pub fn value(&self) -> Value {
        match self {
            Written::Argument(value, _) => value.clone(),
            Written::Body { members, .. } => {
                Value::object(members.iter().map(|(name, member)| ((*name).clone(), member.value())))
            }
            Written::Blocks(blocks) => {
                let kind = if blocks.ordered { SequenceKind::Tuple } else { SequenceKind::Set };
                let bodies = Value::sequence(kind, blocks.bodies.iter().map(Written::value));
                if blocks.deciders.is_empty() {
                    bodies
                } else {
                    let in_order = Value::tuple(bodies.items().iter().cloned());
                    let repeated = Value::tuple(blocks.repeated.iter().copied().map(Value::from));
                    let operands = [in_order, repeated].into_iter().chain(blocks.deciders.iter().cloned());
                    Value::derived(blocks.deciders.iter().chain([&bodies]))
                        .computed_by(|| Formula::operator("dynamic", operands))
                }
            }
        }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn body(&mut self, body: &'a Body, frame: &mut Frame, wanted: &dyn Fn(&str) -> bool) -> Written<'a> {
        let mut members = Vec::new();
        for (name, argument) in body.arguments.iter().filter(|(name, _)| wanted(name)) {
            members.push((name, Written::Argument(self.argument_value(argument, frame), argument.location.as_ref())));
        }
        let mut groups: BTreeMap<&Str, NestedBlocks> = BTreeMap::new();
        for block in body.blocks.iter().filter(|block| wanted(&block.name)) {
            let first = || NestedBlocks { ordered: true, location: block.location.as_ref(), ..NestedBlocks::default() };
            self.expand(block, frame, groups.entry(&block.name).or_insert_with(first));
        }
        members.extend(groups.into_iter().map(|(name, blocks)| (name, Written::Blocks(blocks))));
        members.sort_by_key(|(name, _)| *name);
        Written::Body { members, complete: body.complete }
    }

    fn expand(&mut self, block: &'a Block, frame: &mut Frame, blocks: &mut NestedBlocks<'a>) {
        let Some(dynamic) = &block.dynamic else {
            return blocks.bodies.push(self.body(&block.body, frame, &|_| true));
        };
        let collection = self.whole(&dynamic.for_each, frame);
        let Ok(Elements { pairs, certainty }) = elements(&collection, self.unknown_loops) else {
            return blocks.deciders.push(Gap::Failed.into());
        };
        if !self.budget.afford_blocks(pairs.len()) {
            return blocks.deciders.push(OUT_OF_STEPS.into());
        }
        blocks.ordered &= certainty == Enumeration::Exact;
        if certainty == Enumeration::Unknown {
            blocks.deciders.push(collection.clone());
            blocks.repeated.push(blocks.bodies.len());
        }
        for (key, value) in pairs {
            let iterator = Value::object([("key".into(), key), ("value".into(), value)]).marked(collection.mark());
            frame.bindings.push((dynamic.iterator.clone(), iterator));
            blocks.bodies.push(self.in_loop(certainty, |this| this.body(&block.body, frame, &|_| true)));
            frame.bindings.pop();
        }
    }
}
