//! Finds the files below a directory that may be plans, by folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use walkdir::{DirEntry, WalkDir};

use super::archive;
use super::error::InputFault;
use super::site::TERRAGRUNT_CACHE;

/// Other people's files, among which may be plans that they test with.
const FOREIGN_DIRS: [&str; 3] = [".git", ".terraform", "node_modules"];

#[derive(Default)]
pub struct Folder {
    /// From the directory that was named, with forward slashes. A plan in Terragrunt's cache counts for its unit.
    pub path: String,
    pub dir: PathBuf,
    pub texts: Vec<PathBuf>,
    pub binaries: Vec<PathBuf>,
    /// Why not all of it could be listed.
    pub fault: Option<InputFault>,
}

pub fn below(top: &Path) -> Vec<Folder> {
    let mut seen = HashSet::default();
    let is_wanted = |entry: &DirEntry| {
        let is_foreign = entry.depth() > 0 && FOREIGN_DIRS.iter().any(|name| entry.file_name() == *name);
        // Two links to one directory would give each plan twice.
        !entry.file_type().is_dir() || !is_foreign && seen.insert(entry.path().canonicalize().ok())
    };
    let mut folders: BTreeMap<String, Folder> = BTreeMap::new();
    for entry in WalkDir::new(top).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let (file, dir) = (entry.path(), entry.path().parent().unwrap_or(top));
                if archive::is_plan_file(file) {
                    folder(&mut folders, top, dir).binaries.push(file.into());
                } else if file.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) || is_named_a_plan(file) {
                    folder(&mut folders, top, dir).texts.push(file.into());
                }
            }
            Err(error) if error.loop_ancestor().is_none() => {
                let (path, cause) = (error.path().unwrap_or(top).to_owned(), error.into_io_error());
                match path.parent() {
                    Some(dir) if !path.is_dir() => {
                        if is_named_a_plan(&path) {
                            folder(&mut folders, top, dir).texts.push(path.clone());
                        }
                    }
                    _ => folder(&mut folders, top, &path).fault = cause.map(InputFault::from),
                }
            }
            _ => {}
        }
    }
    folders.into_values().collect()
}

fn folder<'f>(folders: &'f mut BTreeMap<String, Folder>, top: &Path, dir: &Path) -> &'f mut Folder {
    let names = dir.strip_prefix(top).unwrap_or(dir).iter().take_while(|name| *name != TERRAGRUNT_CACHE);
    let path = names.clone().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/");
    let new =
        |path: &String| Folder { path: path.clone(), dir: top.join(PathBuf::from_iter(names)), ..Folder::default() };
    folders.entry(path).or_insert_with_key(new)
}

/// As `tfplan`, `plan.json`, `prod.tfplan` and `prod-plan.out` are, and `plan.txt` and `plan-report.json` are not.
pub fn is_named_a_plan(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = [".json", ".out", ".bin", ".binary"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    // A script may well be called `plan`.
    name != "plan" && matches!(stem.rsplit(['.', '-', '_']).next(), Some("plan" | "tfplan"))
}

/// A file's name without what only says that it is a plan. `prod` for `prod.tfplan.json`.
pub fn own_name(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_generic = |part: &&str| matches!(*part, "json" | "out" | "bin" | "binary" | "plan" | "tfplan");
    name.split('.').filter(|part| !is_generic(part)).collect::<Vec<_>>().join(".")
}
