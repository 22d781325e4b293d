//! The stages that work out what the plan does not say. They see secrets, and redact what they hand on to the report.

pub mod access;
pub mod analysis;
pub mod applied;
pub mod blame;
pub mod blocked;
pub mod causes;
pub mod cycles;
pub mod effects;
pub mod exposure;
pub mod forecast;
pub mod objects;
pub mod outcome;
pub mod resolve;
#[cfg(test)]
pub mod samples;
pub mod stacks;
pub mod trace;
