//! Reads what an apply leaves behind: the new state (`state.rs`), and the events of `apply -json` (`events.rs`).
//!
//! The event `{"type": "apply_complete", "hook": {"resource": {"addr": "a.b"}, "action": "create"}}` says that `a.b`
//! was created, and the state has its values.

mod events;
mod state;

pub use events::{ApplyError, ApplyEvents, EventsEnd, Operations};
pub use state::{NewState, StateFault};
