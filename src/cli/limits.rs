//! How much input is read, and what happens past each limit.

/// A larger plan, binary plan or schema file is an error.
pub const MAX_INPUT_BYTES: u64 = 1 << 30;
/// A larger configuration file, template or `modules.json` is not used.
pub const MAX_CODE_BYTES: u64 = 8 << 20;
/// A binary plan with more entries is an error.
pub const MAX_ENTRIES: usize = 100_000;
/// So is one whose entries together inflate to more.
pub const MAX_INFLATED_BYTES: u64 = 1 << 30;
/// Files beside plan JSON that are tried as its binary plan. If it is not among them, the JSON is explained without it.
pub const MAX_NEIGHBOURS: usize = 32;
/// `fileset()` is not worked out for a directory with more entries.
pub const MAX_LISTED: usize = 20_000;
/// How deep in Terragrunt's cache a copy of the module is looked for. Without one, a downloaded module has no source.
pub const MAX_CACHE_DEPTH: usize = 8;

/// The largest `tfplan` or `tfstate-prev` entry that is decoded; a larger one is not used. Real ones are about the size
/// of their plan's JSON, and a crafted one takes many times its own size in memory.
pub fn max_record_bytes(json_bytes: usize) -> u64 {
    (8 << 20) + 4 * json_bytes as u64
}
