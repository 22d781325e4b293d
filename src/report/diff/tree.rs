//! The tree that a diff gives.

use super::values::{DiffSide, TextPiece};
use super::{CollectionKind, Style};
use crate::base::value::{Encoding, UnknownId};
use crate::redact::{Label, Redacted};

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DiffAction {
    #[default]
    Keep,
    Create,
    Delete,
    Update,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Provider,
    LikelyProvider,
    /// Empty on one side and null on the other.
    Blank,
    /// It repeats another attribute.
    Mirror,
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
    Unknown(UnknownDiff<'a>),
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
    pub old: Option<Box<Diff<'a>>>,
    /// From the old value to the preview.
    pub preview: Option<Box<Diff<'a>>>,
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

#[derive(Clone, Copy, Debug, Hash, serde::Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum MemberKey<'a> {
    Name(&'a Label),
    /// The new position, or the old one of a removed member.
    Index(usize),
}

impl DiffAction {
    /// For two sides that are known to differ if both are present.
    pub(super) fn between(before: DiffSide, after: DiffSide) -> DiffAction {
        match (before, after) {
            (None, None) => DiffAction::Keep,
            (None, _) => DiffAction::Create,
            (_, None) => DiffAction::Delete,
            _ => DiffAction::Update,
        }
    }

    /// The edit of something that is present on both sides and has parts with these edits.
    pub(super) fn of_parts(parts: impl IntoIterator<Item = DiffAction>) -> DiffAction {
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

#[derive(Debug)]
pub struct LineDiff<'a> {
    pub lines: Vec<TextLine<'a>>,
    /// What the folded diff shows in their place.
    pub brief: Option<Brief<'a>>,
}

#[derive(Debug)]
pub enum Brief<'a> {
    Yaml {
        document: Diff<'a>,
        changes_comments: bool,
    },
    /// The lines, compared without these kinds of change.
    Lines(Vec<TextLine<'a>>, Vec<Cosmetic>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cosmetic {
    ToCrlf,
    ToLf,
    Indentation,
    LetterCase,
    Whitespace,
}

#[derive(Debug)]
pub struct TextLine<'a> {
    /// `Keep` for every line of a string that is created or deleted as a whole.
    pub edit: DiffAction,
    pub pieces: Vec<TextPiece<'a>>,
    /// Whether each piece is a changed word. Empty where words are not compared.
    pub changed: Vec<bool>,
    /// The old line, where this one has holes in it.
    pub was: Option<Vec<TextPiece<'a>>>,
    /// The old and the new width of its indentation, where only that changes.
    pub indent: Option<[usize; 2]>,
}

impl<'a> TextLine<'a> {
    pub(super) fn new(edit: DiffAction, pieces: &[TextPiece<'a>]) -> TextLine<'a> {
        TextLine { edit, pieces: pieces.to_vec(), changed: Vec::new(), was: None, indent: None }
    }
}
