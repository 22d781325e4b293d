//! What a trial finds for one subject, and the parts in which two trials differ.
//!
//! Each part is searched by itself. Most have one culprit, even in an output that all edits reach.

use crate::address::Step;
use crate::value::digest::{Digest, Digests};
use crate::value::{SequenceKind, Value};

#[derive(Default)]
pub struct Measure {
    pub digest: Digest,
    /// What is written for it, and a hash of all else that goes into `digest`.
    pub value: Value,
    pub rest: u64,
}

#[derive(Clone)]
pub enum Part {
    Value(Vec<Step>),
    Rest,
}

impl Measure {
    pub fn parts_unlike(&self, other: &Measure, digests: &mut Digests) -> Vec<Part> {
        let mut parts = Vec::new();
        if self.digest.hash != other.digest.hash {
            parts.extend((self.rest != other.rest).then_some(Part::Rest));
            add_unlike([&self.value, &other.value], &mut Vec::new(), digests, &mut parts);
        }
        parts
    }

    /// Where the value lacks the part, a hole around it stands for it.
    pub fn hash(&self, part: &Part, digests: &mut Digests) -> u64 {
        let Part::Value(path) = part else { return self.rest };
        let inner = path.iter().try_fold(&self.value, |value, step| value.unmarked().child(step).ok_or(value));
        match inner {
            Ok(value) => digests.of(value).hash,
            Err(outer) if outer.unmarked().as_hole().is_some() => digests.of(outer).hash,
            Err(_) => Digest::of("missing").hash,
        }
    }
}

fn add_unlike(values: [&Value; 2], path: &mut Vec<Step>, digests: &mut Digests, parts: &mut Vec<Part>) {
    if digests.are_equal(values[0], values[1]) {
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
        _ => return parts.push(Part::Value(path.clone())),
    };
    for step in steps {
        let children = one.child(&step).zip(other.child(&step));
        path.push(step);
        match children {
            Some(children) => add_unlike(children.into(), path, digests, parts),
            None => parts.push(Part::Value(path.clone())),
        }
        path.pop();
    }
}
