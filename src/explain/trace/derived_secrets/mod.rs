//! Finds the values that are made from a secret, where Terraform does not follow that secret and so marks nothing.
//!
//! Most values that are made from `var.db_password` hold a copy of it, and `redact` masks copies. But `md5(var.db_password)`
//! holds none, and neither does the old value of an argument once the password is rotated. To find these, the source is
//! evaluated with a hole for each secret, and the result is laid over the values of the plan.
//!
//! | Job | File |
//! |---|---|
//! | Put a hole in the place of each secret | `holes` |
//! | Find the parts of a value that stand in those holes | `parts` |
//! | Follow the secrets through the configuration that was planned, to new and old values | `planned_source` |
//! | Find the old text that a secret may have replaced, wherever it stood | `rotated`, with `lost_text`, `password_words` and `copies` |
//! | Follow them through the base, to old values | `old_values`, with `old_variables`, `old_modules` and `possible` |

#[cfg(test)]
mod base_tests;
mod copies;
mod holes;
mod lost_text;
mod old_modules;
mod old_values;
mod old_variables;
mod parts;
mod password_words;
mod planned_source;
mod possible;
mod rotated;
#[cfg(test)]
mod tests;

pub use old_values::secrets_in_old_values;
pub use old_variables::{Versions, nearby_variable_files, variables_in_file};
pub use planned_source::{SecretFollower, UnfollowedSecrets};
