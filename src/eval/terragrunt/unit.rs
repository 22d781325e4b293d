//! What evaluating a unit gives, and how the paths in it are resolved.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{KnownStackFiles, UnitInputs};
use crate::base::address::Str;
use crate::base::value::Value;
use crate::input::config::{Pin, is_local_source, join_dir};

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
    /// The names of the `unit` and `stack` blocks that it takes anything from.
    pub stack_blocks: BTreeSet<Str>,
}

/// Where the Terragrunt unit of a plan is. All paths are absolute.
#[derive(Clone)]
pub struct UnitPlace {
    pub dir: Str,
    /// The root module's directory, or the unit's if Terragrunt downloads the module.
    pub root: Str,
    pub is_downloaded: bool,
    pub repository: Option<Str>,
    /// What the units of the run have read of the base, and of the head.
    pub base_stack_files: Arc<KnownStackFiles>,
    pub head_stack_files: Arc<KnownStackFiles>,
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

impl Unit {
    /// The directory of its root module, unless Terragrunt downloads that.
    pub fn module_dir(&self, dir: &str) -> Option<Str> {
        if self.source.is_null() { Some(dir.into()) } else { local_dir(dir, &self.source) }
    }

    /// How sure it is that both have the same module.
    pub fn common_pin(&self, other: &Unit) -> Pin {
        match self.source.as_str() {
            _ if !self.source.same(&other.source) => Pin::None,
            _ if self.module_dir("/").is_some() => Pin::Exact,
            source => source.map_or(Pin::None, |source| Pin::of_source(source)),
        }
    }
}

/// Where a `source` leads from `dir`, if that is on this disk.
pub fn local_dir(dir: &str, source: &Value) -> Option<Str> {
    let source = source.as_str()?;
    (is_local_source(source) || source.starts_with('/') || matches!(&**source, "." | ".."))
        .then(|| resolve(dir, source))
}

pub fn resolve(dir: &str, path: &str) -> Str {
    if path.starts_with('/') { join_dir(path, "") } else { join_dir(dir, path) }
}
