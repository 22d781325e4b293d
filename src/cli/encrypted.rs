//! Tells the files that are plain in the work tree and encrypted in Git, which its readers cannot read.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use foldhash::{HashMap, HashSet};

use super::disk::read_regular;
use super::git::{self, CommitFiles};
use crate::base::threads::locked;
use crate::eval::Files;

/// What SOPS, Ansible Vault, eyaml, ejson, dotenvx, GnuPG, age and OpenSSL leave in a file that they encrypt.
const SIGNS: [&str; 9] = [
    "ENC[AES256_GCM",
    "$ANSIBLE_VAULT;",
    "ENC[PKCS7",
    "EJ[1:",
    "=\"encrypted:",
    "-----BEGIN PGP MESSAGE-----",
    "-----BEGIN AGE ENCRYPTED FILE-----",
    "age-encryption.org/",
    "U2FsdGVk",
];

struct WorkTree {
    /// The files that pass through a filter, such as that of git-crypt. No filter is run to find them.
    filtered: HashSet<PathBuf>,
    index: CommitFiles,
    answers: HashMap<PathBuf, bool>,
}

/// `file` has its links resolved. A submodule answers for its own files.
pub fn is_stored_encrypted(file: &Path) -> bool {
    static TREES: LazyLock<Mutex<HashMap<PathBuf, WorkTree>>> = LazyLock::new(Mutex::default);
    let Some(top) = file.ancestors().find(|dir| dir.join(".git").exists()) else { return false };
    let Ok(path) = file.strip_prefix(top) else { return false };
    let mut trees = locked(&TREES);
    let WorkTree { filtered, index, answers } = trees.entry(top.into()).or_insert_with(|| {
        let listed =
            git::ask(top, &["ls-files", "-z", "--", ".", ":(exclude,attr:!filter)", ":(exclude,attr:-filter)"]);
        let filtered = listed.unwrap_or_default().split('\0').map(PathBuf::from).collect();
        WorkTree { filtered, index: CommitFiles::index(top), answers: HashMap::default() }
    });
    *answers.entry(path.into()).or_insert_with(|| {
        let stored = || index.read(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), ".");
        filtered.contains(path) || stored().is_some_and(|stored| was_decrypted(&stored.bytes, file))
    })
}

/// Whether a job has decrypted the file in place, as `sops -d -i` does.
fn was_decrypted(stored: &[u8], file: &Path) -> bool {
    let Ok(own) = read_regular(file) else { return false };
    match (str::from_utf8(stored), str::from_utf8(&own)) {
        _ if stored == own => false,
        (Ok(stored), Ok(own)) => SIGNS.iter().any(|sign| stored.matches(sign).count() > own.matches(sign).count()),
        (stored, _) => stored.is_err(),
    }
}
