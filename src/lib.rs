//! The `tfplan-explain` command. Its interface is its flags, exit codes and JSON; this library
//! exists for the binary and promises nothing beyond [`run`].

mod address;
mod causes;
mod cli;
mod config;
mod diff;
mod eval;
mod explain;
mod forge;
mod gate;
mod plan;
mod redact;
mod render;
mod report;
mod threads;
mod trace;
mod value;
mod wording;

pub use cli::run;
