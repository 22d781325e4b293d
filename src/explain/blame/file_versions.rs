//! Reads any file in the base and in the head, and gives it to a trial with some of its edits undone.
//!
//! A file is compared when it is first read, as by `templatefile("init.sh", ...)`. So the list of edits grows as
//! evaluation goes on, and a file that nothing reads has none.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};

use foldhash::HashMap;

use super::limits::MAX_COMPARED_FILES;
use crate::base::address::Str;
use crate::base::threads::locked;
use crate::base::value::Location;
use crate::base::value::digest::hash;
use crate::eval::{FileContent, Files};
use crate::input::config::edits::{EditId, Edits, Side, TextPatch, UndoneEdits};
use crate::input::config::join_dir;

/// The base and the head, with all the edits between them that are known so far.
pub struct EditedFiles<'a> {
    pub base: &'a dyn Files,
    pub head: &'a dyn Files,
    edits: Mutex<Edits>,
    /// By path. None if the file is not edited.
    patches: Mutex<HashMap<Str, Option<Arc<FileEdit>>>>,
    /// Caches `edits_below`, by its arguments.
    trees: Mutex<HashMap<(Str, Str), Option<EditIds>>>,
}

type EditIds = Arc<[EditId]>;

enum FileEdit {
    Text(TextPatch),
    /// It is added, removed or no text. Holds the base's content, if the base has the file.
    Whole(EditId, Option<Vec<u8>>),
}

/// The files as one trial has them.
pub struct TrialFiles<'a> {
    pub versions: &'a EditedFiles<'a>,
    pub undone: &'a UndoneEdits,
}

impl<'a> EditedFiles<'a> {
    pub fn new(base: &'a dyn Files, head: &'a dyn Files) -> Self {
        EditedFiles { base, head, edits: Mutex::default(), patches: Mutex::default(), trees: Mutex::default() }
    }

    /// Locks the list of edits. Do not read a file through `self` while holding it.
    pub fn edits(&self) -> MutexGuard<'_, Edits> {
        locked(&self.edits)
    }

    pub fn edit_ids(&self) -> Vec<EditId> {
        (0..self.edits().all.len()).map(EditId).collect()
    }

    /// The base's text and the head's. A missing file is empty.
    pub fn texts(&self, path: &str) -> [String; 2] {
        self.both(path, &join_dir(path, "..")).map(|bytes| String::from_utf8_lossy(&bytes.unwrap_or_default()).into())
    }

    /// The base's file and the head's. One that Git ignores is no edit, so it stands for both.
    pub fn both(&self, path: &str, module_dir: &str) -> [Option<Vec<u8>>; 2] {
        let [base, head] = [self.base, self.head].map(|files| files.read(path, module_dir).map(|file| file.bytes));
        if base.is_none() && head.is_some() && self.base.ignores(path) { [head.clone(), head] } else { [base, head] }
    }

    /// Compares a file, once. None if it is not edited, or only in its line ends.
    fn edit(&self, path: &str, module_dir: &str) -> Option<Arc<FileEdit>> {
        let compare = |file: &Str| {
            let [base, head] = self.both(path, module_dir);
            let texts = [&base, &head].map(|bytes| Some(str::from_utf8(bytes.as_deref()?).ok()?.replace("\r\n", "\n")));
            Some(Arc::new(match &texts {
                _ if base == head => return None,
                [Some(base), Some(head)] if base == head => return None,
                [Some(base), Some(head)] => FileEdit::Text(TextPatch::of_file(file, base, head, &mut self.edits())),
                _ => {
                    let side = if head.is_some() { Side::Head } else { Side::Base };
                    FileEdit::Whole(self.edits().add_line(Location { file: file.clone(), line: 1 }, side, false), base)
                }
            }))
        };
        locked(&self.patches).entry(join_dir(path, "")).or_insert_with_key(compare).clone()
    }

    /// The edit of a file that differs only in its line ends. No trial undoes it, since Git may check a file out with
    /// other line ends than it stores.
    pub fn edit_of_line_ends(&self, path: &str) -> Option<EditId> {
        let [base, head] = self.both(path, ".");
        let is_edited = base != head && self.edit(path, ".").is_none() && !self.base.is_as_in_index(path);
        is_edited.then(|| self.edit_without_lines(path))
    }

    /// An edit that the lines of a file do not show, such as that of its mode.
    pub fn edit_without_lines(&self, file: &str) -> EditId {
        self.edits().add_line(Location { file: join_dir(file, ""), line: 1 }, Side::Head, true)
    }

    /// The files below `dir` that both versions have and that differ. None if they cannot be listed.
    pub fn modified_below(&self, dir: &str) -> Option<Vec<Str>> {
        let names = self.base.list(dir, "**", ".")?.into_iter().map(|name| join_dir(dir, &name));
        let names: Vec<Str> = names.filter(|name| !is_terraforms_own(name) && !is_source_code(name)).collect();
        // Git may check a file out with other line ends than it stores.
        let bare = |bytes: Vec<u8>| bytes.into_iter().filter(|byte| *byte != b'\r');
        let is_modified = |name: &Str| match self.both(name, ".") {
            [Some(base), Some(head)] => base != head && bare(base).ne(bare(head)),
            _ => false,
        };
        (names.len() <= MAX_COMPARED_FILES).then(|| names.into_iter().filter(is_modified).collect())
    }

    /// The edits of the file at `path`, or of the files below it that match. None if they cannot be listed.
    pub fn edits_below(&self, path: &str, pattern: &str) -> Option<EditIds> {
        let find = |(path, pattern): &(Str, Str)| {
            let listed = [self.base, self.head].map(|files| files.list(path, pattern, "."));
            let names: BTreeSet<Str> = listed.iter().flatten().flatten().map(|name| join_dir(path, name)).collect();
            let names = if names.is_empty() { [path.clone()].into() } else { names };
            let names: Vec<&Str> = names.iter().filter(|name| !is_terraforms_own(name)).collect();
            if names.len() > MAX_COMPARED_FILES {
                return None;
            }
            let mut all = Vec::new();
            for name in names {
                let edits = self.edit(name, ".").map(|edit| edit.edits()).unwrap_or_default();
                // Source code is also compared as code, and only that can tell whether a line of it has no effect.
                if is_source_code(name) {
                    for edit in &edits {
                        self.edits().all[edit.0].is_quiet = true;
                    }
                }
                all.extend(edits);
            }
            Some(all.into())
        };
        locked(&self.trees).entry((join_dir(path, ""), pattern.into())).or_insert_with_key(find).clone()
    }
}

