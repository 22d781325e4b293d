//! Evaluates the Terragrunt unit that gives the root module its inputs, with any choice of its edits undone.
//!
//! An edit of `inputs` alters a variable, which trials follow. What an edit of `source` or `generate` does cannot be
//! followed, so it counts like a new version of the root module.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock};

use super::file_versions::{EditedFiles, TrialFiles};
use crate::base::address::Str;
use crate::base::compare::Formulas;
use crate::base::threads::locked;
use crate::base::value::Value;
use crate::eval::Files;
use crate::eval::terragrunt::{self, STACK_FILE, StackFileVersions, UNIT_FILES, Unit, UnitInputs, UnitPlace, UnitTree};
use crate::input::config::edits::{EditId, FilePatch, Side, UndoneEdits};
use crate::input::config::hcl::{Fault, RawBody, module_files};
use crate::input::config::{join_dir, path_between};

pub struct EditedUnit {
    place: UnitPlace,
    pub head: Unit,
    /// The only `unit` and `stack` blocks that are compared. A stack file has one for every unit, so for each unit to compare
    /// them all would take quadratic time.
    stack_blocks: OnceLock<BTreeSet<Str>>,
    /// Terragrunt's files, by their path from the root module. Each is compared when it is first read.
    files: Mutex<BTreeMap<Str, EditedFile>>,
}

struct EditedFile {
    is_in_base: bool,
    is_in_head: bool,
    patch: Result<FilePatch, (Side, Fault)>,
}

/// The unit's files as one trial has them.
struct UnitVersion<'a> {
    unit: &'a EditedUnit,
    files: TrialFiles<'a>,
}

impl EditedUnit {
    pub fn new(place: &UnitPlace, versions: &EditedFiles) -> EditedUnit {
        let (head, stack_blocks, files) = Default::default();
        let mut unit = EditedUnit { place: place.clone(), head, stack_blocks, files };
        unit.head = unit.evaluate(&UndoneEdits::default(), versions);
        unit
    }

    /// Its directory, from the root module.
    pub fn dir(&self) -> Str {
        path_between(&self.place.root, &self.place.dir)
    }

    pub fn evaluate(&self, undone: &UndoneEdits, versions: &EditedFiles) -> Unit {
        let version = UnitVersion { unit: self, files: TrialFiles { versions, undone } };
        terragrunt::unit(&version, &self.place.dir, &terragrunt::unseen_outputs).unwrap_or_default()
    }

    /// What the unit gives a variable in one trial. The parts that are the same as in the head are taken from the plan,
    /// which knows the outputs of other units.
    pub fn input(&self, trial_unit: &Unit, name: &str, planned: &Value) -> Option<Value> {
        let [head, trial_unit] = [&self.head, trial_unit]
            .map(|unit| unit.inputs.known.get(name).map(|it| UnitInputs::as_planned(it, planned)));
        Some(Formulas::default().overlay(planned, &head.unwrap_or_default(), &trial_unit?))
    }

    /// The edits of the module's `source`, of generated files, and of inputs that we cannot evaluate.
    pub fn edits_besides_inputs(&self, versions: &EditedFiles) -> Vec<EditId> {
        // No trial shows what an edit does to an input that fails for us.
        if self.head.inputs.has_failure() {
            return versions.edit_ids();
        }
        let fingerprint = |unit: &Unit| {
            let unread = Value::tuple(unit.inputs.unread.iter().cloned());
            Formulas::default().of(&Value::tuple([unit.source.clone(), unit.settings.clone(), unread])).hash
        };
        let head = fingerprint(&self.head);
        if fingerprint(&self.evaluate(&UndoneEdits::all(), versions)) == head {
            return Vec::new();
        }
        let all = versions.edit_ids();
        let is_needed = |edit: &EditId| {
            fingerprint(
                &self.evaluate(&UndoneEdits { others: false, exceptions: [*edit].into_iter().collect() }, versions),
            ) != head
        };
        let needed: Vec<EditId> = all.iter().copied().filter(is_needed).collect();
        // If no single edit makes the difference, any may have a part in it.
        if needed.is_empty() { all } else { needed }
    }

