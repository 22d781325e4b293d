//! The diff of one change as a flat list of leaves, which a query can filter without knowing how
//! deep they lie.

use std::fmt;

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::shapes::object;
use crate::redact::{MASK, Part, Redacted, Text};
use crate::report::diff::{self, Diff, Edit, Key, Node, Piece};
use crate::report::{Kind, Report};

pub struct Differences<'a>(pub &'a Report, pub Diff<'a>);

/// A value as plain JSON. Masks and holes are spelled within strings, and an unknown is null.
pub struct Plain<'a>(pub &'a Redacted);

/// What a leaf takes over from the nodes above it.
#[derive(Clone, Copy, Default)]
struct Context {
    preview: bool,
    forces: bool,
    /// The old index of the nearest member above that moves.
    moved_from: Option<usize>,
}

struct Walk<'a, 's, S> {
    report: &'a Report,
    path: Vec<Key<'a>>,
    list: &'s mut S,
}

struct Leaf<'a> {
    path: &'a [Key<'a>],
    diff: &'a Diff<'a>,
    context: Context,
}

impl Serialize for Differences<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        Walk { report: self.0, path: Vec::new(), list: &mut list }.visit(&self.1, Context::default())?;
        list.end()
    }
}

impl<'a, S: SerializeSeq> Walk<'a, '_, S> {
    fn visit(&mut self, diff: &Diff<'a>, context: Context) -> Result<(), S::Error> {
        let moved_from = diff.moved.map(|moved| moved.from).or(context.moved_from);
        let context = Context { forces: context.forces || diff.forces, moved_from, ..context };
        match &diff.node {
            _ if diff.edit == Edit::Keep => Ok(()),
            Node::WriteOnly => Ok(()),
            _ if diff.only_moves() => self.moved(diff, context),
            Node::Encoded(_, inner) if inner.edit != Edit::Keep => self.visit(inner, context),
            Node::Swap(sides) => sides.iter().try_for_each(|side| self.visit(side, context)),
            Node::Collection(collection) if !collection.members.is_empty() => {
                // A marked set of blocks has its keys as a whole.
                if diff.changed_keys().is_some() {
                    self.leaf(diff, context)?;
                }

                collection.members.iter().try_for_each(|member| {
                    self.path.push(member.key);
                    self.visit(&member.diff, context)?;
                    self.path.pop();
                    Ok(())
                })
            }
            Node::Unknown(pending) => {
                self.leaf(diff, context)?;
                // A provider's preview only repeats arguments, which have their own entries.
                let is_copy =
                    pending.id.and_then(|id| self.report.origin(id)).is_some_and(|of| of.kind == Kind::Provider);
                let preview = pending.preview.as_ref().filter(|_| !is_copy);
                preview.map_or(Ok(()), |preview| self.visit(preview, Context { preview: true, ..context }))
            }
            _ => self.leaf(diff, context),
        }
    }

    /// A member that only moves is removed from its old place and added at its new one.
    fn moved(&mut self, diff: &Diff<'a>, context: Context) -> Result<(), S::Error> {
        let side = |edit, before, after| Diff::new(edit, before, after, Node::Scalar);
        let mut path = self.path.clone();
        path.pop();
        path.extend(context.moved_from.map(Key::Index));
        self.list.serialize_element(&Leaf { path: &path, diff: &side(Edit::Delete, diff.before, None), context })?;
        self.leaf(&side(Edit::Create, None, diff.after), context)
    }

    fn leaf(&mut self, diff: &Diff, context: Context) -> Result<(), S::Error> {
        self.list.serialize_element(&Leaf { path: &self.path, diff, context })
    }
}

impl Serialize for Leaf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Leaf { path, diff, context } = self;
        let names = || path.iter().filter(|key| matches!(key, Key::Name(_)));
        // One sensitive side hides the other too.
        let is_concealed = matches!(diff.node, Node::Sensitive(_));
        let [before, after] = [diff.before, diff.after].map(|side| match side {
            Some(_) if is_concealed => Some(Shown::Mask(MASK)),
            _ => side.map(|value| Shown::Value(Plain(value))),
        });
        object!(serializer, {
            "path": path,
            "attribute": names().next(),
            "key": names().next_back(),
            "action": match diff.edit {
                Edit::Create => "create",
                Edit::Delete => "delete",
                _ => "update",
            },
            "before": before,
            "after": after,
            "unknown": matches!(diff.node, Node::Unknown(_)) || diff.after.is_some_and(is_open),
            "sensitive": [diff.before, diff.after].into_iter().flatten().any(Redacted::has_mask),
            "changed_keys": diff.changed_keys(),
            "moved_from": context.moved_from,
            "preview": context.preview,
            "forces_replacement": context.forces,
        })
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Shown<'a> {
    Mask(&'static str),
    Value(Plain<'a>),
}

/// Whether some of a leaf is not known yet.
fn is_open(value: &Redacted) -> bool {
    match value {
        Redacted::Hole(_) => true,
        Redacted::Sensitive(secret) => !secret.unknowns.is_empty(),
        Redacted::String(Text::Parts(parts)) => parts.iter().any(|part| matches!(part, Part::Hole(_))),
        _ => false,
    }
}

impl Serialize for Key<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Key::Name(name) => name.serialize(serializer),
            Key::Index(index) => index.serialize(serializer),
        }
    }
}

impl Serialize for Plain<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Redacted::Null | Redacted::Unknown(_) => serializer.serialize_unit(),
            Redacted::Bool(flag) => flag.serialize(serializer),
            Redacted::Number(digits) => match digits.parse::<serde_json::Number>() {
                Ok(number) => number.serialize(serializer),
                Err(_) => digits.serialize(serializer),
            },
            Redacted::String(Text::Plain(text)) => text.serialize(serializer),
            // As one string, so that no CI command can straddle two pieces.
            Redacted::String(text) => Spelled(text).to_string().serialize(serializer),
            Redacted::Encoded(encoded) => match &encoded.text {
                Some(text) => Spelled(text).to_string().serialize(serializer),
                None => Plain(&encoded.content).serialize(serializer),
            },
            Redacted::List(items) | Redacted::Set(items) => serializer.collect_seq(items.iter().map(Plain)),
            Redacted::Object(entries) | Redacted::Block(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, Plain(value))))
            }
            Redacted::Sensitive(_) => MASK.serialize(serializer),
            Redacted::Hole(hole) => hole.to_string().serialize(serializer),
        }
    }
}

struct Spelled<'a>(&'a Text);

impl fmt::Display for Spelled<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        diff::pieces(self.0).try_for_each(|piece| match piece {
            Piece::Literal(text) => f.write_str(text),
            Piece::Masked(_) => f.write_str(MASK),
            Piece::Hole(hole) => hole.fmt(f),
        })
    }
}
