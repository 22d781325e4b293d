//! The `tfplan-explain` command. Its interface is its flags, exit codes and JSON; this library
//! exists for the binary and promises nothing beyond [`run`].

mod address;
mod analysis;
mod blame;
mod blocked;
mod causes;
mod cli;
mod compare;
mod config;
mod cycles;
mod diff;
mod effects;
mod eval;
mod forecast;
mod forge;
mod gate;
mod notice;
mod plan;
mod providers;
mod redact;
mod render;
mod report;
mod review;
mod stacks;
mod terragrunt;
mod threads;
mod trace;
mod value;
mod wording;

pub use cli::run;
