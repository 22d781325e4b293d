//! Measures one subject in one trial, and splits two measurements into the parts in which they differ.
//!
//! The edits behind each part are searched for separately. If ten edits each alter one key of `tags`, that makes ten
//! parts with one edit each, which takes far fewer trials than one value with ten.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::focus::{Aspect, BlameSubject};
use super::imports::Imports;
use super::limits::MAX_LINES_IN_ONE_PART;
use super::trial_setup::BlameRules;
use crate::base::address::{Step, Str};
use crate::base::compare::{Fingerprint, Formulas, PartAction, differing_parts};
use crate::base::providers::{conventions, policy};
use crate::base::threads;
use crate::base::value::{ChangeId, SequenceKind, Value};
use crate::eval::trial::{Subject, Trial, ignored_paths, without_paths};
use crate::eval::{Evaluator, ObjectId};
use crate::input::config::references::references;
use crate::input::plan::Action;

#[derive(Default)]
pub struct Measurement {
    /// Of `value` and `rest` together.
    pub fingerprint: Fingerprint,
    /// What the configuration writes for the subject.
    pub value: Value,
    /// A hash of all else that counts, such as whether the instance exists.
    rest: u64,
}

/// A part of one measurement in a list.
pub struct MeasuredPart {
    /// The position of the measurement, which is that of its subject.
    pub subject: usize,
    /// Leads into its `value`. None stands for its `rest`.
    pub path: Option<Vec<Step>>,
    /// Set if the part is one line of the text at that path.
    line: Option<usize>,
}

impl Trial<'_, BlameRules<'_>> {
    pub(super) fn measure(&self, evaluator: &mut Evaluator, subject: &BlameSubject) -> Measurement {
        match subject {
            Subject::Change(id, aspect) => self.measure_change(evaluator, *id, *aspect).unwrap_or_default(),
            Subject::Output(_) => {
                let value = self.value(evaluator, subject);
                self.measure_value(value.map(|value| self.in_view(evaluator, value)))
            }
            // Default tags count as arguments of the resources that take them.
            Subject::Provider(block) => {
                let is_setting = |name: &str| !conventions::holds_defaults(name);
                self.measure_value(evaluator.provider(&block.module, &block.name, &is_setting))
            }
            _ => self.measure_value(self.value(evaluator, subject)),
        }
    }

    fn measure_change(&self, evaluator: &mut Evaluator, id: ChangeId, aspect: Aspect) -> Option<Measurement> {
        let change = self.rules.setup.plan.change(id);
        let (instance, focus) = (&change.instance, self.rules.setup.focus.get(id));
        let mut inputs = || self.inputs(evaluator, ObjectId::Change(id));
        let only = |written: &Value, names: &[Str]| Value::tuple(names.iter().map(|name| written.field(name).clone()));
        Some(match aspect {
            Aspect::Policy if change.action == Action::Create => {
                self.measure_value(evaluator.resource(instance, &policy::is_named_like_a_policy).map(|it| it.value()))
            }
            Aspect::Policy if !focus?.policy.is_empty() => {
                self.measurement(only(&inputs()?.written, &focus?.policy), Fingerprint::default())
            }
            // A resource without a policy document grants by all its arguments.
            Aspect::Whole | Aspect::Outcome | Aspect::Policy => {
                let inputs = inputs()?;
                let rest = inputs.details.besides_arguments.hash;
                Measurement { fingerprint: inputs.fingerprint, value: inputs.written.clone(), rest }
            }
            Aspect::Forcing => {
                let inputs = inputs()?;
                self.measurement(only(&inputs.written, &focus?.forcing), inputs.details.identity)
            }
            Aspect::Opening => {
                let openings = inputs()?.openings(change);
                let head = self.baseline.and_then(|baseline| baseline.get(ObjectId::Change(id)));
                let opens_less = head.is_some_and(|head| openings < head.openings(change));
                self.measurement(opens_less.into(), Fingerprint::default())
            }
            Aspect::Address => {
                let addresses = [instance].into_iter().chain(&focus?.previous);
                self.measure_value(Some(Value::tuple(
                    addresses.map(|it| self.existence(evaluator, it).fingerprint.hole()),
                )))
            }
            Aspect::Import => {
                self.measure_value(Some(self.rules.imports.get_or_init(|| Imports::new(evaluator)).of(instance)))
            }
            Aspect::Arguments => self.measure_all_arguments(evaluator, id),
        })
    }

    /// All that is written for an instance and that the apply uses.
    fn measure_all_arguments(&self, evaluator: &mut Evaluator, id: ChangeId) -> Measurement {
        let change = self.rules.setup.plan.change(id);
        let (instance, root) = (&change.instance, evaluator.context().root);
        let mut rest = self.existence(evaluator, instance).fingerprint;
        let mut written =
            if change.action.removes() { Value::NULL } else { evaluator.arguments(instance).unwrap_or_default() };
        if change.action != Action::NoOp {
            rest = rest.and(self.files_read_by_provider(instance, &written));
        }
        if matches!(change.action, Action::NoOp | Action::Update) {
            // The write-only arguments that an update does send are measured with `Aspect::Whole`.
            written = without_paths(without_write_only(&written), ignored_paths(root, instance));
        }
        if let Some(resource) = root.resource(instance) {
            // What its conditions refer to counts if the apply checks them, and so does what its provisioners use if they run.
            let read = match (&change.action, &resource.lifecycle) {
                (Action::Update, Some(lifecycle)) => lifecycle
                    .preconditions
                    .iter()
                    .chain(&lifecycle.postconditions)
                    .flat_map(|it| references(&it.expr))
                    .collect(),
                (Action::NoOp | Action::Update, _) => Vec::new(),
                _ => resource.other_references.clone(),
            };
            for value in read.iter().filter_map(|it| evaluator.reference_in(instance, it)) {
                rest = rest.and(self.fingerprint(&value));
            }
        }
        self.measurement(written, rest)
    }

