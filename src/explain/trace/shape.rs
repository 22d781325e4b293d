//! Shapes: values whose only holes with structure are flat templates, JSON, base64 and blocks. Any
//! other hole in one is a leaf, which the report names by its sources.

use super::limits::MAX_REPLACEMENTS;
use crate::base::value::{Encoding, Hole, Mark, Value};
use crate::input::plan::withheld;

/// Replaces `old` in the known text of a shape, where it is a placeholder such as `_BUCKET_`. In
/// JSON, that holds only if neither text could mean anything to the syntax.
pub fn replace(shape: &Value, old: &str, new: &[Value]) -> Option<Value> {
    crate::base::stack::grow_if_low!(replace(shape, old, new));
    let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./*@".contains(c));
    let inner = |value: &Value| replace(value, old, new);
    match (shape, shape.as_hole()) {
        (Value::Secret(_), _) => Some(shape.clone()),
        (Value::String(text), _) if text.matches(old).count() * new.len() <= MAX_REPLACEMENTS => {
            let literals: Vec<Vec<Value>> = text.split(old).map(|literal| vec![literal.into()]).collect();
            Some(flat_template(literals.join(new)))
        }
        (Value::String(_), _) => None,
        (_, Some(Hole::Template(parts))) if may_match_across_a_hole(parts, old) => None,
        (_, Some(Hole::Template(parts))) => {
            let replaced = parts.iter().map(inner).collect::<Option<Vec<_>>>()?;
            let flat = replaced.iter().flat_map(|part| match part.as_hole() {
                Some(Hole::Template(parts)) if part.mark().is_none() => parts.to_vec(),
                _ => vec![part.clone()],
            });
            Some(flat_template(flat.collect()))
        }
        (_, Some(Hole::Encoded(Encoding::Json, document))) => {
            let new_is_plain = new.iter().filter_map(Value::as_str).all(|text| !text.contains(['"', '\\', '\n']));
            let is_safe = is_plain(old) && old.contains(|c: char| c.is_ascii_uppercase() || c == '_') && new_is_plain;
            if is_safe { Some(Hole::Encoded(Encoding::Json, inner(document)?).into()) } else { None }
        }
        (_, Some(Hole::Encoded(..))) => None,
        _ if shape.entries().iter().any(|(key, _)| key.contains(old)) => None,
        _ => {
            let mut children = shape.children().map(inner).collect::<Option<Vec<_>>>()?.into_iter();
            Some(shape.map_children(|_| children.next().unwrap_or_default()))
        }
    }
}

/// Whether `old` could start in known text and go on in a hole, or the other way round.
fn may_match_across_a_hole(parts: &[Value], old: &str) -> bool {
    let cuts = || old.char_indices().skip(1).map(|(at, _)| old.split_at(at));
    parts.iter().enumerate().any(|(at, part)| {
        let (follows_hole, precedes_hole) = (at > 0, at + 1 < parts.len());
        part.as_str().is_some_and(|text| {
            precedes_hole && cuts().any(|(start, _)| text.ends_with(start))
                || follows_hole && cuts().any(|(_, end)| text.starts_with(end))
                || follows_hole && precedes_hole && old.len() > text.len() && old.contains(&**text)
        })
    })
}

/// Marks what only the finished shape shows to be named like a secret: a key of a template's JSON, or a setting in its text.
pub fn withhold_secrets(shape: &Value) -> Value {
    with_secrets_withheld(shape).unwrap_or_else(|| shape.clone())
}

/// None if it stays as it is.
fn with_secrets_withheld(shape: &Value) -> Option<Value> {
    let pieces = |part: &Value| {
        let Some(text) = part.as_str() else { return vec![part.clone()] };
        let (mut pieces, mut done) = (Vec::new(), 0);
        for secret in withheld::settings_in(text) {
            pieces.extend([
                text[done..secret.start].into(),
                Value::from(&text[secret.clone()]).marked(Mark::CompareOnly),
            ]);
            done = secret.end;
        }
        pieces.push(if done == 0 { part.clone() } else { text[done..].into() });
        pieces
    };
    let has_setting = |part: &Value| part.as_str().is_some_and(|text| !withheld::settings_in(text).is_empty());
    match (shape, shape.as_hole()) {
        (Value::Secret(_), _) => None,
        (Value::String(_), _) => has_setting(shape).then(|| flat_template(pieces(shape))),
        (_, Some(Hole::Template(parts))) if parts.iter().any(has_setting) => {
            Some(flat_template(parts.iter().flat_map(pieces).collect()))
        }
        (_, Some(Hole::Template(parts))) => Some(flat_template(parts.to_vec())),
        (_, Some(Hole::Encoded(encoding, content))) => Some(Hole::Encoded(*encoding, withhold_secrets(content)).into()),
        _ => {
            let inner = shape.with_changed_children(|_, child| with_secrets_withheld(child));
            let named = withheld::entries(inner.unwrap_or_else(|| shape.clone()));
            (!named.has_cache_key_of(shape)).then_some(named)
        }
    }
}

/// Joins neighbouring strings.
pub fn flat_template(pieces: Vec<Value>) -> Value {
    let are_strings = |[a, b]: &[Value; 2]| a.as_str().is_some() && b.as_str().is_some();
    if pieces.len() > 1 && !pieces.iter().any(Value::is_empty) && !pieces.array_windows().any(are_strings) {
        return Hole::Template(pieces.into()).into();
    }
    let runs = pieces.chunk_by(|a, b| a.as_str().is_some() && b.as_str().is_some());
    let joined = runs.map(|run| if run.len() == 1 { run[0].clone() } else { Value::template(run.iter().cloned()) });
    let parts: Vec<Value> = joined.filter(|part| !part.is_empty()).collect();
    match &parts[..] {
        [] => "".into(),
        [text @ Value::String(_)] => text.clone(),
        _ => Hole::Template(parts.into()).into(),
    }
}

/// Whether a shape shows nothing.
pub fn is_leaf(shape: &Value) -> bool {
    crate::base::stack::grow_if_low!(is_leaf(shape));
    match shape.as_hole() {
        _ if shape.mark().is_some() => true,
        Some(Hole::Template(parts)) => !parts.iter().any(|part| part.as_str().is_some()),
        Some(Hole::Encoded(_, inner)) => is_leaf(inner),
        Some(Hole::Block(_)) | None => false,
        Some(_) => true,
    }
}
