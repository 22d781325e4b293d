//! Finds the `.tfplan-explain.toml` of each stack, and compares it with the base's.
//!
//! The same search is run in both versions. So a file that is edited, deleted or shadowed by a nearer one, a link that
//! leads to other rules than before, and a stack that moves away from its file all come out as a difference.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};
use regex::bytes::Regex;

use super::args::PlanArgs;
use super::disk;
use super::error::Error;
use super::read::has_unit_file;
use super::rules_base::{BaseRules, RulesHistory, is_same};
use super::rules_tree::{RulesPlace, RulesSearch, RulesTree, path_from, read_rules};
use crate::base::threads::locked;
use crate::gate::{self, Condition, RulesFile, RulesOfStack, RunRules};
use crate::input::config::path_between;
use crate::redact::sentence::Sentence;
use crate::redact::without_matches;
use crate::report::rules::{RuleDifference, RulesComparison, RulesEdit};
use crate::review::RunMember;

/// What a command takes from the file. Every command that reads a plan takes the masks.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum RulesUse {
    Masks,
    #[default]
    MasksAndBase,
    /// `is_posted` where the output is for a pull request, and `needs_base` with `--fail-on changed-rules`.
    Gates {
        is_posted: bool,
        needs_base: bool,
    },
}

pub struct RulesFinder<'a> {
    args: &'a PlanArgs,
    pub usage: RulesUse,
    /// The revisions that the CI system names as the pull request's base.
    pub ci_bases: Vec<String>,
    is_pull_request: bool,
    /// Whether a file that is not there is looked for in the default branch. On a laptop that is not worth running `git`.
    looks_for_deleted: bool,
    /// The directories that the command was run in or given.
    bounds: Vec<PathBuf>,
    /// By the top of each repository.
    trees: Mutex<HashMap<PathBuf, (RulesTree, RulesHistory)>>,
}

/// The rules of one stack.
pub struct FoundRules {
    place: RulesPlace,
    own: Option<Arc<RulesFile>>,
    base: Option<BaseRules>,
    /// `--config` names a file that no pull request can edit.
    is_out_of_reach: bool,
}

impl FoundRules {
    /// A branch that is only behind is judged by the rules that it will be merged with.
    fn in_force(&self) -> Option<&Arc<RulesFile>> {
        match &self.base {
            Some(BaseRules { is_newer: true, file: Ok(file), .. }) => file.as_ref(),
            _ => self.own.as_ref(),
        }
    }

    /// The file's `base`, and the directory from which it is a path if it is no revision.
    pub fn base_named(&self) -> Option<(&str, PathBuf)> {
        let file = self.in_force()?;
        Some((file.base.as_deref()?, disk::parent(&self.place.top.join(&file.name)).into()))
    }

    pub fn has_gate(&self, gate: Condition) -> bool {
        self.in_force().is_some_and(|file| file.fail_on.contains(&gate))
    }

    fn files(&self) -> impl Iterator<Item = &Arc<RulesFile>> {
        self.own.iter().chain(self.base.iter().flat_map(|base| base.file.iter().flatten()))
    }
}

impl<'a> RulesFinder<'a> {
    pub fn new(args: &'a PlanArgs, usage: RulesUse, ci_bases: Vec<String>) -> Self {
        let is_pull_request = !ci_bases.is_empty() || matches!(usage, RulesUse::Gates { is_posted: true, .. });
        let looks_for_deleted = is_pull_request
            || matches!(usage, RulesUse::Gates { needs_base: true, .. })
            || std::env::var_os("CI").is_some();
        let given = args.files.iter().chain(&args.source).cloned().chain(args.base.iter().map(PathBuf::from));
        let bounds = given.chain([".".into()]).filter_map(|dir| dir.canonicalize().ok()).collect();
        RulesFinder { args, usage, ci_bases, is_pull_request, looks_for_deleted, bounds, trees: Mutex::default() }
    }

