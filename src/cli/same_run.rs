//! Finds the binary plan that plan JSON was made from, and adds what only that one holds.

use std::path::{Path, PathBuf};

use super::archive::Archive;
use super::limits::{MAX_NEIGHBOURS, max_record_bytes};
use super::{disk, read};
use crate::input::notice::Notice;
use crate::input::plan::{BinaryPlan, Plan};

/// Where the binary plan of one input may be.
pub struct BinaryPlanSearch<'a> {
    /// The input itself.
    pub own: Option<&'a Archive>,
    /// What `--source` names.
    pub named: Option<(&'a Path, &'a Archive)>,
    /// The input's name. None for stdin, whose binary plan may be in the current directory.
    pub file: Option<&'a Path>,
    pub looks_around: bool,
    pub json_bytes: usize,
}

impl BinaryPlanSearch<'_> {
    /// Adds to `plan` what its binary plan holds. Returns that binary plan, unless it is the input itself, and a notice if
    /// the one that `--source` names, or one with the JSON's name, comes from another run.
    pub fn complete(&self, plan: &mut Plan) -> (Option<Archive>, Option<Notice>) {
        if let Some(archive) = self.own {
            if let Some(record) = record(archive, self.json_bytes) {
                self.add(archive, &record, plan);
            }
            return (None, None);
        }
        let (mut found, mut stale) = (None, None);
        if let Some((path, archive)) = self.named {
            match self.add_if_same_run(archive, plan) {
                Some(true) => return (Some(archive.clone()), None),
                Some(false) => stale = Some(path.to_owned()),
                None => {}
            }
        }
        for (path, is_namesake) in self.neighbours(plan) {
            let Some(archive) = Archive::at(&path) else { continue };
            match self.add_if_same_run(&archive, plan) {
                Some(true) if is_namesake && self.named.is_none() => return (Some(archive), None),
                Some(true) => {
                    found = Some(archive);
                    break;
                }
                Some(false) if is_namesake => stale = stale.or(Some(path)),
                _ => {}
            }
        }
        (found, stale.map(|path| Notice::OtherRun { place: path.display().to_string() }))
    }

    /// Whether `archive` comes from the same run as `plan`. None if it cannot be read.
    fn add_if_same_run(&self, archive: &Archive, plan: &mut Plan) -> Option<bool> {
        let record = record(archive, self.json_bytes)?;
        let is_same = record.is_same_run(plan);
        if is_same {
            self.add(archive, &record, plan);
        }
        Some(is_same)
    }

    fn add(&self, archive: &Archive, record: &BinaryPlan, plan: &mut Plan) {
        (plan.options, plan.backend) = (Some(record.options()), record.backend());
        if plan.has_data_sources()
            && let Ok(state) = archive.entry("tfstate-prev", max_record_bytes(self.json_bytes))
        {
            plan.add_previous_reads(&read::text(&state));
        }
    }

    /// The files that may be it, and whether each is named like the JSON, as `a`, `a.out` and `a.tfplan` are like
    /// `a.json`. Those come first. Any other needs `plan` in its name, and is tried only if the JSON has a timestamp.
    fn neighbours(&self, plan: &Plan) -> Vec<(PathBuf, bool)> {
        if !self.looks_around {
            return Vec::new();
        }
        let stem = self.file.and_then(Path::file_stem);
        let entries = self.file.map_or(Path::new("."), disk::parent).read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| PathBuf::from(entry.file_name()));
        let candidates = names.filter(|name| name.extension().is_none_or(|it| it != "json")).filter_map(|name| {
            let is_namesake = stem.is_some_and(|stem| name == stem || name.file_stem() == Some(stem));
            let is_candidate = is_namesake || plan.timestamp.is_some() && name.to_string_lossy().contains("plan");
            is_candidate.then(|| (self.file.map_or_else(|| name.clone(), |it| it.with_file_name(&name)), is_namesake))
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
        candidates.truncate(MAX_NEIGHBOURS);
        candidates
    }
}

/// What a binary plan records of its run.
pub fn record(archive: &Archive, json_bytes: usize) -> Option<BinaryPlan> {
    BinaryPlan::parse(archive.entry("tfplan", max_record_bytes(json_bytes)).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::address::Instance;

    fn completed(case: &str, looks_around: bool) -> Plan {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(case).join("plan.json");
        let mut plan = crate::input::plan::decode(&std::fs::read_to_string(&file).unwrap()).unwrap();
        let search = BinaryPlanSearch { own: None, named: None, file: Some(&file), looks_around, json_bytes: 0 };
        assert_eq!(search.complete(&mut plan).1, None);
        plan
    }

    #[test]
    fn a_deferred_read_has_its_old_result_from_the_binary_plan_beside_the_json() {
        let plan = completed("aws-deferred-policy", true);
        let read = plan.changes.iter().find(|it| &*it.instance.resource.type_name == "aws_caller_identity").unwrap();
        assert!(read.after.field("account_id").has_hole());
        let account = plan.previous_read(&read.instance).unwrap().field("account_id");
        assert_eq!(account.as_str().map(|it| &**it), Some("123456789012"));
        assert!(plan.previous_read(&Instance::parse("data.aws_region.other").unwrap().0).is_none());
        assert!(completed("aws-deferred-policy", false).previous_reads.is_empty());
    }
}
