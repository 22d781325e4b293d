//! Finds a stack in the source tree: a root module, or a Terragrunt unit and the module that it names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::archive::Archive;
use super::disk::{self, absolute};
use super::limits::MAX_CACHE_DEPTH;
use super::read::has_unit_file;
use super::source_code::{self, SourcePlace};
use super::templates::Templates;
use crate::base::address::Str;
use crate::eval::terragrunt::{self, KnownStackFiles, TreeOnDisk, UnitInputs, UnitPlace};
use crate::explain::stacks::{Home, Tool};
use crate::input::config::matching::SourceTree;
use crate::input::config::{join_dir, path_between};

pub const TERRAGRUNT_CACHE: &str = ".terragrunt-cache";

pub struct Site {
    pub home: Home,
    pub dir: PathBuf,
    /// The root module's directory, or the unit's if Terragrunt downloads the module. Also its path from the tree.
    pub root: PathBuf,
    pub root_in_tree: Str,
    /// The absolute path of that tree, of which a directory after `--base` is the previous version.
    pub tree: Str,
    pub unit: Option<UnitPlace>,
    pub inputs: Option<UnitInputs>,
}

impl Site {
    /// The stack at a path in `tree`, if there is one.
    pub fn at(tree: &Path, path: &str, stack_files: &Arc<KnownStackFiles>) -> Option<Site> {
        let top = absolute(tree)?;
        let dir = join_dir(&top, path);
        let files = Templates::new(tree);
        let repository = files.repository().and_then(absolute);
        let disk = <TreeOnDisk>::new(Box::new(files), top.clone(), repository.clone()).sharing(stack_files);
        let unit = terragrunt::unit(&disk, &dir, &terragrunt::unseen_outputs);
        let inputs = unit.as_ref().map(|unit| unit.inputs.clone());
        let unit = unit.map(|unit| {
            let module = unit.module_dir(&dir);
            let is_downloaded = module.is_none();
            let (base_stack_files, head_stack_files) = (Arc::default(), stack_files.clone());
            let root = module.unwrap_or(dir.clone());
            UnitPlace { dir: dir.clone(), is_downloaded, root, repository, base_stack_files, head_stack_files }
        });
        let root_in_tree = path_between(&top, unit.as_ref().map_or(&dir, |unit| &unit.root));
        let on_disk = |path: &str| if path == "." { tree.to_owned() } else { tree.join(path) };
        let root = on_disk(&root_in_tree);
        let tool = if unit.is_some() { Tool::Terragrunt(Some(disk)) } else { Tool::Terraform };
        let is_stack = unit.is_some() || !disk::module_files(&root, true).is_empty();
        let home = Home { dir: Some(dir), tool };
        is_stack.then(|| Site { home, dir: on_disk(path), root, root_in_tree, tree: top, unit, inputs })
    }

    /// For a stack that was found in a folder of its own, which lies at `path` in a tree with other stacks.
    pub fn within(self, path: &str) -> Site {
        let tree = join_dir(&self.tree, &path_between(&join_dir("/", path), "/"));
        Site { root_in_tree: join_dir(path, &self.root_in_tree), tree, ..self }
    }

    /// Where its source code may be, if the binary plan is not at hand.
    pub fn places(&self, is_guess: bool) -> Vec<SourcePlace> {
        let own = SourcePlace::Directory { path: self.root.clone(), is_guess };
        let cached = || self.cached().map(|path| SourcePlace::Directory { path, is_guess: true });
        match &self.unit {
            None => vec![own],
            Some(unit) if unit.is_downloaded => cached().collect(),
            Some(_) => [own].into_iter().chain(cached()).collect(),
        }
    }

    /// Its root, if that holds what was planned. Terragrunt adds files of its own to a module.
    pub fn planned_dir(&self, archive: &Archive) -> Option<PathBuf> {
        let Some(unit) = &self.unit else { return source_code::planned_dir(archive, std::slice::from_ref(&self.root)) };
        let planned = archive.clone().files("", ".");
        let is_planned = |name: &String| {
            planned.iter().any(|file| file.name == *name && file.text == disk::read_code(&self.root.join(name)))
        };
        (unit.is_downloaded || disk::module_files(&self.root, false).iter().all(is_planned)).then(|| self.root.clone())
    }

    /// The directories in which `init` may have been run, the likeliest first.
    pub fn workdirs(&self) -> Vec<PathBuf> {
        self.cached().chain([self.dir.clone()]).collect()
    }

    /// The copies of the module that Terragrunt has run in.
    fn cached(&self) -> impl Iterator<Item = PathBuf> {
        let entries = WalkDir::new(self.dir.join(TERRAGRUNT_CACHE)).max_depth(MAX_CACHE_DEPTH).sort_by_file_name();
        let entries = entries.into_iter().filter_entry(|it| it.file_type().is_dir() && it.file_name() != ".terraform");
        entries.flatten().map(|entry| entry.into_path()).filter(|dir| has_unit_file(dir))
    }
}
