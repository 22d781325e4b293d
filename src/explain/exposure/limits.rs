//! The limits on comparing rules, each with what happens past it.

/// The pairs of a request and a rule that are tried for one guarded object. Past it, each rule of that object that is
/// new, and each denial that goes, is reported as not checked.
pub const MAX_MATCHES: usize = 20_000_000;
