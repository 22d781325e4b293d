//! Where each unknown value comes from, and what is known of it already.
//!
//! ```hcl
//! locals { url = "https://${example_lb.front.dns_name}/" }
//! resource "terraform_data" "a" { input = local.url }
//! ```
//!
//! The [`Origin`] of `a.input` has the source `example_lb.front.dns_name`, by way of `local.url`, and the preview
//! `"https://${example_lb.front.dns_name}/"`.
//!
//! | Step | Files |
//! |---|---|
//! | [`assign`] finds what the configuration writes for each unknown | `assign`, with `descend`, `pairing` and `conflicts` |
//! | Values that are made from a secret and have no mark are found | `derived_secrets/` |
//! | Locals that contradict the plan are set aside | `stale_locals` |
//! | [`origins`] follows each written value to its sources, once it is known what is secret | `claims`, with `walk` |
//! | It gets a preview | `preview`, with `shape` and `as_stored` |

mod as_stored;
mod assign;
mod claims;
mod conflicts;
mod derived_secrets;
mod descend;
mod limits;
mod origin;
mod pairing;
mod preview;
mod shape;
mod stale_locals;
mod walk;

pub use as_stored::as_written;
pub use assign::{Assignment, Assignments, assign, attribute_of};
pub use claims::{Claims, origins};
pub use conflicts::conflicts;
pub use derived_secrets::{
    UnfollowedSecrets, Versions, nearby_variable_files, secrets_in_old_values, variables_in_file,
};
pub use descend::write;
pub use origin::{Origin, OriginKind, RouteStep, Source, SourceRole, TraceStop, Unknown};
pub use preview::Previews;
pub use stale_locals::stale_locals;
pub use walk::{Traced, Upstream, WalkTarget, Walker};
