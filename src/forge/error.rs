//! What can go wrong, each with its remedy. A server's text gets here only through `AccessToken::printable`.

use super::api::Forge;
use std::fmt;
use ureq::http::StatusCode;

/// The flags and the environment do not add up to a pull request and a token.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SetupError {
    #[error(
        "cannot tell which forge to comment on, since no CI system was detected: pass --forge, --repository \
         and --pull-request"
    )]
    NoForge,
    #[error("cannot tell where the {0} server is: pass --api-url, such as {form}", form = .0.facts().api_form)]
    NoApiUrl(Forge),
    #[error(
        "the API URL is not valid: pass --api-url with a URL that starts with https:// and has no user name, password \
         or query"
    )]
    BadApiUrl,
    #[error("the API URL is {actual}'s, but the forge is {named}: correct --forge or --api-url")]
    WrongForge { named: Forge, actual: Forge },
    #[error("cannot tell which repository to comment in: pass --repository, or set {}", .0.facts().repository_variables)]
    NoRepository(Forge),
    #[error("the repository's name is not valid: pass --repository as {}", .0.facts().repository_form)]
    BadRepository(Forge),
    #[error("cannot tell which pull request to comment on: pass --pull-request with its number, or {}", .0.facts().trigger)]
    NoRequest(Forge),
    #[error("no token: set {variables} to one with {}", .forge.facts().permission)]
    NoToken { forge: Forge, variables: String },
    #[error(
        "no token: set TFPLAN_EXPLAIN_TOKEN. The server is not the one that this CI job belongs to, so no other \
         variable is sent to it"
    )]
    NoTokenForOtherServer,
    #[error("{0} holds white space or other characters that no token has: set it to the token alone")]
    BadToken(&'static str),
    #[error("HTTPS_PROXY or HTTP_PROXY is not valid: set it to an address such as http://HOST:PORT")]
    BadProxy,
    #[error("the token would travel unencrypted: pass --api-url with an https:// URL")]
    PlainHttp,
}

/// The comment could not be posted.
#[derive(Debug, thiserror::Error)]
pub enum PostError {
    /// The token may not comment. That is normal for a pull request from a fork, so the caller need not fail.
    #[error("{0}. The token in {variable} may not comment: it needs {permission}{note}",
        variable = .0.token_variable, permission = .0.forge.facts().permission,
        note = .0.forge.facts().read_only_note.map(|note| format!(". {note}")).unwrap_or_default())]
    ReadOnly(Refusal),
    #[error("{0}. {remedy}", remedy = .0.remedy())]
    Refused(Refusal),
    #[error("{refusal}. The rate limit lasts for another {seconds} s: run the job again after that")]
    RateLimited { refusal: Refusal, seconds: u64 },
    #[error(
        "no answer from {origin}: {cause}. Check --api-url, the network, HTTPS_PROXY and NO_PROXY, and that the system \
         trusts the server's certificate"
    )]
    NoAnswer { origin: String, cause: String },
    #[error("the answer is not from {0}'s API: check --forge, and that --api-url is like {form}", form = .0.facts().api_form)]
    NotTheApi(Forge),
    #[error("the pull request has too many comments to search for the earlier one: delete some, or open a new one")]
    TooManyComments,
    #[error("the comment has {bytes} bytes and {forge} takes {}: lower --max-bytes", forge.facts().max_comment_bytes)]
    TooLong { forge: Forge, bytes: usize },
}

/// An answer with a status other than success.
#[derive(Debug)]
pub struct Refusal {
    pub(super) forge: Forge,
    pub(super) status: StatusCode,
    pub(super) message: String,
    pub(super) token_variable: &'static str,
}

impl Refusal {
    fn remedy(&self) -> String {
        let Self { forge, token_variable, .. } = *self;
        if let Some((_, remedy)) = forge.facts().remedy.filter(|(status, _)| self.status == *status) {
            return remedy.into();
        }
        match self.status.as_u16() {
            300..=399 => {
                "A redirect is followed only within the same server: pass the final address as --api-url".into()
            }
            403 => format!(
                "Check that the pull request is not locked, and that the token in {token_variable} may be used from here \
                 and has {}",
                forge.facts().permission
            ),
            203 | 401 => {
                format!("Set {token_variable} to a token that has not expired and has {}", forge.facts().permission)
            }
            404 | 410 => format!(
                "Check --repository and --pull-request, that the token in {token_variable} can see the repository, and \
                 that --api-url is like {}",
                forge.facts().api_form
            ),
            413 | 422 => "If the comment is too long for this server, lower --max-bytes".into(),
            408 | 500.. => "Run the job again later".into(),
            _ => "Check --forge, --api-url, --repository and --pull-request".into(),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} answered {}", self.forge, self.status)?;
        if !self.message.is_empty() {
            write!(f, " ({})", self.message)?;
        }
        Ok(())
    }
}
