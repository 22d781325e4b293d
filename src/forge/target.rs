//! Settles which comment on which pull request is meant, from the flags and the CI environment.

use super::api_url::ApiUrl;
use super::ci::Ci;
use super::{Env, Forge, Marker, SetupError, variable};
use std::fmt;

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
#[derive(Debug)]
pub struct Target {
    pub forge: Forge,
    pub marker: Marker,
    pub(super) api: ApiUrl,
    pub(super) standing: Standing,
    repository: String,
    request: u64,
    repository_url: Option<String>,
}

/// How the target's server relates to the CI system, which decides what token may go there.
#[derive(Clone, Copy, Debug)]
pub(super) enum Standing {
    /// The CI system itself declares this server.
    Declared { token_variable: Option<&'static str> },
    /// The CI system belongs to another server, and so may the tokens in its environment.
    Foreign,
    /// No CI system declares a server.
    Undeclared,
}

impl Target {
    pub fn resolve(overrides: &Overrides, env: Env) -> Result<Self, SetupError> {
        let flag_api = overrides.api_url.as_deref().map(parse_api).transpose()?;
        let detected = Ci::detect(env);
        let forge = (overrides.forge)
            .or_else(|| flag_api.as_ref()?.forge())
            .or_else(|| Some(detected.as_ref()?.forge))
            .ok_or(SetupError::NoForge)?;
        let in_other_forge = detected.as_ref().is_some_and(|ci| ci.forge != forge);
        let ci = detected.filter(|_| !in_other_forge).unwrap_or(Ci::silent(forge));

        let api = match (flag_api, &ci.api_url) {
            (Some(api), _) => api,
            (None, Some(declared)) => parse_api(declared)?,
            (None, None) => {
                parse_api(public_api(forge, env).filter(|_| !in_other_forge).ok_or(SetupError::NoApiUrl(forge))?)?
            }
        };
        if let Some(actual) = api.origin.public_forge().filter(|actual| *actual != forge) {
            return Err(SetupError::WrongForge { named: forge, actual });
        }
        let standing = if in_other_forge { Standing::Foreign } else { Standing::of(&api, &ci) };

        let repository = overrides.repository.clone().or(ci.repository).ok_or(SetupError::NoRepository(forge))?;
        if !is_repository(forge, &repository) {
            return Err(SetupError::BadRepository(forge));
        }
        Ok(Self {
            forge,
            marker: Marker::new(overrides.key.as_deref().unwrap_or_default()),
            api,
            standing,
            repository,
            request: overrides.pull_request.or(ci.request).filter(|n| *n > 0).ok_or(SetupError::NoRequest(forge))?,
            repository_url: ci.repository_url.filter(|_| overrides.repository.is_none()),
        })
    }

    /// Where comments are listed and created.
    pub(super) fn comments_url(&self) -> String {
        let Self { api, repository, request, .. } = self;
        match self.forge {
            Forge::GitHub | Forge::Gitea => format!("{api}/repos/{repository}/issues/{request}/comments"),
            Forge::GitLab => {
                format!("{api}/projects/{}/merge_requests/{request}/notes", repository.replace('/', "%2F"))
            }
        }
    }

    /// One page of comments, oldest first, so that a new comment does not shift the pages.
    pub(super) fn page_url(&self, page: u32) -> String {
        let query = match self.forge {
            Forge::GitHub => "per_page=100",
            Forge::GitLab => "sort=asc&per_page=100",
            Forge::Gitea => "limit=50",
        };
        format!("{}?{query}&page={page}", self.comments_url())
    }

    /// Where a comment is edited.
    pub(super) fn comment_url(&self, id: u64) -> String {
        match self.forge {
            Forge::GitHub | Forge::Gitea => format!("{}/repos/{}/issues/comments/{id}", self.api, self.repository),
            Forge::GitLab => format!("{}/{id}", self.comments_url()),
        }
    }

    /// The web address of a GitLab note, which its API leaves out. A project's number alone does not give one.
    pub(super) fn note_link(&self, id: u64) -> Option<String> {
        let by_path = || {
            let api = self.api.to_string();
            let site = api.strip_suffix(Forge::GitLab.api_path())?;
            self.repository.contains('/').then(|| format!("{site}/{}", self.repository))
        };
        let project = self.repository_url.clone().or_else(by_path)?;
        Some(format!("{project}/-/merge_requests/{}#note_{id}", self.request))
    }
}

impl Standing {
    fn of(api: &ApiUrl, ci: &Ci) -> Self {
        match ci.api_url.as_deref().map(ApiUrl::parse) {
            None => Self::Undeclared,
            Some(Some(declared)) if declared.origin == api.origin => {
                Self::Declared { token_variable: ci.token_variable }
            }
            Some(_) => Self::Foreign,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.forge == Forge::GitLab { '!' } else { '#' };
        write!(f, "{}{sign}{} at {}", self.repository, self.request, self.api)
    }
}

fn parse_api(text: &str) -> Result<ApiUrl, SetupError> {
    ApiUrl::parse(text).ok_or(SetupError::BadApiUrl)
}

/// The public service, unless `gh` or `glab` is set up for another host: the token would then be that host's.
fn public_api(forge: Forge, env: Env) -> Option<&'static str> {
    let (host_variable, host, api) = match forge {
        Forge::GitHub => ("GH_HOST", "github.com", "https://api.github.com"),
        Forge::GitLab => ("GITLAB_HOST", "gitlab.com", "https://gitlab.com/api/v4"),
        Forge::Gitea => return None,
    };
    variable(env, host_variable).is_none_or(|named| named.trim_start_matches("https://") == host).then_some(api)
}

/// The name goes into a URL's path, so nothing in it may change that URL's shape.
fn is_repository(forge: Forge, name: &str) -> bool {
    let is_segment = |segment: &str| {
        !matches!(segment, "" | "." | "..") && segment.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split('/').all(is_segment) && (forge == Forge::GitLab || name.split('/').count() == 2)
}
