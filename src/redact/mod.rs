//! Takes the secrets out of values and text. All that a report holds of a plan or its source is one of the types in
//! `types.rs`, and only [`Secrets`] makes them, so no view has a secret to leak. Each view still escapes their text.
//!
//! If `password = "hunter2-x9"` is sensitive anywhere in the run, `url = "db://app:hunter2-x9@host"` comes out as
//! `db://app:(sensitive value)@host`. `collect.rs` chooses the strings to mask, and `copies.rs` finds them, also when they
//! are encoded. `secrets.rs` puts a token in their place (`token.rs`), by which a diff can tell whether they change.
//! `outline.rs` and `keys.rs` decide which keys of a masked document may be named. `masker.rs` masks a whole plan for `resolve`.

mod collect;
mod copies;
mod documents;
mod encodings;
mod json;
mod keys;
mod limits;
mod masker;
mod names;
mod outline;
mod preview;
mod secrets;
pub mod sentence;
#[cfg(test)]
mod tests;
mod token;
mod types;
mod yaml;

pub use collect::Declared;
pub use documents::decoded;
pub use masker::{Masker, PlanSecrets};
pub use names::{StackLabels, without_matches};
pub use secrets::Secrets;
pub use token::{DigestKey, Token};
pub use types::{Attribute, Encoded, Label, MASK, Path, Placeholder, Redacted, Sensitive, Text, TextPart};
