//! Finds the version of the rules that a change is compared with. The change itself must have no say in which that is.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::git;
use super::rules_tree::{RulesLookup, RulesTree};
use crate::gate::{self, RulesFile};

/// Where the branch that changes are merged into is looked for, if nothing names it. The likeliest comes first.
const DEFAULT_BRANCHES: [&str; 6] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
    "refs/heads/trunk",
];

pub struct BaseRules {
    pub name: String,
    pub file: RulesLookup,
    /// The change has left its rules alone, and the base has edited them since it branched off.
    pub is_newer: bool,
    /// Only a guess says that this is the base, and that there is a pull request at all.
    pub is_guess: bool,
    /// The change's file names another base than this one, and nothing else names any.
    pub is_overridden: bool,
}

impl BaseRules {
    pub fn new(name: &str, file: RulesLookup) -> BaseRules {
        BaseRules { name: name.into(), file, is_newer: false, is_guess: false, is_overridden: false }
    }
}

/// The commits of one repository. `git` is asked each thing once, however many stacks there are.
pub struct RulesHistory {
    top: PathBuf,
    answers: HashMap<String, Option<String>>,
    trees: HashMap<String, RulesTree>,
}

impl RulesHistory {
    pub fn new(top: &Path) -> RulesHistory {
        RulesHistory { top: top.into(), answers: HashMap::default(), trees: HashMap::default() }
    }

    /// The rules at the tip of `revision`, so that a branch cannot escape them by starting from an older commit.
    /// `own` is the change's file, and `paths` are where such a file may be.
    pub fn named(&mut self, revision: &str, paths: &[String], own: Option<&RulesFile>) -> Option<BaseRules> {
        let tip = self.commit(revision)?;
        let file = self.read(&tip, paths);
        let is_own = |file: &RulesLookup| file.as_ref().is_ok_and(|file| is_same(file.as_deref(), own));
        let is_newer =
            file.is_ok() && !is_own(&file) && self.fork_point(&tip).is_some_and(|id| is_own(&self.read(&id, paths)));
        let is_id = revision.len() >= 7 && revision.bytes().take(7).all(|byte| byte.is_ascii_hexdigit());
        let name = if is_id { tip.get(..7).unwrap_or(&tip) } else { short_name(revision) };
        Some(BaseRules { is_newer, ..BaseRules::new(name, file) })
    }

    /// Without a base from a flag or the CI system. The file's own `base` counts only if the default branch has it too.
    pub fn guessed(&mut self, paths: &[String], own: Option<&RulesFile>, is_pull_request: bool) -> Option<BaseRules> {
        let own_base = own.and_then(|file| file.base.as_deref());
        // A checkout may give a pull request's branch any name.
        let branch = self.default_branch().filter(|it| !is_pull_request || self.commit(it) != self.commit("HEAD"));
        let Some(branch) = branch else { return self.named(own_base.filter(|_| !is_pull_request)?, paths, own) };
        let base = if is_pull_request {
            self.named(branch, paths, own)?
        } else {
            let tip = self.commit(branch)?;
            let commit = self.fork_point(&tip).unwrap_or(tip);
            BaseRules { is_guess: true, ..BaseRules::new(short_name(branch), self.read(&commit, paths)) }
        };
        let agreed = base.file.as_ref().ok().and_then(Option::as_deref).and_then(|file| file.base.as_deref());
        match own_base {
            Some(name) if agreed == own_base => self.named(name, paths, own).or(Some(base)),
            Some(name) => Some(BaseRules { is_overridden: self.commit(name) != self.commit(branch), ..base }),
            None => Some(base),
        }
    }

    pub fn tracks(&mut self, path: &str) -> bool {
        self.ask(&["--literal-pathspecs", "ls-files", "--error-unmatch", "--", path]).is_some()
    }

    fn default_branch(&mut self) -> Option<&'static str> {
        let listed = self.ask(&[&["for-each-ref", "--format=%(refname)"][..], &DEFAULT_BRANCHES].concat())?;
        DEFAULT_BRANCHES.into_iter().find(|branch| listed.lines().any(|line| line == *branch))
    }

    fn commit(&mut self, revision: &str) -> Option<String> {
        self.answers.entry(revision.into()).or_insert_with(|| git::commit_of(&self.top, revision)).clone()
    }

    fn fork_point(&mut self, commit: &str) -> Option<String> {
        self.ask(&["merge-base", commit, "HEAD"])
    }

    fn ask(&mut self, arguments: &[&str]) -> Option<String> {
        self.answers.entry(arguments.join("\0")).or_insert_with(|| git::ask(&self.top, arguments)).clone()
    }

    fn read(&mut self, commit: &str, paths: &[String]) -> RulesLookup {
        self.trees.entry(commit.into()).or_insert_with(|| RulesTree::new(&self.top, Some(commit))).nearest(paths)
    }
}

pub fn is_same(old: Option<&RulesFile>, new: Option<&RulesFile>) -> bool {
    match (old, new) {
        (Some(old), Some(new)) => old.name == new.name && gate::differences(old, new, &[]).is_empty(),
        (old, new) => old.is_none() && new.is_none(),
    }
}

fn short_name(revision: &str) -> &str {
    revision.trim_start_matches("refs/remotes/").trim_start_matches("refs/heads/")
}
