//! Sends requests with the token, to the target's origin and nowhere else, and retries those that are safe to repeat.

use super::error::Refusal;
use super::retry::{self, Clock, Retries};
use super::{PostError, Target, Token};
use serde_json::{Value, json};
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;
use ureq::http::{HeaderMap, Method, Request, Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REDIRECTS: usize = 5;
pub(super) const MAX_ANSWER_BYTES: u64 = 64 << 20;

pub(super) type Answer = Response<Vec<u8>>;

pub(super) struct Client<'a> {
    agent: Agent,
    target: &'a Target,
    token: &'a Token,
    retries: Retries<'a>,
}

impl<'a> Client<'a> {
    pub fn new(target: &'a Target, token: &'a Token, clock: &'a dyn Clock) -> Self {
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .root_certs(RootCerts::PlatformVerifier);
        let config = Agent::config_builder()
            .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
            .accept("application/json")
            .tls_config(tls.build())
            // Plain HTTP is allowed to loopback because it stays on this machine, which through a proxy it would not.
            .proxy(if target.api.origin.is_loopback() { None } else { Proxy::try_from_env() })
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_global(Some(REQUEST_TIMEOUT))
            .http_status_as_error(false)
            // ureq would carry GitLab's token header to any host.
            .max_redirects(0)
            .build();
        Self { agent: config.into(), target, token, retries: Retries::new(clock) }
    }

    /// Sends a request that does no harm when repeated, until it succeeds or the retries run out.
    pub fn send(&mut self, method: &Method, url: &str, comment: Option<&str>) -> Result<Answer, PostError> {
        loop {
            if let Some(answer) = self.send_once(method, url, comment)? {
                return Ok(answer);
            }
        }
    }

    /// Sends a request once. `None` means that it may or may not have taken effect, and that the wait before the next
    /// try is over.
    pub fn send_once(
        &mut self,
        method: &Method,
        url: &str,
        comment: Option<&str>,
    ) -> Result<Option<Answer>, PostError> {
        let (error, may_retry) = match self.follow_redirects(method, url, comment) {
            Ok(answer) if answer.status().is_success() => return Ok(Some(answer)),
            Ok(answer) => self.wait_after_refusal(&answer),
            Err(ureq::Error::BodyExceedsLimit(_)) => (PostError::TooManyComments, false),
            Err(cause) => (self.no_answer(&cause), is_transient(&cause) && self.retries.wait(None)),
        };
        if may_retry { Ok(None) } else { Err(error) }
    }

    /// The error that a refusal stands for, and whether it was waited out.
    fn wait_after_refusal(&mut self, answer: &Answer) -> (PostError, bool) {
        let (status, headers) = (answer.status(), answer.headers());
        let message = self.token.printable(&message(answer.body()));
        let limit = retry::rate_limit(status, headers, &message, self.retries.clock.unix_time());
        let refusal = Refusal { forge: self.target.forge, status, message, token_variable: self.token.variable };
        if let Some(seconds) = limit {
            (PostError::RateLimited { refusal, seconds }, self.retries.wait(limit))
        } else if status == StatusCode::FORBIDDEN {
            (PostError::ReadOnly(refusal), false)
        } else {
            let transient = status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT;
            (PostError::Refused(refusal), transient && self.retries.wait(retry::retry_after(headers)))
        }
    }

    fn no_answer(&self, cause: &ureq::Error) -> PostError {
        PostError::NoAnswer {
            origin: self.target.api.origin.to_string(),
            cause: self.token.printable(&cause.to_string()),
        }
    }

    /// A renamed repository redirects. A redirect that is not followed is returned as the answer.
    fn follow_redirects(&self, method: &Method, url: &str, comment: Option<&str>) -> Result<Answer, ureq::Error> {
        let mut answer = self.exchange(method, url, comment)?;
        for _ in 0..MAX_REDIRECTS {
            let moved = matches!((answer.status().as_u16(), method), (301 | 307 | 308, _) | (302, &Method::GET));
            let location = header(answer.headers(), "location").filter(|_| moved);
            let Some(url) = location.and_then(|location| self.target.api.origin.resolve(location)) else { break };
            answer = self.exchange(method, &url, comment)?;
        }
        Ok(answer)
    }

    fn exchange(&self, method: &Method, url: &str, comment: Option<&str>) -> Result<Answer, ureq::Error> {
        let (name, value) = self.token.header(self.target.forge);
        let request = Request::builder().method(method).uri(url).header(name, value);
        let response = match comment {
            Some(text) => {
                let payload = json!({ "body": text }).to_string();
                self.agent.run(request.header("content-type", "application/json").body(payload)?)
            }
            None => self.agent.run(request.body(())?),
        };
        let (head, body): (_, Body) = response?.into_parts();
        Ok(Answer::from_parts(head, body.into_with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?))
    }
}

/// Only whether there is a next page is taken from the server. Its address is built from the page number, so a `Link`
/// to another origin, as a server behind a proxy may send, is neither followed nor fatal.
pub(super) fn has_next_page(headers: &HeaderMap) -> bool {
    let mut links = headers.get_all("link").iter().filter_map(|value| value.to_str().ok());
    links.any(|link| link.contains("rel=\"next\""))
        || header(headers, "x-next-page").is_some_and(|page| !page.is_empty())
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// The explanation in an API's error. Anything else, such as a proxy's HTML page, has none.
fn message(body: &[u8]) -> String {
    let error: Value = serde_json::from_slice(body).unwrap_or_default();
    let text =
        |field: &Value| field.as_str().map(str::to_owned).or_else(|| field.is_object().then(|| field.to_string()));
    let fields = [&error["message"], &error["errors"][0]["message"], &error["error"], &error["error_description"]];
    fields.into_iter().filter_map(text).collect::<Vec<_>>().join(": ")
}

fn is_transient(cause: &ureq::Error) -> bool {
    use ureq::Error::{ConnectProxyFailed, ConnectionFailed, HostNotFound, Io, Protocol, Timeout};
    match cause {
        // This is how a rejected certificate arrives.
        Io(error) => error.kind() != ErrorKind::InvalidData,
        _ => matches!(cause, Timeout(_) | HostNotFound | ConnectionFailed | ConnectProxyFailed(_) | Protocol(_)),
    }
}
