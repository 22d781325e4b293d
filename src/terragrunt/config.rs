//! Evaluates one configuration file together with those that it includes.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use super::functions::Scope;
use super::inputs::Inputs;
use super::tree::Tree;
use super::{Dependency, Mocking, Outputs, UNIT_FILE, resolve};
use crate::address::Str;
use crate::config::hcl::{LabelledBlock, Section};
use crate::config::{join_dir, path_between};
use crate::value::{Gap, Value};

/// A file that reads itself would have no end.
const MAX_CONFIGS: usize = 200;
/// What a stack file adds to a unit that it generates.
const AUTOINCLUDE_FILE: &str = "terragrunt.autoinclude.hcl";

pub struct Reader<'a> {
    pub tree: &'a dyn Tree,
    /// The directory of the unit that all this is read for.
    pub unit: &'a Str,
    outputs: Outputs<'a>,
    configs: Cell<usize>,
    dependencies: RefCell<Vec<Dependency>>,
    problems: RefCell<Vec<String>>,
}

/// Where a file is evaluated.
#[derive(Clone)]
pub struct Place {
    /// What `get_terragrunt_dir()` gives: for an included file, the directory of the one that includes it.
    pub dir: Str,
    /// The `values` that a stack file passes.
    pub values: Value,
    /// In an included file, its own directory.
    pub included: Option<Str>,
}

#[derive(Default)]
pub struct Config {
    pub inputs: Inputs,
    pub source: Value,
    pub settings: Vec<Value>,
    pub backend: Option<(Str, Value)>,
    /// What `read_terragrunt_config()` gives.
    pub value: Value,
}

/// One of the files that are merged.
struct Layer<'a> {
    /// The label of its `include` block.
    name: Option<Str>,
    merge_strategy: Str,
    section: Arc<Section>,
    scope: Scope<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(tree: &'a dyn Tree, unit: &'a Str, outputs: Outputs<'a>) -> Self {
        let (configs, dependencies, problems) = Default::default();
        Reader { tree, unit, outputs, configs, dependencies, problems }
    }

    pub fn finish(self) -> (Vec<Dependency>, Vec<String>) {
        let mut problems = self.problems.into_inner();
        problems.sort();
        problems.dedup();
        (self.dependencies.into_inner(), problems)
    }

    pub fn has(&self, file: &str) -> bool {
        self.tree.section(&path_between(self.tree.root(), file)).is_some()
    }

    /// A file that cannot be read counts as empty, and is noted.
    pub fn section(&self, file: &str) -> Arc<Section> {
        let path = path_between(self.tree.root(), file);
        self.configs.set(self.configs.get() + 1);
        let problem = match self.tree.section(&path) {
            _ if self.configs.get() > MAX_CONFIGS => format!("it reads more than {MAX_CONFIGS} files"),
            Some(Ok(section)) => return section,
            Some(Err(fault)) => fault.to_string(),
            None => format!("{path} is not a readable file"),
        };
        self.problems.borrow_mut().push(problem);
        Arc::default()
    }

    pub fn config(&self, file: &str, place: &Place) -> Config {
        let mut layers = self.layers(file, place);
        let dependency = self.dependency_values(&layers, place);
        layers.iter_mut().for_each(|layer| layer.scope.bind("dependency", dependency.clone()));
        let (own, included) = layers.split_last_mut().expect("the file itself is a layer");
        own.scope.bind("include", exposed(included, &own.section));
        let locals = own.scope.named("local");

        let is_deep = layers.iter().any(|layer| &*layer.merge_strategy == "deep");
        let mut config = Config::default();
        layers.iter().filter(|layer| layer.is_merged()).for_each(|layer| layer.add_to(&mut config, is_deep));
        let parts = [("locals", locals), ("inputs", config.inputs.value()), ("dependency", dependency)];
        Config { value: Value::object(parts.map(|(name, value)| (name.into(), value))), ..config }
    }

    /// The included files and then the file itself, each with its locals.
    fn layers(&self, file: &str, place: &Place) -> Vec<Layer<'_>> {
        let section = self.section(file);
        let mut scope = Scope::new(self, place.clone());
        let layer = |name, merge_strategy, path: &str| {
            let section = self.section(path);
            let mut scope = Scope::new(self, Place { included: Some(join_dir(path, "..")), ..place.clone() });
            scope.bind_locals(&section);
            Layer { name, merge_strategy, section, scope }
        };
        let mut layers = Vec::new();
        for block in blocks(&section, "include") {
            let strategy = scope.text(&block.section, "merge_strategy").unwrap_or_default();
            match scope.text(&block.section, "path") {
                Some(path) => layers.push(layer(block.labels.first().cloned(), strategy, &resolve(&place.dir, &path))),
                None => self.note_unresolved("path", block),
            }
        }
        let added = join_dir(&place.dir, AUTOINCLUDE_FILE);
        layers.extend(self.has(&added).then(|| layer(Some(AUTOINCLUDE_FILE.into()), Str::default(), &added)));
        scope.includes =
            layers.iter().filter_map(|it| Some((it.name.clone(), it.scope.place.included.clone()?))).collect();
        scope.bind("include", exposed(&layers, &section));
        scope.bind_locals(&section);
        layers.push(Layer { name: None, merge_strategy: Str::default(), section, scope });
        layers
    }

    /// The value of the name `dependency`. Blocks of one name are merged, argument by argument.
    fn dependency_values(&self, layers: &[Layer], place: &Place) -> Value {
        let mut merged: BTreeMap<&Str, (&LabelledBlock, BTreeMap<Str, Value>)> = BTreeMap::new();
        for layer in layers.iter().filter(|layer| layer.is_merged()) {
            for block in blocks(&layer.section, "dependency") {
                let Some(name) = block.labels.first() else { continue };
                let arguments = layer.scope.arguments(&block.section);
                merged.entry(name).or_insert((block, BTreeMap::new())).1.extend(arguments.entries().iter().cloned());
            }
        }
        Value::object(merged.into_iter().map(|(name, (block, arguments))| {
            let arguments = Value::object(arguments);
            let dependency = dependency(name, &arguments, place);
            let outputs = match arguments.field("enabled") {
                Value::Bool(false) => dependency.mocks,
                _ => {
                    dependency.dir.is_none().then(|| self.note_unresolved("config_path", block));
                    let outputs = (self.outputs)(&dependency);
                    self.dependencies.borrow_mut().push(dependency);
                    outputs
                }
            };
            (name.clone(), Value::object(arguments.entries().iter().cloned().chain([("outputs".into(), outputs)])))
        }))
    }

    fn note_unresolved(&self, argument: &str, block: &LabelledBlock) {
        self.problems.borrow_mut().push(format!("the `{argument}` at {} cannot be worked out", block.location));
    }
}

