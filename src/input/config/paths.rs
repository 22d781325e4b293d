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

/// No plan says which files `-var-file` named, so those near the root module are looked at. Each depth is listed by itself,
/// so that a folder with too many entries does not hide the files above it.
pub const NEARBY_VARIABLE_FILES: [&str; 3] =
    ["*.{tfvars,tfvars.json}", "*/*.{tfvars,tfvars.json}", "*/*/*.{tfvars,tfvars.json}"];

/// How surely the same `source` and `version` download the same module twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pin {
    /// A branch, or a range of versions.
    None,
    /// A `ref` like `v1.2.3`. Such a tag is seldom moved, but it can be.
    Tag,
    /// A commit, or a registry's exact version.
    Exact,
}

impl Pin {
    /// By the `ref` of a module's source, or by its `version`, as Terragrunt's `tfr://` has.
    pub fn of_source(source: &str) -> Pin {
        let of_parameter = |(name, value): (&str, &str)| {
            let numbers = value.trim_start_matches('v').split('.').map(str::parse::<u32>);
            let is_release = numbers.collect::<Result<Vec<_>, _>>().is_ok_and(|all| all.len() == 3);
            match name {
                "ref" | "version" if value.len() >= 7 && value.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                    Pin::Exact
                }
                "version" if is_release => Pin::Exact,
                "ref" if is_release => Pin::Tag,
                _ => Pin::None,
            }
        };
        let parameters = source.split(['?', '&']).filter_map(|parameter| parameter.split_once('='));
        parameters.map(of_parameter).max().unwrap_or(Pin::None)
    }
}
