//! Signs a comment, so that neither its text nor its digests can be edited, or copied to another pull request.
//!
//! This is a stored format, which `docs/stored-formats.md` describes.

use crate::base::text::hex;
use crate::redact::DigestKey;

const SEAL_BYTES: usize = 16;

pub struct Sealer<'a> {
    pub key: &'a DigestKey,
    /// The repository and the number of the pull request.
    pub pull_request: String,
}

impl Sealer<'_> {
    /// How much longer a seal makes a comment.
    pub const LENGTH: usize = 1 + 2 * SEAL_BYTES;

    /// `body`, with a seal in its last line, which holds the digests. `comment` is all that is posted for that body.
    pub fn sealed(&self, body: &str, comment: &str) -> String {
        format!("{} {})", body.strip_suffix(')').unwrap_or(body), self.seal(comment))
    }

    /// Whether the comment is as it was sealed, for this pull request and with this key.
    pub fn holds(&self, comment: &str) -> bool {
        let parts = comment.trim_end().strip_suffix(')').and_then(|rest| rest.rsplit_once(' '));
        parts.is_some_and(|(rest, seal)| self.seal(&format!("{rest})")) == seal)
    }

    /// A forge may store other line ends, and drops the white space around a comment.
    fn seal(&self, comment: &str) -> String {
        let message = format!("comment\n{}\n{}", self.pull_request, comment.trim().replace("\r\n", "\n"));
        hex(&self.key.sign(message.as_bytes())[..SEAL_BYTES])
    }
}
