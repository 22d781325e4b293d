//! What differs between two versions of the source code, as patches that can undo any choice of those edits.
//!
//! From `tags = { a = 1, b = 2 }` to `tags = { a = 5 }` there are two edits. With the first undone, the patch gives
//! `tags = { a = 1 }`. Comments, layout and blocks that only move are no edits. `module.rs` compares modules, `blocks.rs`
//! blocks, `expressions.rs` arguments, and `text.rs` and `entries.rs` other files. `list.rs` numbers the edits, and
//! `excerpt.rs` takes the blocks to compare out of a very long file.

mod align;
mod blocks;
mod entries;
mod excerpt;
mod expressions;
mod list;
mod module;
mod refactorings;
mod renames;
mod text;

pub use excerpt::IndexedFile;
pub use list::{Edit, EditId, Edits, Side, UndoneEdits};
pub use module::{FilePatch, ModulePatch, RENAME};
pub use renames::Renames;
pub use text::TextPatch;
