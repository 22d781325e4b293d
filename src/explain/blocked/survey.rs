//! Goes through the module instances of a plan, for the blocks that have no instance although they may need one.

use foldhash::HashSet;

use super::model::BlockKind;
use crate::base::address::{Instance, Mode, ModuleStep, Step, Str};
use crate::base::value::{Location, SequenceKind, Value};
use crate::eval::{Evaluator, ModuleInstance, ResourceInstance, shapes};
use crate::input::config::graph::{Item, Node, call_names};
use crate::input::config::{Argument, ImportBlock, Module, Repetition};

/// Module instances to go through.
const MAX_MODULES: usize = 100_000;

/// An argument with holes where Terraform needs it to be known.
pub struct UnknownArgument {
    pub node: Node,
    pub block: BlockKind,
    pub address: String,
    pub argument: String,
    pub location: Option<Location>,
    /// The holes that matter.
    pub value: Value,
}

#[derive(Default)]
pub struct Survey {
    pub suspects: Vec<UnknownArgument>,
    /// The resources that lack an instance which they should have, or may.
    pub absent: HashSet<Node>,
    visited: usize,
}

impl Survey {
    pub fn search<'a>(&mut self, evaluator: &mut Evaluator<'a>) {
        let context = evaluator.context();
        self.module(evaluator, context.root, &[], Some(&context.inventory.root));
        context.root.imports.iter().for_each(|import| self.import(evaluator, import));
    }

    fn module<'a>(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        module: &'a Module,
        path: &[ModuleStep],
        planned: Option<&ModuleInstance>,
    ) {
        self.visited += 1;
        let plan = evaluator.context().inventory.plan;
        for (name, resource) in module.resources.iter().filter(|(name, _)| name.mode != Mode::Ephemeral) {
            let members = planned.and_then(|planned| planned.resources.get(name)).map_or(&[][..], Vec::as_slice);
            let stays = |member: &ResourceInstance| matches!(member, ResourceInstance::Change(id) if !plan.change(*id).action.removes());
            if members.iter().any(stays) {
                continue;
            }
            let instance = Instance { module: path.to_vec(), resource: name.clone(), key: None };
            let block = if name.mode == Mode::Data { BlockKind::Data } else { BlockKind::Resource };
            let (node, address) = (Node::of(&instance), instance.to_string());
            let keys = self.keys(evaluator, path, resource.repetition.as_ref(), (&node, block, &address));
            // A data source that was read is only in the state.
            if keys.is_none_or(|keys| !keys.is_empty() && (name.mode == Mode::Managed || members.is_empty())) {
                self.absent.insert(node);
            }
        }
        for (name, call) in &module.calls {
            let inner = |key| [path, &[ModuleStep { call: name.clone(), key }]].concat();
            let instances = planned.and_then(|planned| planned.calls.get(name));
            let node = Node { module: call_names(&inner(None)), item: Item::Start };
            let address = inner(None).iter().map(ToString::to_string).collect::<Vec<_>>().join(".");
            let with_changes = instances.into_iter().flatten().filter(|(_, instance)| has_planned(instance, evaluator));
            let planned_keys: Vec<Option<Step>> = with_changes.map(|(key, _)| (*key).clone()).collect();
            let suspects = self.suspects.len();
            let keys = self.keys(evaluator, path, call.repetition.as_ref(), (&node, BlockKind::Module, &address));
            // Terraform has expanded it, so it knew more than we do.
            if !planned_keys.is_empty() {
                self.suspects.truncate(suspects);
            }
            let keys = keys.unwrap_or(planned_keys);
            if self.suspects.len() > suspects {
                self.add_all(&call.module, &node.module);
            }
            for key in keys.into_iter().take(MAX_MODULES.saturating_sub(self.visited)) {
                let planned = instances.and_then(|instances| instances.get(&key));
                self.module(evaluator, &call.module, &inner(key), planned);
            }
        }
    }

    fn add_all(&mut self, module: &Module, calls: &[Str]) {
        let resources = module.resources.keys().filter(|name| name.mode != Mode::Ephemeral);
        self.absent.extend(resources.map(|name| Node { module: calls.to_vec(), item: Item::Resource(name.clone()) }));
        module
            .calls
            .iter()
            .for_each(|(name, call)| self.add_all(&call.module, &[calls, std::slice::from_ref(name)].concat()));
    }

    fn import<'a>(&mut self, evaluator: &mut Evaluator<'a>, import: &'a ImportBlock) {
        let Some((module, name)) = import.target() else { return };
        let node = Node { module, item: Item::Resource(name) };
        if !self.absent.contains(&node) {
            return;
        }
        let address = node.to_string();
        let keys = self.keys(evaluator, &[], import.repetition.as_ref(), (&node, BlockKind::Import, &address));
        let Some(id) = &import.id else { return };
        let ids = keys
            .into_iter()
            .flatten()
            .filter_map(|key| evaluator.argument(&[], id, import.repetition.as_ref().zip(key)));
        self.add((&node, BlockKind::Import, &address), "id", id, Value::tuple(ids));
    }

    /// The keys of a block's instances. None if they are not known, which makes it a suspect.
    fn keys<'a>(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        path: &[ModuleStep],
        repetition: Option<&'a Repetition>,
        subject: (&Node, BlockKind, &str),
    ) -> Option<Vec<Option<Step>>> {
        let Some(repetition) = repetition else { return Some(vec![None]) };
        let value = evaluator.argument(path, repetition.argument(), None)?;
        let holes =
            if let Repetition::ForEach(_) = repetition { shapes::deciding_shape(&value) } else { value.clone() };
        if holes.has_hole() {
            self.add(subject, repetition.name(), repetition.argument(), holes);
            return None;
        }
        Some(match value.unmarked() {
            Value::Bool(is_enabled) => Vec::from_iter(is_enabled.then_some(None)),
            Value::Number(count) => {
                (0..count.as_index()?.min(MAX_MODULES)).map(|index| Some(Step::Index(index))).collect()
            }
            Value::Object(object) => object.iter().map(|(key, _)| Some(Step::Key(key.clone()))).collect(),
            Value::Sequence(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| {
                    // An import may go over a list.
                    let key = item.unmarked().as_str().filter(|_| items.kind == SequenceKind::Set);
                    Some(key.map_or(Step::Index(index), |key| Step::Key(key.clone())))
                })
                .collect(),
            _ => return None,
        })
    }

    fn add(&mut self, (node, block, address): (&Node, BlockKind, &str), name: &str, argument: &Argument, value: Value) {
        if value.has_hole() {
            let location = argument.location.clone();
            self.suspects.push(UnknownArgument {
                node: node.clone(),
                block,
                address: address.into(),
                argument: name.into(),
                location,
                value,
            });
        }
    }
}

fn has_planned(module: &ModuleInstance, evaluator: &Evaluator) -> bool {
    let plan = evaluator.context().inventory.plan;
    let stays = |member: &ResourceInstance| matches!(member, ResourceInstance::Change(id) if !plan.change(*id).action.removes());
    module.resources.values().flatten().any(stays)
        || module.calls.values().flat_map(|all| all.values()).any(|child| has_planned(child, evaluator))
}
