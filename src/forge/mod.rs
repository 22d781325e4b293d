//! Keeps one comment current on a pull request, on GitHub, GitLab, Gitea or Forgejo.
//!
//! [`Target::resolve`] finds the pull request and needs no token, [`Token::resolve`] finds the token that may go
//! there, and [`post`] is the only function that uses the network.

mod api_url;
mod ci;
mod client;
mod error;
mod marker;
mod post;
mod retry;
mod summary;
mod target;
#[cfg(test)]
mod tests;
mod token;

pub use error::{PostError, SetupError};
pub use marker::Marker;
pub use post::{Outcome, post};
pub use retry::SystemClock;
pub use summary::StepSummary;
pub use target::{Overrides, Target};
pub use token::Token;

use std::fmt;

/// Looks up an environment variable.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A family of servers with one comment API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum Forge {
    /// github.com and GitHub Enterprise
    GitHub,
    /// gitlab.com and self-managed GitLab
    GitLab,
    /// Gitea and Forgejo
    #[value(alias = "forgejo")]
    Gitea,
}

impl Forge {
    /// How many bytes of Markdown fit in a comment beside the marker. Forges count characters, so bytes are safe.
    pub fn max_body_bytes(self) -> usize {
        let limit = match self {
            // Gitea sets no limit of its own, but the proxy in front of it usually does.
            Self::GitHub | Self::Gitea => 65_536,
            Self::GitLab => 1_000_000,
        };
        limit - Marker::new("").comment("").len()
    }

    /// Where a self-hosted server keeps its API.
    fn api_path(self) -> &'static str {
        match self {
            Self::GitHub => "/api/v3",
            Self::GitLab => "/api/v4",
            Self::Gitea => "/api/v1",
        }
    }
}

impl fmt::Display for Forge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::GitHub => "GitHub",
            Self::GitLab => "GitLab",
            Self::Gitea => "Gitea",
        })
    }
}

/// A variable's trimmed value. CI systems set what does not apply to the empty string, so that counts as unset.
fn variable(env: Env, name: &str) -> Option<String> {
    env(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
