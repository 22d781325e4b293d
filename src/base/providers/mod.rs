//! All that is known of particular providers. Other modules ask the questions here and name no provider.
//!
//! Each provider has a table of [`Fact`]s, and `conventions` has what holds for any provider. For example, the row
//! `("terraform_data", &[("output", Copies("input"))])` makes `about(resource).mirrored_by("output")` answer `input`.
//! `facts.rs` lists what a row can say, and `knowledge.rs` has most questions. Those on one topic have a file of their
//! own, such as `paths.rs`, `places.rs`, `containment.rs`, `deletes.rs` and `unique_names.rs`.
//!
//! To add a fact, check it against the provider's docs or source, and add a row to one of its tables, such as
//! `aws/relations.rs`. A new table joins `TABLES` in `knowledge.rs`. `cargo test providers` compares the rows with the
//! applied objects in `testdata/`. Three kinds of fact have their own place:
//!
//! - A name's limit is an `Accepts` row in `accepted_values.rs`. It may allow more than the provider does, and never less.
//! - A type that gives access is a row in `access_table.rs`. `access_hints.rs` has the general rule for the others.
//! - A rule on who can reach an object goes in `exposure/`.

mod accepted_values;
pub mod access_hints;
pub mod access_rows;
pub mod access_table;
mod aws;
mod azure;
pub mod backends;
mod blocks;
mod builtin;
mod cloudinit;
pub mod containment;
pub mod conventions;
pub mod deletes;
pub mod exposure;
mod facts;
mod generated_text;
mod go;
mod google;
mod knowledge;
mod kubernetes;
pub mod memberships;
pub mod paths;
mod places;
pub mod policy;
mod postgresql;
pub mod secret_hints;
mod secret_names;
#[cfg(test)]
mod tests;
pub mod unique_names;
mod value_forms;
pub mod value_kinds;
mod value_rule;
mod vault;

pub use accepted_values::has_statement_without_action;
pub use backends::{RemoteState, StatePlace};
pub use deletes::StoredData;
pub use facts::{Compute, Duplicate, Fact, Family, Fate, Respell};
pub use generated_text::{ANY_TIME, UTC_TIME, UUID};
pub use knowledge::{Knowledge, about, about_type};
pub use paths::NamedPath;
pub use places::{Whereabouts, is_given_in_identity};
pub use policy::PolicyPart;
pub use secret_names::{holds_a_secret, is_a_setting, is_named_a_secret, is_range_or_image, names_a_secret};
pub use value_rule::{TextRule, ValueRule};
