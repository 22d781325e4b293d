//! How the clouds write access policies as JSON.

/// The key of the statements of an AWS policy.
pub const STATEMENTS: &str = "Statement";
/// The key that every statement has.
pub const EFFECT: &str = "Effect";