    pub fn of_stack(&self, dir: &Path) -> Result<FoundRules, Error> {
        let (args, place) = (self.args, RulesPlace::of(dir, &self.bounds));
        let search = match &args.config {
            Some(file) => RulesSearch::At(path_in(&place.top, file)),
            None => RulesSearch::From(place.dir.clone()),
        };
        let mut trees = locked(&self.trees);
        let new = || (RulesTree::new(&place.top, None), RulesHistory::new(&place.top));
        let (on_disk, history) = trees.entry(place.top.clone()).or_insert_with(new);
        let own = match (&args.config, &search) {
            (Some(file), RulesSearch::At(path)) => on_disk.named(file, path.as_deref()),
            _ => on_disk.find(&search),
        };
        let own = own.map_err(Error::Rules)?;

        let revisions = if args.base.is_some() { args.base.as_slice() } else { &self.ci_bases };
        let revisions = if place.is_repository { revisions } else { &[] };
        // A revision comes before a directory, since a pull request can add a directory called `origin/main`.
        let mut base = revisions.iter().find_map(|revision| history.named(revision, &search, own.as_deref()));
        if let (None, Some(name)) = (&base, args.base.as_ref().filter(|name| Path::new(name).is_dir())) {
            base = self.in_directory(name, &place, own.as_deref());
        }
        if base.is_none() && place.is_repository && (own.is_some() || self.looks_for_deleted) {
            base = history.guessed(&search, own.as_deref(), self.is_pull_request);
        }
        let is_in_base = base.as_ref().is_some_and(|base| !matches!(base.file, Ok(None)));
        let is_out_of_reach =
            args.config.is_some() && !is_in_base && !search.paths().iter().any(|path| history.tracks(path));
        Ok(FoundRules { place, own, base: base.filter(|_| !is_out_of_reach), is_out_of_reach })
    }

    /// The rules of the same stack in the directory of `--base`. None if that holds too little of the repository to tell.
    fn in_directory(&self, name: &str, place: &RulesPlace, own: Option<&RulesFile>) -> Option<BaseRules> {
        let dir = place.top.join(&place.dir);
        let tree = self.args.source.as_deref().unwrap_or(Path::new(".")).canonicalize().ok();
        let twin = Path::new(name).join(tree.and_then(|tree| path_from(&tree, &dir)).unwrap_or_default());
        let twin = RulesPlace::of(twin.ancestors().find(|it| it.is_dir())?, &self.bounds);
        let found = RulesTree::new(&twin.top, None).find(&RulesSearch::From(twin.dir.clone()));
        let Some(own) = own else { return Some(BaseRules::new(name, found)) };
        let from_stack = path_between(&disk::absolute(&dir)?, &disk::absolute(&place.top.join(&own.name))?);
        // The two trees may have other tops, so the base's file goes by the name of the stack's own.
        let read = |file: PathBuf| file.is_file().then(|| read_rules(&file, &own.name)).transpose();
        let file = match found {
            _ if self.args.config.is_some() => read(twin.top.join(&twin.dir).join(&*from_stack)),
            Ok(Some(found)) => read(twin.top.join(&found.name)),
            Ok(None) if !twin.is_repository && from_stack.starts_with("..") => return None,
            other => other,
        };
        Some(BaseRules::new(name, file))
    }

