//! How much input is read. `docs/usage.md` lists these.

/// The largest plan, binary plan or schema file.
pub const MAX_INPUT_BYTES: u64 = 1 << 30;

/// The largest configuration file, template or `modules.json`.
pub const MAX_CODE_BYTES: u64 = 8 << 20;

/// The most entries in a binary plan.
pub const MAX_ENTRIES: usize = 100_000;

/// For all entries of a binary plan together.
pub const MAX_INFLATED_BYTES: u64 = 1 << 30;
