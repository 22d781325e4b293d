//! From holes to their sources and previews.
//!
//! [`assign`] finds the expression's value behind each unknown of the plan. Once that has shown
//! what else is secret, [`origins`] follows each such value to its sources.

mod assign;
mod attribute;
mod claims;
mod conflicts;
mod descend;
mod origin;
mod pairing;
mod preview;
mod shape;
mod stale;
mod walk;

pub use assign::{Assignment, Assignments, assign, write};
pub use attribute::as_written;
pub use claims::{Claims, origins};
pub use conflicts::conflicts;
pub use origin::{Origin, OriginKind, RouteStep, Source, SourceRole, TraceStop, Unknown, range_of};
pub use preview::Previews;
pub use stale::stale_locals;
pub use walk::{Traced, Upstream, WalkTarget, Walker};
