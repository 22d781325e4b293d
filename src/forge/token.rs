//! Finds the token that may be sent to a target, and keeps it out of everything that is printed.

use super::api::Forge;
use super::env::{Env, variable};
use super::error::SetupError;
use super::target::{CommentTarget, Server};

const OWN_VARIABLE: &str = "TFPLAN_EXPLAIN_TOKEN";

#[derive(derive_more::Debug)]
pub struct AccessToken {
    #[debug(skip)]
    secret: String,
    /// The variable that it came from, for errors to name.
    pub(super) variable: &'static str,
}

impl AccessToken {
    pub fn resolve(target: &CommentTarget, env: Env) -> Result<Self, SetupError> {
        let origin = &target.pull.api.origin;
        if !(origin.https || origin.is_loopback() || matches!(target.server, Server::Declared { .. })) {
            return Err(SetupError::PlainHttp);
        }
        let names = variables(target);
        let Some((name, secret)) = names.iter().find_map(|name| Some((*name, variable(env, name)?))) else {
            return Err(match target.server {
                Server::Foreign => SetupError::NoTokenForOtherServer,
                _ => SetupError::NoToken { forge: target.forge, variables: names.join(" or ") },
            });
        };
        if !secret.chars().all(|c| c.is_ascii_graphic()) {
            return Err(SetupError::BadToken(name));
        }
        Ok(Self { secret, variable: name })
    }

    pub(super) fn headers(&self, forge: Forge) -> Vec<(&'static str, String)> {
        forge.headers(&self.secret, self.variable)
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
                // Runners obey `##[`, `##vso[` and `##teamcity[` even in the middle of a line.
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
fn variables(target: &CommentTarget) -> Vec<&'static str> {
    let of_ci = match target.server {
        Server::Declared { token_variable } => token_variable,
        Server::Undeclared => None,
        Server::Foreign => return vec![OWN_VARIABLE],
    };
    let usual = target.forge.token_variables(&target.pull.api.origin.host);
    [OWN_VARIABLE].iter().chain(usual).copied().chain(of_ci).collect()
}
