//! The views. Each reads reports and writes one format. Those that show the diff take its lines
//! from `layout`, so they cannot disagree.

mod escape;
mod json;
mod layout;
mod text;

pub use json::json;
pub use text::text;

#[derive(Clone, Copy, Debug, Default)]
pub struct View {
    pub color: bool,
    /// Unfold everything, and show each source's route.
    pub full: bool,
}
