//! The diff of one change as a flat list of leaves, which a query can filter without knowing how
//! deep they lie.

use std::io;

use schemars::JsonSchema;
use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::recent::{PartKind, RecentParts};
use super::writer;
use crate::redact::{MASK, Redacted, Text, TextPart};
use crate::report::diff::{ChangedKeys, Diff, DiffAction, DiffNode, HoleFilling, MemberKey};
use crate::report::{Change, OriginKind, Output, Report};

#[derive(JsonSchema)]
#[schemars(with = "Vec<JsonDifference>", inline)]
pub struct JsonDifferences<'a> {
    pub report: &'a Report,
    /// Its diff is made only if it is written, which most queries do not need.
    pub of: Differing<'a>,
}

pub enum Differing<'a> {
    Change(&'a Change),
    Output(&'a Output),
    /// Gives an empty list, for [`JsonDifferences::append`] to fill.
    Nothing,
}

/// What a leaf takes over from the nodes above it.
#[derive(Clone, Copy, Default, Hash)]
struct Inherited {
    preview: bool,
    forces: bool,
    /// The old index of the nearest member above that moves.
    moved_from: Option<usize>,
}

struct DifferenceWalk<'a, TakeLeaf> {
    report: &'a Report,
    path: Vec<MemberKey<'a>>,
    take_leaf: TakeLeaf,
}

#[derive(Serialize, JsonSchema)]
struct JsonDifference<'a> {
    /// Such as `["policy", "Statement", 0, "Action", 1]`.
    path: &'a [MemberKey<'a>],
    /// The first key of `path`.
    attribute: Option<&'a MemberKey<'a>>,
    /// The last key of `path`.
    key: Option<&'a MemberKey<'a>>,
    #[schemars(extend("enum" = ["create", "update", "delete"]))]
    action: &'static str,
    /// Null where absent. A string of JSON is given parsed.
    before: Option<JsonSide<'a>>,
    /// Null where absent or wholly unknown. A string of JSON is given parsed.
    after: Option<JsonSide<'a>>,
    /// True if some of `after` is unknown.
    unknown: bool,
    /// True if something on either side is masked.
    sensitive: bool,
    changed_keys: Option<ChangedKeys<'a>>,
    /// The old position of the nearest list member on `path` that moves. One that only moves is a `delete` and a
    /// `create`.
    moved_from: Option<usize>,
    /// True if it is predicted. It then follows the entry of its unknown value.
    preview: bool,
    forces_replacement: bool,
}

impl Serialize for JsonDifferences<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        self.walk(|path, diff, context| list.serialize_element(&JsonDifference::new(path, diff, context)))?;
        list.end()
    }
}

impl JsonDifferences<'_> {
    /// Adds the text of the entries, with commas between them. Most are copied from an earlier change.
    pub fn append(&self, recent: &mut RecentParts, text: &mut Vec<u8>) -> io::Result<()> {
        let start = text.len();
        self.walk(|path, diff, context| {
            text.extend((text.len() > start).then_some(b','));
            let leaf = || JsonDifference::new(path, diff, context);
            let is_unknown = matches!(diff.node, DiffNode::Unknown(_));
            // All unknown values are written alike.
            let after = diff.after.filter(|_| !is_unknown);
            if !is_unknown && !matches!(diff.node, DiffNode::Scalar) || after.is_some_and(is_open) {
                return writer::append(&leaf(), text);
            }
            recent.append(PartKind::Difference, (path, diff.edit, is_unknown, diff.before, after, context), leaf, text)
        })
    }

    fn walk<E>(&self, take_leaf: impl FnMut(&[MemberKey], &Diff, Inherited) -> Result<(), E>) -> Result<(), E> {
        let diff = match self.of {
            Differing::Change(change) => self.report.diff_without_folds(change, HoleFilling::Named),
            Differing::Output(output) => self.report.output_diff(output, HoleFilling::Named),
            Differing::Nothing => return Ok(()),
        };
        DifferenceWalk { report: self.report, path: Vec::new(), take_leaf }.visit(&diff, Inherited::default())
    }
}

impl<'a, E, TakeLeaf: FnMut(&[MemberKey], &Diff, Inherited) -> Result<(), E>> DifferenceWalk<'a, TakeLeaf> {
    fn visit(&mut self, diff: &Diff<'a>, context: Inherited) -> Result<(), E> {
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
                let is_copy = || {
                    pending.id.and_then(|id| self.report.origin(id)).is_some_and(|of| of.kind == OriginKind::Provider)
                };
                match &pending.preview {
                    Some(preview) if !is_copy() => self.visit(preview, Inherited { preview: true, ..context }),
                    _ => Ok(()),
                }
            }
            _ => self.leaf(diff, context),
        }
    }

    /// A member that only moves is removed from its old place and added at its new one.
    fn moved(&mut self, diff: &Diff<'a>, context: Inherited) -> Result<(), E> {
        let side = |edit, before, after| Diff::new(edit, before, after, DiffNode::Scalar);
        let mut path = self.path.clone();
        path.pop();
        path.extend(context.moved_from.map(MemberKey::Index));
        let removal = side(DiffAction::Delete, diff.before, None);
        (self.take_leaf)(&path, &removal, context)?;
        self.leaf(&side(DiffAction::Create, None, diff.after), context)
    }

    fn leaf(&mut self, diff: &Diff, context: Inherited) -> Result<(), E> {
        (self.take_leaf)(&self.path, diff, context)
    }
}

impl<'a> JsonDifference<'a> {
    fn new(path: &'a [MemberKey<'a>], diff: &Diff<'a>, context: Inherited) -> Self {
        let names = || path.iter().filter(|key| matches!(key, MemberKey::Name(_)));
        // One sensitive side hides the other too.
        let is_concealed = matches!(diff.node, DiffNode::Sensitive(_));
        let side = |value: &'a Redacted| match value {
            _ if is_concealed => JsonSide::Mask(MASK),
            Redacted::Unknown(_) => JsonSide::Value(&Redacted::Null),
            _ => JsonSide::Value(value),
        };
        JsonDifference {
            path,
            attribute: names().next(),
            key: names().next_back(),
            action: match diff.edit {
                DiffAction::Create => "create",
                DiffAction::Delete => "delete",
                _ => "update",
            },
            before: diff.before.map(side),
            after: diff.after.map(side),
            unknown: matches!(diff.node, DiffNode::Unknown(_)) || diff.after.is_some_and(is_open),
            sensitive: [diff.before, diff.after].into_iter().flatten().any(Redacted::has_mask),
            changed_keys: diff.changed_keys(),
            moved_from: context.moved_from,
            preview: context.preview,
            forces_replacement: context.forces,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(with = "Redacted")]
enum JsonSide<'a> {
    Mask(&'static str),
    Value(&'a Redacted),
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
