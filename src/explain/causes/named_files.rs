//! The files that the providers' tables say a resource reads, in the form in which causes and blame ask for them.

use crate::base::address::{Instance, Str};
use crate::base::providers;
pub use crate::base::providers::paths::{extension, words};
use crate::base::value::Value;
use crate::eval::Evaluator;

pub struct NamedFiles {
    /// Each may be a file, a directory or neither.
    pub paths: Vec<Str>,
    /// Patterns for the files that are left out of a directory.
    pub excluded: Vec<Str>,
    pub runs_program: bool,
}

impl NamedFiles {
    pub fn new(instance: &Instance, written: &Value) -> NamedFiles {
        let knowledge = providers::about(&instance.resource);
        let paths = knowledge.listed_paths(written);
        let runs_program = !paths.is_empty() && knowledge.runs_program();
        NamedFiles { paths, excluded: knowledge.excluded_paths(written), runs_program }
    }

    pub fn of(instance: &Instance, evaluator: &mut Evaluator) -> NamedFiles {
        let knowledge = providers::about(&instance.resource);
        let written = evaluator.resource(instance, &|name| knowledge.bears_on_listed_paths(name));
        NamedFiles::new(instance, &written.map(|body| body.value()).unwrap_or_default())
    }
}
