//! What a trial finds for one subject, and the parts in which two trials differ.
//!
//! Each part is searched by itself. Most have one culprit, even in an output that all edits reach.

use crate::base::address::Step;
use crate::base::compare::{Fingerprint, Formulas};
use crate::base::value::{SequenceKind, Value};

#[derive(Default)]
pub struct Measure {
    pub fingerprint: Fingerprint,
    /// What is written for it, and a hash of all else that goes into `fingerprint`.
    pub value: Value,
    pub rest: u64,
}

#[derive(Clone)]
pub enum MeasuredPart {
    Value(Vec<Step>),
    Rest,
}

impl Measure {
    pub fn parts_unlike(&self, other: &Measure, formulas: &mut Formulas) -> Vec<MeasuredPart> {
        let mut parts = Vec::new();
        if self.fingerprint.hash != other.fingerprint.hash {
            parts.extend((self.rest != other.rest).then_some(MeasuredPart::Rest));
            add_unlike([&self.value, &other.value], &mut Vec::new(), formulas, &mut parts);
        }
        parts
    }

    /// Where the value lacks the part, a hole around it stands for it.
    pub fn hash(&self, part: &MeasuredPart, formulas: &mut Formulas) -> u64 {
        let MeasuredPart::Value(path) = part else { return self.rest };
        let inner = path.iter().try_fold(&self.value, |value, step| value.unmarked().child(step).ok_or(value));
        match inner {
            Ok(value) => formulas.of(value).hash,
            Err(outer) if outer.unmarked().as_hole().is_some() => formulas.of(outer).hash,
            Err(_) => Fingerprint::of("missing").hash,
        }
    }
}

fn add_unlike(values: [&Value; 2], path: &mut Vec<Step>, formulas: &mut Formulas, parts: &mut Vec<MeasuredPart>) {
    if formulas.read_alike(values[0], values[1]) {
        return;
    }
    let [one, other] = values.map(Value::unmarked);
    let steps: Vec<Step> = match (one, other) {
        (Value::Object(own), Value::Object(others)) => {
            let added = others.iter().filter(|(key, _)| own.get(key).is_none());
            own.iter().chain(added).map(|(key, _)| Step::Key(key.clone())).collect()
        }
        (Value::Sequence(own), Value::Sequence(others))
            if own.len() == others.len() && own.kind != SequenceKind::Set =>
        {
            (0..own.len()).map(Step::Index).collect()
        }
        _ => return parts.push(MeasuredPart::Value(path.clone())),
    };
    for step in steps {
        let children = one.child(&step).zip(other.child(&step));
        path.push(step);
        match children {
            Some(children) => add_unlike(children.into(), path, formulas, parts),
            None => parts.push(MeasuredPart::Value(path.clone())),
        }
        path.pop();
    }
}
