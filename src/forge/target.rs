//! Settles which comment on which pull request is meant, from the flags and the CI environment.

use super::api::{Forge, Job};
use super::api_url::ApiUrl;
use super::env::{Env, variable};
use super::error::SetupError;
use super::marker::Marker;
use super::messages::PullRequest;
use super::{ci, proxy, services};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::Proxy;

/// The flags of `comment`. Each wins over what the environment says.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub forge: Option<Forge>,
    pub api_url: Option<String>,
    pub repository: Option<String>,
    pub pull_request: Option<u64>,
    /// Tells apart the comments of several jobs on one pull request.
    pub key: Option<String>,
}

/// One comment on one pull request. It holds no token, so a dry run needs none.
#[derive(derive_more::Debug, derive_more::Display)]
#[display("{}{}{} at {}", pull.repository, forge.facts().number_sign, pull.number, pull.api)]
pub struct CommentTarget {
    pub forge: Forge,
    pub marker: Marker,
    pub(super) pull: PullRequest,
    pub(super) server: Server,
    pub(super) is_fork: bool,
    /// The login of the app whose token the CI system gives to each job.
    pub(super) job_app: Option<&'static str>,
    /// Its address may hold a password.
    #[debug(skip)]
    pub(super) proxy: Option<Proxy>,
}

/// How the target's server relates to the CI system, which decides what token may go there.
#[derive(Clone, Copy, Debug)]
pub(super) enum Server {
    /// The CI system itself declares this server.
    Declared { token_variable: Option<&'static str> },
    /// The CI system belongs to another server, and so may the tokens in its environment.
    Foreign,
    /// No CI system declares a server.
    Undeclared,
}

impl CommentTarget {
    pub fn resolve(overrides: &Overrides, env: Env) -> Result<Self, SetupError> {
        let flag_api = overrides.api_url.as_deref().map(parse_api).transpose()?;
        let is_set_aside = |(forge, job): &(Forge, Job)| {
            let is_elsewhere = flag_api.as_ref().is_some_and(|api| matches!(Server::of(api, job), Server::Foreign));
            job.yields_to_flags && (is_elsewhere || overrides.forge.is_some_and(|named| named != *forge))
        };
        let detected = ci::detect(env).filter(|detected| !is_set_aside(detected));
        let forge = (overrides.forge)
            .or_else(|| services::by_url(flag_api.as_ref()?))
            .or_else(|| Some(detected.as_ref()?.0))
            .ok_or(SetupError::NoForge)?;
        let in_other_forge = detected.as_ref().is_some_and(|(of_job, _)| *of_job != forge);
        let job = if in_other_forge { Job::default() } else { detected.map(|(_, job)| job).unwrap_or_default() };

        let api = match (flag_api, &job.api_url) {
            (Some(api), _) => api,
            (None, Some(declared)) => parse_api(declared)?,
            (None, None) if in_other_forge => return Err(SetupError::NoApiUrl(forge)),
            (None, None) => parse_api(public_api(forge, env).ok_or(SetupError::NoApiUrl(forge))?)?,
        };
        if let Some(actual) = services::by_host(&api).filter(|actual| *actual != forge) {
            return Err(SetupError::WrongForge { named: forge, actual });
        }
        let server = if in_other_forge { Server::Foreign } else { Server::of(&api, &job) };

        let repository = overrides.repository.clone().or(job.repository).ok_or(SetupError::NoRepository(forge))?;
        if !is_repository(forge, &repository) {
            return Err(SetupError::BadRepository(forge));
        }
        let number = overrides.pull_request.or(job.number).filter(|n| *n > 0).ok_or(SetupError::NoRequest(forge))?;
        let repository_url = if overrides.repository.is_none() { job.repository_url } else { None };
        let proxy = proxy::for_origin(&api.origin, env).map(|address| Proxy::new(&address)).transpose();
        Ok(Self {
            is_fork: job.is_fork,
            job_app: if matches!(server, Server::Foreign) { None } else { job.app },
            proxy: proxy.or(Err(SetupError::BadProxy))?,
            forge,
            marker: Marker::for_job(overrides.key.as_deref().unwrap_or_default(), env),
            pull: PullRequest { api, repository, number, repository_url },
            server,
        })
    }

    pub fn files(&self) -> Option<FilePages> {
        let page = self.forge.page_of(&self.pull)?;
        Some(FilePages(format!("{}{}", utf8_percent_encode(&page, PLAIN_WITH_SCHEME), self.forge.facts().line_address)))
    }

    /// Names the pull request in the same way in every job. Forges take a repository's name in either case.
    pub fn pull_request(&self) -> String {
        format!("{}#{}", self.pull.repository.to_lowercase(), self.pull.number)
    }
}

/// The web pages of a repository's files.
pub struct FilePages(String);

/// What needs no escaping in a URL that stands in Markdown.
const PLAIN: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const PLAIN_WITH_SCHEME: &AsciiSet = &PLAIN.remove(b':');

impl FilePages {
    pub fn line(&self, commit: &str, path: &str, line: usize) -> String {
        let [commit, path] = [commit, path].map(|text| utf8_percent_encode(text, PLAIN).to_string());
        self.0.replace("{commit}", &commit).replace("{path}", &path).replace("{line}", &line.to_string())
    }
}

impl Server {
    fn of(api: &ApiUrl, job: &Job) -> Self {
        match job.api_url.as_deref().map(ApiUrl::parse) {
            None => Self::Undeclared,
            Some(Some(declared)) if declared.origin == api.origin => {
                Self::Declared { token_variable: job.token_variable }
            }
            Some(_) => Self::Foreign,
        }
    }
}

fn parse_api(text: &str) -> Result<ApiUrl, SetupError> {
    ApiUrl::parse(text).ok_or(SetupError::BadApiUrl)
}

/// The public service, unless `gh` or `glab` is set up for another host: the token would then be that host's.
fn public_api(forge: Forge, env: Env) -> Option<&'static str> {
    let server = forge.facts().default_server.as_ref()?;
    let is_ours = |named: String| named.trim_start_matches("https://") == server.host;
    variable(env, server.host_variable).is_none_or(is_ours).then_some(server.api_url)
}

/// The name goes into a URL's path, so nothing in it may change that URL's shape.
fn is_repository(forge: Forge, name: &str) -> bool {
    let is_segment = |segment: &str| {
        !matches!(segment, "" | "." | "..") && segment.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split('/').all(is_segment) && forge.is_repository(name)
}
