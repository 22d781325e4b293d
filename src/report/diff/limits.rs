//! The limits on arranging a diff. Past any of them, every change is still shown, only less neatly.

/// Old times new members that are aligned exactly as Terraform does it. More are aligned by Myers' algorithm.
pub const MAX_TABLE: usize = 250_000;
/// Fields that are tried as the one that identifies a member. If none does, members are paired by similarity.
pub const MAX_FIELDS_TRIED: usize = 60;
/// The size of the old times that of the new members that are paired by similarity. More are removed and added.
pub const MAX_COMPARISONS: usize = 4_000_000;
/// Old lines among which the one that a line with holes stands for is sought. Failing that, the line is added.
pub const LOOKAHEAD: usize = 50;
/// If more words than this lie between the first and the last change, they all count as changed.
pub const MAX_WORDS: usize = 2_000;
/// New objects of one type from which its shape is guessed. The others are laid out by that guess.
pub const ENOUGH_CREATES: usize = 200;
