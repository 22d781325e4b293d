//! All that evaluation reads: the plan, the configuration and the files that it names.

use std::sync::Arc;

use foldhash::HashSet;

use super::inventory::Inventory;
use crate::base::address::Str;
use crate::input::config::Module;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub inventory: &'a Inventory<'a>,
    pub root: &'a Module,
    pub files: Option<&'a dyn Files>,
    /// Locals that are known to differ from what was planned.
    pub stale: &'a HashSet<LocalId>,
}

/// Identifies the declaration of a local or a variable, whichever instance of its module reads it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DeclarationId {
    /// The names of the calls that lead from the root module to its module.
    pub calls: Arc<[Str]>,
    pub name: Str,
}

pub type LocalId = DeclarationId;

/// The files that `file()` and `templatefile()` name.
pub trait Files: Send + Sync {
    /// The file at `path`, which is relative to the root module. None if it is missing, too large,
    /// or outside both the repository and `module_dir`, the module that names it.
    fn read(&self, path: &str, module_dir: &str) -> Option<FileContent>;

    /// The files under `dir` whose paths from there match `pattern`. None on the same terms, or if there are too many.
    fn list(&self, dir: &str, pattern: &str, module_dir: &str) -> Option<Vec<String>>;

    /// Like `list`, but gives the files that were found even if there may be others. A search for secrets needs every one.
    fn list_what_is_found(&self, dir: &str, pattern: &str, module_dir: &str) -> Vec<String> {
        self.list(dir, pattern, module_dir).unwrap_or_default()
    }

    /// The SHA-256 of a file, also of one that is too large to read.
    fn sha256(&self, _path: &str, _module_dir: &str) -> Option<[u8; 32]> {
        None
    }

    /// When the file or directory was last written, in Unix time. None where that is not known.
    fn modified(&self, _path: &str, _module_dir: &str) -> Option<i64> {
        None
    }

    /// The files that `read` has refused so far, because they were edited after the plan was made.
    fn edited_since_plan(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether these are the files of a commit, and Git keeps this one out of all commits.
    fn ignores(&self, _path: &str) -> bool {
        false
    }

    /// Whether these are the files of a commit, and Git's index has this one just as that does.
    fn is_as_in_index(&self, _path: &str) -> bool {
        false
    }

    /// Whether Git holds this file only in another form, so that the repository's readers may be unable to read it.
    fn is_stored_encrypted(&self, _path: &str) -> bool {
        false
    }

    /// The paths of the files at or below `path` that may be executed. None where that is not known.
    fn executables(&self, _path: &str) -> Option<Vec<Str>> {
        None
    }
}

pub struct FileContent {
    pub bytes: Vec<u8>,
    /// It is in a Git work tree and not in Git, like the credentials that CI writes.
    pub is_untracked: bool,
}
