//! The files that an apply reads. No plan holds them, so they are taken from the disk where that can be trusted.

use std::sync::Mutex;

use foldhash::HashMap;

use crate::base::address::{Str, is_identifier};
use crate::base::threads::locked;
use crate::base::value::{Formula, Gap, Hole, Operation, Value};
use crate::eval::{FileContent, Files, content_hash};
use crate::input::config::join_dir;
use crate::input::plan::{Action, Plan, ResourceChange};

/// The arguments in which resources and provisioners name a file or a directory that they read, and those that hold a
/// command, in which any word may be a file. Stored digests rest on these lists and on how a command is split, so
/// neither is shared with the providers' tables, which grow with each release.
const PATHS: [&str; 6] = ["chart", "script", "scripts", "source", "source_dir", "source_file"];
const COMMANDS: [&str; 2] = ["command", "program"];

/// What stands before a path in the arguments of `aws` and `curl`.
const FILE_PREFIXES: [&str; 3] = ["file://", "fileb://", "@"];

/// Each word of a command is looked for in this many of the directories that it enters.
const MAX_DIRECTORIES: usize = 8;

/// How far the files on the disk can be taken for those that were planned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiskTrust {
    /// The directory that was planned is not at hand.
    Missing,
    Own,
    /// A file may have been edited since: the source there has been, or the other of two plans was made there too.
    InDoubt,
}

/// Gives only those files that are as they were when the plan was made.
pub struct PlannedFiles<'a> {
    files: Option<&'a dyn Files>,
    disk: DiskTrust,
    /// In Unix time.
    planned_at: Option<i64>,
    /// What stands for the content of each path that was asked about.
    contents: Mutex<HashMap<(Str, bool), Option<Value>>>,
}

impl<'a> PlannedFiles<'a> {
    pub fn new(files: Option<&'a dyn Files>, disk: DiskTrust, plan: &Plan) -> Self {
        let files = if disk == DiskTrust::Missing { None } else { files };
        PlannedFiles { files, disk, planned_at: plan.unix_time(), contents: Mutex::default() }
    }

    /// The content of the files that a change and its provisioners name, such as `./migrate.sh` in a command. Null if
    /// they name none.
    pub fn named_by(&self, change: &ResourceChange, provisioners: &Value) -> Value {
        let own = change.action.is_pending().then_some(&change.after);
        let mut found = Vec::new();
        for body in own.into_iter().chain(provisioners.children().flat_map(Value::children)) {
            // Only a data source reads its `filename`. A resource may write it.
            let read = (change.action == Action::Read).then_some(&"filename");
            for name in PATHS.iter().chain(&COMMANDS).chain(read) {
                let Some(argument) = body.unmarked().get(name) else { continue };
                let is_command = COMMANDS.contains(name);
                let members = argument.unmarked().items().iter().chain([argument]);
                let text = members.map(known_text).collect::<Vec<_>>().join("\0");
                let separates = |c: char| c == '\0' || is_command && (c.is_whitespace() || "\"'<>|;=()&".contains(c));
                let words = Vec::from_iter(text.split(separates).filter(|word| !word.is_empty()));
                let dirs = if is_command { directories(body, &words) } else { Vec::new() };
                for (at, word) in words.iter().enumerate() {
                    // A directory that a command only enters is not read as a whole.
                    if is_command && at > 0 && words[at - 1] == "cd" {
                        continue;
                    }
                    let word = FILE_PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word);
                    let elsewhere = dirs.iter().filter(|_| !word.starts_with('/')).map(|dir| join_dir(dir, word));
                    let contents = [word.into()]
                        .into_iter()
                        .chain(elsewhere)
                        .filter_map(|path: Str| self.content(&path, is_command));
                    found.extend(contents.map(|content| content.marked(argument.deep_mark())));
                }
            }
        }
        if found.is_empty() { Value::NULL } else { Value::tuple(found) }
    }

    /// None if the word names no file or directory.
    fn content(&self, word: &str, is_command: bool) -> Option<Value> {
        let path = join_dir(word, "");
        // The root module and what lies around it also hold the state and the plan.
        if word.starts_with('/') || word.contains(':') || path.split('/').all(|part| matches!(part, "" | "." | "..")) {
            return None;
        }
        let unread = || Value::from(Gap::Unevaluated("a file".into()));
        let Some(files) = self.files else {
            let has_extension = word.rsplit_once('.').is_some_and(|(_, end)| end.len() <= 4 && is_identifier(end));
            return (has_extension || word.starts_with("./") || word.starts_with("../")).then(unread);
        };
        let read = |(path, _): &(Str, bool)| {
            let of_file = |path: &str| content_hash(self, path, ".").unwrap_or_else(unread);
            let of_files = |dir: &str, pattern: &str| {
                let Some(names) = self.list(dir, pattern, ".") else { return unread() };
                Value::object(names.iter().map(|name| (Str::from(name), of_file(&join_dir(dir, name)))))
            };
            if is_command && let Some((dir, pattern)) = path.rsplit_once('/').filter(|(_, name)| name.contains('*')) {
                return files.modified(dir, ".").map(|_| of_files(dir, pattern));
            }
            files.modified(path, ".")?;
            Some(if files.sha256(path, ".").is_some() { of_file(path) } else { of_files(path, "**") })
        };
        locked(&self.contents).entry((path, is_command)).or_insert_with_key(read).clone()
    }

    /// The files, if the one at `path` is as it was when the plan was made.
    fn if_as_planned(&self, path: &str, module_dir: &str) -> Option<&'a dyn Files> {
        let files = self.files?;
        (self.disk == DiskTrust::Own || files.modified(path, module_dir)? < self.planned_at?).then_some(files)
    }
}

