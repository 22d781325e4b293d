//! Evaluates the `dependency` blocks of a configuration.

use std::collections::BTreeMap;

use super::config::{FileContext, Layer, UnitReader, blocks};
use super::stack_file::{self, STACK_FILE};
use super::{Dependency, Mocking, UNIT_FILES, resolve};
use crate::base::address::Str;
use crate::base::value::Value;
use crate::input::config::hcl::LabelledBlock;
use crate::input::config::join_dir;

impl UnitReader<'_> {
    /// The value of the name `dependency`. Blocks of one name are merged, argument by argument.
    pub fn dependency_values(&self, layers: &[Layer], context: &FileContext) -> Value {
        let mut merged: BTreeMap<&Str, (&LabelledBlock, BTreeMap<Str, Value>)> = BTreeMap::new();
        for layer in layers.iter().filter(|layer| layer.is_merged()) {
            for block in blocks(&layer.section, "dependency") {
                let Some(name) = block.labels.first() else { continue };
                if layer.is_autoinclude {
                    merged.remove(name);
                }
                let arguments = layer.scope.arguments(&block.section);
                merged.entry(name).or_insert((block, BTreeMap::new())).1.extend(arguments.entries().iter().cloned());
            }
        }
        Value::object(merged.into_iter().map(|(name, (block, arguments))| {
            let outputs = self.outputs_of(name, block, &Value::object(arguments.clone()), context);
            (name.clone(), Value::object(arguments.into_iter().chain([("outputs".into(), outputs)])))
        }))
    }

    fn outputs_of(&self, name: &Str, block: &LabelledBlock, arguments: &Value, context: &FileContext) -> Value {
        let (mocks, mocking) = (arguments.field("mock_outputs").clone(), mocking(arguments));
        if let Value::Bool(false) = arguments.field("enabled") {
            return mocks;
        }
        let Some(path) = arguments.field("config_path").as_str().map(|path| resolve(&context.dir, path)) else {
            self.note_unresolved("config_path", block);
            return self.read_outputs(Dependency { name: name.clone(), dir: None, mocks, mocking });
        };
        let last_name = path.rsplit('/').next().unwrap_or_default();
        let names_unit_file = UNIT_FILES.contains(&last_name);
        let dir = if names_unit_file || last_name == STACK_FILE { join_dir(&path, "..") } else { path.clone() };
        let units = if names_unit_file { None } else { stack_file::units(self, &dir) };
        let Some(units) = units else {
            return self.read_outputs(Dependency { name: name.clone(), dir: Some(dir), mocks, mocking });
        };
        // The outputs of a stack are those of its units by name, so a shallow merge only adds whole units.
        let mocking = if mocking == Mocking::Merged { Mocking::WithoutState } else { mocking };
        Value::object(units.into_iter().map(|(unit, dir)| {
            let mocks = mocks.unmarked().field(&unit).clone();
            (unit, self.read_outputs(Dependency { name: name.clone(), dir: Some(dir), mocks, mocking }))
        }))
    }
}

fn mocking(arguments: &Value) -> Mocking {
    let is_set = |name| matches!(arguments.field(name), Value::Bool(true));
    match arguments.field("mock_outputs_merge_strategy_with_state").as_str().map(|it| &**it) {
        _ if is_set("skip_outputs") => Mocking::Always,
        Some("deep_map_only") => Mocking::MergedDeeply,
        Some("shallow") => Mocking::Merged,
        None if is_set("mock_outputs_merge_with_state") => Mocking::Merged,
        _ => Mocking::WithoutState,
    }
}
