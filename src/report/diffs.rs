//! The diffs of a report's entries.

use super::change::{Change, Invocation, Output};
use super::folds;
use super::model::Report;
use crate::address::Step;
use crate::diff::{self, Diff, Differ, PreviewLookup, Shape};
use crate::plan::Action;
use crate::redact::{Attribute, Redacted};
use crate::value::UnknownId;

impl Report {
    /// Made on demand, since the diffs of a large plan would take more memory than its values.
    pub fn diff<'a>(&'a self, change: &'a Change) -> Diff<'a> {
        // A forgotten object stays as it is.
        let after = if change.action == Action::Forget { &change.before } else { &change.after };
        let mut diff = self.differ().diff(&change.before, after, &change.shape, &change.replace_paths);
        if self.explained {
            folds::apply(self, change, &mut diff);
        }
        diff
    }

    pub fn output_diff<'a>(&'a self, output: &'a Output) -> Diff<'a> {
        self.differ().diff(&output.before, &output.after, &Shape::Dynamic, &[])
    }

    pub fn invocation_diff<'a>(&'a self, invocation: &'a Invocation) -> Diff<'a> {
        self.differ().diff(&Redacted::Null, &invocation.config, &invocation.shape, &[])
    }

    pub(super) fn differ(&self) -> Differ<'_> {
        Differ { dialect: self.dialect, previews: self.explained.then_some(self) }
    }
}

impl PreviewLookup for Report {
    fn preview(&self, id: UnknownId) -> Option<&Redacted> {
        self.origin(id)?.preview.as_ref()
    }

    fn former(&self, attribute: &Attribute) -> Option<&Redacted> {
        let before = &self.changes.get(attribute.change.0).filter(|_| !attribute.path.is_empty())?.before;
        attribute.path.iter().try_fold(before, |value, step| match step {
            Step::Key(key) => diff::entry(value, key),
            Step::Index(index) => value.items().get(*index),
        })
    }
}
