//! Evaluates a Terragrunt unit: its `inputs`, and the `dependency` blocks that they read.
//!
//! What we cannot work out, such as `run_cmd()`, is a hole that keeps what went into it. All paths are absolute.

mod config;
mod dependencies;
mod functions;
mod inputs;
mod stack_file;
mod tree;

pub use inputs::UnitInputs;
pub use tree::{TreeOnDisk, UnitTree};

use crate::base::address::Str;
use crate::base::value::{Gap, Value};
use crate::input::config::{is_local_source, join_dir};
use config::{FileContext, UnitReader};

pub const UNIT_FILE: &str = "terragrunt.hcl";
/// In the order in which Terragrunt looks for them.
pub const UNIT_FILES: [&str; 2] = ["terragrunt.hcl.json", UNIT_FILE];

#[derive(Clone, Default)]
pub struct Unit {
    pub inputs: UnitInputs,
    /// The `source` in its `terraform` block. Null if it has none.
    pub source: Value,
    /// All else that shapes the plan: the files that it generates, and the arguments that it adds.
    pub settings: Value,
    /// The `backend` and the `config` of its `remote_state`.
    pub backend: Option<(Str, Value)>,
    pub dependencies: Vec<Dependency>,
    /// The files that make it up and could not be read, and the like.
    pub problems: Vec<String>,
    /// The ways in which it may read another unit that `dependencies` does not list.
    pub unfollowed: Vec<String>,
}

/// A `dependency` block. One that names a stack counts once for each unit of that stack.
#[derive(Clone)]
pub struct Dependency {
    pub name: Str,
    /// None if its `config_path` could not be worked out.
    pub dir: Option<Str>,
    /// Null if it has none.
    pub mocks: Value,
    pub mocking: Mocking,
}

/// When Terragrunt takes a dependency's `mock_outputs`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mocking {
    WithoutState,
    /// Also for each output that the state lacks.
    Merged,
    /// Also for each key that a map in the state lacks.
    MergedDeeply,
    /// `skip_outputs`.
    Always,
}

/// Gives `dependency.NAME.outputs`.
pub type Outputs<'a> = &'a dyn Fn(&Dependency) -> Value;

/// None if there is no unit in `dir`.
pub fn unit(tree: &dyn UnitTree, dir: &Str, outputs: Outputs) -> Option<Unit> {
    let reader = UnitReader::new(tree, dir, outputs);
    let (file, values) = stack_file::origin(&reader, dir, "unit")?;
    let config = reader.config(&file, &FileContext { dir: dir.clone(), values, included: None });
    let (inputs, source, backend) = (config.inputs, config.source, config.backend);
    let mut unit = Unit { inputs, source, settings: Value::tuple(config.settings), backend, ..reader.finish() };
    if !unit.dependencies.is_empty() && unit.inputs.has_failure() {
        unit.unfollowed.push("some of its `inputs` cannot be worked out".into());
    }
    Some(unit)
}

pub fn is_unit(tree: &dyn UnitTree, dir: &Str) -> bool {
    stack_file::origin(&UnitReader::new(tree, dir, &unseen_outputs), dir, "unit").is_some()
}

/// For where the outputs do not matter, as long as those of two dependencies differ.
pub fn unseen_outputs(dependency: &Dependency) -> Value {
    Gap::External(format!("the outputs of {}", dependency.dir.as_ref().unwrap_or(&dependency.name)).into()).into()
}

impl Unit {
    /// The directory of its root module, unless Terragrunt downloads that.
    pub fn module_dir(&self, dir: &str) -> Option<Str> {
        if self.source.is_null() { Some(dir.into()) } else { local_dir(dir, &self.source) }
    }
}

/// Where a `source` leads from `dir`, if that is on this disk.
fn local_dir(dir: &str, source: &Value) -> Option<Str> {
    let source = source.as_str()?;
    (is_local_source(source) || source.starts_with('/') || matches!(&**source, "." | ".."))
        .then(|| resolve(dir, source))
}

fn resolve(dir: &str, path: &str) -> Str {
    if path.starts_with('/') { join_dir(path, "") } else { join_dir(dir, path) }
}
