//! What each policy and binding of a plan gains and loses, and whether it may grant more than it did.

mod changes;
mod findings;
mod grants;
mod model;
mod read;
mod statement;

pub(super) use changes::find;
pub(super) use findings::findings;
pub use model::{PolicyChange, PolicyStatus, StatementChange, StatementEdit};
pub use statement::{StatementEffect, StatementField, is_known, spelled};
