//! Keeps one comment current on a pull request.
//!
//! [`Target::resolve`] finds the pull request and needs no token, [`Token::resolve`] finds the token that may go
//! there, and a [`Thread`] is the only thing that uses the network. What differs between forges is behind the trait in
//! `api.rs`, and `services/` has a file for each.

mod api;
mod api_url;
mod ci;
mod client;
mod env;
mod error;
mod marker;
mod post;
mod proxy;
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
