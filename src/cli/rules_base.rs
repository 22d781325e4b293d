//! Finds the version of the rules that a change is compared with. The change itself must have no say in which that is.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::git;
use super::rules_tree::{RulesLookup, RulesSearch, RulesTree};
use crate::gate::{self, RulesFile};
use crate::input::config::join_dir;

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
    /// `own` is the change's file.
    pub fn named(&mut self, revision: &str, search: &RulesSearch, own: Option<&RulesFile>) -> Option<BaseRules> {
        let tip = self.commit(revision)?;
        let file = self.read(&tip, search);
        let is_own = |file: &RulesLookup| file.as_ref().is_ok_and(|file| is_same(file.as_deref(), own));
        let is_newer =
            file.is_ok() && !is_own(&file) && self.fork_point(&tip).is_some_and(|id| is_own(&self.read(&id, search)));
        let is_id = revision.len() >= 7 && revision.bytes().take(7).all(|byte| byte.is_ascii_hexdigit());
        let name = if is_id { tip.get(..7).unwrap_or(&tip) } else { short_name(revision) };
        Some(BaseRules { is_newer, ..BaseRules::new(name, file) })
    }

    /// Without a base from a flag or the CI system. The file's own `base` counts only if the default branch has it too.
    pub fn guessed(
        &mut self,
        search: &RulesSearch,
        own: Option<&RulesFile>,
        is_pull_request: bool,
    ) -> Option<BaseRules> {
        let own_base = own.and_then(|file| file.base.as_deref());
        // A checkout may give a pull request's branch any name.
        let branch = self.default_branch().filter(|it| !is_pull_request || self.commit(it) != self.commit("HEAD"));
        let Some(branch) = branch else { return self.named(own_base.filter(|_| !is_pull_request)?, search, own) };
        let base = if is_pull_request {
            self.named(branch, search, own)?
        } else {
            let tip = self.commit(branch)?;
            let commit = self.fork_point(&tip).unwrap_or(tip);
            BaseRules { is_guess: true, ..BaseRules::new(short_name(branch), self.read(&commit, search)) }
        };
        let agreed = base.file.as_ref().ok().and_then(Option::as_deref).and_then(|file| file.base.as_deref());
        match own_base {
            Some(name) if agreed == own_base => self.named(name, search, own).or(Some(base)),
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

    fn read(&mut self, commit: &str, search: &RulesSearch) -> RulesLookup {
        let moved = if let RulesSearch::From(dir) = search { self.former_dir(commit, dir) } else { None };
        let tree = self.trees.entry(commit.into()).or_insert_with(|| RulesTree::new(&self.top, Some(commit)));
        tree.find(moved.map(RulesSearch::From).as_ref().unwrap_or(search))
    }

    /// Where a stack was in `commit`, if its directory is new and Git sees that its source was moved there.
    fn former_dir(&mut self, commit: &str, dir: &str) -> Option<String> {
        let options = ["diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", commit, "HEAD", "--"];
        let listed = self.ask(&[&options[..], &["*.tf", "*.tofu", "*.tf.json", "*terragrunt.hcl"]].concat())?;
        let fields: Vec<&str> = listed.split('\0').collect();
        let [_, old, _] = fields.as_chunks().0.iter().find(|[_, _, new]| *join_dir(new, "..") == *dir)?;
        let is_new = dir != "." && self.ask(&["cat-file", "-e", &format!("{commit}:{dir}")]).is_none();
        is_new.then(|| join_dir(old, "..").to_string())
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
