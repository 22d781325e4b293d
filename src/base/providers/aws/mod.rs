//! The AWS provider.

mod arguments;
mod container_definitions;
mod policy_document;
mod results;

pub use arguments::ARGUMENTS;
pub use results::RESULTS;
