//! Reads modules through [`Files`], which is how the source of a base is at hand.

use super::Files;
use crate::input::config::hcl::{self, FaultKind, SourceFile};
use crate::input::config::join_dir;
use crate::input::config::matching::{Installed, SourceTree};
use crate::input::plan::Engine;

/// The local modules among some files.
#[derive(Clone, Copy)]
pub struct ModuleFiles<'a> {
    pub files: &'a dyn Files,
    pub engine: Engine,
}

impl ModuleFiles<'_> {
    /// The configuration files of the module in `dir`.
    pub fn of(self, dir: &str) -> Vec<SourceFile> {
        let listed = self.files.list(dir, "*", dir).unwrap_or_default();
        let read = |name: String| {
            let content = self.files.read(&join_dir(dir, &name), dir).ok_or(FaultKind::Unreadable);
            SourceFile { name, text: content.map(|content| String::from_utf8_lossy(&content.bytes).into_owned()) }
        };
        hcl::module_files(listed, self.engine == Engine::OpenTofu).into_iter().map(read).collect()
    }
}

impl SourceTree for ModuleFiles<'_> {
    fn installed(&self, _key: &str) -> Option<&Installed> {
        None
    }

    fn files(&mut self, _key: &str, dir: &str) -> Vec<SourceFile> {
        self.of(dir)
    }
}
