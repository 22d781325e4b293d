//! The hidden first line by which a later run finds our comment.
//!
//! This is a stored format: comments outlive releases, so the line never changes. Whatever else a release needs to
//! store goes on further lines. It is a Markdown link definition, which stays hidden even where HTML is not rendered.

use sha2::{Digest, Sha256};

use super::env::{Env, variable};
use crate::base::text::hex;

/// Atlantis hides each comment of its user whose first line holds the name of a command, as the marker does.
const ABOVE_MARKER: &str = "[//]: # (review)";

#[derive(Clone, Debug)]
pub struct Marker {
    line: String,
    is_second: bool,
}

impl Marker {
    /// No key is the empty key. Hashing makes any key harmless and every marker the same length.
    pub fn new(key: &str) -> Self {
        Self { line: format!("[//]: # (tfplan-explain {})", hex(&Sha256::digest(key))), is_second: false }
    }

    pub fn for_job(key: &str, env: Env) -> Self {
        let is_atlantis = ["BASE_REPO_NAME", "PULL_NUM"].iter().all(|name| variable(env, name).is_some());
        Self { is_second: is_atlantis, ..Self::new(key) }
    }

    /// The text that is posted for `body`. Forges drop trailing white space, so none is sent.
    pub fn comment(&self, body: &str) -> String {
        let above = if self.is_second { format!("{ABOVE_MARKER}\n") } else { String::new() };
        format!("{above}{}\n\n{}", self.line, body.trim_end())
    }

    /// A quotation, or a copy below someone's own words, holds the marker too, but not at the very start.
    pub(super) fn opens(&self, comment: &str) -> bool {
        comment.strip_prefix(ABOVE_MARKER).map_or(comment, str::trim_start).starts_with(&self.line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If this fails, released versions' comments are no longer found. Mend the code, not the text.
    #[test]
    fn the_stored_format_never_changes() {
        assert_eq!(
            Marker::new("").comment("Plan\n"),
            "[//]: # (tfplan-explain e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855)\n\nPlan"
        );
        assert!(Marker::new("prod").opens(
            "[//]: # (tfplan-explain 6754af9632a2745e85c293e5aac0863370d9bd3330b9938c00cadfd215227d77)\r\n\r\nPlan"
        ));
    }

    #[test]
    fn under_atlantis_the_first_line_names_no_command() {
        let marker = Marker::for_job("", &|_| Some("set".into()));
        assert_eq!(marker.comment("Plan"), format!("[//]: # (review)\n{}", Marker::new("").comment("Plan")));
        assert!(marker.opens(&Marker::new("").comment("")) && Marker::new("").opens(&marker.comment("")));
        assert_eq!(comrak::markdown_to_html(&marker.comment("Plan"), &comrak::Options::default()), "<p>Plan</p>\n");
    }

    #[test]
    fn any_key_renders_as_nothing() {
        for key in ["", "a) b", "-->\n/merge\n@all", "é\0", &"long".repeat(50_000)] {
            let comment = Marker::new(key).comment("Plan");
            assert_eq!(comrak::markdown_to_html(&comment, &comrak::Options::default()), "<p>Plan</p>\n");
        }
    }
}
