//! Seeded choices and scratch copies, for the tests that vary a recorded case.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// SplitMix64: a seed gives the same choices on every platform and with every version of a dependency.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }
}

/// A copy of a configuration that a test may edit.
pub struct Scratch {
    pub dir: TempDir,
    /// Sorted.
    pub files: Vec<PathBuf>,
}

impl Scratch {
    pub fn of(config: &Path) -> Scratch {
        let dir = tempfile::tempdir().unwrap();
        let mut files = copy(config, dir.path());
        files.sort();
        Scratch { dir, files }
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.dir.path().join(file)).unwrap();
        assert!(text.contains(old), "{old} in {file}");
        fs::write(self.dir.path().join(file), text.replacen(old, new, 1)).unwrap();
    }
}

/// Copies a file or a directory, and returns the new files.
pub fn copy(from: &Path, to: &Path) -> Vec<PathBuf> {
    if !from.is_dir() {
        fs::copy(from, to).unwrap();
        return vec![to.into()];
    }
    fs::create_dir_all(to).unwrap();
    from.read_dir().unwrap().flatten().flat_map(|entry| copy(&entry.path(), &to.join(entry.file_name()))).collect()
}

/// Copies the source of a recorded case to `head`, and its previous version to `base`. Returns the files of each.
pub fn copy_versions(case: &Path, head: &Path, base: &Path) -> [Vec<PathBuf>; 2] {
    let mut files = [head, base].map(|to| copy(&case.join("config"), to));
    if case.join("before").is_dir() {
        copy(&case.join("before"), base);
    }
    files.iter_mut().for_each(|files| files.sort());
    files
}
