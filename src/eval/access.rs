//! Taking one part of a value: `value.name` and `value[key]`.

use crate::base::address::{Step, Str};
use crate::base::value::convert::{MAX_CANDIDATES, convert, rerouted};
use crate::base::value::{Failure, Formula, Hole, ObjectKind, Outcome, SequenceKind, Type, Value};
use crate::input::plan::withheld;

pub fn attribute(value: &Value, name: &Str) -> Outcome {
    match value.unmarked() {
        Value::Sequence(_) => Err(Failure),
        _ => step(value, &Step::Key(name.clone())),
    }
}

pub fn index(collection: &Value, key: &Value) -> Outcome {
    let part = match (collection.unmarked(), key.unmarked()) {
        (Value::Sequence(items), _) if items.kind() == SequenceKind::Set => Err(Failure),
        (Value::Sequence(_) | Value::Object(_), Value::Hole(_)) => {
            Ok(Value::choice(key.clone(), collection.unmarked().children().cloned()))
        }
        // A part is named by its key, which must then be no secret.
        (Value::Hole(_), _) if key.mark().is_some() && !key.has_hole() => Ok(Value::derived([collection])),
        (Value::Hole(_), Value::Hole(_)) => Ok(Value::choice(key.clone(), [collection.clone()])),
        (Value::Sequence(_), key) | (Value::Hole(_), key @ Value::Number(_)) => match convert(key, &Type::Number)? {
            Value::Number(number) if !number.is_exact() => {
                Ok(Value::unseen("inexact arithmetic", std::slice::from_ref(collection)))
            }
            Value::Number(number) => step(collection, &Step::Index(number.as_index().ok_or(Failure)?)),
            _ => Err(Failure),
        },
        (_, key) => match convert(key, &Type::String)? {
            Value::String(name) => step(collection, &Step::Key(name)),
            _ => Err(Failure),
        },
    };
    let mut part = part?.marked(collection.mark().max(key.mark()));
    if collection.as_hole().is_some() || !matches!(key.unmarked(), Value::String(_)) {
        part = part.or_computed_by(|| Formula::operator("[]", [collection.clone(), key.clone()]));
    }
    Ok(part)
}

fn step(value: &Value, step: &Step) -> Outcome {
    let part = match value.unmarked() {
        Value::Hole(hole) => {
            part_of_hole(value.unmarked(), hole, step)?.or_computed_by(|| formula_of_part(value, step))
        }
        known => match (known.child(step).ok_or(Failure)?, step) {
            // What is written in the configuration is marked already, but not what a provider gives.
            (text @ Value::String(_), Step::Key(key)) => withheld::part_of(known, key, text.clone()),
            (part, _) => part.clone(),
        },
    };
    Ok(part.marked(value.mark()))
}

fn formula_of_part(whole: &Value, at: &Step) -> Formula {
    let part = |branch: &Value| match branch.as_hole() {
        Some(_) => Some(Hole::Part(branch.clone(), at.clone()).into()),
        None => branch.within(std::slice::from_ref(at)),
    };
    let of_branches = whole.formula().and_then(|formula| formula.map_branches(part));
    of_branches.unwrap_or_else(|| Formula::operator("[]", [whole.clone(), at.into()]))
}

/// Where the hole is a choice between known shapes, only that part of each can matter.
fn part_of_hole(whole: &Value, hole: &Hole, at: &Step) -> Outcome {
    crate::base::stack::grow_if_low!(part_of_hole(whole, hole, at));
    let parts = |candidates: &[Value]| -> Vec<Value> {
        let part = |one: &Value| match one.as_hole() {
            Some(_) => Some(Hole::Part(one.clone(), at.clone()).into()),
            None => index(one, &at.into()).ok(),
        };
        candidates.iter().filter_map(part).collect()
    };
    Ok(match hole {
        Hole::Computed(_, inner) | Hole::Beside(_, inner) => part_of_hole(whole, inner, at)?,
        Hole::Routed(hop, inner)
            if matches!(inner.core(), Hole::Choice { .. } | Hole::Unordered(_) | Hole::Opaque { .. }) =>
        {
            let part = part_of_hole(&Value::Hole(inner.clone()), inner, at)?;
            match part.as_hole() {
                // The route goes inside, since `try` takes what comes by name for something that cannot fail.
                Some(Hole::Choice { decider, candidates }) if may_lack(inner.core(), at) => {
                    Value::choice(decider.routed(hop), candidates.iter().map(|one| one.routed(hop)))
                }
                _ => part.routed(hop),
            }
        }
        Hole::Choice { decider, candidates } if candidates.len() <= MAX_CANDIDATES => {
            let parts = parts(candidates);
            // If no hole is left to show for it, the choice itself is what keeps the part unknown.
            let is_bare = !decider.has_hole() && !parts.iter().any(Value::has_hole);
            Value::choice(if is_bare { Value::derived(candidates) } else { decider.clone() }, parts)
        }
        Hole::Unordered(members) => match (&**members, at) {
            ([only], Step::Index(0)) => only.clone(),
            _ => Value::choice(Value::NULL, members.iter().cloned()),
        },
        // Plan JSON cannot show that `var.vpc.id` with `vpc = aws_vpc.main` is that resource's id.
        // With one reference, to an object that has such an attribute, little else can be meant.
        Hole::Opaque { guessed, .. }
            if let Some(object @ Value::Object(entries)) = sole_input(whole).map(Value::unmarked)
                && (*guessed || entries.kind() == ObjectKind::Untyped)
                && object.child(at).is_some() =>
        {
            guess_part(whole, at)?
        }
        Hole::Template(_) | Hole::Encoded(..) => return Err(Failure),
        _ => Hole::Part(whole.clone(), at.clone()).into(),
    })
}

/// Whether the apply may find no such part.
fn may_lack(hole: &Hole, at: &Step) -> bool {
    match hole {
        Hole::Choice { candidates, .. } => candidates.iter().any(|one| one.unmarked().child(at).is_none()),
        _ => true,
    }
}

/// What a chain of opaque expressions leads to, if each has a single reference.
pub fn sole_input(value: &Value) -> Option<&Value> {
    crate::base::stack::grow_if_low!(sole_input(value));
    match value.as_hole()? {
        Hole::Opaque { inputs, .. } if let [only] = &**inputs => sole_input(only).or(Some(only)),
        _ => None,
    }
}

/// Takes the part at `at` of the [`sole_input`], as if the opaque expressions passed it on unchanged.
pub fn guess_part(value: &Value, at: &Step) -> Outcome {
    crate::base::stack::grow_if_low!(guess_part(value, at));
    let Some(Hole::Opaque { inputs, .. }) = value.as_hole() else { return step(value, at) };
    let part = guess_part(inputs.first().ok_or(Failure)?, at)?;
    Ok(rerouted(Hole::Opaque { inputs: [part].into(), guessed: true }.into(), value).marked(value.mark()))
}
