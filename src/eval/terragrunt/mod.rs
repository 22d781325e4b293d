//! Evaluates a Terragrunt unit: its `inputs`, and the `dependency` blocks that they read.
//!
//! `dependency "net" { config_path = "../net" }` with `inputs = { vpc = dependency.net.outputs.id }` gives one
//! [`Dependency`], and the input `vpc` with whatever the caller supplies as that unit's `id`. What we cannot work out, such
//! as `run_cmd()`, is a hole that keeps what went into it. All paths are absolute.
//!
//! `stack_file.rs` finds the unit's file, `config.rs` merges it with those that it includes, and `functions.rs` evaluates
//! its expressions. These three call each other, since an expression can read another file.

mod config;
mod dependencies;
mod functions;
mod inputs;
mod stack_file;
#[cfg(test)]
mod tests;
mod tree;
mod unit;

pub use inputs::UnitInputs;
pub use stack_file::{KnownStackFiles, STACK_FILE, StackFileVersions};
pub use tree::{TreeOnDisk, UnitTree};
pub use unit::{Dependency, Mocking, UNIT_FILE, UNIT_FILES, Unit, UnitPlace};

use crate::base::address::Str;
use crate::base::value::{Gap, Value};
use crate::eval::Files;
use config::{FileContext, UnitReader};
use unit::{Outputs, local_dir, resolve};

/// None if there is no unit in `dir`.
pub fn unit(tree: &dyn UnitTree, dir: &Str, outputs: Outputs) -> Option<Unit> {
    let reader = UnitReader::new(tree, dir, outputs);
    let (file, values) = stack_file::origin(&reader, dir, "unit")?;
    let config = reader.config(&file, &FileContext::of(dir, values));
    let (inputs, source, backend) = (config.inputs, config.source, config.backend);
    let mut unit = Unit { inputs, source, settings: Value::tuple(config.settings), backend, ..reader.finish() };
    if !unit.dependencies.is_empty() && unit.inputs.has_failure() {
        unit.unfollowed.push("some of its `inputs` cannot be worked out".into());
    }
    Some(unit)
}

/// The unit at a place in the base and in the head, without the outputs of its dependencies.
pub fn in_base_and_head(place: &UnitPlace, [base, head]: [&dyn Files; 2]) -> [Unit; 2] {
    [(base, &place.base_stack_files), (head, &place.head_stack_files)].map(|(files, known)| {
        let tree = TreeOnDisk::new(files, place.root.clone(), place.repository.clone());
        unit(&tree.sharing(known), &place.dir, &unseen_outputs).unwrap_or_default()
    })
}

pub fn is_unit(tree: &dyn UnitTree, dir: &Str) -> bool {
    stack_file::origin(&UnitReader::new(tree, dir, &unseen_outputs), dir, "unit").is_some()
}

/// An unknown value for the outputs of a dependency, for callers that do not need them. It differs by dependency.
pub fn unseen_outputs(dependency: &Dependency) -> Value {
    Gap::External(format!("the outputs of {}", dependency.dir.as_ref().unwrap_or(&dependency.name)).into()).into()
}
