//! The options that all views share.

#[derive(Clone, Copy, Debug, Default)]
pub struct View {
    pub color: bool,
    /// The columns and the rows of the terminal, if the text goes to one.
    pub screen: Option<(usize, usize)>,
    /// Unfold everything, and show each source's route.
    pub full: bool,
    /// Leave out the diff.
    pub summary: bool,
}
