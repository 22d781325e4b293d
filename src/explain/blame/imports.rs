//! Evaluates which objects the `import` blocks of one trial ask for, and with which ids.
//!
//! With `for_each = local.buckets` in such a block, an edit of that local is behind an import.

use foldhash::HashMap;

use crate::base::address::{Instance, Step};
use crate::base::value::Value;
use crate::eval::{BlockId, Evaluator, InstanceKeys};
use crate::input::config::{Accessor, Expr, ImportBlock};

/// What each block asks for, by the address without keys of the resource that it imports into.
pub struct Imports(HashMap<String, Vec<ImportedObjects>>);

#[derive(Default)]
struct ImportedObjects {
    /// By the keys in the address of each object: its id, or true if it is imported by its identity.
    ids: HashMap<Vec<Step>, Value>,
    /// The holes that keep us from telling which other objects there are.
    holes: Vec<Value>,
}

/// The address without keys of the resource that a block imports into.
pub fn target(import: &ImportBlock) -> Option<String> {
    let (calls, resource) = import.target()?;
    Some(calls.iter().map(|call| format!("module.{call}.")).chain([resource.to_string()]).collect())
}

/// The address without keys of an instance.
pub fn resource_of(instance: &Instance) -> String {
    instance.module.iter().map(|step| format!("module.{}.", step.call)).chain([instance.resource.to_string()]).collect()
}

impl Imports {
    pub fn new(evaluator: &mut Evaluator) -> Imports {
        let mut blocks: HashMap<_, Vec<_>> = HashMap::default();
        for (position, import) in evaluator.context().root.imports.iter().enumerate() {
            let Some(target) = target(import) else { continue };
            blocks.entry(target).or_default().push(imported_objects(evaluator, &BlockId::Import(position), import));
        }
        Imports(blocks)
    }

    /// The ids by which an object is imported, and the holes that may decide that.
    pub fn of(&self, instance: &Instance) -> Value {
        let keys = instance.module.iter().map(|step| &step.key).chain([&instance.key]);
        let keys: Vec<Step> = keys.flatten().cloned().collect();
        let blocks = self.0.get(&resource_of(instance)).into_iter().flatten();
        Value::tuple(blocks.flat_map(|block| block.ids.get(&keys).into_iter().chain(&block.holes)).cloned())
    }
}

fn imported_objects<'a>(evaluator: &mut Evaluator<'a>, block: &BlockId, import: &'a ImportBlock) -> ImportedObjects {
    let mut objects = ImportedObjects::default();
    let for_each = evaluator.repetition_of(&[], block).unwrap_or_default();
    let Some(instances) = InstanceKeys::of(evaluator.context().root, block, &for_each).list() else {
        return ImportedObjects { holes: vec![for_each], ..objects };
    };
    let Expr::Traversal(_, accesses) = &import.to.expr else { return objects };
    for each in instances {
        let mut evaluate = |expr| evaluator.expression_in(&[], block, &each, expr).unwrap_or_default();
        let indexes = accesses.iter().filter_map(|it| if let Accessor::Index(key) = it { Some(key) } else { None });
        let keys = Value::tuple(indexes.map(&mut evaluate));
        let id = import.id.as_ref().map_or(true.into(), |id| evaluate(&id.expr));
        match keys.items().iter().map(as_step).collect() {
            Some(steps) => _ = objects.ids.insert(steps, id),
            None => objects.holes.extend([keys, id]),
        }
    }
    objects
}

fn as_step(key: &Value) -> Option<Step> {
    match key.unmarked() {
        Value::String(key) => Some(Step::Key(key.clone())),
        Value::Number(index) => index.as_index().map(Step::Index),
        _ => None,
    }
}
