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
//! | [`assign`] finds what the configuration writes for each unknown | `assign`, with `descend`, `pairing`, `conflicts` and `named_variables` |
//! | The base tells which parts of old values came from a secret | `old_secrets`, with `secret_parts`, `old_modules` and `possible_secrets` |
//! | Locals that contradict the plan are set aside | `stale_locals` |
//! | [`origins`] follows each written value to its sources, once it is known what is secret | `claims`, with `walk` |
//! | It gets a preview | `preview`, with `shape` and `as_stored` |

mod as_stored;
mod assign;
mod claims;
mod conflicts;
mod descend;
mod limits;
mod named_variables;
mod old_modules;
mod old_secrets;
mod origin;
mod pairing;
mod possible_secrets;
mod preview;
mod secret_parts;
mod shape;
mod stale_locals;
mod walk;

pub use as_stored::as_written;
pub use assign::{Assignment, Assignments, assign, attribute_of, write};
pub use claims::{Claims, origins};
pub use conflicts::conflicts;
pub use old_secrets::secrets_in_old_values;
pub use origin::{Origin, OriginKind, RouteStep, Source, SourceRole, TraceStop, Unknown};
pub use preview::Previews;
pub use stale_locals::stale_locals;
pub use walk::{Traced, Upstream, WalkTarget, Walker};
