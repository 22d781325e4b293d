//! Decodes what Terraform wrote: the plan, and the configuration in plan JSON and in source files.

pub mod apply;
pub mod config;

pub mod notice;
pub mod plan;
