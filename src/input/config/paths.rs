//! Paths with forward slashes, worked out without a look at the disk.

use crate::base::address::Str;

/// Joins two slash-separated paths and resolves `.` and `..`, as Terraform does for `path.module`.
pub fn join_dir(parent: &str, relative: &str) -> Str {
    let root = if parent.starts_with('/') { "/" } else { "" };
    let mut parts: Vec<&str> = Vec::new();
    for part in parent.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            // Above the root is the root again.
            ".." if parts.pop_if(|last| *last != "..").is_some() || !root.is_empty() => {}
            _ => parts.push(part),
        }
    }
    if parts.is_empty() && root.is_empty() { ".".into() } else { format!("{root}{}", parts.join("/")).into() }
}

/// The relative path from one absolute directory to another path.
pub fn path_between(from: &str, to: &str) -> Str {
    let [from, to] = [from, to].map(|path| path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    join_dir(&"../".repeat(from.len() - shared), &to[shared..].join("/"))
}

pub fn is_local_source(source: &str) -> bool {
    source.starts_with("./") || source.starts_with("../")
}
