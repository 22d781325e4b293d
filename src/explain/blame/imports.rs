//! What the `import` blocks of one trial ask for, since locals and variables may go into them.

use foldhash::HashMap;

use crate::base::address::{Instance, Step};
use crate::base::value::Value;
use crate::eval::Evaluator;
use crate::input::config::{Access, Argument, Expr, ImportBlock};

#[derive(Default)]
pub struct Imports {
    /// By the address of a resource without any key.
    blocks: HashMap<String, Vec<Targets>>,
}

#[derive(Default)]
struct Targets {
    /// By the keys in the address of each object, its id, or true if it is imported by its identity.
    ids: HashMap<Vec<Step>, Value>,
    /// The holes that keep us from telling which other objects there are.
    holes: Vec<Value>,
}

/// The address without keys of the resource that a block imports into.
pub fn target(import: &ImportBlock) -> Option<String> {
    let (calls, resource) = import.target()?;
    Some(calls.iter().map(|call| format!("module.{call}.")).chain([resource.to_string()]).collect())
}

pub fn resource_of(instance: &Instance) -> String {
    instance.module.iter().map(|step| format!("module.{}.", step.call)).chain([instance.resource.to_string()]).collect()
}

impl Imports {
    pub fn new(evaluator: &mut Evaluator) -> Imports {
        let mut imports = Imports::default();
        for import in &evaluator.context().root.imports {
            let Some(target) = target(import) else { continue };
            imports.blocks.entry(target).or_default().push(targets(evaluator, import));
        }
        imports
    }

    /// The ids by which an object is imported, and the holes that may decide that.
    pub fn of(&self, instance: &Instance) -> Value {
        let keys = instance.module.iter().map(|step| &step.key).chain([&instance.key]);
        let keys: Vec<Step> = keys.flatten().cloned().collect();
        let blocks = self.blocks.get(&resource_of(instance)).into_iter().flatten();
        Value::tuple(blocks.flat_map(|block| block.ids.get(&keys).into_iter().chain(&block.holes)).cloned())
    }
}

fn targets<'a>(evaluator: &mut Evaluator<'a>, import: &'a ImportBlock) -> Targets {
    let mut targets = Targets::default();
    let mut rounds = vec![None];
    if let Some(repetition) = &import.repetition {
        let collection = evaluator.argument(&[], repetition.argument(), None).unwrap_or_default();
        let keys: Vec<Step> = match collection.unmarked() {
            Value::Object(map) => map.iter().map(|(key, _)| Step::Key(key.clone())).collect(),
            Value::Sequence(set) if set.iter().all(|key| key.unmarked().as_str().is_some()) => {
                set.iter().filter_map(as_step).collect()
            }
            _ => return Targets { holes: vec![collection], ..targets },
        };
        rounds = keys.into_iter().map(|key| Some((repetition, key))).collect();
    }
    let Expr::Traversal(_, accesses) = &import.to.expr else { return targets };
    let indexes = accesses.iter().filter_map(|it| if let Access::Index(key) = it { Some(key.clone()) } else { None });
    let keys = Argument::new(Expr::Tuple(indexes.collect()), None);
    for each in rounds {
        let keys = evaluator.argument(&[], &keys, each.clone()).unwrap_or_default();
        let id = import.id.as_ref().and_then(|id| evaluator.argument(&[], id, each)).unwrap_or(true.into());
        match keys.items().iter().map(as_step).collect::<Option<Vec<Step>>>() {
            Some(steps) if !keys.has_hole() => drop(targets.ids.insert(steps, id)),
            _ => targets.holes.extend([keys, id]),
        }
    }
    targets
}

fn as_step(key: &Value) -> Option<Step> {
    match key.unmarked() {
        Value::String(key) => Some(Step::Key(key.clone())),
        Value::Number(index) => index.as_index().map(Step::Index),
        _ => None,
    }
}