impl Layer<'_> {
    fn is_merged(&self) -> bool {
        &*self.merge_strategy != "no_merge"
    }

    fn inputs(&self) -> Inputs {
        let mut inputs = Inputs::default();
        if let Some(argument) = self.section.arguments.get("inputs") {
            inputs.add(&argument.expr, &|expr| self.scope.evaluate(expr));
        }
        inputs
    }

    fn add_to(&self, config: &mut Config, is_deep: bool) {
        config.inputs.merge(self.inputs(), is_deep);
        for block in &self.section.blocks {
            let arguments = || self.scope.arguments(&block.section);
            match &*block.name {
                "terraform" => {
                    config.source = arguments().get("source").unwrap_or(&config.source).clone();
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

pub fn blocks<'s>(section: &'s Section, name: &'s str) -> impl Iterator<Item = &'s LabelledBlock> {
    section.blocks.iter().filter(move |block| &*block.name == name)
}

/// The value of the name `include`, if `section` exposes anything. An `include` without a label is that value itself.
fn exposed(included: &[Layer], section: &Section) -> Value {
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

fn dependency(name: &Str, arguments: &Value, place: &Place) -> Dependency {
    let is_set = |name| matches!(arguments.field(name), Value::Bool(true));
    let dir = arguments.field("config_path").as_str().map(|path| resolve(&place.dir, path));
    Dependency {
        name: name.clone(),
        dir: dir.map(|dir| if dir.ends_with(UNIT_FILE) { join_dir(&dir, "..") } else { dir }),
        mocks: arguments.field("mock_outputs").clone(),
        mocking: match arguments.field("mock_outputs_merge_strategy_with_state").as_str().map(|it| &**it) {
            _ if is_set("skip_outputs") => Mocking::Always,
            Some("deep_map_only") => Mocking::MergedDeeply,
            Some("shallow") => Mocking::Merged,
            None if is_set("mock_outputs_merge_with_state") => Mocking::Merged,
            _ => Mocking::WithoutState,
        },
    }
}
