//! The diff of one change as a flat list of leaves, which a query can filter without knowing how
//! deep they lie.

use std::fmt;

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::shapes::object;
use crate::redact::{MASK, Redacted, Text, TextPart};
use crate::report::diff::{self, Diff, DiffAction, DiffNode, MemberKey, TextPiece};
use crate::report::{OriginKind, Report};

pub struct JsonDifferences<'a>(pub &'a Report, pub Diff<'a>);

/// A value as plain JSON. Masks and holes are spelled within strings, and an unknown is null.
pub struct Plain<'a>(pub &'a Redacted);

/// What a leaf takes over from the nodes above it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    preview: bool,
    forces: bool,
    /// The old index of the nearest member above that moves.
    moved_from: Option<usize>,
}

struct DifferenceWalk<'a, 's, S> {
    report: &'a Report,
    path: Vec<MemberKey<'a>>,
    list: &'s mut S,
}

struct JsonDifference<'a> {
    path: &'a [MemberKey<'a>],
    diff: &'a Diff<'a>,
    context: Inherited,
}

impl Serialize for JsonDifferences<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        DifferenceWalk { report: self.0, path: Vec::new(), list: &mut list }.visit(&self.1, Inherited::default())?;
        list.end()
    }
}

impl<'a, S: SerializeSeq> DifferenceWalk<'a, '_, S> {
    fn visit(&mut self, diff: &Diff<'a>, context: Inherited) -> Result<(), S::Error> {
        let moved_from = diff.moved.map(|moved| moved.from).or(context.moved_from);
        let context = Inherited { forces: context.forces || diff.forces, moved_from, ..context };
        match &diff.node {
            _ if diff.edit == DiffAction::Keep => Ok(()),
            DiffNode::WriteOnly => Ok(()),
            _ if diff.only_moves() => self.moved(diff, context),
            DiffNode::Encoded(_, inner) if inner.edit != DiffAction::Keep => self.visit(inner, context),
            DiffNode::Swap(sides) => sides.iter().try_for_each(|side| self.visit(side, context)),
            DiffNode::Collection(collection) if !collection.members.is_empty() => {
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
            DiffNode::Unknown(pending) => {
                self.leaf(diff, context)?;
                // A provider's preview only repeats arguments, which have their own entries.
                let is_copy =
                    pending.id.and_then(|id| self.report.origin(id)).is_some_and(|of| of.kind == OriginKind::Provider);
                let preview = pending.preview.as_ref().filter(|_| !is_copy);
                preview.map_or(Ok(()), |preview| self.visit(preview, Inherited { preview: true, ..context }))
            }
            _ => self.leaf(diff, context),
        }
    }

    /// A member that only moves is removed from its old place and added at its new one.
    fn moved(&mut self, diff: &Diff<'a>, context: Inherited) -> Result<(), S::Error> {
        let side = |edit, before, after| Diff::new(edit, before, after, DiffNode::Scalar);
        let mut path = self.path.clone();
        path.pop();
        path.extend(context.moved_from.map(MemberKey::Index));
        self.list.serialize_element(&JsonDifference {
            path: &path,
            diff: &side(DiffAction::Delete, diff.before, None),
            context,
        })?;
        self.leaf(&side(DiffAction::Create, None, diff.after), context)
    }

    fn leaf(&mut self, diff: &Diff, context: Inherited) -> Result<(), S::Error> {
        self.list.serialize_element(&JsonDifference { path: &self.path, diff, context })
    }
}

impl Serialize for JsonDifference<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let JsonDifference { path, diff, context } = self;
        let names = || path.iter().filter(|key| matches!(key, MemberKey::Name(_)));
        // One sensitive side hides the other too.
        let is_concealed = matches!(diff.node, DiffNode::Sensitive(_));
        let [before, after] = [diff.before, diff.after].map(|side| match side {
            Some(_) if is_concealed => Some(JsonSide::Mask(MASK)),
            _ => side.map(|value| JsonSide::Value(Plain(value))),
        });
        object!(serializer, {
            "path": path,
            "attribute": names().next(),
            "key": names().next_back(),
            "action": match diff.edit {
                DiffAction::Create => "create",
                DiffAction::Delete => "delete",
                _ => "update",
            },
            "before": before,
            "after": after,
            "unknown": matches!(diff.node, DiffNode::Unknown(_)) || diff.after.is_some_and(is_open),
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
enum JsonSide<'a> {
    Mask(&'static str),
    Value(Plain<'a>),
}

/// Whether some of a leaf is not known yet.
fn is_open(value: &Redacted) -> bool {
    match value {
        Redacted::Hole(_) => true,
        Redacted::Sensitive(secret) => !secret.unknowns.is_empty(),
        Redacted::String(Text::Parts(parts)) => parts.iter().any(|part| matches!(part, TextPart::Hole(_))),
        _ => false,
    }
}

impl Serialize for MemberKey<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            MemberKey::Name(name) => name.serialize(serializer),
            MemberKey::Index(index) => index.serialize(serializer),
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
            Redacted::String(text) => JsonText(text).to_string().serialize(serializer),
            Redacted::Encoded(encoded) => match &encoded.text {
                Some(text) => JsonText(text).to_string().serialize(serializer),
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

struct JsonText<'a>(&'a Text);

impl fmt::Display for JsonText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        diff::pieces(self.0).try_for_each(|piece| match piece {
            TextPiece::Literal(text) => f.write_str(text),
            TextPiece::Masked(_) => f.write_str(MASK),
            TextPiece::Hole(hole) => hole.fmt(f),
        })
    }
}
