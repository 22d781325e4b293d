//! The before and after tree. It is made from redacted values, borrows from them, and lives only
//! while one change is laid out.

mod collections;
mod differ;
mod identity;
mod infer;
mod keys;
mod overlay;
mod pairing;
mod schemas;
mod shape;
mod similarity;
mod spacing;
mod text;
mod words;

pub use differ::{Dialect, Differ, HoleFilling, PreviewLookup, PreviewSides, as_text};
pub use identity::telling_field;
pub use infer::Guesses;
pub use keys::ChangedKeys;
pub use schemas::Schemas;
pub use shape::{CollectionKind, Shape, Style};
pub use similarity::{is_default, is_zero};
pub use spacing::{Cosmetic, cosmetic};
pub use text::{Brief, LineDiff, TextLine, TextPiece, pieces};
pub use words::marked_words;

use crate::base::value::{Encoding, UnknownId};
use crate::redact::{Label, Redacted, Text};

/// One side of a difference. An absent value is not the same as an explicit null.
pub type DiffSide<'a> = Option<&'a Redacted>;

#[derive(Debug)]
pub struct Diff<'a> {
    pub edit: DiffAction,
    pub before: DiffSide<'a>,
    pub after: DiffSide<'a>,
    pub node: DiffNode<'a>,
    /// It carries the note `# forces replacement`.
    pub forces: bool,
    /// It is, holds or lies within something that forces replacement, so it is never folded.
    pub decisive: bool,
    /// Why a reader can do without it, although it differs.
    pub fold: Option<Fold>,
    /// It is a member of a list, and changes places with others.
    pub moved: Option<Move>,
    /// The mocks and defaults that go into its new value, as positions among the report's stale inputs.
    pub stand_ins: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub from: usize,
    pub to: usize,
    /// Nothing within it changes.
    pub is_all: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DiffAction {
    #[default]
    Keep,
    Create,
    Delete,
    Update,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Provider,
    LikelyProvider,
    /// Empty on one side and null on the other.
    Blank,
    /// It repeats the attribute of this name.
    Mirror(&'static str),
    /// A member that differs only in what the provider fills in.
    Filled,
}

#[derive(Debug)]
pub enum DiffNode<'a> {
    /// Each side fits on one line.
    Scalar,
    Lines(Box<LineDiff<'a>>),
    /// Holds how the mark changes, if it does.
    Sensitive(Option<Marking>),
    WriteOnly,
    Unknown(Box<UnknownDiff<'a>>),
    /// The old value removed and the new one added, since they are of different kinds.
    Swap(Box<[Diff<'a>; 2]>),
    /// Two strings of one encoding, compared by what they hold.
    Encoded(Encoding, Box<Diff<'a>>),
    Collection(CollectionDiff<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Marking {
    pub now_sensitive: bool,
    pub same_value: bool,
}

/// A value that is `(known after apply)`.
#[derive(Debug)]
pub struct UnknownDiff<'a> {
    /// None for a part of a larger unknown value.
    pub id: Option<UnknownId>,
    /// The removal of the old value.
    pub old: Option<Diff<'a>>,
    /// From the old value to the preview.
    pub preview: Option<Diff<'a>>,
}

#[derive(Debug)]
pub struct CollectionDiff<'a> {
    pub kind: CollectionKind,
    /// Of an object, or of the objects in any other collection.
    pub style: Style,
    pub members: Vec<MemberDiff<'a>>,
}

#[derive(Debug)]
pub struct MemberDiff<'a> {
    pub key: MemberKey<'a>,
    /// It is written as nested blocks, not as an attribute.
    pub is_block: bool,
    pub diff: Diff<'a>,
}

#[derive(Clone, Copy, Debug, serde::Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum MemberKey<'a> {
    Name(&'a Label),
    /// The new position, or the old one of a removed member.
    Index(usize),
}

impl DiffAction {
    /// For two sides that are known to differ if both are present.
    fn between(before: DiffSide, after: DiffSide) -> DiffAction {
        match (before, after) {
            (None, None) => DiffAction::Keep,
            (None, _) => DiffAction::Create,
            (_, None) => DiffAction::Delete,
            _ => DiffAction::Update,
        }
    }

    /// The edit of something that is present on both sides and has parts with these edits.
    fn of_parts(parts: impl IntoIterator<Item = DiffAction>) -> DiffAction {
        if parts.into_iter().all(|part| part == DiffAction::Keep) { DiffAction::Keep } else { DiffAction::Update }
    }
}

impl<'a> Diff<'a> {
    pub fn new(edit: DiffAction, before: DiffSide<'a>, after: DiffSide<'a>, node: DiffNode<'a>) -> Diff<'a> {
        Diff {
            edit,
            before,
            after,
            node,
            forces: false,
            decisive: false,
            fold: None,
            moved: None,
            stand_ins: Vec::new(),
        }
    }

    /// The members of a collection; nothing for any other node.
    pub fn members(&self) -> &[MemberDiff<'a>] {
        match &self.node {
            DiffNode::Collection(collection) => &collection.members,
            _ => &[],
        }
    }

    pub fn members_mut(&mut self) -> &mut [MemberDiff<'a>] {
        match &mut self.node {
            DiffNode::Collection(collection) => &mut collection.members,
            _ => &mut [],
        }
    }

    pub fn only_moves(&self) -> bool {
        self.moved.is_some_and(|moved| moved.is_all)
    }

    /// The unknown values that this node itself stands for.
    pub fn unknowns(&self) -> &[UnknownId] {
        match (&self.node, self.after) {
            (DiffNode::Unknown(pending), _) => pending.id.as_slice(),
            (DiffNode::Sensitive(_), Some(Redacted::Sensitive(secret))) => &secret.unknowns,
            _ => &[],
        }
    }
}

impl<'a> MemberDiff<'a> {
    /// Empty for a member of a list or set.
    pub fn name(&self) -> &'a str {
        match self.key {
            MemberKey::Name(name) => name,
            MemberKey::Index(_) => "",
        }
    }
}

fn is_empty_string(value: &Redacted) -> bool {
    matches!(value, Redacted::String(Text::Plain(text)) if text.is_empty())
}

/// The value of one key of an object or block.
pub fn entry<'a>(object: &'a Redacted, key: &str) -> DiffSide<'a> {
    let entries = object.entries();
    entries.binary_search_by(|(name, _)| (**name).cmp(key)).ok().map(|at| &entries[at].1)
}

/// The keys of both sides in order, each with its old and new value.
pub fn zip_entries<'a>(
    before: DiffSide<'a>,
    after: DiffSide<'a>,
) -> impl Iterator<Item = (&'a Label, DiffSide<'a>, DiffSide<'a>)> {
    let [mut old, mut new] = [before, after].map(|side| side.map_or(&[][..], Redacted::entries).iter().peekable());
    std::iter::from_fn(move || {
        let order = match (old.peek(), new.peek()) {
            (Some((old, _)), Some((new, _))) => old.cmp(new),
            (old, new) => new.is_some().cmp(&old.is_some()),
        };
        let (old, new) = (old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge()));
        Some((&old.or(new)?.0, old.map(|(_, value)| value), new.map(|(_, value)| value)))
    })
}
