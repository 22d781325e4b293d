//! The edits of the files that a provider reads by itself, such as those of an archive.

use std::collections::BTreeSet;

use super::files::Versions;
use crate::address::{Instance, Str, is_identifier};
use crate::config::edits::EditId;
use crate::config::join_dir;
use crate::eval::Evaluator;
use crate::providers;
use crate::value::Value;

/// What the arguments of one instance name.
pub struct NamedFiles {
    /// Each may be a file, a directory or neither.
    pub paths: Vec<Str>,
    excluded: Vec<Str>,
    runs_program: bool,
}

impl NamedFiles {
    pub fn new(instance: &Instance, written: &Value) -> NamedFiles {
        let knowledge = providers::about(&instance.resource);
        let texts = |is_wanted: &dyn Fn(&str) -> bool| -> Vec<Str> {
            let arguments = written.entries().iter().filter(|(name, _)| is_wanted(name));
            let members = arguments.flat_map(|(_, value)| value.unmarked().children().chain([value]));
            members.filter_map(|member| member.unmarked().as_str().cloned()).filter(|text| !text.is_empty()).collect()
        };
        let mut paths = Vec::new();
        for text in texts(&|name| knowledge.names_files(name)) {
            // A command for a shell names files among its words.
            let words = text.split(|c: char| c.is_whitespace() || "\"'<>|;=()".contains(c));
            paths.extend(words.filter(|word| word.len() < text.len() && extension(word).is_some()).map(Str::from));
            paths.extend((!text.contains('\n')).then_some(text));
        }
        let runs_program = !paths.is_empty() && knowledge.runs_program();
        NamedFiles { paths, excluded: texts(&|name| knowledge.excludes_files(name)), runs_program }
    }

    pub fn of(instance: &Instance, evaluator: &mut Evaluator) -> NamedFiles {
        let knowledge = providers::about(&instance.resource);
        let written = evaluator.resource(instance, &|name| knowledge.names_files(name));
        NamedFiles::new(instance, &written.map(|body| body.value()).unwrap_or_default())
    }

    /// None if they cannot be told.
    pub fn edits(&self, versions: &Versions) -> Option<Vec<EditId>> {
        let mut all = Vec::new();
        for path in &self.paths {
            let patterns = self.excluded.iter().map(|one| format!("{{{0},{0}/**}}", one.trim_end_matches('/')));
            let excluded: Vec<_> = patterns.filter_map(|pattern| versions.edits_below(path, &pattern)).collect();
            let edits = versions.edits_below(path, "**")?;
            all.extend(edits.iter().filter(|edit| !excluded.iter().any(|own| own.contains(edit))));
        }
        Some(all)
    }

    /// The edits that may alter the result, though no trial shows it: the mode of a file, and for a program the
    /// files of its kind beside it. The first `used` edits have another use, so they are taken for no helpers.
    pub fn unseen_edits(&self, versions: &Versions, used: usize) -> Vec<EditId> {
        let mut all = Vec::new();
        for path in &self.paths {
            if self.runs_program {
                let kind = extension(path).filter(|_| versions.head.read(path, ".").is_some());
                let beside = kind.and_then(|it| versions.edits_below(&join_dir(path, ".."), &format!("{{,*/}}*.{it}")));
                all.extend(beside.iter().flat_map(|edits| edits.iter()).filter(|edit| edit.0 >= used));
            } else if let Some(head) = versions.head.executables(path)
                && let Some(base) = versions.base.executables(path)
            {
                let [base, head] = [base, head].map(BTreeSet::from_iter);
                let is_in_both =
                    |file: &&Str| versions.base.read(file, ".").and(versions.head.read(file, ".")).is_some();
                all.extend(
                    base.symmetric_difference(&head).filter(is_in_both).map(|file| versions.edit_of_whole(file)),
                );
            }
        }
        all
    }
}

fn extension(path: &str) -> Option<&str> {
    path.rsplit_once('.').map(|(_, end)| end).filter(|end| is_identifier(end))
}
