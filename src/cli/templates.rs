//! The files that `file()`, `templatefile()` and `fileset()` may see: those in the repository or the module.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use foldhash::{HashMap, HashSet};
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use super::archive::Archive;
use super::disk::{data_dir, read_regular};
use super::limits::{MAX_CODE_BYTES, MAX_LISTED};
use super::plan_time::{PlanTime, unix_time};
use super::read::glob;
use super::{encrypted, git};
use crate::base::address::Str;
use crate::base::threads::locked;
use crate::eval::{FileContent, Files};
use crate::input::config::hcl::module_files;
use crate::input::config::join_dir;
use crate::input::plan::Plan;

/// The files on disk around one root module. The default reads nothing.
#[derive(Default)]
pub struct Templates {
    /// The root module, with links resolved.
    root: Option<PathBuf>,
    /// The Git work tree around it.
    repository: Option<PathBuf>,
    /// Gives the source files in the place of the disk, so that `--base` is compared with what was planned.
    planned: Option<Archive>,
    /// A text file that was edited after this is not read, and is noted in `edited`.
    plan_time: Option<PlanTime>,
    edited: Mutex<BTreeSet<String>>,
    /// What the disk has answered, by the arguments of the question. Each trial of blame asks all of them again.
    resolved: Answers<[Str; 2], Option<PathBuf>>,
    listed: Answers<[Str; 3], Option<Listing>>,
    encrypted: Answers<Str, bool>,
}

#[derive(Clone)]
struct Listing {
    names: Vec<String>,
    /// False if there are too many entries, or one of them was not looked into.
    is_complete: bool,
}

#[derive(Default)]
struct Answers<Question, Answer>(Mutex<HashMap<Question, Answer>>);

impl<Question: Hash + Eq, Answer: Clone> Answers<Question, Answer> {
    /// The lock is not held while the disk is asked. If two threads ask at once, the first answer counts for both.
    fn get(&self, question: Question, ask: impl FnOnce() -> Answer) -> Answer {
        let known = locked(&self.0).get(&question).cloned();
        known.unwrap_or_else(|| {
            let answer = ask();
            locked(&self.0).entry(question).or_insert(answer).clone()
        })
    }
}

impl Templates {
    pub fn new(root: &Path) -> Templates {
        let root = root.canonicalize().ok();
        let repository = root.iter().flat_map(|root| root.ancestors()).find(|dir| dir.join(".git").exists());
        Templates { repository: repository.map(Path::to_owned), root, ..Templates::default() }
    }

    /// The files in `root` as they were when `plan` was made.
    pub fn as_planned(root: &Path, plan: &Plan, archive: Option<&Archive>) -> Templates {
        Templates { planned: archive.cloned(), plan_time: PlanTime::in_directory(plan, root), ..Templates::new(root) }
    }

    pub fn repository(&self) -> Option<&Path> {
        self.repository.as_deref()
    }

    /// With links resolved. None if it is missing or out of bounds.
    fn resolve(&self, path: &str, module_dir: &str) -> Option<PathBuf> {
        self.resolved.get([path, module_dir].map(Str::from), || self.resolve_anew(path, module_dir))
    }

    fn resolve_anew(&self, path: &str, module_dir: &str) -> Option<PathBuf> {
        let root = self.root.as_ref()?;
        let file = root.join(path).canonicalize().ok()?;
        let within = file.strip_prefix(self.repository.as_ref().unwrap_or(root)).ok();
        let within = within.or_else(|| file.strip_prefix(root.join(module_dir).canonicalize().ok()?).ok())?;
        // Git keeps credentials there.
        within.iter().all(|part| part != ".git").then_some(file)
    }

    fn listing(&self, dir: &str, pattern: &str, module_dir: &str) -> Option<Listing> {
        self.listed.get([dir, pattern, module_dir].map(Str::from), || self.list_anew(dir, pattern, module_dir))
    }

