//! The AWS provider.

mod arguments;
mod container_definitions;
mod policy_document;
mod relations;
mod results;

pub use arguments::ARGUMENTS;
pub use relations::RELATIONS;
pub use results::RESULTS;
