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

/// Whether a module's source names one version: by a `ref` that is a commit or like `v1.2.3`, or by such a `version`, as
/// Terragrunt's `tfr://` has.
pub fn is_pinned_source(source: &str) -> bool {
    let is_fixed = |name: &str| {
        let numbers = name.trim_start_matches('v').split('.').map(str::parse::<u32>);
        name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
            || numbers.collect::<Result<Vec<_>, _>>().is_ok_and(|all| all.len() == 3)
    };
    let mut parameters = source.split(['?', '&']).filter_map(|parameter| parameter.split_once('='));
    parameters.any(|(name, value)| matches!(name, "ref" | "version") && is_fixed(value))
}
