//! A binary plan: a zip archive that holds, among other things, the exact source code that was planned.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use zip::ZipArchive;

use super::error::InputFault;
use super::limits::{MAX_CODE_BYTES, MAX_ENTRIES, MAX_INFLATED_BYTES};
use super::read::{self, read_at_most, text};
use crate::input::config::hcl::{self, FaultKind};
use crate::input::config::join_dir;
use crate::input::config::matching::{Installed, SourceTree};
use crate::input::plan::Engine;

/// How much of an entry is read for what its first lines say.
const HEAD_BYTES: u64 = 200;

/// Cheap to clone.
#[derive(Clone)]
pub struct Archive {
    zip: ZipArchive<Cursor<Arc<[u8]>>>,
    /// The names of each module's files, by its key.
    modules: Arc<HashMap<String, Vec<String>>>,
    installed: Arc<HashMap<String, Installed>>,
}

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// Whether it is a binary plan. Of any other archive, only the table of contents is read.
pub fn is_plan_file(path: &Path) -> bool {
    let (Ok(mut file), mut start) = (File::open(path), [0; 4]) else { return false };
    file.read_exact(&mut start).is_ok()
        && is_zip(&start)
        && ZipArchive::new(file).is_ok_and(|zip| zip.index_for_name("tfplan").is_some())
}

impl Archive {
    pub fn open(bytes: Vec<u8>) -> Result<Archive, InputFault> {
        let mut zip = ZipArchive::new(Cursor::new(Arc::from(bytes))).or(Err(InputFault::BadArchive))?;
        if zip.len() > MAX_ENTRIES {
            return Err(InputFault::ArchiveTooLarge);
        }
        let mut modules: HashMap<String, Vec<String>> = HashMap::default();
        let mut inflated: u64 = 0;
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).or(Err(InputFault::BadArchive))?;
            inflated = inflated.saturating_add(entry.size());
            let name = text(entry.name_raw());
            if let Some((key, file)) = name.strip_prefix("tfconfig/m-").and_then(|rest| rest.split_once('/')) {
                modules.entry(key.into()).or_default().push(file.into());
            }
        }
        if inflated > MAX_INFLATED_BYTES {
            return Err(InputFault::ArchiveTooLarge);
        }
        zip.index_for_name("tfplan").ok_or(InputFault::BadArchive)?;
        let mut archive = Archive { zip, modules: modules.into(), installed: Arc::default() };
        let manifest = archive.read("tfconfig/modules.json").unwrap_or_default();
        let records: Vec<Installed> = serde_json::from_str(&manifest).unwrap_or_default();
        archive.installed = Arc::new(records.into_iter().map(|record| (record.key.clone(), record)).collect());
        Ok(archive)
    }

    /// The binary plan in a file that may be anything.
    pub fn at(path: &Path) -> Option<Archive> {
        // Opening a pipe would wait for a writer.
        if path.is_file() && is_plan_file(path) { Archive::open(read::bytes(Some(path)).ok()?).ok() } else { None }
    }

    /// The source files of the module in `dir`: each name, and its entry in the archive. None if no module is there.
    pub fn source_files(&self, dir: &str) -> Option<Vec<(String, String)>> {
        let dir = join_dir(dir, "");
        let key = &self.installed.values().find(|record| join_dir(&record.dir.replace('\\', "/"), "") == dir)?.key;
        Some(self.modules.get(key)?.iter().map(|name| (name.clone(), format!("tfconfig/m-{key}/{name}"))).collect())
    }

    pub fn bytes(&self) -> Arc<[u8]> {
        self.zip.clone().into_inner().into_inner()
    }

    /// The product that wrote it, which names itself at the top of the lock file.
    pub fn engine(&self) -> Engine {
        if self.head(".terraform.lock.hcl").contains("tofu init") { Engine::OpenTofu } else { Engine::Terraform }
    }

    /// The version that wrote it.
    pub fn version(&self) -> Option<String> {
        let head = self.head("tfstate");
        let version = head.split_once("\"terraform_version\"")?.1.split('"').nth(1)?;
        version.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c)).then(|| version.into())
    }

    fn head(&self, name: &str) -> String {
        let mut bytes = Vec::new();
        // Whatever could be read will do for a hint.
        let _ = self.zip.clone().by_name(name).map(|entry| entry.take(HEAD_BYTES).read_to_end(&mut bytes));
        text(&bytes).into_owned()
    }

    fn read(&self, name: &str) -> Result<String, FaultKind> {
        self.entry(name, MAX_CODE_BYTES).map(|bytes| text(&bytes).into_owned())
    }

    pub fn entry(&self, name: &str, max_bytes: u64) -> Result<Vec<u8>, FaultKind> {
        let mut zip = self.zip.clone();
        let entry = zip.by_name(name).or(Err(FaultKind::Unreadable))?;
        // Holding an entry to its declared size keeps the total within what `open` has checked.
        let size = entry.size();
        read_at_most(entry, size, size.min(max_bytes)).or(Err(FaultKind::Unreadable))?.ok_or(FaultKind::TooLarge)
    }
}

impl SourceTree for Archive {
    fn installed(&self, key: &str) -> Option<&Installed> {
        self.installed.get(key)
    }

    fn files(&mut self, key: &str, _dir: &str) -> Vec<hcl::SourceFile> {
        // It has only the files that were loaded, so a `.tofu` file here counts.
        let names = hcl::module_files(self.modules.get(key).cloned().unwrap_or_default(), true);
        let file = |name| hcl::SourceFile { text: self.read(&format!("tfconfig/m-{key}/{name}")), name };
        names.into_iter().map(file).collect()
    }
}
