//! The files that a provider reads or writes by itself, as far as a resource's arguments name them.

use super::Knowledge;
use super::facts::Fact;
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
    /// The attribute that holds the SHA-1 of a file, and the argument that names this file.
    pub fn hashed_file(&self) -> Option<(&'static str, &'static str)> {
        self.all()
            .find_map(|(hash, fact)| if let Fact::Sha1Of(argument) = fact { Some((hash, argument)) } else { None })
    }

    /// The paths in the arguments that the tables list, and in any that is named like a file or starts with `./`.
    pub fn paths_read(&self, arguments: &Value) -> Vec<NamedPath> {
        let dir = self.all().find(|(_, fact)| matches!(fact, Fact::WorkingDirectory));
        let dir = dir.and_then(|(name, _)| arguments.field(name).unmarked().as_str()).map_or(".", |dir| dir);
        let mut paths = Vec::new();
        for (name, value) in arguments.entries().iter().filter(|(name, _)| !self.writes_file(name)) {
            let is_listed = self.names_files(name) || self.hashed_file().is_some_and(|(_, own)| **name == *own);
            let members = value.unmarked().children().chain([value]);
            for text in members.filter_map(|member| member.unmarked().as_str()).filter(|text| !text.is_empty()) {
                if is_listed && self.runs_program() {
                    paths.extend(in_command(text, dir));
                } else if is_listed || is_named_like_a_file(name) || text.starts_with("./") || text.starts_with("../") {
                    // What a pattern such as `manifests/*.yaml` matches lies in the directory before it.
                    let fixed = text.split_once('*').map(|(start, _)| start.rsplit_once('/').map_or(".", |it| it.0));
                    paths.push(NamedPath { path: fixed.unwrap_or(text).into(), is_certain: is_listed, helpers: None });
                }
            }
        }
        paths
    }

    /// Whether the provider writes the file that this argument names.
    pub fn writes_file(&self, argument: &str) -> bool {
        self.of(argument).any(|fact| matches!(fact, Fact::WritesFile))
    }

    /// Whether an apply of this type changes nothing that a data source could read, provisioners aside.
    pub fn lives_in_state(&self) -> bool {
        self.all().any(|(_, fact)| matches!(fact, Fact::OnlyInState))
    }
}

/// A command for a shell names files among its words.
fn in_command<'t>(text: &'t str, dir: &'t str) -> impl Iterator<Item = NamedPath> + 't {
    let words = text.split(|c: char| c.is_whitespace() || "\"'<>|;=()".contains(c));
    words.filter_map(move |word| {
        let extension = word.rsplit_once('.').filter(|(stem, end)| !stem.is_empty() && is_identifier(end));
        let is_path = !word.contains("://") && (extension.is_some() || word.contains('/'));
        let path = if word.starts_with('/') { word.into() } else { format!("{dir}/{word}").into() };
        let helpers = extension.map(|(_, end)| format!("{{,*/}}*.{end}"));
        is_path.then_some(NamedPath { path, is_certain: false, helpers })
    })
}

fn is_named_like_a_file(argument: &str) -> bool {
    ["file", "files", "filename", "dir", "directory", "path", "pattern"]
        .contains(&super::conventions::last_word(argument))
}
