//! How much input is read. `docs/input.md` lists these.

/// The largest plan, binary plan or schema file.
pub const MAX_INPUT_BYTES: u64 = 1 << 30;

/// The largest configuration file, template or `modules.json`.
pub const MAX_CODE_BYTES: u64 = 8 << 20;

/// The most entries in a binary plan.
pub const MAX_ENTRIES: usize = 100_000;

/// For all entries of a binary plan together.
pub const MAX_INFLATED_BYTES: u64 = 1 << 30;

/// How many files beside plan JSON are tried as its binary plan.
pub const MAX_NEIGHBOURS: usize = 32;

/// The largest `tfplan` or `tfstate-prev` entry that is decoded. Real ones are about the size of their plan's JSON, and a
/// crafted one takes many times its own size in memory.
pub fn max_record_bytes(json_bytes: usize) -> u64 {
    (8 << 20) + 4 * json_bytes as u64
}
