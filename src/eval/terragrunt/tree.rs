//! The files that a unit is made of.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::{KnownStackFiles, resolve};
use crate::base::address::Str;
use crate::base::threads::locked;
use crate::eval::{FileContent, Files};
use crate::input::config::hcl::{self, Fault, RawBody};
use crate::input::config::{join_dir, path_between};

pub type ParsedFile = Result<Arc<RawBody>, Fault>;

pub trait UnitTree {
    fn files(&self) -> &dyn Files;

    /// The directory from which `files` takes its paths.
    fn root(&self) -> &str;

    /// The top of the Git work tree.
    fn repository(&self) -> Option<&Str>;

    /// The parsed file at a path from the root. None if there is none.
    fn section(&self, path: &Str) -> Option<ParsedFile>;

    /// None if its files may differ from one reading to the next.
    fn known_stack_files(&self) -> Option<&KnownStackFiles> {
        None
    }
}

/// A tree as it stands.
pub struct TreeOnDisk<F = Box<dyn Files>> {
    files: F,
    root: Str,
    repository: Option<Str>,
    parsed: Mutex<HashMap<Str, Option<ParsedFile>>>,
    stack_files: Arc<KnownStackFiles>,
}

impl<F> TreeOnDisk<F> {
    pub fn new(files: F, root: Str, repository: Option<Str>) -> Self {
        TreeOnDisk { files, root, repository, parsed: Mutex::default(), stack_files: Arc::default() }
    }

    /// For one of several trees that show the same files.
    pub fn sharing(self, stack_files: &Arc<KnownStackFiles>) -> Self {
        TreeOnDisk { stack_files: stack_files.clone(), ..self }
    }
}

/// What a tree reads through, which it may own or borrow.
pub trait HasFiles {
    fn files(&self) -> &dyn Files;
}

impl HasFiles for Box<dyn Files> {
    fn files(&self) -> &dyn Files {
        &**self
    }
}

impl HasFiles for &dyn Files {
    fn files(&self) -> &dyn Files {
        *self
    }
}

impl<F: HasFiles> UnitTree for TreeOnDisk<F> {
    fn files(&self) -> &dyn Files {
        self.files.files()
    }

    fn root(&self) -> &str {
        &self.root
    }

    fn repository(&self) -> Option<&Str> {
        self.repository.as_ref()
    }

    fn section(&self, path: &Str) -> Option<ParsedFile> {
        let parse = |path: &Str| {
            let file = self.files().read(path, &join_dir(path, ".."))?;
            Some(hcl::parse_file(path, &encoding_rs::UTF_8.decode(&file.bytes).0).map(Arc::new))
        };
        locked(&self.parsed).entry(path.clone()).or_insert_with_key(parse).clone()
    }

    fn known_stack_files(&self) -> Option<&KnownStackFiles> {
        Some(&self.stack_files)
    }
}

/// The files that `file()` and the like see from one directory.
pub(super) struct FilesFromDir<'a> {
    pub files: &'a dyn Files,
    pub root: &'a str,
    pub dir: &'a str,
}

impl FilesFromDir<'_> {
    fn path(&self, path: &str) -> Str {
        path_between(self.root, &resolve(self.dir, path))
    }
}

impl Files for FilesFromDir<'_> {
    fn read(&self, path: &str, _: &str) -> Option<FileContent> {
        self.files.read(&self.path(path), &self.path("."))
    }

    fn is_stored_encrypted(&self, path: &str) -> bool {
        self.files.is_stored_encrypted(&self.path(path))
    }

    fn list(&self, dir: &str, pattern: &str, _: &str) -> Option<Vec<String>> {
        self.files.list(&self.path(dir), pattern, &self.path("."))
    }
}
