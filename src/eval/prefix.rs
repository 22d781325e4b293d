//! The known start of a text whose end is unknown.

use unicode_segmentation::UnicodeSegmentation;

/// The part of `start` that nothing after it can alter. An accent would join its last letter.
pub fn sure_prefix(start: &str) -> &str {
    let joins_nothing = |c: char| "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'".contains(c);
    match start.grapheme_indices(true).next_back() {
        Some((at, last)) if !last.chars().all(joins_nothing) => &start[..at],
        _ => start,
    }
}
