//! Finds what a `terragrunt.stack.hcl` generates a unit from. The generated files are in no commit, and may be old.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::config::{FileContext, Reading, UnitReader, blocks};
use super::functions::{BoundNames, UnitScope};
use super::{UNIT_FILES, local_dir, resolve};
use crate::base::address::{Step, Str};
use crate::base::stack;
use crate::base::threads::locked;
use crate::base::value::Value;
use crate::input::config::edits::IndexedFile;
use crate::input::config::hcl::{Fault, LabelledBlock, RawBody};
use crate::input::config::references::references;
use crate::input::config::{join_dir, path_between};

pub const STACK_FILE: &str = "terragrunt.stack.hcl";
const AUTOINCLUDE_FILE: &str = "terragrunt.autoinclude.stack.hcl";
const VALUES_FILE: &str = "terragrunt.values.hcl";
const BLOCK_TYPES: [&str; 2] = ["unit", "stack"];
const GENERATED_DIR: &str = "/.terragrunt-stack/";

struct StackFile {
    context: FileContext,
    /// What its blocks can refer to.
    names: BoundNames,
    /// Its `unit` blocks and its `stack` blocks by name, each with the directory that it generates if that is known.
    components: BTreeMap<(&'static str, Str), (LabelledBlock, Option<Str>)>,
    /// The name of the block for each kind and directory.
    by_dir: HashMap<(&'static str, Str), Str>,
}

/// The stack files that the units of a run have read. Each has a block for every unit, so for each unit to read it again
/// would take quadratic time.
#[derive(Default)]
pub struct KnownStackFiles {
    /// None for a directory without one.
    evaluated: ByPlace<(Option<Arc<StackFile>>, Reading)>,
    /// Only for a base: its file and that of the head.
    versions: ByPlace<Arc<StackFileVersions>>,
}

/// By an absolute path and by that from the root of a tree, since locations start there.
type ByPlace<T> = Mutex<HashMap<[Str; 2], T>>;

/// None for a version that lacks the file.
pub type StackFileVersions = [Option<Result<IndexedFile, Fault>>; 2];

impl KnownStackFiles {
    /// The stack file at a `path` from `root`. `texts` gives it in the base and in the head.
    pub fn versions(
        &self,
        root: &str,
        path: &Str,
        texts: impl FnOnce() -> [Option<String>; 2],
    ) -> Arc<StackFileVersions> {
        let parse = || Arc::new(texts().map(|text| Some(IndexedFile::new(path, &text?, &BLOCK_TYPES))));
        locked(&self.versions).entry([join_dir(root, path), path.clone()]).or_insert_with(parse).clone()
    }
}

/// The file that defines the `unit` or the `stack` in `dir`, and its `values`. None if there is none.
pub fn origin(reader: &UnitReader, dir: &str, kind: &'static str) -> Option<(Str, Value)> {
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
    for ((_, name), (block, dir)) in stack.components.iter().filter(|((kind, _), _)| *kind == "unit") {
        reader.note_stack_block(name);
        match dir {
            Some(dir) => units.push((name.clone(), dir.clone())),
            None => reader.note_unresolved("path", block),
        }
    }
    Some(units)
}

/// What `read_terragrunt_config()` gives for a stack file or a file of values. None for any other.
pub fn as_config(reader: &UnitReader, file: &str) -> Option<Value> {
    let dir = join_dir(file, "..");
    match file.rsplit('/').next()? {
        VALUES_FILE => {
            Some(origin(reader, &dir, "unit").map_or_else(|| generated_values(reader, &dir), |(_, values)| values))
        }
        STACK_FILE => {
            let stack = StackFile::open(reader, &dir)?;
            let scope = stack.scope(reader);
            let of_kind = |kind: &'static str| {
                let blocks = stack.components.iter().filter(|((own, _), _)| *own == kind);
                let entries = blocks.map(|((_, name), (block, _))| {
                    reader.note_stack_block(name);
                    let arguments = scope.arguments(&block.section);
                    let named = [("name".into(), Value::String(name.clone()))];
                    (name.clone(), Value::object(arguments.entries().iter().cloned().chain(named)))
                });
                (Str::from(kind), Value::object(entries))
            };
            Some(Value::object(BLOCK_TYPES.map(of_kind).into_iter().chain([("local".into(), scope.named("local"))])))
        }
        _ => None,
    }
}

/// The `autoinclude` block for the unit in `dir`, with the names that it can use.
pub fn autoinclude<'a>(reader: &'a UnitReader<'a>, dir: &str) -> Option<(Arc<RawBody>, UnitScope<'a>)> {
    let stack = StackFile::open(reader, dir.rsplit_once(GENERATED_DIR)?.0)?;
    let section = blocks(&stack.block_for(reader, dir, "unit")?.section, "autoinclude").next()?.section.clone();
    Some((Arc::new(section), stack.scope(reader)))
}

