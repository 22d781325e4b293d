//! Sends requests with the token, to the target's origin and nowhere else, and retries those that are safe to repeat.

use super::error::{PostError, Refusal};
use super::limits::{MAX_ANSWER_BYTES, MAX_REDIRECTS, MAX_REQUEST_SECONDS};
use super::messages::{HttpResponse, Request};
use super::retry::{self, Clock, Retries};
use super::target::CommentTarget;
use super::token::AccessToken;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;
use ureq::http::{self, Method, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody, Body, Timeout};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Client<'a> {
    agent: Agent,
    target: &'a CommentTarget,
    token: &'a AccessToken,
    retries: Retries<'a>,
}

impl<'a> Client<'a> {
    pub fn new(target: &'a CommentTarget, token: &'a AccessToken, clock: &'a dyn Clock) -> Self {
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc takes 90 s to build")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(provider))
            .root_certs(RootCerts::PlatformVerifier);
        let config = Agent::config_builder()
            .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
            .accept("application/json")
            .tls_config(tls.build())
            .proxy(target.proxy.clone())
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .http_status_as_error(false)
            // ureq would carry GitLab's token header to any host.
            .max_redirects(0)
            .build();
        Self { agent: config.into(), target, token, retries: Retries::new(clock) }
    }

    /// How often it has waited to try again. What was read before a wait may be out of date.
    pub fn waits(&self) -> u32 {
        self.retries.count()
    }

    /// Sends a request that the run can do without, once and with no wait.
    pub fn send_optional(&self, request: &Request) -> Option<HttpResponse> {
        self.follow_redirects(request).ok().filter(|answer| answer.status().is_success())
    }

    /// Sends a request that does no harm when repeated, until it succeeds or the retries run out.
    pub fn send(&mut self, request: &Request) -> Result<HttpResponse, PostError> {
        loop {
            if let Some(answer) = self.send_once(request)? {
                return Ok(answer);
            }
        }
    }

    /// Sends a request once. `None` means that it may or may not have taken effect, and that the wait before the next
    /// try is over.
    pub fn send_once(&mut self, request: &Request) -> Result<Option<HttpResponse>, PostError> {
        let (error, may_retry) = match self.follow_redirects(request) {
            // Azure DevOps answers a bad token with 203 and a page to sign in on.
            Ok(answer) if answer.status().is_success() && answer.status() != 203 => return Ok(Some(answer)),
            Ok(answer) => self.wait_after_refusal(&answer),
            Err(ureq::Error::BodyExceedsLimit(_)) => (PostError::TooManyComments, false),
            Err(cause) => (self.no_answer(&cause), is_transient(&cause) && self.retries.wait(None)),
        };
        if may_retry { Ok(None) } else { Err(error) }
    }

    /// The error that a refusal stands for, and whether it was waited out.
    fn wait_after_refusal(&mut self, answer: &HttpResponse) -> (PostError, bool) {
        let (status, headers) = (answer.status(), answer.headers());
        let message = self.token.printable(&self.target.forge.read_error(answer));
        let limit = retry::rate_limit(status, headers, &message, self.retries.clock.unix_time());
        let refusal = Refusal { forge: self.target.forge, status, message, token_variable: self.token.variable };
        if let Some(seconds) = limit {
            (PostError::RateLimited { refusal, seconds }, self.retries.wait(limit))
        } else {
            // Bitbucket Data Center answers 409 if another job has edited the comment since it was read.
            let transient =
                status.is_server_error() || matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::CONFLICT);
            (PostError::Refused(refusal), transient && self.retries.wait(retry::retry_after(headers)))
        }
    }

    fn no_answer(&self, cause: &ureq::Error) -> PostError {
        PostError::NoAnswer {
            origin: self.target.pull.api.origin.to_string(),
            cause: self.token.printable(&cause.to_string()),
        }
    }

    /// A renamed repository redirects. A redirect that is not followed is returned as the answer.
    fn follow_redirects(&self, request: &Request) -> Result<HttpResponse, ureq::Error> {
        let mut answer = self.exchange(request, &self.target.pull.api.join(&request.path))?;
        for _ in 0..MAX_REDIRECTS {
            let moved =
                matches!((answer.status().as_u16(), &request.method), (301 | 307 | 308, _) | (302, &Method::GET));
            let location = answer.headers().get("location").and_then(|location| location.to_str().ok());
            let url = location.and_then(|location| self.target.pull.api.origin.resolve(location));
            let (true, Some(url)) = (moved, url) else { break };
            answer = self.exchange(request, &url)?;
        }
        Ok(answer)
    }

    fn exchange(&self, request: &Request, url: &str) -> Result<HttpResponse, ureq::Error> {
        let mut head = http::Request::builder().method(&request.method).uri(url);
        for (name, value) in self.token.headers(self.target.forge) {
            head = head.header(name, value);
        }
        let response = match &request.body {
            Some(json) => self.run(head.header("content-type", "application/json").body(json.to_string())?),
            None => self.run(head.body(())?),
        };
        let (head, body): (_, Body) = response?.into_parts();
        Ok(HttpResponse::from_parts(head, body.into_with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?))
    }

    /// The time limit also covers reading the answer's body.
    fn run(&self, request: http::Request<impl AsSendBody>) -> Result<http::Response<Body>, ureq::Error> {
        let limit = Duration::from_secs(self.retries.seconds_left().min(MAX_REQUEST_SECONDS));
        if limit.is_zero() {
            return Err(ureq::Error::Timeout(Timeout::Global));
        }
        self.agent.run(self.agent.configure_request(request).timeout_global(Some(limit)).build())
    }
}

fn is_transient(cause: &ureq::Error) -> bool {
    use ureq::Error::{ConnectProxyFailed, ConnectionFailed, HostNotFound, Io, Protocol, Timeout};
    match cause {
        // This is how a rejected certificate arrives.
        Io(error) => error.kind() != ErrorKind::InvalidData,
        _ => matches!(cause, Timeout(_) | HostNotFound | ConnectionFailed | ConnectProxyFailed(_) | Protocol(_)),
    }
}