    fn list_anew(&self, dir: &str, pattern: &str, module_dir: &str) -> Option<Listing> {
        let planned = self.planned.as_ref().and_then(|archive| archive.source_files(dir));
        let (dir, glob) = (self.resolve(dir, module_dir)?, glob(pattern)?);
        let depth = if pattern.contains("**") { usize::MAX } else { pattern.matches('/').count() + 1 };
        let name_of = |entry: &DirEntry| {
            // Terraform follows a link to a directory, which may lead out of bounds.
            if entry.depth() < depth && entry.path_is_symlink() && entry.path().is_dir() {
                return None;
            }
            Some(entry.path().strip_prefix(&dir).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
        };
        let (mut names, mut is_complete) = (Vec::new(), true);
        let mut entries = WalkDir::new(&dir).max_depth(depth).sort_by_file_name().into_iter();
        for entry in entries.by_ref().take(MAX_LISTED) {
            match entry.ok().and_then(|entry| Some((name_of(&entry)?, entry))) {
                Some((name, entry)) if glob.is_match(&name) && entry.path().is_file() => names.push(name),
                Some(_) => {}
                None => is_complete = false,
            }
        }
        is_complete &= entries.next().is_none();
        if let Some(files) = planned {
            names.retain(|name| name.contains('/') || !is_source(name));
            names.extend(files.into_iter().map(|(name, _)| name).filter(|name| glob.is_match(name)));
        }
        Some(Listing { names, is_complete })
    }

    fn is_untracked(&self, file: &Path) -> bool {
        let modules = || self.root.as_ref().and_then(|root| data_dir(root).join("modules").canonicalize().ok());
        self.repository().is_some_and(|top| file.strip_prefix(top).is_ok_and(|it| !is_tracked(top, it)))
            && !modules().is_some_and(|downloaded| file.starts_with(downloaded))
    }
}

/// Nothing counts as tracked if Git cannot be asked. It is asked once for all the stacks in a work tree.
fn is_tracked(repository: &Path, path: &Path) -> bool {
    static LISTS: LazyLock<Mutex<HashMap<PathBuf, HashSet<PathBuf>>>> = LazyLock::new(Mutex::default);
    let list = || {
        let listed = git::ask(repository, &["ls-files", "-z", "--recurse-submodules"]);
        listed.unwrap_or_default().split('\0').map(PathBuf::from).collect()
    };
    locked(&LISTS).entry(repository.into()).or_insert_with(list).contains(path)
}

fn is_source(name: &str) -> bool {
    !module_files([name.to_owned()], true).is_empty()
}

impl Files for Templates {
    fn read(&self, path: &str, module_dir: &str) -> Option<FileContent> {
        let name = path.rsplit('/').next().unwrap_or(path);
        if let Some(archive) = &self.planned
            && is_source(name)
            && let Some(files) = archive.source_files(&join_dir(path, ".."))
        {
            let (_, entry) = files.iter().find(|(own, _)| own == name)?;
            return Some(FileContent { bytes: archive.entry(entry, MAX_CODE_BYTES).ok()?, is_untracked: false });
        }
        let file = self.resolve(path, module_dir)?;
        let (bytes, is_untracked) = (read_regular(&file).ok()?, self.is_untracked(&file));
        // Planning writes files too, such as an archive. Those are no text, or are not in Git.
        if !is_untracked
            && self.plan_time.is_some_and(|time| time.is_before_edit_of(&file))
            && std::str::from_utf8(&bytes).is_ok()
        {
            locked(&self.edited).insert(join_dir(path, "").to_string());
            return None;
        }
        Some(FileContent { bytes, is_untracked })
    }

    fn edited_since_plan(&self) -> Vec<String> {
        locked(&self.edited).iter().cloned().collect()
    }

    fn is_stored_encrypted(&self, path: &str) -> bool {
        self.encrypted.get(path.into(), || {
            let file = self.root.as_ref().and_then(|root| root.join(path).canonicalize().ok());
            file.is_some_and(|file| encrypted::is_stored_encrypted(&file))
        })
    }

    fn list(&self, dir: &str, pattern: &str, module_dir: &str) -> Option<Vec<String>> {
        self.listing(dir, pattern, module_dir).filter(|listing| listing.is_complete).map(|listing| listing.names)
    }

