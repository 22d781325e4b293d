//! The diffs of a report's entries.

use super::change::{Change, Invocation, Output, StandIn};
use super::folds;
use super::model::Report;
use crate::base::address::Step;
use crate::base::value::UnknownId;
use crate::explain::forecast::Forecast;
use crate::input::plan::{Action, Owner};
use crate::redact::{Attribute, Redacted};
use crate::report::diff::{self, Diff, Differ, HoleFilling, MemberKey, PreviewLookup, PreviewSides, Shape};

impl Report {
    /// Made on demand, since the diffs of a large plan would take more memory than its values.
    pub fn diff<'a>(&'a self, change: &'a Change, holes: HoleFilling) -> Diff<'a> {
        let diff = self.folded_diff(change, self.differ(holes));
        if !self.explained || change.action != Action::Update || folds::shows_difference(self, &diff) {
            return diff;
        }
        // The only difference is never hidden, even one between an empty value and null.
        let mut diff = self.folded_diff(change, Differ { exact_strings: true, ..self.differ(holes) });
        folds::unfold_blanks(&mut diff);
        diff
    }

    /// The same for a reader that ignores folds. Only those of an update have a say in what its diff holds.
    pub fn diff_without_folds<'a>(&'a self, change: &'a Change, holes: HoleFilling) -> Diff<'a> {
        if change.action == Action::Update { self.diff(change, holes) } else { plain_diff(change, self.differ(holes)) }
    }

    fn folded_diff<'a>(&'a self, change: &'a Change, differ: Differ<'a>) -> Diff<'a> {
        let mut diff = plain_diff(change, differ);
        if self.explained {
            folds::apply(self, change, &mut diff);
        }
        diff
    }

    pub fn output_diff<'a>(&'a self, output: &'a Output, holes: HoleFilling) -> Diff<'a> {
        let mut diff = self.differ(holes).diff(&output.before, &output.after, &Shape::Dynamic, &[]);
        mark_stand_ins(&mut diff, &output.stand_ins);
        diff
    }

    pub fn invocation_diff<'a>(&'a self, invocation: &'a Invocation) -> Diff<'a> {
        self.differ(HoleFilling::Named).diff(&Redacted::Null, &invocation.config, &invocation.shape, &[])
    }

    /// The forecast of the unknown value that `diff` is, if it shows the old value that the forecast is about.
    pub fn forecast_of(&self, diff: &Diff) -> Option<&Forecast> {
        if matches!(diff.after, Some(Redacted::Sensitive(secret)) if !secret.is_unknown) {
            return None;
        }
        let id = diff.unknowns().first()?;
        let (forecast, unknown) = (self.forecasts.unknowns.get(id)?, &self.unknowns[id.0]);
        let before = match unknown.owner {
            Owner::Output(index) => &self.outputs[index].before,
            owner => &self.change(owner.as_change()?).before,
        };
        (at(before, &unknown.path) == diff.before).then_some(forecast)
    }

    pub(super) fn differ(&self, holes: HoleFilling) -> Differ<'_> {
        Differ { dialect: self.dialect, previews: self.explained.then_some(self), holes, exact_strings: false }
    }
}

impl PreviewLookup for Report {
    fn preview(&self, id: UnknownId, holes: HoleFilling) -> Option<PreviewSides<'_>> {
        match (self.forecasts.expected.get(&id), self.forecasts.respelled.get(&id)) {
            (Some(expected), _) if holes == HoleFilling::Expected => {
                Some(PreviewSides { new: &expected.value, old: expected.old.as_ref() })
            }
            (_, Some([old, new])) => Some(PreviewSides { new, old: Some(old) }),
            _ => Some(PreviewSides { new: self.origin(id)?.preview.as_ref()?, old: None }),
        }
    }

    fn source(&self, id: UnknownId) -> Option<&Attribute> {
        if let [only] = &*self.origin(id)?.sources { Some(&only.attribute) } else { None }
    }

    fn former(&self, attribute: &Attribute) -> Option<&Redacted> {
        if attribute.path.is_empty() {
            return None;
        }
        at(&self.changes.get(attribute.change.0)?.before, &attribute.path)
    }
}

fn plain_diff<'a>(change: &'a Change, differ: Differ<'a>) -> Diff<'a> {
    // A forgotten object stays as it is.
    let after = if change.action == Action::Forget { &change.before } else { &change.after };
    let mut diff = differ.diff(&change.before, after, &change.shape, &change.replace_paths);
    mark_stand_ins(&mut diff, &change.stand_ins);
    diff
}

/// Marks the part at each path, or else the secret or unknown value that holds it.
fn mark_stand_ins(whole: &mut Diff, stand_ins: &[StandIn]) {
    for StandIn { path, input } in stand_ins {
        let mut diff = &mut *whole;
        for step in path.iter() {
            let is_at_step = |key: MemberKey| match (key, step) {
                (MemberKey::Name(name), Step::Key(key)) => **name == **key,
                (MemberKey::Index(own), Step::Index(index)) => own == *index,
                _ => false,
            };
            match diff.members().iter().position(|member| member.diff.after.is_some() && is_at_step(member.key)) {
                Some(position) => diff = &mut diff.members_mut()[position].diff,
                None => break,
            }
        }
        if !diff.stand_ins.contains(input) {
            diff.stand_ins.push(*input);
        }
    }
}

fn at<'a>(value: &'a Redacted, path: &[Step]) -> Option<&'a Redacted> {
    path.iter().try_fold(value, |value, step| match step {
        Step::Key(key) => diff::entry(value, key),
        Step::Index(index) => value.items().get(*index),
    })
}