/// The directory that the block for `dir` copies, if that is on this disk, and the values that it passes.
fn declaration(reader: &UnitReader, dir: &str, kind: &'static str) -> Option<(Option<Str>, Value)> {
    let stack = StackFile::open(reader, dir.rsplit_once(GENERATED_DIR)?.0)?;
    let arguments = stack.scope(reader).arguments(&stack.block_for(reader, dir, kind)?.section);
    Some((local_dir(&stack.context.dir, arguments.field("source")), arguments.field("values").clone()))
}

fn generated_values(reader: &UnitReader, dir: &str) -> Value {
    let file = join_dir(dir, VALUES_FILE);
    let scope = UnitScope::new(reader, FileContext::of(dir, Value::NULL));
    if reader.has(&file) { scope.arguments(&reader.section(&file)) } else { Value::object([]) }
}

impl StackFile {
    fn open(reader: &UnitReader, dir: &str) -> Option<Arc<StackFile>> {
        let Some(known) = reader.tree.known_stack_files() else { return StackFile::read(reader, dir).map(Arc::new) };
        let key = [dir.into(), path_between(reader.tree.root(), dir)];
        if let Some((stack, reading)) = locked(&known.evaluated).get(&key) {
            reader.repeat(reading);
            return stack.clone();
        }
        let (stack, reading) = reader.recording(|| StackFile::read(reader, dir).map(Arc::new));
        locked(&known.evaluated).extend(reading.map(|reading| (key, (stack.clone(), reading))));
        stack
    }

    fn read(reader: &UnitReader, dir: &str) -> Option<StackFile> {
        let (file, values) = origin(reader, dir, "stack")?;
        let own = reader.section(&file);
        let mut scope = UnitScope::new(reader, FileContext::of(dir, values));
        scope.bind_locals(&own);
        // The files that it includes, itself and its autoinclude. Of two blocks with one name, the later counts.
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
        let (mut components, mut by_dir) = (BTreeMap::new(), HashMap::default());
        for kind in BLOCK_TYPES {
            let all = sections.iter().flat_map(|section| blocks(section, kind));
            let mut paths = Vec::new();
            for (name, block) in BTreeMap::from_iter(all.filter_map(|block| Some((block.labels.first()?, block)))) {
                let dir = generated_dir(&scope, block);
                if let Some(dir) = &dir {
                    by_dir.entry((kind, dir.clone())).or_insert_with(|| name.clone());
                    paths.push((name.clone(), Value::object([("path".into(), Value::String(dir.clone()))])));
                }
                components.insert((kind, name.clone()), (block.clone(), dir));
            }
            scope.bind(kind, Value::object(paths));
        }
        Some(StackFile { context: scope.context, names: scope.names, components, by_dir })
    }

    fn scope<'a>(&self, reader: &'a UnitReader<'a>) -> UnitScope<'a> {
        let mut scope = UnitScope::new(reader, self.context.clone());
        scope.names.clone_from(&self.names);
        scope
    }

    /// Notes that block, and those that it refers to as in `unit.db.path`.
    fn block_for(&self, reader: &UnitReader, dir: &str, kind: &'static str) -> Option<&LabelledBlock> {
        let name = self.by_dir.get(&(kind, dir.into()))?;
        let (block, _) = self.components.get(&(kind, name.clone()))?;
        reader.note_stack_block(name);
        let mut bodies = vec![&block.section];
        while let Some(body) = bodies.pop() {
            bodies.extend(body.blocks.iter().map(|inner| &inner.section));
            let all = body.arguments.values().flat_map(|argument| references(&argument.expr));
            for reference in all.filter(|it| BLOCK_TYPES.iter().any(|kind| it[0] == Step::key(kind))) {
                match reference.get(1).and_then(Step::as_key) {
                    Some(other) => reader.note_stack_block(other),
                    None => self.components.keys().for_each(|(_, other)| reader.note_stack_block(other)),
                }
            }
        }
        Some(block)
    }
}

fn generated_dir(scope: &UnitScope, block: &LabelledBlock) -> Option<Str> {
    let flag = block.section.arguments.get("no_dot_terragrunt_stack").map(|it| scope.evaluate(&it.expr));
    let parent = match flag {
        Some(Value::Bool(true)) => scope.context.dir.to_string(),
        _ => format!("{}{GENERATED_DIR}", scope.context.dir),
    };
    Some(join_dir(&parent, &scope.text(&block.section, "path")?))
}
