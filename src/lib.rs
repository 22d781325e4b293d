//! The `tfplan-explain` command. Its interface is its flags, exit codes and JSON; this library
//! exists for the binary and promises nothing beyond [`run`].

mod after_apply;
mod base;
mod cli;
mod eval;
mod explain;
mod forge;
mod gate;
mod input;
mod redact;
mod render;
mod report;
mod review;

pub use cli::run;