/// The text of a string, with a NUL for each part of it that is not known. A path starts from the root module, even if
/// `path.cwd` or `abspath()` makes it absolute.
fn known_text(value: &Value) -> String {
    let of_part = |mut part: &Value| {
        while let Some(Formula { operation, operands }) = part.formula()
            && let [operand] = &**operands
            && (matches!(operation, Operation::Convert(_))
                || matches!(operation, Operation::Function(name) if name == "abspath"))
        {
            part = operand;
        }
        match part.as_hole() {
            Some(Hole::Gap(Gap::External(name))) if name == "path.cwd" => ".".into(),
            _ => part.unmarked().as_str().map_or("\0", |text| text).to_owned(),
        }
    };
    match value.as_hole() {
        Some(Hole::Template(parts)) => parts.iter().map(of_part).collect(),
        _ => of_part(value),
    }
}

/// Where else a command may run: in its `working_dir`, or where a `cd` in it leads.
fn directories(body: &Value, words: &[&str]) -> Vec<Str> {
    let start = body.unmarked().field("working_dir").unmarked().as_str();
    let entered = words.windows(2).filter(|pair| pair[0] == "cd").take(MAX_DIRECTORIES);
    let entered = entered.map(|pair| join_dir(start.map_or(".", |dir| dir), pair[1]));
    start.cloned().into_iter().chain(entered).collect()
}

impl Files for PlannedFiles<'_> {
    fn read(&self, path: &str, module_dir: &str) -> Option<FileContent> {
        self.if_as_planned(path, module_dir)?.read(path, module_dir)
    }

    fn sha256(&self, path: &str, module_dir: &str) -> Option<[u8; 32]> {
        self.if_as_planned(path, module_dir)?.sha256(path, module_dir)
    }

    fn is_stored_encrypted(&self, path: &str) -> bool {
        self.files.is_some_and(|files| files.is_stored_encrypted(path))
    }

    /// The time of `dir` shows that a file came or went in it, but not in a directory below it.
    fn list(&self, dir: &str, pattern: &str, module_dir: &str) -> Option<Vec<String>> {
        if self.disk != DiskTrust::Own && (pattern.contains('/') || pattern.contains("**")) {
            return None;
        }
        self.if_as_planned(dir, module_dir)?.list(dir, pattern, module_dir)
    }
}