    fn list_what_is_found(&self, dir: &str, pattern: &str, module_dir: &str) -> Vec<String> {
        self.listing(dir, pattern, module_dir).map(|listing| listing.names).unwrap_or_default()
    }

    fn sha256(&self, path: &str, module_dir: &str) -> Option<[u8; 32]> {
        let path = self.resolve(path, module_dir).filter(|path| path.is_file())?;
        let mut hasher = digest_io::IoWrapper(Sha256::new());
        std::io::copy(&mut std::fs::File::open(path).ok()?, &mut hasher).ok()?;
        Some(hasher.0.finalize().into())
    }

    fn modified(&self, path: &str, module_dir: &str) -> Option<i64> {
        unix_time(self.resolve(path, module_dir)?.metadata().ok()?.modified().ok()?)
    }

    #[cfg(unix)]
    fn executables(&self, path: &str) -> Option<Vec<Str>> {
        use std::os::unix::fs::PermissionsExt;
        let names = self.list(path, "**", ".")?.into_iter().chain([String::new()]);
        let is_executable = |file: &str| {
            let found = self.resolve(file, ".").and_then(|file| file.metadata().ok());
            found.is_some_and(|it| it.is_file() && it.permissions().mode() & 0o100 != 0)
        };
        Some(names.map(|name| join_dir(path, &name)).filter(|file| is_executable(file)).collect())
    }
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;
    use crate::cli::disk::parent;

    #[test]
    fn templates_come_only_from_the_repository_or_the_module() {
        let dir = tempfile::tempdir().unwrap();
        for file in ["repo/.git/config", "repo/shared/a", "repo/stack/b", "module/c", "outside"] {
            let path = dir.path().join(file);
            fs::create_dir_all(parent(&path)).unwrap();
            fs::write(path, file).unwrap();
        }
        let root = dir.path().join("repo/stack");
        std::os::unix::fs::symlink("../../outside", root.join("link")).unwrap();
        fs::File::create(root.join("huge")).unwrap().set_len(MAX_CODE_BYTES + 1).unwrap();

        let templates = Templates::new(&root);
        assert_eq!(templates.read("./b", ".").map(|file| file.bytes), Some("repo/stack/b".into()));
        assert_eq!(templates.read("../shared/a", ".").map(|file| file.bytes), Some("repo/shared/a".into()));
        assert_eq!(templates.read("../../module/c", "../../module").map(|file| file.bytes), Some("module/c".into()));
        let absolute = dir.path().join("outside");
        for path in ["../../module/c", absolute.to_str().unwrap(), "link", "../.git/config", "huge", "."] {
            assert_eq!(templates.read(path, ".").map(|file| file.bytes), None, "{path}");
        }
        assert_eq!(Templates::default().read("Cargo.toml", ".").map(|file| file.bytes), None);
    }

    #[test]
    fn a_file_that_git_does_not_track_is_told_apart_and_a_downloaded_module_is_not() {
        let dir = tempfile::tempdir().unwrap();
        for file in ["a.yaml", "token", "sub/b.yaml", ".terraform/modules/m/c"] {
            fs::create_dir_all(parent(&dir.path().join(file))).unwrap();
            fs::write(dir.path().join(file), "").unwrap();
        }
        let is_untracked = |path| Templates::new(dir.path()).read(path, ".").unwrap().is_untracked;
        assert!(!is_untracked("token"));
        for arguments in [&["init", "-q"][..], &["add", "a.yaml"]] {
            assert!(Command::new("git").args(arguments).current_dir(&dir).status().unwrap().success());
        }
        assert_eq!(["a.yaml", "token", ".terraform/modules/m/c"].map(is_untracked), [false, true, false]);

        let list = |pattern| Templates::new(dir.path()).list(".", pattern, ".").unwrap();
        assert_eq!(list("*.yaml"), ["a.yaml"]);
        assert_eq!(list("**/*.{yaml,yml}"), ["a.yaml", "sub/b.yaml"]);
        assert!(Templates::new(dir.path()).list("..", "*", ".").is_none());
    }
}
