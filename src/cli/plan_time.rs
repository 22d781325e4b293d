//! Tells which files were edited after a plan was made. Nothing in the plan shows such an edit if it changes only a
//! function or a template, and a preview from the edited file would be wrong.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use super::git;
use super::read::has_unit_file;
use crate::input::plan::Plan;

/// When a plan was made, in Unix time.
#[derive(Clone, Copy)]
pub struct PlanTime(i64);

impl PlanTime {
    /// None where the times of the files in `dir` say nothing. A directory that is younger than the plan is a copy or a
    /// new checkout, in which all files are younger. Terragrunt writes files anew for every command, also for `show`.
    pub fn in_directory(plan: &Plan, dir: &Path) -> Option<PlanTime> {
        let (planned, dir) = (plan.unix_time()?, dir.canonicalize().ok()?);
        let created = unix_time(dir.metadata().ok()?.created().ok()?)?;
        let is_terragrunt = has_unit_file(&dir) || dir.iter().any(|part| part == ".terragrunt-cache");
        (created <= planned && !is_terragrunt).then_some(PlanTime(planned))
    }

    pub fn is_before_edit_of(self, file: &Path) -> bool {
        let modified = file.metadata().ok().and_then(|found| unix_time(found.modified().ok()?));
        modified.is_some_and(|modified| modified > self.0) && !self.is_after_commit_of(file)
    }

    /// Checking out the commit that was planned elsewhere writes its files too.
    fn is_after_commit_of(self, file: &Path) -> bool {
        let ask = |arguments: &[&str]| git::ask(file.parent()?, arguments);
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let committed = ask(&["log", "-1", "--format=%ct"]).and_then(|time| time.parse::<i64>().ok());
        let [on_disk, in_commit] =
            [ask(&["hash-object", "--no-filters", "--", &name]), ask(&["rev-parse", &format!("HEAD:./{name}")])];
        committed.is_some_and(|committed| committed <= self.0) && on_disk.is_some() && on_disk == in_commit
    }
}

pub fn unix_time(time: SystemTime) -> Option<i64> {
    time.duration_since(UNIX_EPOCH).ok()?.as_secs().try_into().ok()
}
