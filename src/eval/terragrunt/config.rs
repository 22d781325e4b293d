//! Evaluates one configuration file together with those that it includes.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;

use super::functions::UnitScope;
use super::inputs::UnitInputs;
use super::tree::UnitTree;
use super::{Dependency, Outputs, Unit, resolve, stack_file};
use crate::base::address::Str;
use crate::base::value::{Gap, Value};
use crate::input::config::hcl::{LabelledBlock, RawBody};
use crate::input::config::{join_dir, path_between};

/// Files that are read for one unit. Past it, a notice says so, and what they would give is not known.
const MAX_CONFIGS: usize = 200;
/// What a stack file adds to a unit that it generates. It wins over the unit's own file.
const AUTOINCLUDE_FILE: &str = "terragrunt.autoinclude.hcl";

pub struct UnitReader<'a> {
    pub tree: &'a dyn UnitTree,
    /// The directory of the unit that all this is read for.
    unit: &'a Str,
    outputs: Outputs<'a>,
    configs: Cell<usize>,
    /// The files that `read_terragrunt_config()` is in the middle of.
    open_files: RefCell<Vec<Str>>,
    dependencies: RefCell<Vec<Dependency>>,
    notes: RefCell<Notes>,
}

/// What reading some files has met. Each list is as in [`Unit`].
#[derive(Clone, Default)]
struct Notes {
    problems: Vec<String>,
    unfollowed: Vec<String>,
    stack_blocks: Vec<Str>,
}

/// What it takes to spare another unit the reading of some files.
#[derive(Clone)]
pub struct Reading {
    notes: Notes,
    file_count: usize,
}

/// Where a file is evaluated.
#[derive(Clone)]
pub struct FileContext {
    /// What `get_terragrunt_dir()` gives: for an included file, the directory of the one that includes it.
    pub dir: Str,
    /// What `get_original_terragrunt_dir()` gives: the directory of the unit, or of the stack file that is being read.
    pub original_dir: Str,
    /// The `values` that a stack file passes.
    pub values: Value,
    /// In an included file, its own directory.
    pub included: Option<Str>,
}

impl FileContext {
    /// For the file of a unit or a stack.
    pub fn of(dir: &str, values: Value) -> FileContext {
        FileContext { dir: dir.into(), original_dir: dir.into(), values, included: None }
    }
}

#[derive(Default)]
pub struct Config {
    pub inputs: UnitInputs,
    pub source: Value,
    pub settings: Vec<Value>,
    pub backend: Option<(Str, Value)>,
    /// What `read_terragrunt_config()` gives.
    pub value: Value,
}

/// One of the files that are merged.
pub struct Layer<'a> {
    /// The label of its `include` block.
    name: Option<Str>,
    merge_strategy: Str,
    pub section: Arc<RawBody>,
    pub scope: UnitScope<'a>,
    /// Its inputs and its `dependency` blocks replace those of the same name, even if the others are merged deeply.
    pub is_autoinclude: bool,
}

impl<'a> UnitReader<'a> {
    pub fn new(tree: &'a dyn UnitTree, unit: &'a Str, outputs: Outputs<'a>) -> Self {
        let (configs, open_files, dependencies, notes) = Default::default();
        UnitReader { tree, unit, outputs, configs, open_files, dependencies, notes }
    }

    /// A unit with the dependencies and the notes that were met while reading, and nothing else.
    pub fn finish(self) -> Unit {
        let Notes { problems, unfollowed, stack_blocks } = self.notes.into_inner();
        let [problems, unfollowed] = [problems, unfollowed].map(|all| BTreeSet::from_iter(all).into_iter().collect());
        let (dependencies, stack_blocks) = (self.dependencies.into_inner(), stack_blocks.into_iter().collect());
        Unit { dependencies, problems, unfollowed, stack_blocks, ..Unit::default() }
    }

    /// Runs `read`. Also gives its [`Reading`], if the result would be the same for any other unit.
    pub fn recording<R>(&self, read: impl FnOnce() -> R) -> (R, Option<Reading>) {
        let (outer, files, dependencies) = (self.notes.take(), self.configs.get(), self.dependencies.borrow().len());
        let result = read();
        let reading = Reading { notes: self.notes.replace(outer), file_count: self.configs.replace(files) - files };
        self.repeat(&reading);
        let is_general =
            self.dependencies.borrow().len() == dependencies && !reading.notes.problems.contains(&too_many_files());
        (result, is_general.then_some(reading))
    }

