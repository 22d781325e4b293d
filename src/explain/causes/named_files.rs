//! The files that a provider reads by itself, such as those of an archive.

use crate::base::address::{Instance, Str, is_identifier};
use crate::base::providers;
use crate::base::value::Value;
use crate::eval::Evaluator;

/// What the arguments of one instance name.
pub struct NamedFiles {
    /// Each may be a file, a directory or neither.
    pub paths: Vec<Str>,
    pub excluded: Vec<Str>,
    pub runs_program: bool,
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
            let names = words(&text).filter(|word| word.len() < text.len() && extension(word).is_some());
            paths.extend(names.map(Str::from));
            if !text.contains('\n') {
                paths.push(text);
            }
        }
        let runs_program = !paths.is_empty() && knowledge.runs_program();
        NamedFiles { paths, excluded: texts(&|name| knowledge.excludes_files(name)), runs_program }
    }

    pub fn of(instance: &Instance, evaluator: &mut Evaluator) -> NamedFiles {
        let knowledge = providers::about(&instance.resource);
        let written = evaluator.resource(instance, &|name| knowledge.names_files(name));
        NamedFiles::new(instance, &written.map(|body| body.value()).unwrap_or_default())
    }
}

/// The words of a command or a script, among which it names files.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"'`<>|;,=()".contains(c)).filter(|word| !word.is_empty())
}

pub fn extension(path: &str) -> Option<&str> {
    path.rsplit_once('.').map(|(_, end)| end).filter(|end| is_identifier(end))
}
