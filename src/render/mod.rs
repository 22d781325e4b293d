//! The views. Each reads reports and writes one format. Those that show the diff take its lines
//! from `layout`, so they cannot disagree.
//!
//! To add a view, write a `fn(&[Report], &View, &mut impl Write)` that escapes text for its medium. Add it to `Format`
//! in `cli/args.rs` and to the views in `tests/it/secrets.rs`. The review page has its markup in `html/` and its script
//! in `html/script/`, and `.ci/browser` checks both.

mod annotations;
pub mod applied;
pub mod comparison;
mod crossing;
pub mod cycles;
pub mod escape;
pub mod html;
mod json;
mod layout;
pub mod markdown;
mod schemas;
mod terminal;
mod text;
mod text_overview;
mod view;
mod why;
mod wrap;

pub use annotations::{code_quality, workflow_commands};
pub use json::{HIDDEN, document, document_for_rules, inert_json, json, json_line, json_summary};
pub use schemas::{JsonOutputKind, json_schema};
pub use text::text;
pub use view::View;
pub use why::why;
