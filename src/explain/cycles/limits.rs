//! The limits of the search for cycles.

/// The steps in the path of one field. In `a = local.a.b` the path would grow without end. Past it, the rest of the
/// path is dropped, and a cycle that depends on that rest is not `certain`.
pub const MAX_PATH: usize = 12;
/// The fields that are told apart in one knot. Past it, a cycle that depends on further fields is not `certain`.
pub const MAX_FIELDS: usize = 20_000;
