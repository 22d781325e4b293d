//! Finds what a `terragrunt.stack.hcl` generates a unit from. The generated files are in no commit, and may be old.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::config::{FileContext, UnitReader, blocks};
use super::functions::UnitScope;
use super::{UNIT_FILES, local_dir, resolve};
use crate::base::address::Str;
use crate::base::stack;
use crate::base::value::Value;
use crate::input::config::hcl::{LabelledBlock, RawBody};
use crate::input::config::join_dir;

pub const STACK_FILE: &str = "terragrunt.stack.hcl";
const AUTOINCLUDE_FILE: &str = "terragrunt.autoinclude.stack.hcl";
const VALUES_FILE: &str = "terragrunt.values.hcl";
const GENERATED_DIR: &str = "/.terragrunt-stack/";

struct StackFile<'a> {
    dir: Str,
    /// The files that it includes, itself and its autoinclude. Of two blocks with one name, the later counts.
    sections: Vec<Arc<RawBody>>,
    scope: UnitScope<'a>,
}

/// The file that defines the `unit` or the `stack` in `dir`, and its `values`. None if there is none.
pub fn origin(reader: &UnitReader, dir: &str, kind: &str) -> Option<(Str, Value)> {
    stack::grow_if_low!(origin(reader, dir, kind));
    let names = if kind == "unit" { &UNIT_FILES[..] } else { &[STACK_FILE] };
    let (source, values) = declaration(reader, dir, kind).unzip();
    let dirs = source.flatten().into_iter().chain([dir.into()]);
    let mut files = dirs.flat_map(|dir| names.iter().map(move |name| join_dir(&dir, name)));
    Some((files.find(|file| reader.has(file))?, values.unwrap_or_else(|| generated_values(reader, dir))))
}

/// The name and the directory of each unit of the stack in `dir`. None if there is no stack.
pub fn units(reader: &UnitReader, dir: &str) -> Option<Vec<(Str, Str)>> {
    let stack = StackFile::open(reader, dir)?;
    let mut units = Vec::new();
    for (name, block) in stack.components("unit") {
        match stack.generated_dir(block) {
            Some(dir) => units.push((name.clone(), dir)),
            None => reader.note_unresolved("path", block),
        }
    }
    Some(units)
}

/// The `autoinclude` block for the unit in `dir`, with the names that it can use.
pub fn autoinclude<'a>(reader: &'a UnitReader<'a>, dir: &str) -> Option<(Arc<RawBody>, UnitScope<'a>)> {
    let stack = StackFile::open(reader, dir.rsplit_once(GENERATED_DIR)?.0)?;
    let section = blocks(&stack.block_for(dir, "unit")?.section, "autoinclude").next()?.section.clone();
    Some((Arc::new(section), stack.scope))
}

/// The directory that the block for `dir` copies, if that is on this disk, and the values that it passes.
fn declaration(reader: &UnitReader, dir: &str, kind: &str) -> Option<(Option<Str>, Value)> {
    let stack = StackFile::open(reader, dir.rsplit_once(GENERATED_DIR)?.0)?;
    let arguments = stack.scope.arguments(&stack.block_for(dir, kind)?.section);
    Some((local_dir(&stack.dir, arguments.field("source")), arguments.field("values").clone()))
}

fn generated_values(reader: &UnitReader, dir: &str) -> Value {
    let file = join_dir(dir, VALUES_FILE);
    let scope = UnitScope::new(reader, FileContext { dir: dir.into(), values: Value::NULL, included: None });
    if reader.has(&file) { scope.arguments(&reader.section(&file)) } else { Value::object([]) }
}

impl<'a> StackFile<'a> {
    fn open(reader: &'a UnitReader<'a>, dir: &str) -> Option<StackFile<'a>> {
        let (file, values) = origin(reader, dir, "stack")?;
        let own = reader.section(&file);
        let mut scope = UnitScope::new(reader, FileContext { dir: dir.into(), values, included: None });
        scope.bind_locals(&own);
        let mut sections = Vec::new();
        for block in blocks(&own, "include") {
            match scope.text(&block.section, "path") {
                Some(path) => sections.push(reader.section(&resolve(dir, &path))),
                None => reader.note_unresolved("path", block),
            }
        }
        sections.push(own);
        let added = join_dir(dir, AUTOINCLUDE_FILE);
        if reader.has(&added) {
            sections.push(reader.section(&added));
        }
        let mut stack = StackFile { dir: dir.into(), sections, scope };
        for kind in ["unit", "stack"] {
            let reference = |(name, block): (&Str, _)| {
                Some((name.clone(), Value::object([("path".into(), Value::String(stack.generated_dir(block)?))])))
            };
            let references = Value::object(stack.components(kind).into_iter().filter_map(reference));
            stack.scope.bind(kind, references);
        }
        Some(stack)
    }

    /// Its `unit` blocks or its `stack` blocks, by name.
    fn components<'s>(&'s self, kind: &'s str) -> BTreeMap<&'s Str, &'s LabelledBlock> {
        let all = self.sections.iter().flat_map(|section| blocks(section, kind));
        all.filter_map(|block| Some((block.labels.first()?, block))).collect()
    }

    fn block_for<'s>(&'s self, dir: &str, kind: &'s str) -> Option<&'s LabelledBlock> {
        let references = self.scope.named(kind);
        let is_it = |name: &str| references.field(name).field("path").as_str().is_some_and(|own| **own == *dir);
        self.components(kind).into_iter().find(|(name, _)| is_it(name)).map(|(_, block)| block)
    }

    fn generated_dir(&self, block: &LabelledBlock) -> Option<Str> {
        let flag = block.section.arguments.get("no_dot_terragrunt_stack").map(|it| self.scope.evaluate(&it.expr));
        let parent = match flag {
            Some(Value::Bool(true)) => self.dir.to_string(),
            _ => format!("{}{GENERATED_DIR}", self.dir),
        };
        Some(join_dir(&parent, &self.scope.text(&block.section, "path")?))
    }
}
