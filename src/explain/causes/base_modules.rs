//! Finds the block that declared an object in the base, also where that block or its module call is gone now.

use foldhash::HashMap;

use crate::base::address::{Instance, Str};
use crate::eval::Files;
use crate::input::config::{Module, Resource, hcl, join_dir};
use crate::input::plan::{Engine, ResourceChange};

/// Parses a module when it is first asked for. Only local modules are at hand.
pub(super) struct BaseModules<'a> {
    files: &'a dyn Files,
    engine: Engine,
    by_dir: HashMap<Str, Module>,
}

impl<'a> BaseModules<'a> {
    pub fn new(files: &'a dyn Files, engine: Engine) -> Self {
        BaseModules { files, engine, by_dir: HashMap::default() }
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
        let (files, is_tofu) = (self.files, self.engine == Engine::OpenTofu);
        self.by_dir.entry(dir.clone()).or_insert_with(|| {
            let read = |name: String| {
                let content = files.read(&join_dir(dir, &name), dir);
                let text = content.and_then(|content| String::from_utf8(content.bytes).ok());
                hcl::SourceFile { name, text: text.ok_or(hcl::FaultKind::Unreadable) }
            };
            let names = hcl::module_files(files.list(dir, "*", dir).unwrap_or_default(), is_tofu);
            hcl::parse_module(dir, names.into_iter().map(read).collect()).module
        })
    }
}
