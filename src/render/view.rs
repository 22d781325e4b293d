//! The options that all views share.

#[derive(Clone, Copy, Debug, Default)]
pub struct View {
    pub color: bool,
    /// Unfold everything, and show each source's route.
    pub full: bool,
    /// Leave out the diff.
    pub summary: bool,
}
