//! Keeps one comment current on a pull request.
//!
//! In a GitHub Actions job for `acme/infra#7`, [`CommentTarget::resolve`] finds that pull request from the environment
//! (`ci.rs`), and [`AccessToken::resolve`] the token that may go there. A [`Thread`] lists the comments, finds ours by its
//! hidden first line (`marker.rs`), and updates or creates it. Only `client.rs` uses the network. What differs between
//! forges is behind the trait in `api.rs`, and `services/` has a file for each.
//!
//! To add a forge, implement that trait in a new file there, and list it in `services::ALL`. Teach the stand-in in
//! `tests/routes.rs` its routes, and every posting test runs against it.

mod api;
mod api_url;
mod ci;
mod client;
mod env;
mod error;
mod limits;
mod marker;
mod messages;
mod post;
mod proxy;
mod rest;
mod retry;
mod services;
mod summary;
mod target;
#[cfg(test)]
mod tests;
mod token;

pub use api::Forge;
pub use ci::{bases, commit, is_in_merge_queue, takes_workflow_commands};
pub use env::{Env, variable};
pub use error::{PostError, SetupError};
pub use marker::Marker;
pub use post::{CommentContent, Earlier, PostResult, Thread};
pub use retry::SystemClock;
pub use services::GITHUB;
pub use summary::StepSummary;
pub use target::{CommentTarget, Overrides};
pub use token::AccessToken;
