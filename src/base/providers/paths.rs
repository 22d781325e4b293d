//! The files that a provider reads or writes by itself, as far as a resource's arguments name them.
//!
//! `explain/effects/files.rs` has rules of its own for this, because stored digests must not change with the tables.

use super::conventions::is_named_like_a_path;
use super::facts::Fact;
use super::knowledge::Knowledge;
use crate::base::address::{Str, is_identifier};
use crate::base::value::Value;

/// A path in an argument.
pub struct NamedPath {
    /// From the root module.
    pub path: Str,
    /// False where the text only looks like a path, and is none unless there is such a file.
    pub is_certain: bool,
    /// For a program: a pattern for the files beside it that it may load.
    pub helpers: Option<String>,
}

impl Knowledge {
    /// The paths in the arguments that the tables list as naming files. For a program these are its arguments, and
    /// the words in them that look like paths.
    pub fn listed_paths(&self, arguments: &Value) -> Vec<Str> {
        let listed = texts_in(arguments, |name| self.names_files(name));
        if !self.runs_program() {
            return listed.map(|text| without_wildcards(text).into()).collect();
        }
        let dir = texts_in(arguments, |name| self.of(name).any(|fact| matches!(fact, Fact::WorkingDirectory))).next();
        let from_root = |path: &str| match dir {
            Some(dir) if !path.starts_with('/') => format!("{dir}/{path}").into(),
            _ => Str::from(path),
        };
        let mut paths = Vec::new();
        for text in listed {
            paths.extend(words(text).filter(|word| word.len() < text.len() && looks_like_a_path(word)).map(from_root));
            if !text.contains('\n') {
                paths.push(from_root(text));
            }
        }
        paths
    }

    /// Whether [`Knowledge::listed_paths`] reads this argument.
    pub fn bears_on_listed_paths(&self, argument: &str) -> bool {
        self.of(argument).any(|fact| matches!(fact, Fact::NamesFiles | Fact::WorkingDirectory))
    }

    /// All that may be read: the listed paths, and those in any argument that is named like a path or starts with `./`.
    pub fn paths_read(&self, arguments: &Value) -> Vec<NamedPath> {
        let is_program = self.runs_program();
        let listed = |path: Str| {
            let helpers = if is_program { extension(&path).map(|end| format!("{{,*/}}*.{end}")) } else { None };
            NamedPath { path, is_certain: !is_program, helpers }
        };
        let mut paths: Vec<NamedPath> = self.listed_paths(arguments).into_iter().map(listed).collect();
        for (name, value) in arguments.entries().iter().filter(|(it, _)| !self.names_files(it) && !self.writes_file(it))
        {
            let is_certain = self.hashed_file().is_some_and(|(_, argument)| **name == *argument);
            for text in texts(value) {
                if is_certain || is_named_like_a_path(name) || text.starts_with("./") || text.starts_with("../") {
                    paths.push(NamedPath { path: without_wildcards(text).into(), is_certain, helpers: None });
                }
            }
        }
        paths
    }

    /// The patterns for the files that are left out of a listed directory.
    pub fn excluded_paths(&self, arguments: &Value) -> Vec<Str> {
        texts_in(arguments, |name| self.of(name).any(|fact| matches!(fact, Fact::ExcludesFiles))).cloned().collect()
    }

    /// The attribute that holds the SHA-1 of a file, and the argument that names this file.
    pub fn hashed_file(&self) -> Option<(&'static str, &'static str)> {
        self.all()
            .find_map(|(hash, fact)| if let Fact::Sha1Of(argument) = fact { Some((hash, argument)) } else { None })
    }

    /// Whether the provider writes the file that this argument names.
    pub fn writes_file(&self, argument: &str) -> bool {
        self.of(argument).any(|fact| matches!(fact, Fact::WritesFile))
    }

    /// The path of the file that an object with these values writes, such as an archive.
    pub fn written_file<'v>(&self, values: &'v Value) -> Option<&'v str> {
        let (name, _) = self.all().find(|(_, fact)| matches!(fact, Fact::WritesFile))?;
        values.field(name).as_str().map(|path| &**path)
    }

    pub fn runs_program(&self) -> bool {
        self.all().any(|(_, fact)| matches!(fact, Fact::RunsProgram))
    }

    fn names_files(&self, argument: &str) -> bool {
        self.of(argument).any(|fact| matches!(fact, Fact::NamesFiles))
    }
}

/// The text of an argument, or the texts in its list or map.
fn texts(value: &Value) -> impl Iterator<Item = &Str> {
    let members = value.unmarked().children().chain([value]);
    members.filter_map(|member| member.unmarked().as_str()).filter(|text| !text.is_empty())
}

fn texts_in(arguments: &Value, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &Str> {
    arguments.entries().iter().filter(move |(name, _)| is_wanted(name)).flat_map(|(_, value)| texts(value))
}

/// What a pattern such as `manifests/*.yaml` matches lies in the directory before its first wildcard.
fn without_wildcards(path: &str) -> &str {
    path.split_once('*').map_or(path, |(start, _)| start.rsplit_once('/').map_or(".", |(dir, _)| dir))
}

/// The words of a command or a script, among which it names files.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"'`<>|;,=()&".contains(c)).filter(|word| !word.is_empty())
}

pub fn extension(path: &str) -> Option<&str> {
    path.rsplit_once('.').map(|(_, end)| end).filter(|end| is_identifier(end))
}

fn looks_like_a_path(word: &str) -> bool {
    !word.contains("://") && (extension(word).is_some() || word.contains('/'))
}
