//! The limits on looking for secrets and into documents, each with what happens past it.

/// Documents within documents in a secret. Text that lies deeper is masked as one string, and its keys are not named.
pub const MAX_DOCUMENT_NESTING: usize = 3;
/// A longer secret is not read as YAML. It is masked as a whole, and line by line.
pub const MAX_YAML_BYTES: usize = 4 << 20;
/// Encodings, one within the other, through which a copy of a secret is found. One that is encoded more often is not.
pub const MAX_COPY_ENCODINGS: usize = 3;
/// Bytes to compare for each byte of a text. A text that takes more is all masked.
pub const WORK_PER_BYTE: usize = 256;
/// What gzipped data may grow to, for each of its bytes. More is neither searched nor shown decoded.
pub const MAX_INFLATION: u64 = 50;
/// JSON, base64 or YAML within each other that a diff opens. What lies deeper is shown as a string.
pub const MAX_ENCODINGS: usize = 4;
/// Larger YAML is compared by line.
pub const MAX_DIFFED_YAML_BYTES: usize = 1 << 20;
/// So is YAML that is nested deeper.
pub const MAX_DIFFED_YAML_DEPTH: usize = 40;
/// Of a sensitive value with more leaves, no key is named.
pub const MAX_LEAVES: usize = 5_000;
/// A key is compared with no more secrets than this. With more, none is shown.
pub const MAX_WORDS: usize = 5_000;
/// Nesting in a preview. A template or an encoded value that lies deeper is shown as one hole, with its sources.
pub const MAX_PREVIEW_DEPTH: usize = 64;