    /// Why the two versions cannot be compared.
    pub fn problems(&self, versions: &EditedFiles) -> Vec<String> {
        let mut problems = self.head.problems.clone();
        let files = locked(&self.files);
        let faults = files.values().filter_map(|file| file.patch.as_ref().err());
        problems.extend(faults.filter(|(side, _)| *side == Side::Base).map(|(_, fault)| format!("its {fault}")));
        let dir = self.dir();
        if !self.head.source.is_null() {
            let names = [versions.base, versions.head].map(|files| files.list(&dir, "*", &dir).unwrap_or_default());
            let copied = module_files(names.concat(), true).into_iter().map(|name| join_dir(&dir, &name));
            let edited = copied.filter(|path| matches!(versions.both(path, &dir), [base, head] if base != head));
            problems.extend(edited.map(|path| format!("{path} is edited, which Terragrunt copies into the module")));
        }
        problems
    }

    fn compare(&self, path: &Str, versions: &EditedFiles) -> EditedFile {
        let decode = |bytes: Vec<u8>| encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        let texts = || versions.both(path, &join_dir(path, "..")).map(|bytes| bytes.map(decode));
        let ([is_in_base, is_in_head], patch) = if path.rsplit('/').next() == Some(STACK_FILE) {
            let files = self.place.base_stack_files.versions(&self.place.root, path, texts);
            (files.each_ref().map(Option::is_some), self.compare_own_blocks(path, &files, versions))
        } else {
            let texts = texts();
            let both = texts.each_ref().map(|text| text.as_deref().unwrap_or_default());
            (texts.each_ref().map(Option::is_some), FilePatch::whole(path, both, &mut versions.edits()))
        };
        let edits = &mut *versions.edits();
        // What a shared file sets is for other units too, so it is not listed if it changes nothing here.
        let is_own = UNIT_FILES.iter().any(|name| *path == join_dir(&self.dir(), name));
        for edit in patch.iter().flat_map(FilePatch::edits) {
            let edit = &mut edits.all[edit.0];
            edit.is_quiet |= !is_own || !edit.name.starts_with("inputs");
        }
        EditedFile { is_in_base, is_in_head, patch }
    }

    fn compare_own_blocks(
        &self,
        path: &Str,
        [base, head]: &StackFileVersions,
        versions: &EditedFiles,
    ) -> Result<FilePatch, (Side, Fault)> {
        let units = || terragrunt::in_base_and_head(&self.place, [versions.base, versions.head]);
        let names = self.stack_blocks.get_or_init(|| units().into_iter().flat_map(|unit| unit.stack_blocks).collect());
        let [base, head] = [(Side::Base, base), (Side::Head, head)].map(|(side, file)| match file {
            Some(Ok(file)) => Ok(file.excerpt(names)),
            Some(Err(fault)) => Err((side, fault.clone())),
            None => Ok(Default::default()),
        });
        // A file that parses in neither version is the head's problem.
        let head = head?;
        Ok(FilePatch::of_excerpts(path, [base?, head], &mut versions.edits()))
    }
}

impl UnitTree for UnitVersion<'_> {
    fn files(&self) -> &dyn Files {
        &self.files
    }

    fn root(&self) -> &str {
        &self.unit.place.root
    }

    fn repository(&self) -> Option<&Str> {
        self.unit.place.repository.as_ref()
    }

    fn section(&self, path: &Str) -> Option<Result<Arc<RawBody>, Fault>> {
        let (mut files, undone) = (locked(&self.unit.files), self.files.undone);
        let file = files.entry(path.clone()).or_insert_with_key(|path| self.unit.compare(path, self.files.versions));
        match &file.patch {
            Ok(patch) => {
                let exists = file.is_in_head || file.is_in_base && patch.edits().any(|edit| undone.has(edit));
                exists.then(|| Ok(Arc::new(patch.section(undone))))
            }
            Err((_, fault)) => Some(Err(fault.clone())),
        }
    }
}
