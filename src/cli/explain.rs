//! Takes one plan from where it was read to its analysis: finds its source, its binary plan and its base.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::archive::Archive;
use super::args::PlanArgs;
use super::documents::{self, Documents};
use super::error::{Error, InputFault};
use super::progress::Progress;
use super::read::text;
use super::rules::{RulesFinder, RulesUse};
use super::same_run::BinaryPlanSearch;
use super::site::Site;
use super::source_code::{self, SourcePlace};
use super::templates::Templates;
use super::{base, disk, engine, private_variables};
use crate::base::threads::locked;
use crate::eval::terragrunt::KnownStackFiles;
use crate::explain::analysis::{Analysis, PlanSurroundings, analyse};
use crate::explain::blame::Base;
use crate::input::plan::Plan;

/// What all plans of a run are read with.
pub struct PlanReader<'a> {
    pub args: &'a PlanArgs,
    /// What `--source` names.
    pub named: Option<&'a SourcePlace>,
    /// Without `--base`, the first of these revisions that is at hand is the base.
    pub likely_bases: &'a [String],
    pub gates_stale_inputs: bool,
    pub keeps_text: bool,
    pub rules: RulesFinder<'a>,
    pub stack_files: Arc<KnownStackFiles>,
    /// The same for each base, by its commit, or by the tree that the directory after `--base` stands for.
    pub base_stack_files: Mutex<HashMap<String, Arc<KnownStackFiles>>>,
    pub progress: Progress,
    /// For stderr, once all plans are read.
    pub notices: Mutex<Vec<String>>,
}

/// Where one plan lies.
pub struct PlanLocation<'a> {
    /// None for stdin.
    pub file: Option<&'a Path>,
    pub json_bytes: usize,
    /// Where its source may be, the likeliest first.
    pub places: &'a [SourcePlace],
    pub site: Option<&'a Site>,
    /// It was found in a directory, so that a base and a file of variables are for many stacks.
    pub is_one_of_many: bool,
}

impl PlanReader<'_> {
    pub fn notice(&self, text: String) {
        locked(&self.notices).push(text);
    }

    pub fn site_at(&self, tree: &Path, path: &str) -> Option<Site> {
        Site::at(tree, path, &self.stack_files)
    }

    pub fn analyse(&self, mut plan: Plan, location: &PlanLocation) -> Result<Analysis, Error> {
        let (args, places) = (self.args, location.places);
        let own = places.iter().find(|place| matches!(place, SourcePlace::Archive { name: None, .. }));
        let search = BinaryPlanSearch {
            own: own.and_then(SourcePlace::archive),
            named: args.source.as_deref().zip(self.named.and_then(SourcePlace::archive)),
            file: location.file,
            looks_around: !args.no_source,
            json_bytes: location.json_bytes,
        };
        let (binary, stale) = search.complete(&mut plan);
        let mut source = match binary {
            _ if args.no_source => None,
            Some(archive) => {
                let unit_dir = location.site.and_then(|site| site.planned_dir(&archive));
                source_code::of_binary(&plan, archive, places, unit_dir)
            }
            None => source_code::find(&plan, places),
        };
        let mut unit = location.site.and_then(|site| site.unit.clone());
        // Terragrunt ran in a copy of the module, which is in no commit. So files are read from the original.
        if let (Some(site), Some(source)) = (location.site, &mut source)
            && unit.is_some()
            && source.dir.is_some()
        {
            (source.dir, source.files) = (Some(site.root.clone()), Box::new(Templates::new(&site.root)));
        }
        let dir = source.as_ref().and_then(|source| source.dir.clone());
        let is_in_tree = location.is_one_of_many || unit.is_some();
        let within = if is_in_tree { location.site.map(|site| &*site.root_in_tree) } else { None };
        let (base, var_files) = match dir {
            Some(dir) => {
                let is_its = |file: &&PathBuf| !location.is_one_of_many || dir.join(file).is_file() || file.is_file();
                let files: Vec<PathBuf> = args.var_file.iter().filter(is_its).cloned().collect();
                (self.base(&dir, within, location.site)?, base::var_files(&files, &dir)?)
            }
            None => (args.base.as_ref().map(|_| base::absent()), Vec::new()),
        };
        let commit = base.as_ref().and_then(|base| base.repository.as_ref()?.base.clone());
        let tree = || location.site.filter(|_| args.base.is_some()).map(|site| site.tree.to_string());
        if let (Some(unit), Some(key)) = (&mut unit, commit.or_else(tree)) {
            unit.base_stack_files = locked(&self.base_stack_files).entry(key).or_default().clone();
        }
        if let Some(source) = &source {
            let inputs = location.site.and_then(|site| site.inputs.as_ref());
            plan.private_variables = private_variables::find(&plan, &*source.files, &var_files, inputs);
        }
        let mut analysis = analyse(plan, source, PlanSurroundings { base, var_files, unit });
        analysis.notices.extend(stale);
        self.progress.count_plan();
        Ok(analysis)
    }

    /// What `--base` names, or else the CI system, or else the rules file. A pull request can edit only the last.
    fn base(&self, dir: &Path, within: Option<&str>, site: Option<&Site>) -> Result<Option<Base>, Error> {
        if let Some(name) = &self.args.base {
            return base::named(name, dir, within).map(Some);
        }
        if self.args.no_explain || self.rules.usage == RulesUse::Masks {
            return Ok(None);
        }
        let rules = self.rules.of_stack(site.map_or(dir, |site| &site.dir))?;
        let of_file = rules.base_named();
        let likely = if of_file.is_some() { &self.rules.ci_bases } else { self.likely_bases };
        let base = likely.iter().find_map(|revision| base::revision(revision, dir).ok());
        let base = base.or_else(|| of_file.as_ref().and_then(|(name, from)| base::of_rules_file(name, from, dir)));
        match (&base, of_file) {
            (None, Some((name, _))) => self.notice(format!(
                "The base {name} of the rules file is not in this clone, so no edits are named. Fetch it, or pass --base."
            )),
            (None, None) if !likely.is_empty() => self.notice(
                "The pull request's base is not in this clone, so no edits are named. Fetch it, or pass --base.".into(),
            ),
            _ => {}
        }
        Ok(base)
    }

    /// The plan in a binary plan. It is read in the first of `dirs` in which `init` was run.
    pub fn show(&self, archive: &Archive, file: Option<&Path>, dirs: &[PathBuf]) -> Result<Documents, InputFault> {
        let workdir = dirs.iter().find(|dir| disk::data_dir(dir).is_dir()).or(dirs.iter().find(|dir| dir.is_dir()));
        let json = self.progress.showing(|| {
            engine::show(archive, file, self.args.engine.as_deref(), workdir.map_or(Path::new("."), |it| it))
        })?;
        documents::decode(&text(&json), self.keeps_text)
    }
}
