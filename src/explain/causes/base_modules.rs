//! Finds the block that declared an object in the base, also where that block or its module call is gone now.

use foldhash::HashMap;

use crate::base::address::{Instance, Str};
use crate::eval::{Files, ModuleFiles};
use crate::input::config::{Module, Resource, hcl, join_dir};
use crate::input::plan::{Engine, ResourceChange};

/// Parses a module when it is first asked for. Only local modules are at hand.
pub(super) struct BaseModules<'a> {
    files: ModuleFiles<'a>,
    by_dir: HashMap<Str, Module>,
}

impl<'a> BaseModules<'a> {
    pub fn new(files: &'a dyn Files, engine: Engine) -> Self {
        BaseModules { files: ModuleFiles { files, engine }, by_dir: HashMap::default() }
    }

    /// The block at the address that the object moves from, or else at its own, since the base may hold the move too.
    pub fn declaration(&mut self, change: &ResourceChange) -> Option<&Resource> {
        let previous = change.previous_instance().filter(|previous| self.resource(previous).is_some());
        self.resource(previous.as_ref().unwrap_or(&change.instance))
    }

    fn resource(&mut self, instance: &Instance) -> Option<&Resource> {
        let mut dir = Str::from(".");
        for step in &instance.module {
            let call = self.module(&dir).calls.get(&step.call).filter(|call| call.is_local())?;
            dir = join_dir(&dir, &call.source);
        }
        self.module(&dir).resources.get(&instance.resource)
    }

    fn module(&mut self, dir: &Str) -> &Module {
        self.by_dir.entry(dir.clone()).or_insert_with(|| hcl::parse_module(dir, self.files.of(dir)).module)
    }
}
