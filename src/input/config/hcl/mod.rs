//! Reads HCL, in its native and its JSON syntax. This is the only place that knows hcl-edit, and no text of that parser
//! leaves it: its messages quote source lines, which can hold secrets.
//!
//! `native.rs` and `json.rs` turn `resource "a" "b" { count = 2 }` into a block with two labels and one argument
//! (`raw.rs`). `merge.rs` applies override files, and `declarations.rs` makes it the resource `a.b` with a repetition.

pub(super) mod declarations;
mod expression;
mod json;
pub(super) mod merge;
mod native;
mod prepare;
mod raw;
mod template;
#[cfg(test)]
mod tests;
mod types;

pub use native::{parse_expression, parse_template};
pub use raw::{Fault, FaultKind, LabelledBlock, RawBody};
pub use types::lower as lower_type;

use std::collections::BTreeMap;

use super::{Module, join_dir};
use crate::base::address::Str;
use raw::{LineIndex, Rejection};

/// One file of a module's directory.
pub struct SourceFile {
    pub name: String,
    pub text: Result<String, FaultKind>,
}

/// A module as its files declare it. Its calls hold no child modules.
pub struct ParsedModule {
    pub module: Module,
    pub faults: Vec<Fault>,
    /// An override file is among the faults, so that anything in the module may be out of date.
    pub lacks_override: bool,
}

/// The files among `names` that make up a module, in the order in which they are loaded.
pub fn module_files(names: impl IntoIterator<Item = String>, tofu: bool) -> Vec<String> {
    let mut chosen = BTreeMap::new();
    for name in names {
        let Some((stem, is_tofu)) = split_extension(&name) else { continue };
        let key = (stem.to_owned(), name.ends_with(".json"));
        // `x.tofu` hides `x.tf`.
        if !name.starts_with('.') && if is_tofu { tofu } else { !chosen.contains_key(&key) } {
            chosen.insert(key, name);
        }
    }
    let mut names: Vec<String> = chosen.into_values().collect();
    names.sort();
    names
}

/// The stem of a configuration file's name, and whether only OpenTofu reads that file.
fn split_extension(name: &str) -> Option<(&str, bool)> {
    let (stem, extension) = name.strip_suffix(".json").unwrap_or(name).rsplit_once('.')?;
    matches!(extension, "tf" | "tofu").then_some((stem, extension == "tofu"))
}

pub(super) fn is_override(name: &str) -> bool {
    split_extension(name).is_some_and(|(stem, _)| stem == "override" || stem.ends_with("_override"))
}

/// Parses the files of the module in `dir`, which is relative to the root module.
pub fn parse_module(dir: &str, files: Vec<SourceFile>) -> ParsedModule {
    let (merged, faults, lacks_override) = merged(dir, files);
    ParsedModule { module: declarations::module(merged), faults, lacks_override }
}

/// The blocks of these files, their faults, and whether an override file is among those.
pub(super) fn merged(dir: &str, mut files: Vec<SourceFile>) -> (merge::MergedFiles, Vec<Fault>, bool) {
    files.sort_by_key(|file| is_override(&file.name));
    let mut merged = merge::MergedFiles::default();
    let (mut faults, mut lacks_override) = (Vec::new(), false);
    for SourceFile { name, text } in files {
        let file = join_dir(dir, &name);
        let parse = if name.ends_with(".json") { json::parse } else { native::parse };
        let text = text.map_err(|kind| Fault { file: file.clone(), line: None, kind });
        match text.and_then(|text| parse_with(parse, &file, &text)) {
            Ok(section) => merged.add(section, is_override(&name)),
            Err(fault) => {
                lacks_override |= is_override(&name);
                faults.push(fault);
            }
        }
    }
    let repeats = merged.drop_repeated().into_iter();
    faults.extend(repeats.map(|at| Fault { file: at.file, line: Some(at.line), kind: FaultKind::Duplicate }));
    (merged, faults, lacks_override)
}

/// A file that is no part of a module: one of variables, in either syntax, the lock file, or one of Terragrunt's.
pub fn parse_file(file: &Str, text: &str) -> Result<RawBody, Fault> {
    let parse = match file.strip_suffix(".json") {
        Some(stem) if stem.ends_with(".hcl") => json::parse_terragrunt,
        Some(_) => json::parse_values,
        None => native::parse,
    };
    parse_with(parse, file, text)
}

fn parse_with(parse: fn(&Str, &str) -> Result<RawBody, Rejection>, file: &Str, text: &str) -> Result<RawBody, Fault> {
    let fault = |(kind, line)| Fault { file: file.clone(), line: Some(line), kind };
    parse(file, text.trim_start_matches('\u{feff}')).map_err(fault)
}
