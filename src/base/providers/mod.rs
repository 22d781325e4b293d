//! All that is known of particular providers. Other modules ask the questions here and name no provider.
//!
//! Each provider has a table of [`Fact`]s, and `conventions` has what holds for any provider. For example, the row
//! `("terraform_data", &[("output", Copies("input"))])` makes `about(resource).mirrored_by("output")` answer `input`.
//! `facts.rs` lists what a row can say, and `knowledge.rs` has most questions. Those on one topic have a file of their
//! own, such as `paths.rs`, `places.rs`, `containment.rs`, `deletes.rs` and `unique_names.rs`.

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
