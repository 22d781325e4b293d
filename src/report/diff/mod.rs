//! Compares the redacted values before and after one change. The tree (`tree.rs`) borrows from them, and lives only while
//! that change is laid out.
//!
//! From `rules = [{name = "a", port = 80}]` to `rules = [{name = "b", port = 22}, {name = "a", port = 443}]`, the tree
//! has one member that is created, and one in which `port` is updated. `differ.rs` and `collections.rs` walk both sides.
//! A `Shape` tells them whether `rules` is a list or a set (`schemas.rs`, or else `infer.rs`). `identity.rs` and
//! `similarity.rs` decide which old member became which new one. `text.rs` compares lines, and `words.rs` words.

mod collections;
mod differ;
mod identity;
mod infer;
mod keys;
mod limits;
mod overlay;
mod pairing;
mod schemas;
mod shape;
mod similarity;
mod spacing;
mod text;
mod tree;
mod values;
mod words;

pub use differ::{Dialect, Differ, HoleFilling, PreviewLookup, PreviewSides};
pub use identity::telling_field;
pub use infer::Guesses;
pub use keys::ChangedKeys;
pub use schemas::Schemas;
pub use shape::{CollectionKind, Shape, Style};
pub use spacing::cosmetic;
pub use tree::{
    Brief, CollectionDiff, Cosmetic, Diff, DiffAction, DiffNode, Fold, LineDiff, Marking, MemberDiff, MemberKey, Move,
    TextLine, UnknownDiff,
};
pub use values::{DiffSide, TextPiece, as_text, entry, is_default, is_zero, pieces, zip_entries};
pub use words::marked_words;
