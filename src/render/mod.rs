//! The views. Each reads reports and writes one format. Those that show the diff take its lines
//! from `layout`, so they cannot disagree.

pub mod escape;
pub mod html;
mod json;
mod layout;
pub mod markdown;
mod terminal;
mod text;
mod why;

pub use json::{document, json, json_line};
pub use text::text;
pub use why::why;

#[derive(Clone, Copy, Debug, Default)]
pub struct View {
    pub color: bool,
    /// Unfold everything, and show each source's route.
    pub full: bool,
    /// Leave out the diff.
    pub summary: bool,
}
