//! Finds what a `terragrunt.stack.hcl` generates a unit from. The generated files are in no commit, and may be old.

use super::config::{Place, Reader, blocks};
use super::functions::Scope;
use super::{UNIT_FILE, local_dir};
use crate::address::Str;
use crate::config::join_dir;
use crate::value::Value;

const STACK_FILE: &str = "terragrunt.stack.hcl";
const VALUES_FILE: &str = "terragrunt.values.hcl";
const GENERATED_DIR: &str = "/.terragrunt-stack/";

/// The file that defines the `unit` or the `stack` in `dir`, and its `values`. None if there is none.
pub fn origin(reader: &Reader, dir: &str, kind: &str) -> Option<(Str, Value)> {
    let name = if kind == "unit" { UNIT_FILE } else { STACK_FILE };
    let (source, values) = declaration(reader, dir, kind).unzip();
    let mut files = source.flatten().into_iter().chain([dir.into()]).map(|dir| join_dir(&dir, name));
    Some((files.find(|file| reader.has(file))?, values.unwrap_or_else(|| generated_values(reader, dir))))
}

/// The directory that the block for `dir` copies, if that is on this disk, and the values that it passes.
fn declaration(reader: &Reader, dir: &str, kind: &str) -> Option<(Option<Str>, Value)> {
    let (stack_dir, path) = dir.rsplit_once(GENERATED_DIR)?;
    let (file, values) = origin(reader, stack_dir, "stack")?;
    let section = reader.section(&file);
    let mut scope = Scope::new(reader, Place { dir: stack_dir.into(), values, included: None });
    scope.bind_locals(&section);
    let block = blocks(&section, kind)
        .find(|block| scope.text(&block.section, "path").is_some_and(|own| *join_dir(&own, "") == *path))?;
    let arguments = scope.arguments(&block.section);
    Some((local_dir(stack_dir, arguments.field("source")), arguments.field("values").clone()))
}

fn generated_values(reader: &Reader, dir: &str) -> Value {
    let file = join_dir(dir, VALUES_FILE);
    let scope = Scope::new(reader, Place { dir: dir.into(), values: Value::NULL, included: None });
    if reader.has(&file) { scope.arguments(&reader.section(&file)) } else { Value::object([]) }
}
