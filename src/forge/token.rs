//! Finds the token that may be sent to a target, and keeps it out of everything that is printed.

use super::target::Standing;
use super::{Env, Forge, SetupError, Target, variable};
use std::fmt;

const OWN_VARIABLE: &str = "TFPLAN_EXPLAIN_TOKEN";

pub struct Token {
    secret: String,
    /// The variable that it came from, for errors to name.
    pub(super) variable: &'static str,
}

impl Token {
    pub fn resolve(target: &Target, env: Env) -> Result<Self, SetupError> {
        let origin = &target.api.origin;
        if !(origin.https || origin.is_loopback() || matches!(target.standing, Standing::Declared { .. })) {
            return Err(SetupError::PlainHttp);
        }
        let names = variables(target);
        let Some((name, secret)) = names.iter().find_map(|name| Some((*name, variable(env, name)?))) else {
            return Err(match target.standing {
                Standing::Foreign => SetupError::NoTokenForOtherServer,
                _ => SetupError::NoToken { forge: target.forge, variables: names.join(" or ") },
            });
        };
        if !secret.chars().all(|c| c.is_ascii_graphic()) {
            return Err(SetupError::BadToken(name));
        }
        Ok(Self { secret, variable: name })
    }

    pub(super) fn header(&self, forge: Forge) -> (&'static str, String) {
        match forge {
            Forge::GitHub => ("authorization", format!("Bearer {}", self.secret)),
            Forge::GitLab => ("private-token", self.secret.clone()),
            Forge::Gitea => ("authorization", format!("token {}", self.secret)),
        }
    }

    /// A server's text as one short line that is safe in a terminal or a CI log.
    pub(super) fn printable(&self, text: &str) -> String {
        const MAX_CHARS: usize = 300;
        // Mask before cutting, or the cut could leave half a token.
        let text = text.replace(&self.secret, "***");
        let mut chars = text.chars();
        let mut line = String::new();
        for c in chars.by_ref().take(MAX_CHARS) {
            match c {
                // Runners obey `##[` and `##vso[` even in the middle of a line.
                '#' if line.ends_with('#') => line.push_str("\\#"),
                '"' | '\'' | '\\' => line.push(c),
                _ => line.extend(c.escape_debug()),
            }
        }
        if chars.next().is_some() {
            line.push_str("...");
        }
        line
    }
}

/// The variables that may hold a token for this target, first choice first.
fn variables(target: &Target) -> Vec<&'static str> {
    let of_ci = match target.standing {
        Standing::Declared { token_variable } => token_variable,
        Standing::Undeclared => None,
        Standing::Foreign => return vec![OWN_VARIABLE],
    };
    let usual: &[_] = match target.forge {
        Forge::GitHub if target.api.origin.public_forge().is_some() => &["GITHUB_TOKEN", "GH_TOKEN"],
        Forge::GitHub => &["GH_ENTERPRISE_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"],
        Forge::GitLab => &["GITLAB_TOKEN"],
        Forge::Gitea => &["GITEA_TOKEN", "FORGEJO_TOKEN"],
    };
    [OWN_VARIABLE].iter().chain(usual).copied().chain(of_ci).collect()
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Token").field("variable", &self.variable).finish_non_exhaustive()
    }
}
