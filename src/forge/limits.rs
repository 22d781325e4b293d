//! The limits on talking to a forge. Past any of them, the command fails with a message that names the cause.

/// Pages of comments that are searched for ours.
pub const MAX_PAGES: u32 = 100;
pub const MAX_ANSWER_BYTES: u64 = 64 << 20;
pub const MAX_REDIRECTS: usize = 5;
pub const MAX_REQUEST_SECONDS: u64 = 60;
pub const MAX_RETRIES: u32 = 5;
/// For all requests and waits together. It leaves a margin, so that the whole command ends within two minutes.
pub const MAX_TOTAL_SECONDS: u64 = 110;
