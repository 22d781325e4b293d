//! The Terragrunt unit that gives the root module its inputs, with any choice of its edits undone.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::files::{Patched, Versions};
use crate::base::address::Str;
use crate::base::compare::Formulas;
use crate::base::threads::locked;
use crate::base::value::Value;
use crate::eval::Files;
use crate::eval::terragrunt::{self, UNIT_FILES, Unit, UnitInputs, UnitTree};
use crate::input::config::edits::{EditId, FilePatch, Side, UndoneEdits};
use crate::input::config::hcl::{Fault, RawBody, module_files};
use crate::input::config::{join_dir, path_between};

/// Where a unit stands. All paths are absolute.
#[derive(Clone)]
pub struct UnitPlace {
    pub dir: Str,
    /// The root module's directory, or the unit's if Terragrunt downloads the module.
    pub root: Str,
    pub is_downloaded: bool,
    pub repository: Option<Str>,
}

pub struct EditedUnit {
    pub place: UnitPlace,
    pub head: Unit,
    /// By path from the root. Their edits are found as they are read.
    files: Mutex<BTreeMap<Str, EditedFile>>,
}

struct EditedFile {
    /// Whether the base has it, and the head.
    exists: [bool; 2],
    patch: Result<FilePatch, (Side, Fault)>,
}

struct UnitVersion<'a> {
    unit: &'a EditedUnit,
    files: Patched<'a>,
}

impl EditedUnit {
    pub fn new(place: &UnitPlace, versions: &Versions) -> EditedUnit {
        let mut unit = EditedUnit { place: place.clone(), head: Unit::default(), files: Mutex::default() };
        unit.head = unit.with(&UndoneEdits::default(), versions);
        unit
    }

    /// Its directory, from the root.
    pub fn dir(&self) -> Str {
        path_between(&self.place.root, &self.place.dir)
    }

    pub fn with(&self, undone: &UndoneEdits, versions: &Versions) -> Unit {
        let version = UnitVersion { unit: self, files: Patched { versions, undone } };
        terragrunt::unit(&version, &self.place.dir, &terragrunt::unseen_outputs).unwrap_or_default()
    }

    /// What `now` gives a variable. Where that is what the head gives, it is the planned value.
    pub fn input(&self, now: &Unit, name: &str, planned: &Value) -> Option<Value> {
        let [head, now] =
            [&self.head, now].map(|unit| unit.inputs.known.get(name).map(|it| UnitInputs::as_planned(it, planned)));
        Some(Formulas::default().overlay(planned, &head.unwrap_or_default(), &now?))
    }

    /// The edits that we cannot see the effect of: those of the module's `source`, of generated files and the like.
    pub fn opaque_edits(&self, versions: &Versions) -> Vec<EditId> {
        let fingerprint = |unit: &Unit| {
            let unread = Value::tuple(unit.inputs.unread.iter().cloned());
            Formulas::default().of(&Value::tuple([unit.source.clone(), unit.settings.clone(), unread])).hash
        };
        let head = fingerprint(&self.head);
        if fingerprint(&self.with(&UndoneEdits::all(), versions)) == head {
            return Vec::new();
        }
        let all: Vec<EditId> = (0..locked(&versions.edits).all.len()).map(EditId).collect();
        let is_needed = |edit: &EditId| {
            fingerprint(&self.with(&UndoneEdits { others: false, exceptions: [*edit].into_iter().collect() }, versions))
                != head
        };
        let needed: Vec<EditId> = all.iter().copied().filter(is_needed).collect();
        if needed.is_empty() { all } else { needed }
    }

    /// Why the two versions cannot be compared.
    pub fn problems(&self, versions: &Versions) -> Vec<String> {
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

    fn compare(&self, path: &Str, versions: &Versions) -> EditedFile {
        let contents = versions.both(path, &join_dir(path, ".."));
        let [base, head] =
            contents.each_ref().map(|bytes| encoding_rs::UTF_8.decode(bytes.as_deref().unwrap_or_default()).0);
        let edits = &mut *locked(&versions.edits);
        let patch = FilePatch::whole(path, [&base, &head], edits);
        // What a shared file sets is for other units too, so it is no surprise if it changes nothing here.
        let is_own = UNIT_FILES.iter().any(|name| *path == join_dir(&self.dir(), name));
        for edit in patch.iter().flat_map(FilePatch::edits) {
            let edit = &mut edits.all[edit.0];
            edit.is_quiet |= !is_own || !edit.name.starts_with("inputs");
        }
        EditedFile { exists: contents.each_ref().map(Option::is_some), patch }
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
                let [in_base, in_head] = file.exists;
                let exists = in_head || in_base && patch.edits().any(|edit| undone.has(edit));
                exists.then(|| Ok(Arc::new(patch.section(undone))))
            }
            Err((_, fault)) => Some(Err(fault.clone())),
        }
    }
}
