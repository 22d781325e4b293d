//! Who may do what after the apply that they could not do before.
//!
//! Access is worked out by holder. If a plan deletes an inline policy of the role `ci` and attaches a managed policy that
//! allows the same and `s3:DeleteObject`, the role gains that one action.
//!
//! | Files | Job |
//! |---|---|
//! | `term`, `statement`, `holder`, `model` | The types. |
//! | `versions`, `read`, `documents`, `values`, `following` | Read what each resource gives to whom, before and after. |
//! | `holdings` | Add that up for each holder. |
//! | `grants`, `cover`, `index` | Find what a holder's new Allows give, and its lost Denies and boundaries. |
//! | `unfamiliar` | Find the changes that may give access in a way that no table knows. |
//! | `changes`, `edits`, `severity`, `findings` | Make the list for the report. |

mod changes;
mod cover;
mod documents;
mod edits;
mod findings;
mod following;
mod grants;
mod holder;
mod holdings;
mod index;
mod model;
#[cfg(test)]
mod random_tests;
mod read;
mod severity;
mod statement;
mod term;
#[cfg(test)]
mod tests;
mod unfamiliar;
mod values;
mod versions;

pub(super) use changes::find;
pub(super) use findings::findings;
pub use holder::AccessHolder;
pub use model::{AccessDoubt, AccessGain, PolicyChange, PolicyStatus, StatementChange, StatementEdit, Widening};
pub use severity::GainSeverity;
pub use statement::{Statement, StatementEffect, StatementField};
pub use term::{Term, is_known};
