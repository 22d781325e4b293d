//! Decodes the output of `terraform show -json` into a [`Plan`] (`types.rs`).
//!
//! Plan JSON keeps values and masks apart: `"after": {"key": "k"}, "after_unknown": {"id": true}, "after_sensitive":
//! {"key": true}`. Here they become one value, `{id = <hole>, key = <secret>}`.
//!
//! `decode.rs` reads the document (`wire.rs`), and `changes.rs` each change in it. `marking.rs` applies the masks
//! (`mask.rs`), and `unmasked.rs` and `withheld.rs` mark the secrets that those miss. `binary.rs` and `previous.rs` add
//! what only the binary plan holds. `document.rs` opens the same JSON for rewriting.

mod action;
mod binary;
mod changes;
mod decode;
mod document;
mod error;
mod fields;
mod limits;
mod marking;
mod mask;
mod previous;
mod scan;
mod types;
mod unmasked;
mod unparsed;
mod wire;
pub mod withheld;

pub use action::{Action, ActionReason};
pub use binary::BinaryPlan;
pub use decode::{checks, decode, marked_state};
pub use document::{Json, json_text};
pub use error::DecodeError;
pub use mask::Masks;
pub use types::{
    CheckResult, DeferredChange, Engine, Importing, OutputChange, Owner, Plan, PlanMode, PlanOptions,
    PlannedInvocation, ProviderAddress, ResourceChange, StateResource, UnknownShape, UnknownSite,
};
pub use unmasked::{mark_by_name, mark_forgotten};
pub use unparsed::Unparsed;
