//! What differs between two versions of the source code, as patches that can undo any choice of those edits.
//!
//! Versions are compared by what they parse to, so comments, layout and blocks that only move are no edits.

mod align;
mod blocks;
mod entries;
mod expressions;
mod list;
mod module;
mod refactorings;
mod renames;
mod text;

pub use list::{Edit, EditId, Edits, Side, UndoneEdits};
pub use module::{FilePatch, ModulePatch, RENAME};
pub use renames::Renames;
pub use text::TextPatch;
