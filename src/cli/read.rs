//! What all readers of files share: reading within a limit, decoding text, and matching names.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use super::error::InputFault;
use super::limits::MAX_INPUT_BYTES;
use crate::base::threads;
use crate::eval::terragrunt::UNIT_FILES;

pub fn has_unit_file(dir: &Path) -> bool {
    UNIT_FILES.iter().any(|name| dir.join(name).is_file())
}

/// All of a file or of stdin. A pipe is welcome here, as process substitution makes one.
pub fn bytes(file: Option<&Path>) -> Result<Vec<u8>, InputFault> {
    let bytes = match file {
        Some(path) if path.is_dir() => return Err(InputFault::Directory),
        Some(path) => read_into(threads::buffer, File::open(path)?, fs::metadata(path)?.len(), MAX_INPUT_BYTES)?,
        None => read_at_most(io::stdin().lock(), 0, MAX_INPUT_BYTES)?,
    };
    bytes.ok_or(InputFault::TooLarge)
}

/// UTF-8, or what a byte order mark says. Valid UTF-8 is not copied.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// None if the file is longer than `limit`.
pub fn read_file(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    read_at_most(File::open(path)?, fs::metadata(path)?.len(), limit)
}

/// None if there is more than `limit`. `expected` is a length that need not be true.
pub fn read_at_most(reader: impl Read, expected: u64, limit: u64) -> io::Result<Option<Vec<u8>>> {
    // Templates are read while a lock is held, so this must not wait for other threads.
    read_into(Vec::with_capacity, reader, expected, limit)
}

fn read_into(
    buffer: fn(usize) -> Vec<u8>,
    reader: impl Read,
    expected: u64,
    limit: u64,
) -> io::Result<Option<Vec<u8>>> {
    if expected > limit {
        return Ok(None);
    }
    let mut bytes = buffer(expected as usize);
    let length = reader.take(limit + 1).read_to_end(&mut bytes)?;
    Ok((length as u64 <= limit).then_some(bytes))
}

/// A pattern as `fileset` reads it. None if it leads out of its directory.
pub fn glob(pattern: &str) -> Option<GlobMatcher> {
    let pattern = Some(pattern.trim_start_matches("./")).filter(|it| !it.contains("..") && !it.starts_with('/'))?;
    Some(GlobBuilder::new(pattern).literal_separator(true).empty_alternates(true).build().ok()?.compile_matcher())
}