    /// Besides the value, it counts whether there is one and whether it is sensitive.
    fn measure_value(&self, value: Option<Value>) -> Measurement {
        let rest = Fingerprint::of(&value.as_ref().map(Value::is_sensitive));
        self.measurement(value.unwrap_or_default(), rest)
    }

    fn measurement(&self, value: Value, rest: Fingerprint) -> Measurement {
        Measurement { fingerprint: self.fingerprint(&value).and(rest), value, rest: rest.hash }
    }
}

fn without_write_only(written: &Value) -> Value {
    let Value::Object(object) = written else { return written.map_children(without_write_only) };
    let kept = object.iter().filter(|(name, _)| !conventions::is_write_only(name));
    Value::object(kept.map(|(name, value)| (name.clone(), without_write_only(value))))
}

/// The parts that differ between two trials of the same subjects.
pub fn differences(one: &[Measurement], other: &[Measurement]) -> Vec<MeasuredPart> {
    let count = one.len().min(other.len());
    threads::joined(threads::in_halves_if_long(count, count, |subjects| differences_of(subjects, one, other)))
}

fn differences_of(subjects: Range<usize>, one: &[Measurement], other: &[Measurement]) -> Vec<MeasuredPart> {
    let (mut formulas, mut parts) = (Formulas::default(), Vec::new());
    for (subject, one, other) in subjects.map(|at| (at, &one[at], &other[at])) {
        if one.fingerprint.hash == other.fingerprint.hash {
            continue;
        }
        if one.rest != other.rest {
            parts.push(MeasuredPart { subject, path: None, line: None });
        }
        let found =
            differing_parts([&one.value, &other.value], |at| match at.sides.map(|side| side.map(Value::unmarked)) {
                [Some(one), Some(other)] if formulas.read_alike(one, other) => PartAction::Skip,
                [Some(Value::Object(_)), Some(Value::Object(_))] => PartAction::Descend,
                [Some(Value::Sequence(one)), Some(Value::Sequence(other))]
                    if one.len() == other.len() && one.kind() != SequenceKind::Set =>
                {
                    PartAction::Descend
                }
                _ => PartAction::Report,
            });
        for at in found {
            let part = |line| MeasuredPart { subject, path: Some(at.path.clone()), line };
            match lines_edited_in_place(at.values()) {
                Some(lines) => parts.extend(lines.into_iter().map(Some).map(part)),
                None => parts.push(part(None)),
            }
        }
    }
    parts
}

/// The lines in which two long texts differ. None if there are few, or if lines have moved: each would then depend on
/// all the edits before it.
fn lines_edited_in_place(texts: [&Value; 2]) -> Option<Vec<usize>> {
    let (one, other) = (lines_of(texts[0])?, lines_of(texts[1])?);
    if one.len() != other.len() {
        return None;
    }
    let differing: Vec<usize> = (0..one.len()).filter(|at| one[*at] != other[*at]).collect();
    let replaced: HashSet<&str> = differing.iter().map(|at| one[*at]).collect();
    let has_moved = differing.iter().any(|at| replaced.contains(other[*at]));
    (differing.len() > MAX_LINES_IN_ONE_PART && !has_moved).then_some(differing)
}

/// A text of one line, as `jsonencode` and `join` write it, is cut at its commas.
fn lines_of(text: &Value) -> Option<Vec<&str>> {
    let text = text.unmarked().as_str()?;
    Some(text.split(if text.contains('\n') { '\n' } else { ',' }).collect())
}

/// The hash of each part. `measurement` gives that of the subject at a position.
pub fn hashes<'m>(parts: &[&'m MeasuredPart], measurement: impl Fn(usize) -> &'m Measurement) -> Vec<u64> {
    let mut formulas = Formulas::default();
    let mut texts = HashMap::default();
    let hash = |part: &'m MeasuredPart| {
        let measurement = measurement(part.subject);
        let Some(path) = &part.path else { return measurement.rest };
        match path.iter().try_fold(&measurement.value, |value, step| value.unmarked().child(step).ok_or(value)) {
            Ok(value)
                if let Some(line) = part.line
                    && let Some(lines) = texts.entry((part.subject, path)).or_insert_with(|| lines_of(value)) =>
            {
                Fingerprint::of(&lines.get(line)).hash
            }
            Ok(value) => formulas.of(value).hash,
            // The part lies somewhere within this hole.
            Err(outer) if outer.unmarked().as_hole().is_some() => formulas.of(outer).hash,
            Err(_) => Fingerprint::of("missing").hash,
        }
    };
    parts.iter().copied().map(hash).collect()
}
