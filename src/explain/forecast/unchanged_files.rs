//! Whether the files that a provider reads by itself are as they were. The plan holds only their paths.

use std::sync::Mutex;

use foldhash::HashMap;
use sha1::{Digest, Sha1};

use super::limits::MAX_COMPARED_FILES;
use crate::base::address::Str;
use crate::base::compare::Verdict;
use crate::base::providers::{Knowledge, NamedPath};
use crate::base::threads::locked;
use crate::base::value::Value;
use crate::eval::Files;
use crate::input::config::join_dir;

pub struct UnchangedFiles<'a> {
    head: Option<&'a dyn Files>,
    base: Option<&'a dyn Files>,
    /// By a path and a pattern below it. None where there is nothing at that path.
    compared: Mutex<HashMap<(Str, Str), Option<Verdict>>>,
}

impl<'a> UnchangedFiles<'a> {
    pub fn new(head: Option<&'a dyn Files>, base: Option<&'a dyn Files>) -> Self {
        UnchangedFiles { head, base, compared: Mutex::default() }
    }

    /// For all the files that `arguments` name. An edit since the base may have been applied already, so only a hash in
    /// the `old` object can prove a difference.
    pub fn verdict(&self, knowledge: &Knowledge, arguments: &Value, old: &Value) -> Verdict {
        if let Some((hash, argument)) = knowledge.hashed_file()
            && let Some(path) = arguments.field(argument).unmarked().as_str()
        {
            return self.against_hash(path, old.field(hash)).unwrap_or(Verdict::Open);
        }
        Verdict::all(knowledge.paths_read(arguments).iter().map(|named| self.against_base(named)))
    }

    fn against_hash(&self, path: &str, old: &Value) -> Option<Verdict> {
        let digest = Sha1::digest(self.head?.read(path, ".")?.bytes);
        let now: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        Some(if now == **old.unmarked().as_str()? { Verdict::Same } else { Verdict::Different })
    }

    fn against_base(&self, named: &NamedPath) -> Verdict {
        match self.compare(&named.path, "**") {
            // It only looked like a path.
            None if !named.is_certain && self.has_root_directory() => Verdict::Same,
            None => Verdict::Open,
            // A program may load the files of its kind that lie beside it.
            Some(Verdict::Same) if let Some(pattern) = &named.helpers => {
                self.compare(&join_dir(&named.path, ".."), pattern).unwrap_or(Verdict::Same)
            }
            Some(verdict) => verdict,
        }
    }

    fn has_root_directory(&self) -> bool {
        self.head.is_some_and(|head| head.list(".", "", ".").is_some())
    }

    /// For the file at `path`, or those below it that match. None if neither version has any.
    fn compare(&self, path: &str, pattern: &str) -> Option<Verdict> {
        let find = |(path, pattern): &(Str, Str)| {
            let head = self.head?;
            let Some(now) = files_at(head, path, pattern) else { return Some(Verdict::Open) };
            let before = self.base.map(|base| files_at(base, path, pattern));
            if now.is_empty() && before.as_ref().is_none_or(|before| before.as_ref() == Some(&now)) {
                return None;
            }
            let bytes = |files: &dyn Files, name: &str| files.read(name, ".").map(|file| file.bytes);
            let is_same = self.base.is_some_and(|base| {
                before.flatten().as_ref() == Some(&now)
                    && now.len() <= MAX_COMPARED_FILES
                    && now.iter().all(|name| bytes(head, name).is_some_and(|now| Some(now) == bytes(base, name)))
            });
            Some(if is_same { Verdict::Same } else { Verdict::Open })
        };
        *locked(&self.compared).entry((join_dir(path, ""), pattern.into())).or_insert_with_key(find)
    }
}

/// Sorted. None for a directory that exists and cannot be listed, as one with too many files cannot.
fn files_at(files: &dyn Files, path: &Str, pattern: &str) -> Option<Vec<Str>> {
    if files.read(path, ".").is_some() {
        return Some(vec![path.clone()]);
    }
    let Some(mut names) = files.list(path, pattern, ".") else {
        return files.modified(path, ".").is_none().then(Vec::new);
    };
    names.sort();
    Some(names.iter().map(|name| join_dir(path, name)).collect())
}
