//! All that is known of particular providers. Other modules ask the questions here and name no provider.
//!
//! Each provider has a table of [`Fact`]s, and `conventions` has what holds for any provider. For example, the row
//! `("terraform_data", &[("output", Copies("input"))])` makes `about(resource).mirrored_by("output")` answer `input`.
//! `facts.rs` lists what a row can say, and `knowledge.rs`, `paths.rs` and `places.rs` have the questions.

mod aws;
mod azure;
pub mod backends;
mod blocks;
mod builtin;
mod cloudinit;
pub mod conventions;
mod facts;
mod go;
mod google;
mod knowledge;
mod kubernetes;
pub mod paths;
mod places;
pub mod policy;
pub mod secret_hints;
mod secret_names;
#[cfg(test)]
mod tests;

pub use backends::{RemoteState, StatePlace};
pub use facts::{Compute, Fact, Respell};
pub use knowledge::{Knowledge, about, about_type};
pub use paths::NamedPath;
pub use places::{Whereabouts, is_given_in_identity};
pub use policy::PolicyPart;
pub use secret_names::{holds_a_secret, is_a_setting, is_named_a_secret, is_range_or_image, names_a_secret};
