//! Reads the rules files of one version of a repository: the one on disk, or a commit.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::disk::read_code;
use super::git::CommitFiles;
use super::limits::MAX_CODE_BYTES;
use super::read::text;
use crate::eval::Files;
use crate::gate::RulesFile;
use crate::input::config::join_dir;

const RULES_FILE: &str = ".tfplan-explain.toml";

/// A file, none, or a message that names a faulty one.
pub type RulesLookup = Result<Option<Arc<RulesFile>>, String>;

/// A stack's directory, and how far up its rules are looked for.
pub struct RulesPlace {
    /// With links resolved.
    pub top: PathBuf,
    pub is_repository: bool,
    /// From `top`, with forward slashes.
    pub dir: String,
}

impl RulesPlace {
    /// Outside a repository, the search ends at the outermost of `bounds` that holds `dir`.
    pub fn of(dir: &Path, bounds: &[PathBuf]) -> RulesPlace {
        let dir = dir.canonicalize().unwrap_or_else(|_| dir.to_owned());
        let repository = dir.ancestors().find(|it| it.join(".git").exists());
        let bound = || dir.ancestors().filter(|it| bounds.iter().any(|bound| bound == it)).last();
        let top = repository.or_else(bound).unwrap_or(&dir);
        RulesPlace {
            top: top.into(),
            is_repository: repository.is_some(),
            dir: path_from(top, &dir).unwrap_or_default(),
        }
    }
}

/// Which file of a version applies to a stack.
pub enum RulesSearch {
    /// The nearest one, from this directory up.
    From(String),
    /// That of `--config`. None if it lies outside the repository.
    At(Option<String>),
}

impl RulesSearch {
    /// The nearest comes first.
    pub fn paths(&self) -> Vec<String> {
        match self {
            RulesSearch::From(dir) => {
                let dirs = Path::new(dir).ancestors().map(|dir| dir.to_string_lossy());
                dirs.map(|dir| join_dir(&dir, RULES_FILE).to_string()).collect()
            }
            RulesSearch::At(path) => Vec::from_iter(path.clone()),
        }
    }
}

/// With forward slashes. None if `path` is not below `top`.
pub fn path_from(top: &Path, path: &Path) -> Option<String> {
    let names: Vec<_> = path.strip_prefix(top).ok()?.iter().map(|name| name.to_string_lossy()).collect();
    Some(join_dir(&names.join("/"), "").to_string()).filter(|path| !path.starts_with(".."))
}

pub struct RulesTree {
    top: PathBuf,
    /// None for what is on disk.
    commit: Option<CommitFiles>,
    read: HashMap<String, RulesLookup>,
}

impl RulesTree {
    pub fn new(top: &Path, commit: Option<&str>) -> RulesTree {
        RulesTree { top: top.into(), commit: commit.map(|id| CommitFiles::new(top, id, "")), read: HashMap::default() }
    }

    pub fn find(&mut self, search: &RulesSearch) -> RulesLookup {
        search.paths().iter().find_map(|path| self.at(path).transpose()).transpose()
    }

    /// What `--config` names, with its path in this tree if it has one.
    pub fn named(&mut self, file: &Path, path: Option<&str>) -> RulesLookup {
        let name =
            path.map_or_else(|| std::path::absolute(file).unwrap_or(file.into()).display().to_string(), String::from);
        self.read.entry(name).or_insert_with_key(|name| read_rules(file, name).map(Some)).clone()
    }

    fn at(&mut self, path: &str) -> RulesLookup {
        let read = || match &self.commit {
            Some(commit) => commit.read(path, ".").map(|file| parse(path, &text(&file.bytes))).transpose(),
            None => on_disk(&self.top, path),
        };
        self.read.entry(path.into()).or_insert_with(read).clone()
    }
}

/// A broken link or a directory of this name must not pass for the lack of a file.
fn on_disk(top: &Path, path: &str) -> RulesLookup {
    let file = top.join(path);
    if file.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound) {
        return Ok(None);
    }
    // No reviewer sees what lies outside the repository, and it may be a secret.
    match file.canonicalize().ok().and_then(|target| path_from(top, &target)) {
        Some(target) if target.split('/').all(|name| name != ".git") => read_rules(&file, path).map(Some),
        _ => Err(format!("{path} is a link to no file of the repository. Make it a file, or name one with --config")),
    }
}

pub fn read_rules(file: &Path, name: &str) -> Result<Arc<RulesFile>, String> {
    let limit = MAX_CODE_BYTES >> 20;
    let fault = |_| format!("{name} cannot be read. It must be a regular file of at most {limit} MiB");
    parse(name, &read_code(file).map_err(fault)?)
}

fn parse(name: &str, text: &str) -> Result<Arc<RulesFile>, String> {
    RulesFile::parse(name, text).map(Arc::new).map_err(|fault| format!("{name}, {fault}"))
}