    /// Notes all that it would have if it had read those files itself.
    pub fn repeat(&self, Reading { notes, file_count }: &Reading) {
        let mut own = self.notes.borrow_mut();
        own.problems.extend_from_slice(&notes.problems);
        own.unfollowed.extend_from_slice(&notes.unfollowed);
        own.stack_blocks.extend_from_slice(&notes.stack_blocks);
        self.count_files(*file_count);
    }

    /// Adds to the number of files that have been read, and gives the sum.
    fn count_files(&self, more: usize) -> usize {
        self.configs.update(|count| count + more);
        self.configs.get()
    }

    pub fn note_stack_block(&self, name: &Str) {
        self.notes.borrow_mut().stack_blocks.push(name.clone());
    }

    /// Notes the dependency, and gives its outputs.
    pub fn read_outputs(&self, dependency: Dependency) -> Value {
        let outputs = (self.outputs)(&dependency);
        self.dependencies.borrow_mut().push(dependency);
        outputs
    }

    pub fn note_unfollowed(&self, reason: &str) {
        self.notes.borrow_mut().unfollowed.push(reason.into());
    }

    pub fn has(&self, file: &str) -> bool {
        self.tree.section(&path_between(self.tree.root(), file)).is_some()
    }

    /// A file that cannot be read counts as empty, and is noted.
    pub fn section(&self, file: &str) -> Arc<RawBody> {
        let path = path_between(self.tree.root(), file);
        let problem = match self.tree.section(&path) {
            _ if self.count_files(1) > MAX_CONFIGS => too_many_files(),
            Some(Ok(section)) => return section,
            Some(Err(fault)) => fault.to_string(),
            None => format!("{path} is not a readable file"),
        };
        self.notes.borrow_mut().problems.push(problem);
        Arc::default()
    }

    /// What `read_terragrunt_config()` gives. A file that reads itself would reach the limit, so it stops at once.
    pub fn read_config(&self, file: Str, original_dir: &Str) -> Value {
        if !self.open_files.borrow().contains(&file) && self.configs.get() <= MAX_CONFIGS {
            self.open_files.borrow_mut().push(file.clone());
            let context = FileContext::of(&join_dir(&file, ".."), Value::NULL);
            let context = FileContext { original_dir: original_dir.clone(), ..context };
            let value = stack_file::as_config(self, &file).unwrap_or_else(|| self.config(&file, &context).value);
            self.open_files.borrow_mut().pop();
            if self.configs.get() <= MAX_CONFIGS {
                return value;
            }
        }
        self.notes.borrow_mut().problems.push(too_many_files());
        Gap::Budget("files of a unit").into()
    }

    pub fn config(&self, file: &str, context: &FileContext) -> Config {
        let mut layers = self.layers(file, context);
        let own = layers.len() - 1;
        layers.extend(self.autoinclude(file, context));
        let dependency = self.dependency_values(&layers, context);
        layers.iter_mut().for_each(|layer| layer.scope.bind("dependency", dependency.clone()));
        let (own, included) = layers[..=own].split_last_mut().expect("the file itself is a layer");
        own.scope.bind("include", exposed(included, &own.section));
        let locals = own.scope.named("local");

        let is_deep = layers.iter().any(|layer| &*layer.merge_strategy == "deep");
        let mut config = Config::default();
        layers.iter().filter(|layer| layer.is_merged()).for_each(|layer| layer.add_to(&mut config, is_deep));
        let parts = [("locals", locals), ("inputs", config.inputs.value()), ("dependency", dependency)];
        Config { value: Value::object(parts.map(|(name, value)| (name.into(), value))), ..config }
    }

