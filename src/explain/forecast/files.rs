//! Whether the files that a provider reads by itself are as they were. The plan holds only their paths.

use std::sync::Mutex;

use foldhash::HashMap;
use sha1::{Digest, Sha1};

use crate::base::address::Str;
use crate::base::compare::Verdict;
use crate::base::providers::{Knowledge, NamedPath};
use crate::base::threads::locked;
use crate::base::value::Value;
use crate::eval::Files;
use crate::input::config::join_dir;

/// A directory with more files than this is not compared.
const MAX_COMPARED_FILES: usize = 2_000;

pub struct ReadFiles<'a> {
    head: Option<&'a dyn Files>,
    base: Option<&'a dyn Files>,
    /// By a path and a pattern below it. None where there is nothing at that path.
    compared: Mutex<HashMap<(Str, Str), Option<Verdict>>>,
}

impl<'a> ReadFiles<'a> {
    pub fn new(head: Option<&'a dyn Files>, base: Option<&'a dyn Files>) -> Self {
        ReadFiles { head, base, compared: Mutex::default() }
    }

    /// For all the files that `arguments` name. Only a hash in the `old` object can show a difference that counts.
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
            None if !named.is_certain && self.is_at_hand() => Verdict::Same,
            None => Verdict::Open,
            // A program may load the files of its kind that lie beside it.
            Some(Verdict::Same) if let Some(pattern) = &named.helpers => {
                self.compare(&join_dir(&named.path, ".."), pattern).unwrap_or(Verdict::Same)
            }
            Some(verdict) => verdict,
        }
    }

    fn is_at_hand(&self) -> bool {
        self.head.is_some_and(|head| head.list(".", "", ".").is_some())
    }

    /// The file at `path`, or those below it that match.
    fn compare(&self, path: &str, pattern: &str) -> Option<Verdict> {
        let find = |(path, pattern): &(Str, Str)| {
            let head = self.head?;
            let now = files_at(head, path, pattern);
            let before = self.base.map(|base| files_at(base, path, pattern));
            if now.is_empty() && before.as_ref().is_none_or(Vec::is_empty) {
                return None;
            }
            let bytes = |files: &dyn Files, name: &str| files.read(name, ".").map(|file| file.bytes);
            let is_same = self.base.is_some_and(|base| {
                before.as_ref() == Some(&now)
                    && now.len() <= MAX_COMPARED_FILES
                    && now.iter().all(|name| bytes(head, name).is_some_and(|now| Some(now) == bytes(base, name)))
            });
            Some(if is_same { Verdict::Same } else { Verdict::Open })
        };
        *locked(&self.compared).entry((join_dir(path, ""), pattern.into())).or_insert_with_key(find)
    }
}

fn files_at(files: &dyn Files, path: &Str, pattern: &str) -> Vec<Str> {
    if files.read(path, ".").is_some() {
        return vec![path.clone()];
    }
    let mut names: Vec<Str> =
        files.list(path, pattern, ".").iter().flatten().map(|name| join_dir(path, name)).collect();
    names.sort();
    names
}
