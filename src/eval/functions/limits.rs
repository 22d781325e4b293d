//! The limits of single functions, each with what happens past it. Those on the size of any value are in `base/value`.

/// Parts of a template, those of inner templates included. With more, a function takes it as one hole.
pub const MAX_PARTS: usize = 4096;
/// JSON inside a string inside JSON is spelled out to this depth, and is one hole below it.
pub const MAX_JSON_NESTING: usize = 4;
/// Nesting in `yamldecode`. Past it, the result is too large to work out.
pub const MAX_YAML_DEPTH: u16 = 128;
/// Digits in `parseint`. Past it, the result is too large to work out.
pub const MAX_PARSED_DIGITS: usize = 1000;
/// Decimal places to which `format` rounds. With more, the result is not evaluated.
pub const MAX_PLACES: usize = 15;
/// The key of `rsadecrypt`, whose time grows with the cube of this. With a longer one, the result is not evaluated.
pub const MAX_KEY_BITS: u64 = 4_096;
/// An unknown list of an assumed length is taken apart into at most so many members. A longer one stays one hole.
pub const MAX_MEMBERS: usize = 1_024;
