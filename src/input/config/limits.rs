//! The limits on reading and comparing source code, each with what happens past it.

/// Bytes that the parser may read for one file, repeats included: a few seconds. Past it, the file is too complex.
pub const MAX_PARSER_WORK: u64 = 64 << 20;
/// Splats in a row, each of which nests the tree one level deeper. With more, the file is too complex.
pub const MAX_SPLATS: usize = 32;
/// Nesting in JSON syntax, as hcl-edit allows it in native syntax. Past it, the file is too complex.
pub const MAX_JSON_DEPTH: usize = 64;
/// The sum of the depths of all values in JSON syntax. Past it, the file is too complex.
pub const MAX_JSON_WORK: usize = 8 << 20;
/// Nested module calls, when there is no plan. Past it, `cycles` fails and asks whether a module calls itself.
pub const MAX_CALL_DEPTH: usize = 32;
/// Declarations in all modules, each counted once for every call of its module. Past it, `cycles` fails too.
pub const MAX_DECLARATIONS: usize = 500_000;
/// Old times new members in a stretch that differs. Past it, each member is an edit: removed or added.
pub const MAX_COMPARISONS: usize = 10_000;
/// Where more lines than this differ, they are all one edit.
pub const MAX_COMPARED_LINES: usize = 20_000;