/// Whether Terraform reads the file as configuration or as variables.
pub fn is_source_code(path: &str) -> bool {
    let stem = path.strip_suffix(".json").unwrap_or(path);
    [".tf", ".tofu", ".tfvars", ".hcl"].iter().any(|ending| stem.ends_with(ending))
}

/// Whether Terraform writes the file while it works, so that it is no part of a commit.
fn is_terraforms_own(path: &str) -> bool {
    path.split('/').any(|name| name == ".terraform")
        || [".tfstate", ".tfstate.backup", ".tfplan"].iter().any(|ending| path.ends_with(ending))
}

impl FileEdit {
    fn edits(&self) -> Vec<EditId> {
        match self {
            FileEdit::Text(patch) => patch.edits().collect(),
            FileEdit::Whole(edit, _) => vec![*edit],
        }
    }
}

impl Files for TrialFiles<'_> {
    fn read(&self, path: &str, module_dir: &str) -> Option<FileContent> {
        let file = match self.versions.edit(path, module_dir).as_deref() {
            Some(FileEdit::Text(patch)) if patch.edits().any(|edit| self.undone.has(edit)) => {
                FileContent { bytes: patch.text(self.undone).into(), is_untracked: false }
            }
            Some(FileEdit::Whole(edit, base)) if self.undone.has(*edit) => {
                FileContent { bytes: base.clone()?, is_untracked: false }
            }
            _ => self.versions.head.read(path, module_dir)?,
        };
        // Evaluation reads only text, so a digest stands in for anything else.
        Some(match str::from_utf8(&file.bytes) {
            Ok(_) => file,
            Err(_) => FileContent { bytes: hash(&file.bytes).to_string().into(), is_untracked: true },
        })
    }

    fn is_stored_encrypted(&self, path: &str) -> bool {
        self.versions.head.is_stored_encrypted(path)
    }

    fn list(&self, dir: &str, pattern: &str, module_dir: &str) -> Option<Vec<String>> {
        let [base, head] = [self.versions.base, self.versions.head].map(|files| files.list(dir, pattern, module_dir));
        if base.is_none() && head.is_none() {
            return None;
        }
        let [base, head] = [base, head].map(|names| BTreeSet::from_iter(names.into_iter().flatten()));
        let is_undone = |name: &str| {
            let edit = self.versions.edit(&join_dir(dir, name), module_dir);
            matches!(edit.as_deref(), Some(FileEdit::Whole(edit, _)) if self.undone.has(*edit))
        };
        // Undoing an edit removes a file that the head adds, and brings back one that it removes.
        let exists =
            |name: &&String| base.contains(*name) && head.contains(*name) || head.contains(*name) != is_undone(name);
        Some(base.union(&head).filter(exists).cloned().collect())
    }
}
