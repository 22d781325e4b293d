//! Goes through the module instances of a partial plan, for the blocks that have no instance although they may need
//! one.

use foldhash::HashSet;

use super::limits::MAX_MODULES;
use super::model::BlockKind;
use crate::base::address::{Instance, Mode, ModuleStep, Step, Str};
use crate::base::value::{Location, Value};
use crate::eval::{BlockId, Evaluator, InstanceKeys, ModuleInstance, ObjectId, shapes};
use crate::input::config::graph::{Item, Node, call_names};
use crate::input::config::{Argument, ImportBlock, Module};
use crate::input::plan::Plan;

/// A block in one instance of its module.
#[derive(Clone)]
pub struct SurveyedBlock {
    pub node: Node,
    pub kind: BlockKind,
    pub address: String,
}

/// An argument with holes where Terraform needs it to be known.
pub struct UnknownArgument {
    pub block: SurveyedBlock,
    pub name: String,
    pub location: Option<Location>,
    /// The holes that matter.
    pub holes: Value,
}

#[derive(Default)]
pub struct Survey {
    pub unknown: Vec<UnknownArgument>,
    /// The resources that lack an instance which they should have, or may.
    pub absent: HashSet<Node>,
    /// It has not seen every module instance.
    pub is_cut_short: bool,
    visited: usize,
}

impl Survey {
    pub fn new(evaluator: &mut Evaluator) -> Survey {
        let (context, mut survey) = (evaluator.context(), Survey::default());
        survey.module(evaluator, context.root, &[], Some(context.inventory.root));
        for (position, import) in context.root.imports.iter().enumerate() {
            survey.import(evaluator, &BlockId::Import(position), import);
        }
        survey
    }

    fn module(
        &mut self,
        evaluator: &mut Evaluator,
        module: &Module,
        path: &[ModuleStep],
        planned: Option<&ModuleInstance>,
    ) {
        self.visited += 1;
        let plan = evaluator.context().inventory.plan;
        for name in module.resources.keys().filter(|name| name.mode != Mode::Ephemeral) {
            let members = planned.and_then(|planned| planned.resources.get(name)).map_or(&[][..], |all| all);
            if members.iter().any(|member| is_planned(member, plan)) {
                continue;
            }
            let instance = Instance { module: path.to_vec(), resource: name.clone(), key: None };
            let kind = if name.mode == Mode::Data { BlockKind::Data } else { BlockKind::Resource };
            let block = SurveyedBlock { node: Node::of(&instance), kind, address: instance.to_string() };
            let keys = self.keys(evaluator, module, path, &BlockId::Resource(name.clone()), &block);
            // A data source that was read is only in the state.
            let was_read = name.mode == Mode::Data && !members.is_empty();
            if keys.is_none_or(|keys| !keys.is_empty() && !was_read) {
                self.absent.insert(block.node);
            }
        }
        for (name, call) in &module.calls {
            let inner = |key| [path, &[ModuleStep { call: name.clone(), key }]].concat();
            let node = Node { module: call_names(&inner(None)), item: Item::Start };
            let address = inner(None).iter().map(ToString::to_string).collect::<Vec<_>>().join(".");
            let block = SurveyedBlock { node, kind: BlockKind::Module, address };
            let instances = planned.and_then(|planned| planned.calls.get(name));
            let expanded = instances.into_iter().flatten().filter(|(_, instance)| has_planned(instance, plan));
            let planned_keys: Vec<Option<Step>> = expanded.map(|(key, _)| (*key).clone()).collect();
            let unknown_before = self.unknown.len();
            let keys = self.keys(evaluator, module, path, &BlockId::Call(name.clone()), &block);
            if !planned_keys.is_empty() {
                // Terraform has expanded it, so it knew more than we do.
                self.unknown.truncate(unknown_before);
            } else if self.unknown.len() > unknown_before {
                self.add_absent(&call.module, &block.node.module);
            }
            for key in keys.unwrap_or(planned_keys) {
                if self.visited >= MAX_MODULES {
                    self.is_cut_short = true;
                    break;
                }
                let planned = instances.and_then(|instances| instances.get(&key));
                self.module(evaluator, &call.module, &inner(key), planned);
            }
        }
    }

    /// Counts every resource in a module and below it as absent.
    fn add_absent(&mut self, module: &Module, calls: &[Str]) {
        let resources = module.resources.keys().filter(|name| name.mode != Mode::Ephemeral);
        self.absent.extend(resources.map(|name| Node { module: calls.to_vec(), item: Item::Resource(name.clone()) }));
        for (name, call) in &module.calls {
            self.add_absent(&call.module, &[calls, std::slice::from_ref(name)].concat());
        }
    }

    fn import<'a>(&mut self, evaluator: &mut Evaluator<'a>, block_id: &BlockId, import: &'a ImportBlock) {
        let Some((module, name)) = import.target() else { return };
        let node = Node { module, item: Item::Resource(name) };
        if !self.absent.contains(&node) {
            return;
        }
        let block = SurveyedBlock { address: node.to_string(), node, kind: BlockKind::Import };
        let keys = self.keys(evaluator, evaluator.context().root, &[], block_id, &block).unwrap_or_default();
        if let Some(id) = &import.id {
            let ids = keys.iter().filter_map(|key| evaluator.expression_in(&[], block_id, key, &id.expr));
            self.add_if_unknown(&block, "id", id, Value::tuple(ids));
        }
    }

    /// The keys of a block's instances. None if they are not known, and then the holes that decide them are recorded.
    fn keys(
        &mut self,
        evaluator: &mut Evaluator,
        module: &Module,
        path: &[ModuleStep],
        id: &BlockId,
        block: &SurveyedBlock,
    ) -> Option<Vec<Option<Step>>> {
        let value = evaluator.repetition_of(path, id).unwrap_or_default();
        let keys = InstanceKeys::of(module, id, &value);
        if let InstanceKeys::Unknown(repetition, _) = keys {
            self.add_if_unknown(
                block,
                repetition.name(),
                repetition.argument(),
                shapes::deciding_instances(repetition, &value),
            );
        }
        keys.list()
    }

    fn add_if_unknown(&mut self, block: &SurveyedBlock, name: &str, argument: &Argument, holes: Value) {
        if holes.has_hole() {
            let (block, location) = (block.clone(), argument.location.clone());
            self.unknown.push(UnknownArgument { block, name: name.into(), location, holes });
        }
    }
}

/// Whether Terraform got as far as to plan this instance, and keeps it.
fn is_planned(member: &ObjectId, plan: &Plan) -> bool {
    matches!(member, ObjectId::Change(id) if !plan.change(*id).action.removes())
}

fn has_planned(module: &ModuleInstance, plan: &Plan) -> bool {
    module.resources.values().flatten().any(|member| is_planned(member, plan))
        || module.calls.values().flat_map(|all| all.values()).any(|child| has_planned(child, plan))
}
