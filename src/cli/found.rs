//! Reads the plans of one folder. JSON and the binary plan that it was made from are one plan.

use std::path::{Path, PathBuf};

use super::archive::Archive;
use super::documents;
use super::error::InputFault;
use super::folders::{Folder, is_named_a_plan, own_name};
use super::read::{bytes, text};
use super::same_run::record;
use crate::input::plan::{BinaryPlan, Plan};

pub struct PlanFile {
    pub file: PathBuf,
    pub content: PlanFileContent,
}

pub enum PlanFileContent {
    /// With the length of its text, and its binary plan.
    Json(Box<Plan>, usize, Option<Archive>),
    Binary(Archive),
    Unreadable(InputFault),
}

struct Binary {
    file: PathBuf,
    archive: Archive,
    record: Option<BinaryPlan>,
    is_taken: bool,
}

pub fn plans(folder: &Folder, keeps_text: bool) -> Vec<PlanFile> {
    let mut found: Vec<PlanFile> = folder.texts.iter().flat_map(|file| in_text(file, keeps_text)).collect();
    let json_bytes =
        found.iter().map(|it| if let PlanFileContent::Json(_, bytes, _) = it.content { bytes } else { 0 }).sum();
    let mut binaries = Vec::new();
    for file in folder.binaries.iter().cloned() {
        match bytes(Some(&file)).and_then(Archive::open) {
            Ok(archive) => {
                binaries.push(Binary { file, record: record(&archive, json_bytes), archive, is_taken: false })
            }
            Err(fault) => found.push(PlanFile { file, content: PlanFileContent::Unreadable(fault) }),
        }
    }
    found.retain_mut(|one| pair(one, &mut binaries));
    let alone = binaries.into_iter().filter(|binary| !binary.is_taken);
    found
        .extend(alone.map(|Binary { file, archive, .. }| PlanFile { file, content: PlanFileContent::Binary(archive) }));
    found
}

/// Gives JSON its binary plan. False if the JSON is unreadable or older, and a binary plan of its name is used instead.
fn pair(found: &mut PlanFile, binaries: &mut [Binary]) -> bool {
    let is_namesake = |binary: &Binary| own_name(&binary.file) == own_name(&found.file);
    let PlanFileContent::Json(plan, _, own) = &mut found.content else { return !binaries.iter().any(is_namesake) };
    for binary in binaries.iter_mut().filter(|it| it.record.as_ref().is_some_and(|it| it.is_same_run(plan))) {
        // Plans of two workspaces that were made at once can look alike.
        if own.is_none() || is_namesake(binary) {
            *own = Some(binary.archive.clone());
        }
        binary.is_taken = true;
    }
    // Terragrunt leaves the last JSON in place when a later plan fails.
    let is_later = |binary: &Binary| binary.record.as_ref().is_some_and(|record| record.is_later_than(plan));
    for binary in binaries.iter_mut().filter(|binary| is_namesake(binary) && !binary.is_taken) {
        if is_later(binary) {
            return false;
        }
        binary.is_taken = true;
    }
    true
}

/// Nothing for JSON of another kind, unless its name says that it should be a plan.
fn in_text(file: &Path, keeps_text: bool) -> Vec<PlanFile> {
    let found = |content| PlanFile { file: file.into(), content };
    let unreadable = |fault| vec![found(PlanFileContent::Unreadable(fault))];
    let bytes = match bytes(Some(file)) {
        Ok(bytes) => bytes,
        Err(fault) => return unreadable(fault),
    };
    let text = text(&bytes);
    match documents::decode(&text, keeps_text) {
        Ok(all) => {
            all.plans.into_iter().map(|plan| found(PlanFileContent::Json(plan.into(), all.bytes, None))).collect()
        }
        Err(_) if bytes.starts_with(b"PK") => unreadable(InputFault::BadArchive),
        Err(fault) if is_named_a_plan(file) => unreadable(fault),
        Err(InputFault::Other(_)) if text.trim_start().starts_with(['{', '[', '/', '"']) => Vec::new(),
        Err(InputFault::Syntax { .. } | InputFault::TooDeep) if !text.contains("\"format_version\"") => Vec::new(),
        Err(fault) => unreadable(fault),
    }
}
