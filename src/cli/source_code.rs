//! Finds a plan's source code among the places where it may be.

use std::path::{Path, PathBuf};

use super::archive::{self, Archive};
use super::disk::{self, Directory};
use super::error::InputFault;
use super::read;
use super::templates::Templates;
use crate::explain::analysis::SourceCode;
use crate::input::config::matching::{Mismatches, SourceTree, add_source};
use crate::input::config::{Module, from_plan};
use crate::input::plan::Plan;

#[derive(Clone)]
pub enum SourcePlace {
    /// One that is only a guess gets no notice if it turns out to be another plan's.
    Directory { path: PathBuf, is_guess: bool },
    /// It has no `name` if it is the input itself. `planned_dir` is the directory that was planned, for the
    /// templates that an archive lacks.
    Archive { archive: Archive, name: Option<String>, planned_dir: Option<PathBuf> },
}

impl SourcePlace {
    /// What `--source` names.
    pub fn named(path: &Path) -> Result<SourcePlace, InputFault> {
        if path.metadata()?.is_dir() {
            return Ok(SourcePlace::Directory { path: path.to_owned(), is_guess: false });
        }
        let bytes = if path.is_file() { read::bytes(Some(path))? } else { Vec::new() };
        let archive = if archive::is_zip(&bytes) { Archive::open(bytes)? } else { return Err(InputFault::NotSource) };
        let planned_dir = planned_dir(&archive, &disk::directories_near(Some(path)));
        Ok(SourcePlace::Archive { archive, name: Some(path.display().to_string()), planned_dir })
    }

    /// Where to look for the source code of the plan JSON in `file`, the likeliest first.
    pub fn near(file: Option<&Path>) -> Vec<SourcePlace> {
        disk::directories_near(file).into_iter().map(|path| SourcePlace::Directory { path, is_guess: true }).collect()
    }

    pub fn archive(&self) -> Option<&Archive> {
        if let SourcePlace::Archive { archive, .. } = self { Some(archive) } else { None }
    }

    fn directory(&self) -> Option<&Path> {
        match self {
            SourcePlace::Directory { path, .. } => Some(path),
            SourcePlace::Archive { planned_dir, .. } => planned_dir.as_deref(),
        }
    }

    fn add_to(&self, root: &mut Module, plan: &Plan) -> Mismatches {
        let tree: &mut dyn SourceTree = match self {
            SourcePlace::Directory { path, .. } => &mut Directory::as_planned(path, plan),
            SourcePlace::Archive { archive, .. } => &mut archive.clone(),
        };
        add_source(root, plan.version.as_deref(), tree)
    }
}

/// The source code in the place that matches `plan` best.
pub fn find(plan: &Plan, places: &[SourcePlace]) -> Option<SourceCode> {
    let mut matches = Vec::new();
    for place in places {
        let mut root = from_plan(&plan.configuration)?;
        let mismatches = place.add_to(&mut root, plan);
        let is_perfect = mismatches.count() == 0;
        if mismatches.is_related || !matches!(place, SourcePlace::Directory { is_guess: true, .. }) {
            matches.push((place, root, mismatches));
        }
        if is_perfect {
            break;
        }
    }
    let (place, root, mismatches) =
        matches.into_iter().min_by_key(|(_, root, it)| (!root.has_source_code, it.count()))?;
    let name = match place {
        SourcePlace::Directory { path, .. } => disk::describe(path),
        SourcePlace::Archive { name, .. } => name.clone().unwrap_or_else(|| "the binary plan".into()),
    };
    let dir = place.directory();
    Some(SourceCode {
        root,
        exact: matches!(place, SourcePlace::Archive { name: None, .. }) && mismatches.count() == 0,
        notice: mismatches.notice(&name),
        dir: dir.map(Path::to_owned),
        is_dir_edited: false,
        files: Box::new(dir.map(|dir| Templates::as_planned(dir, plan, place.archive())).unwrap_or_default()),
    })
}

/// The source code in the binary plan that `plan` was made from. `places` are where the files that it reads may be, even
/// if the source there has been edited since.
pub fn of_binary(
    plan: &Plan,
    archive: Archive,
    places: &[SourcePlace],
    unit_dir: Option<PathBuf>,
) -> Option<SourceCode> {
    let dirs: Vec<PathBuf> = places.iter().filter_map(SourcePlace::directory).map(Path::to_owned).collect();
    let unedited = planned_dir(&archive, &dirs).or(unit_dir);
    let is_dir_edited = unedited.is_none();
    let planned_dir = unedited.or_else(|| find(plan, places).filter(|found| found.root.has_source_code)?.dir);
    Some(SourceCode { is_dir_edited, ..find(plan, &[SourcePlace::Archive { archive, name: None, planned_dir }])? })
}

/// The first of `dirs` that still holds the root module of `archive`, letter for letter.
pub fn planned_dir(archive: &Archive, dirs: &[PathBuf]) -> Option<PathBuf> {
    let planned = archive.clone().files("", ".");
    let holds_it = |dir: &&PathBuf| planned.iter().all(|file| disk::read_code(&dir.join(&file.name)) == file.text);
    if planned.is_empty() { None } else { dirs.iter().find(holds_it).cloned() }
}
