//! Asks `git` about the work tree, and reads the files of a commit. It writes nothing.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, OnceLock};

use foldhash::HashSet;

use super::limits::MAX_CODE_BYTES;
use super::read::glob;
use crate::base::address::Str;
use crate::eval::{FileContent, Files};
use crate::input::config::join_dir;

fn command(dir: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A file system monitor is a program that the repository's own settings name.
    command.args(["-c", "core.fsmonitor=false"]).args(arguments);
    command.current_dir(dir).stdin(Stdio::null()).stderr(Stdio::null());
    command
}

/// What it prints, without the last line end. None if it fails or cannot be run.
pub fn ask(dir: &Path, arguments: &[&str]) -> Option<String> {
    let output = command(dir, arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim_end_matches(['\r', '\n']).into())
}

pub fn commit_of(dir: &Path, revision: &str) -> Option<String> {
    ask(dir, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
}

type CatFile = (Child, ChildStdin, BufReader<ChildStdout>);

/// The files of one commit.
pub struct CommitFiles {
    id: String,
    dir: PathBuf,
    /// The root module's path from the top of the work tree.
    prefix: String,
    /// Started at the first read, so that many stacks do not hold a process each.
    reader: Mutex<Option<CatFile>>,
    /// From the top of the work tree. A directory ends in a slash.
    ignored: OnceLock<HashSet<String>>,
}

impl CommitFiles {
    pub fn new(dir: &Path, id: &str, prefix: &str) -> CommitFiles {
        let (reader, ignored) = Default::default();
        CommitFiles { id: id.into(), dir: dir.into(), prefix: prefix.into(), reader, ignored }
    }

    /// The files that the index of the work tree in `top` holds. They can only be read.
    pub fn index(top: &Path) -> CommitFiles {
        CommitFiles::new(top, ":0", "")
    }

    fn start(&self) -> Option<CatFile> {
        let mut command = command(&self.dir, &["cat-file", "--batch", "--follow-symlinks"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
        let (input, output) = (child.stdin.take()?, BufReader::new(child.stdout.take()?));
        Some((child, input, output))
    }

    /// The id and the content of what lies at a path from the root module, if it is of this kind.
    fn object(&self, path: &str, kind: &str) -> Option<(String, Vec<u8>)> {
        let whole = join_dir(&self.prefix, path);
        if path.starts_with('/') || whole.starts_with("..") || whole.contains(['\n', '\r']) {
            return None;
        }
        let mut reader = self.reader.lock().ok()?;
        *reader = reader.take().or_else(|| self.start());
        let (_, input, output) = reader.as_mut()?;
        writeln!(input, "{}:{}", self.id, if &*whole == "." { "" } else { &whole }).ok()?;
        let mut header = String::new();
        output.read_line(&mut header).ok()?;
        // It ends in the size of what follows, but for a path that is missing.
        let fields: Vec<&str> = header.split_whitespace().collect();
        let size: u64 = fields.last()?.parse().ok()?;
        let mut rest = output.take(size + 1);
        let mut bytes = Vec::new();
        rest.by_ref().take(size.min(MAX_CODE_BYTES)).read_to_end(&mut bytes).ok()?;
        std::io::copy(&mut rest, &mut std::io::sink()).ok()?;
        (fields.get(1) == Some(&kind) && size <= MAX_CODE_BYTES).then(|| (fields[0].into(), bytes))
    }
}

impl Files for CommitFiles {
    fn read(&self, path: &str, _: &str) -> Option<FileContent> {
        Some(FileContent { bytes: self.object(path, "blob")?.1, is_untracked: false })
    }

    fn list(&self, dir: &str, pattern: &str, _: &str) -> Option<Vec<String>> {
        let ((tree, _), glob) = (self.object(dir, "tree")?, glob(pattern)?);
        let depth = if pattern.contains("**") || pattern.contains('/') { "-r" } else { "-z" };
        let listing = ask(&self.dir, &["ls-tree", "--full-tree", "-z", depth, &tree])?;
        let entries = listing.split('\0').filter_map(|entry| entry.split_once('\t'));
        let files = entries.filter(|(about, name)| about.contains(" blob ") && glob.is_match(name));
        Some(files.map(|(_, name)| name.into()).collect())
    }

    fn is_as_in_index(&self, path: &str) -> bool {
        let staged = ask(&self.dir, &["--literal-pathspecs", "ls-files", "--stage", "--", path]).unwrap_or_default();
        self.object(path, "blob").is_some_and(|(id, _)| staged.contains(&id))
    }

    fn executables(&self, path: &str) -> Option<Vec<Str>> {
        let listing = ask(&self.dir, &["--literal-pathspecs", "ls-tree", "-r", "-z", &self.id, "--", path])?;
        let files = listing.split('\0').filter_map(|entry| entry.strip_prefix("100755 ")?.split_once('\t'));
        Some(files.map(|(_, name)| join_dir(name, "")).collect())
    }

    fn ignores(&self, path: &str) -> bool {
        let arguments =
            ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--full-name", ":/"];
        let list = || ask(&self.dir, &arguments).unwrap_or_default().split('\0').map(String::from).collect();
        let (ignored, path) = (self.ignored.get_or_init(list), join_dir(&self.prefix, path));
        ignored.contains(&*path) || path.match_indices('/').any(|(at, _)| ignored.contains(&path[..=at]))
    }
}

impl Drop for CommitFiles {
    fn drop(&mut self) {
        if let Ok(Some((child, ..))) = self.reader.get_mut() {
            // It only reads, so there is nothing to let it finish.
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