    /// Where the search starts for a stack of these inputs.
    pub fn start(&self, member: &RunMember, files: &[PathBuf]) -> PathBuf {
        let source = self.args.source.clone().filter(|source| source.is_dir());
        if let Some(dir) = member.home.dir.as_deref().map(PathBuf::from).or(source) {
            return dir;
        }
        // Its source is not at hand, so the root module is the plan's own directory or the current one.
        let (here, label) = (Path::new("."), member.label.as_deref().unwrap_or_default());
        let plan = match files {
            [top] if top.is_dir() => top.join(label),
            [file] => file.clone(),
            _ => label.into(),
        };
        let beside = plan.ancestors().find(|dir| dir.is_dir()).unwrap_or(here);
        let is_stack = |dir: &&Path| has_unit_file(dir) || !disk::module_files(dir, true).is_empty();
        let has_rules = |dir: &&Path| {
            let place = RulesPlace::of(dir, &self.bounds);
            place.is_repository
                || !matches!(RulesTree::new(&place.top, None).find(&RulesSearch::From(place.dir)), Ok(None))
        };
        [beside, here].into_iter().find(is_stack).or(Some(beside).filter(has_rules)).unwrap_or(here).into()
    }

    /// What the files of these stacks come to.
    pub fn of_run(&self, stacks: &[FoundRules]) -> RunRules {
        let mut run = RunRules::default();
        // A mask of the base holds until its removal is merged, or a pull request could have a secret posted.
        let mut seen = HashSet::default();
        let masks = self.args.mask.iter().chain(stacks.iter().flat_map(FoundRules::files).flat_map(|it| &it.masks));
        run.masks = masks.filter(|mask| seen.insert(mask.as_str())).cloned().collect();
        let mut comparisons = Vec::new();
        for stack in stacks {
            run.stacks.push(RulesOfStack { file: stack.in_force().cloned(), dir: stack.place.dir.clone() });
            run.gates_drift |= stack.files().any(|file| file.fail_on.contains(&Condition::Drift));
            run.forbids_edits |= stack.files().any(|file| file.fail_on.contains(&Condition::ChangedRules));
            run.lacks_base |= stack.base.is_none() && !stack.is_out_of_reach;
            let comparison = self.compare(stack, &run.masks);
            if let (Some(base), Some(RulesComparison::Differs { differences, .. })) = (&stack.base, &comparison) {
                run.has_new_mask |= !base.is_guess && differences.contains(&RuleDifference::MaskAdded);
                run.has_new_base |= base.is_overridden;
            }
            if let Some(base) = stack.base.as_ref().filter(|base| base.is_newer) {
                let notice = Sentence::of("This branch is checked by the newer rules of ");
                run.notices.push(notice.code(without_matches(&base.name, &run.masks)).words("."));
                run.notices.dedup();
            }
            comparisons.extend(comparison.filter(|it| !comparisons.contains(it)));
        }
        run.edit = (!comparisons.is_empty()).then_some(RulesEdit(comparisons));
        run
    }

    fn compare(&self, stack: &FoundRules, masks: &[Regex]) -> Option<RulesComparison> {
        let (label, new) = (|text: &str| without_matches(text, masks), stack.own.as_deref());
        let Some(BaseRules { name, file, is_newer, .. }) = &stack.base else {
            let file = new.filter(|_| self.is_pull_request && !stack.is_out_of_reach)?;
            return Some(RulesComparison::NoBase { file: label(&file.name) });
        };
        let old = match file {
            Ok(old) => old.as_deref(),
            Err(reason) => return Some(RulesComparison::UnreadBase { base: label(name), reason: label(reason) }),
        };
        let none = RulesFile::default();
        (!is_newer && !is_same(old, new)).then(|| RulesComparison::Differs {
            base: label(name),
            old: old.map(|file| label(&file.name)),
            new: new.map(|file| label(&file.name)),
            differences: gate::differences(old.unwrap_or(&none), new.unwrap_or(&none), masks),
        })
    }
}

/// The path of `file` from `top`. Links are followed only if they must be, since a change can point one elsewhere.
fn path_in(top: &Path, file: &Path) -> Option<String> {
    let mut written = PathBuf::new();
    for part in Path::new(".").canonicalize().ok()?.join(file).components() {
        if part == Component::ParentDir {
            written.pop();
        } else {
            written.push(part);
        }
    }
    path_from(top, &written).or_else(|| path_from(top, &file.canonicalize().ok()?))
}