    /// The included files and then the file itself, each with its locals.
    fn layers(&self, file: &str, context: &FileContext) -> Vec<Layer<'_>> {
        let section = self.section(file);
        let mut scope = UnitScope::new(self, context.clone());
        let layer = |name, merge_strategy, path: &str| {
            let section = self.section(path);
            let mut scope =
                UnitScope::new(self, FileContext { included: Some(join_dir(path, "..")), ..context.clone() });
            scope.bind_locals(&section);
            Layer { name, merge_strategy, section, scope, is_autoinclude: false }
        };
        let mut layers = Vec::new();
        for block in blocks(&section, "include") {
            let strategy = scope.text(&block.section, "merge_strategy").unwrap_or_default();
            match scope.text(&block.section, "path") {
                Some(path) => {
                    layers.push(layer(block.labels.first().cloned(), strategy, &resolve(&context.dir, &path)))
                }
                None => self.note_unresolved("path", block),
            }
        }
        scope.includes =
            layers.iter().filter_map(|it| Some((it.name.clone(), it.scope.context.included.clone()?))).collect();
        scope.bind("include", exposed(&layers, &section));
        scope.bind_locals(&section);
        layers.push(Layer { name: None, merge_strategy: Str::default(), section, scope, is_autoinclude: false });
        layers
    }

    /// The generated file, or else the block in a stack file that it would be generated from.
    fn autoinclude(&self, file: &str, context: &FileContext) -> Option<Layer<'_>> {
        let paths = [&context.dir, &join_dir(file, "..")].map(|dir| join_dir(dir, AUTOINCLUDE_FILE));
        let (section, scope) = match paths.iter().find(|path| self.has(path)) {
            Some(path) => {
                let (section, mut scope) = (self.section(path), UnitScope::new(self, context.clone()));
                scope.bind_locals(&section);
                if blocks(&section, "include").next().is_some() {
                    self.note_unfollowed("its autoinclude includes another file");
                }
                (section, scope)
            }
            None if context.dir == *self.unit => stack_file::autoinclude(self, &context.dir)?,
            None => return None,
        };
        Some(Layer { name: None, merge_strategy: Str::default(), section, scope, is_autoinclude: true })
    }

    pub fn note_unresolved(&self, argument: &str, block: &LabelledBlock) {
        self.notes.borrow_mut().problems.push(format!("the `{argument}` at {} cannot be worked out", block.location));
    }
}

impl Layer<'_> {
    pub fn is_merged(&self) -> bool {
        &*self.merge_strategy != "no_merge"
    }

    fn inputs(&self) -> UnitInputs {
        let mut inputs = UnitInputs::default();
        if let Some(argument) = self.section.arguments.get("inputs") {
            inputs.add(&argument.expr, &|expr| self.scope.evaluate(expr));
        }
        inputs
    }

    fn add_to(&self, config: &mut Config, is_deep: bool) {
        config.inputs.merge(self.inputs(), is_deep && !self.is_autoinclude);
        for block in &self.section.blocks {
            let arguments = || self.scope.arguments(&block.section);
            match &*block.name {
                "terraform" => {
                    config.source = arguments().get("source").unwrap_or(&config.source).clone();
                    // JSON has these blocks as an argument.
                    config.settings.extend(arguments().get("extra_arguments").cloned());
                    let added = blocks(&block.section, "extra_arguments");
                    config.settings.extend(added.map(|added| self.scope.arguments(&added.section)));
                }
                "generate" => config.settings.push(arguments()),
                "remote_state" => {
                    let state = arguments();
                    config.backend =
                        state.field("backend").as_str().map(|it| (it.clone(), state.field("config").clone()));
                }
                _ => {}
            }
        }
        config.settings.extend(self.section.arguments.get("generate").map(|it| self.scope.evaluate(&it.expr)));
    }
}

fn too_many_files() -> String {
    format!("it reads more than {MAX_CONFIGS} files")
}

pub fn blocks<'s>(section: &'s RawBody, name: &'s str) -> impl Iterator<Item = &'s LabelledBlock> {
    section.blocks.iter().filter(move |block| &*block.name == name)
}

/// The value of the name `include`, if `section` exposes anything. An `include` without a label is that value itself.
fn exposed(included: &[Layer], section: &RawBody) -> Value {
    if !blocks(section, "include").any(|block| block.section.arguments.contains_key("expose")) {
        return Gap::Failed.into();
    }
    let value = |layer: &Layer| {
        let parts = [("locals", layer.scope.named("local")), ("inputs", layer.inputs().value())];
        Value::object(parts.map(|(name, value)| (name.into(), value)))
    };
    match included.iter().find(|layer| layer.name.is_none()) {
        Some(bare) => value(bare),
        None => Value::object(included.iter().filter_map(|layer| Some((layer.name.clone()?, value(layer))))),
    }
}
