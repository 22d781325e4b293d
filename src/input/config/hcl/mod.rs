//! Reads HCL, in its native and its JSON syntax. This is the only place that knows hcl-edit, and no
//! text of that parser leaves it: its messages quote source lines, which can hold secrets.

pub(super) mod declarations;
mod expression;
mod json;
pub(super) mod merge;
mod native;
mod prepare;
mod template;
#[cfg(test)]
mod tests;
mod types;

pub use types::lower as lower_type;

use std::collections::BTreeMap;
use std::fmt;

use super::{Argument, Expr, Module, join_dir};
use crate::base::address::Str;
use crate::base::value::Location;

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

/// Why a file or a declaration was left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub file: Str,
    pub line: Option<usize>,
    pub kind: FaultKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Syntax,
    TooComplex,
    TooLarge,
    Unreadable,
    Duplicate,
    EditedSincePlan,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.iter().try_for_each(|line| write!(f, ":{line}"))?;
        f.write_str(match self.kind {
            FaultKind::Syntax => " does not parse",
            FaultKind::TooComplex => " is too complex to parse",
            FaultKind::TooLarge => " is too large",
            FaultKind::Unreadable => " is not a readable file",
            FaultKind::Duplicate => " repeats a declaration",
            FaultKind::EditedSincePlan => " was edited after the plan was made",
        })
    }
}

/// A fault and the line that it is on.
type Rejection = (FaultKind, usize);

/// A body in either syntax, before its names have a meaning.
#[derive(Clone, Default)]
pub struct RawBody {
    pub arguments: BTreeMap<Str, Argument>,
    pub blocks: Vec<LabelledBlock>,
}

#[derive(Clone)]
pub struct LabelledBlock {
    pub name: Str,
    pub labels: Vec<Str>,
    pub section: RawBody,
    pub location: Location,
    pub last_line: usize,
}

/// Turns offsets into locations.
struct LineIndex {
    file: Str,
    ends: Vec<usize>,
}

impl LineIndex {
    fn new(file: &Str, text: &str) -> LineIndex {
        LineIndex { file: file.clone(), ends: text.match_indices('\n').map(|(offset, _)| offset).collect() }
    }

    fn locate(&self, offset: usize) -> Location {
        Location { file: self.file.clone(), line: self.line(offset) }
    }

    fn line(&self, offset: usize) -> usize {
        self.ends.partition_point(|end| *end < offset) + 1
    }
}

/// One expression in native syntax.
pub fn parse_expression(text: &str) -> Option<Expr> {
    let (parsed, text) = prepare::parse(&format!("({text}\n)"), false, hcl_edit::parser::parse_expr).ok()?;
    expression::lower(&parsed, &text)
}

/// The text of a template file, or of a string in JSON syntax.
pub fn parse_template(text: &str) -> Option<Expr> {
    if !text.contains("${") && !text.contains("%{") {
        return Some(expression::string_literal(text));
    }
    let (parsed, text) = prepare::parse(text, true, hcl_edit::parser::parse_template).ok()?;
    template::lower(&parsed, template::TemplateForm::Bare, &text)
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
        let section = text.map_err(|kind| (kind, None)).and_then(|text| {
            parse(&file, text.trim_start_matches('\u{feff}')).map_err(|(kind, line)| (kind, Some(line)))
        });
        match section {
            Ok(section) => merged.add(section, is_override(&name)),
            Err((kind, line)) => {
                lacks_override |= is_override(&name);
                faults.push(Fault { file, line, kind });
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
    parse(file, text.trim_start_matches('\u{feff}')).map_err(|(kind, line)| Fault {
        file: file.clone(),
        line: Some(line),
        kind,
    })
}
