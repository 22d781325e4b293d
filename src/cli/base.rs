//! Finds the previous version of a root module: a directory, or the merge base with a Git revision.

use std::path::{Path, PathBuf};

use super::disk::absolute;
use super::error::{BaseFault, Error};
use super::git::{self, CommitFiles};
use super::templates::Templates;
use crate::base::address::Str;
use crate::eval::Files;
use crate::explain::blame::{Base, Repository};
use crate::input::config::hcl::module_files;
use crate::input::config::path_between;

/// A base without files, for a plan whose own source was not found. The report then says that it cannot name edits.
pub fn absent() -> Base {
    Base { name: String::new(), files: Box::new(Templates::default()), repository: None }
}

/// What `--base` names, for the root module in `dir`. With `within`, a directory is a tree that has it at that path.
pub fn named(name: &str, dir: &Path, within: Option<&str>) -> Result<Base, Error> {
    let found = if Path::new(name).is_dir() { directory(name, dir, within) } else { revision(name, dir) };
    found.map_err(|fault| Error::Base { name: name.into(), fault })
}

/// What the `base` of a rules file in `from` names: a revision, or else a directory that stands for `from`.
pub fn of_rules_file(name: &str, from: &Path, dir: &Path) -> Option<Base> {
    revision(name, dir).ok().or_else(|| {
        let (tree, within) = (Some(from.join(name)).filter(|tree| tree.is_dir())?, relative(from, dir)?);
        let base = directory(&tree.to_string_lossy(), dir, Some(&*within).filter(|within| *within != ".")).ok()?;
        Some(Base { name: name.into(), ..base })
    })
}

fn directory(name: &str, dir: &Path, within: Option<&str>) -> Result<Base, BaseFault> {
    let files = Templates::new(&Path::new(name).join(within.unwrap_or(".")));
    if within.is_none() && module_files(files.list(".", "*", ".").unwrap_or_default(), true).is_empty() {
        return Err(BaseFault::NoModule);
    }
    let prefix = || Some(relative(&std::env::current_dir().ok()?, dir)?.to_string());
    let repository = repository(dir).or_else(|| Some(Repository { prefix: prefix()?, head: None, base: None }));
    Ok(Base { name: name.into(), files: Box::new(files), repository })
}

pub fn revision(name: &str, dir: &Path) -> Result<Base, BaseFault> {
    let repository = repository(dir).ok_or(BaseFault::NoRepository)?;
    let is_shallow = || git::ask(dir, &["rev-parse", "--is-shallow-repository"]).is_some_and(|answer| answer == "true");
    let tip = git::commit_of(dir, name).ok_or(BaseFault::NoCommit)?;
    let commit = git::ask(dir, &["merge-base", &tip, "HEAD"])
        .ok_or_else(|| if is_shallow() { BaseFault::Shallow } else { BaseFault::Unrelated })?;
    let files = CommitFiles::new(dir, &commit, &repository.prefix);
    let short = commit.get(..7).unwrap_or(&commit);
    let is_named = !name.bytes().take(7).all(|byte| byte.is_ascii_hexdigit()) || name.len() < 7;
    let name = if is_named { format!("{name} ({short})") } else { short.into() };
    Ok(Base { name, files: Box::new(files), repository: Some(Repository { base: Some(commit), ..repository }) })
}

fn repository(dir: &Path) -> Option<Repository> {
    let prefix = git::ask(dir, &["rev-parse", "--show-prefix"])?;
    Some(Repository { prefix, head: git::commit_of(dir, "HEAD"), base: None })
}

/// The paths of `--var-file` from the root module. Each may be given from there or from the current directory.
pub fn var_files(files: &[PathBuf], dir: &Path) -> Result<Vec<Str>, Error> {
    let path = |file: &PathBuf| {
        let found = [dir.join(file), file.clone()].iter().filter(|it| it.is_file()).find_map(|it| relative(dir, it));
        found.ok_or_else(|| Error::NoVarFile(file.display().to_string()))
    };
    files.iter().map(path).collect()
}

fn relative(from: &Path, to: &Path) -> Option<Str> {
    Some(path_between(&absolute(from)?, &absolute(to)?))
}
