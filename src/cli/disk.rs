//! Reads source code from a directory, within limits: its modules, and the files that they name.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::limits::MAX_CODE_BYTES;
use super::read::{read_file, text};
use crate::config::hcl::{self, FaultKind};
use crate::config::matching::{Installed, Tree};
use crate::eval::Files;

/// A root module's directory.
pub struct Directory<'a> {
    root: &'a Path,
    installed: HashMap<String, Installed>,
    /// Whether `.tofu` files count.
    tofu: bool,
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
        Directory { root, installed: records.map(|record| (record.key.clone(), record)).collect(), tofu }
    }
}

impl Tree for Directory<'_> {
    fn installed(&self, key: &str) -> Option<&Installed> {
        self.installed.get(key)
    }

    fn files(&mut self, _key: &str, dir: &str) -> Vec<hcl::File> {
        let dir = self.root.join(dir);
        let entries = dir.read_dir().into_iter().flatten().flatten();
        let names = hcl::module_files(entries.filter_map(|entry| entry.file_name().into_string().ok()), self.tofu);
        let files = names.into_iter().filter(|name| !dir.join(name).is_dir());
        files.map(|name| hcl::File { text: read_code(&dir.join(&name)), name }).collect()
    }
}

/// What `file()` and `templatefile()` may read. The default reads nothing.
#[derive(Default)]
pub struct Templates {
    /// The root module and the repository around it, with links resolved.
    bounds: Option<(PathBuf, PathBuf)>,
}

impl Templates {
    pub fn new(root: &Path) -> Templates {
        let bounds = root.canonicalize().ok().map(|root| {
            let repository = root.ancestors().find(|dir| dir.join(".git").exists()).unwrap_or(&root).to_owned();
            (root, repository)
        });
        Templates { bounds }
    }
}

impl Files for Templates {
    fn read(&self, path: &str, module_dir: &str) -> Option<String> {
        let (root, repository) = self.bounds.as_ref()?;
        let file = root.join(path).canonicalize().ok()?;
        let within = file.strip_prefix(repository).ok();
        let within = within.or_else(|| file.strip_prefix(root.join(module_dir).canonicalize().ok()?).ok())?;
        // Git keeps credentials there.
        if within.iter().any(|part| part == ".git") {
            return None;
        }
        // Terraform takes these bytes as they are, with any byte order mark.
        String::from_utf8(read_regular(&file).ok()?).ok()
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

pub fn read_code(path: &Path) -> Result<String, FaultKind> {
    read_regular(path).map(|bytes| text(&bytes).into_owned())
}

fn read_regular(path: &Path) -> Result<Vec<u8>, FaultKind> {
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

#[cfg(all(test, unix))]
mod tests {
    use std::fs::{self, File};

    use super::*;

    #[test]
    fn templates_come_only_from_the_repository_or_the_module() {
        let dir = tempfile::tempdir().unwrap();
        for file in ["repo/.git/config", "repo/shared/a", "repo/stack/b", "module/c", "outside"] {
            let path = dir.path().join(file);
            fs::create_dir_all(parent(&path)).unwrap();
            fs::write(path, file).unwrap();
        }
        let root = dir.path().join("repo/stack");
        std::os::unix::fs::symlink("../../outside", root.join("link")).unwrap();
        File::create(root.join("huge")).unwrap().set_len(MAX_CODE_BYTES + 1).unwrap();
        fs::write(root.join("binary"), [0xff]).unwrap();

        let templates = Templates::new(&root);
        assert_eq!(templates.read("./b", ".").as_deref(), Some("repo/stack/b"));
        assert_eq!(templates.read("../shared/a", ".").as_deref(), Some("repo/shared/a"));
        assert_eq!(templates.read("../../module/c", "../../module").as_deref(), Some("module/c"));
        let absolute = dir.path().join("outside");
        for path in ["../../module/c", absolute.to_str().unwrap(), "link", "../.git/config", "huge", "binary", "."] {
            assert_eq!(templates.read(path, "."), None, "{path}");
        }
        assert_eq!(Templates::default().read("Cargo.toml", "."), None);
    }
}
