//! Reads a configuration from its source alone, for when there is no plan.

use foldhash::HashMap;

use super::Module;
use super::hcl::{self, Fault};
use super::limits::{MAX_CALL_DEPTH, MAX_DECLARATIONS};
use super::matching::SourceTree;
use crate::base::address::Str;

#[derive(Default)]
pub struct Loaded {
    pub root: Module,
    pub faults: Vec<Fault>,
    /// The names of the calls that lead to each module that was not read. The root module has none.
    pub missing: Vec<Vec<Str>>,
    pub is_too_large: bool,
}

pub fn load(tree: &mut dyn SourceTree) -> Loaded {
    let mut loader = Loader { tree, parsed: HashMap::default(), declarations: 0, loaded: Loaded::default() };
    let root = loader.module(&[], Some(".".into()));
    Loaded { root, ..loader.loaded }
}

struct Loader<'a> {
    tree: &'a mut dyn SourceTree,
    /// By directory. None where it has no files.
    parsed: HashMap<Str, Option<Module>>,
    declarations: usize,
    loaded: Loaded,
}

impl Loader<'_> {
    fn module(&mut self, calls: &[Str], dir: Option<Str>) -> Module {
        if self.loaded.is_too_large || calls.len() > MAX_CALL_DEPTH || self.declarations > MAX_DECLARATIONS {
            self.loaded.is_too_large = true;
            return Module::default();
        }
        let parse = |dir: &Str| {
            let files = Some(self.tree.files(&calls.join("."), dir)).filter(|files| !files.is_empty())?;
            let parsed = hcl::parse_module(dir, files);
            self.loaded.faults.extend(parsed.faults);
            Some(Module { dir: Some(dir.clone()), has_source_code: true, ..parsed.module })
        };
        let Some(mut module) = dir.and_then(|dir| self.parsed.entry(dir).or_insert_with_key(parse).clone()) else {
            self.loaded.missing.push(calls.to_vec());
            return Module::default();
        };
        self.declarations += module.resources.len()
            + module.calls.len()
            + module.locals.len()
            + module.variables.len()
            + module.outputs.len();
        for (name, call) in &mut module.calls {
            let calls = [calls, std::slice::from_ref(name)].concat();
            let dir = self.tree.directory(&calls.join("."), &call.source, module.dir.as_deref());
            call.module = self.module(&calls, dir);
        }
        module
    }
}
