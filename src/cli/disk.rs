//! Reads source code from a directory, within limits.

use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;

use super::limits::MAX_CODE_BYTES;
use super::plan_time::PlanTime;
use super::read::{read_file, text};
use crate::base::address::Str;
use crate::input::config::hcl::{self, FaultKind};
use crate::input::config::join_dir;
use crate::input::config::matching::{Installed, SourceTree};
use crate::input::plan::{Engine, Plan};

/// A root module's directory.
pub struct Directory<'a> {
    root: &'a Path,
    installed: HashMap<String, Installed>,
    /// Whether `.tofu` files count.
    tofu: bool,
    /// A file that was edited after this is not read.
    plan_time: Option<PlanTime>,
}

impl<'a> Directory<'a> {
    pub fn new(root: &'a Path, tofu: bool) -> Self {
        #[derive(serde::Deserialize)]
        struct Manifest {
            #[serde(rename = "Modules")]
            modules: Vec<Installed>,
        }
        let manifest = read_code(&data_dir(root).join("modules/modules.json")).ok();
        let manifest = manifest.and_then(|json| serde_json::from_str::<Manifest>(&json).ok());
        let records = manifest.into_iter().flat_map(|manifest| manifest.modules);
        let installed = records.map(|record| (record.key.clone(), record)).collect();
        Directory { root, installed, tofu, plan_time: None }
    }

    /// The files in `root` that are as they were when `plan` was made.
    pub fn as_planned(root: &'a Path, plan: &Plan) -> Self {
        let plan_time = PlanTime::in_directory(plan, root);
        Directory { plan_time, ..Directory::new(root, plan.engine == Engine::OpenTofu) }
    }

    fn read(&self, file: &Path) -> Result<String, FaultKind> {
        if self.plan_time.is_some_and(|time| time.is_before_edit_of(file)) {
            return Err(FaultKind::EditedSincePlan);
        }
        read_code(file)
    }
}

impl SourceTree for Directory<'_> {
    fn installed(&self, key: &str) -> Option<&Installed> {
        self.installed.get(key)
    }

    fn files(&mut self, _key: &str, dir: &str) -> Vec<hcl::SourceFile> {
        let dir = self.root.join(dir);
        let files = module_files(&dir, self.tofu).into_iter();
        files.map(|name| hcl::SourceFile { text: self.read(&dir.join(&name)), name }).collect()
    }
}

/// Where `terraform init` puts modules and providers for the root module in `root`.
pub fn data_dir(root: &Path) -> PathBuf {
    root.join(std::env::var_os("TF_DATA_DIR").filter(|dir| !dir.is_empty()).unwrap_or_else(|| ".terraform".into()))
}

/// The directory of `file`, and the current one if that is another.
pub fn directories_near(file: Option<&Path>) -> Vec<PathBuf> {
    let current = Path::new(".");
    let own = file.map(parent).filter(|dir| dir.canonicalize().ok() != current.canonicalize().ok());
    own.into_iter().chain([current]).map(Path::to_owned).collect()
}

pub fn parent(file: &Path) -> &Path {
    file.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// With links resolved, and with forward slashes from the top of its drive.
pub fn absolute(path: &Path) -> Option<Str> {
    let path = path.canonicalize().ok()?;
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    Some(join_dir("/", &names.map(|name| name.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")))
}

/// The names of the `.tf` and `.tofu` files in a directory.
pub fn module_files(dir: &Path, tofu: bool) -> Vec<String> {
    let entries = dir.read_dir().into_iter().flatten().flatten();
    let mut names = hcl::module_files(entries.filter_map(|entry| entry.file_name().into_string().ok()), tofu);
    names.retain(|name| !dir.join(name).is_dir());
    names
}

pub fn read_code(path: &Path) -> Result<String, FaultKind> {
    read_regular(path).map(|bytes| text(&bytes).into_owned())
}

pub fn read_regular(path: &Path) -> Result<Vec<u8>, FaultKind> {
    // Opening a pipe would wait for a writer.
    if !path.is_file() {
        return Err(FaultKind::Unreadable);
    }
    read_file(path, MAX_CODE_BYTES).or(Err(FaultKind::Unreadable))?.ok_or(FaultKind::TooLarge)
}

/// A directory's name in a message.
pub fn describe(dir: &Path) -> String {
    if dir == "." { "the current directory".into() } else { dir.display().to_string() }
}
