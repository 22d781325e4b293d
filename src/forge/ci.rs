//! Reads what a CI system says about the pull request that it is building.

use super::{Env, Forge, variable};
use clap::ValueEnum;
use serde_json::Value;

/// What the environment declares, not yet checked.
pub(super) struct Ci {
    pub forge: Forge,
    pub api_url: Option<String>,
    pub repository: Option<String>,
    pub request: Option<u64>,
    /// The repository's web page, where only the CI system knows it.
    pub repository_url: Option<String>,
    /// A variable that holds a token for this forge under this CI system only.
    pub token_variable: Option<&'static str>,
}

impl Ci {
    /// Actions comes last because people set its variables by hand in other systems.
    pub fn detect(env: Env) -> Option<Self> {
        gitlab(env).or_else(|| woodpecker(env)).or_else(|| atlantis(env)).or_else(|| actions(env))
    }

    /// An environment that says nothing.
    pub fn silent(forge: Forge) -> Self {
        Self { forge, api_url: None, repository: None, request: None, repository_url: None, token_variable: None }
    }
}

fn gitlab(env: Env) -> Option<Ci> {
    let api_url = variable(env, "CI_API_V4_URL")?;
    let (repository, request) = match number(env, "CI_MERGE_REQUEST_IID") {
        Some(iid) => (variable(env, "CI_MERGE_REQUEST_PROJECT_ID"), Some(iid)),
        None => only_open_merge_request(env).unzip(),
    };
    Some(Ci {
        api_url: Some(api_url),
        repository: repository.or_else(|| variable(env, "CI_PROJECT_ID")),
        request,
        repository_url: variable(env, "CI_MERGE_REQUEST_PROJECT_URL"),
        ..Ci::silent(Forge::GitLab)
    })
}

/// A branch pipeline lists its merge requests as `group/app!3,group/app!4`. With several, none is chosen.
fn only_open_merge_request(env: Env) -> Option<(String, u64)> {
    let list = variable(env, "CI_OPEN_MERGE_REQUESTS")?;
    let (project, iid) = list.split_once('!')?;
    Some((project.to_owned(), iid.parse().ok()?))
}

fn woodpecker(env: Env) -> Option<Ci> {
    let forge = Forge::from_str(&variable(env, "CI_FORGE_TYPE")?, true).ok()?;
    Some(Ci {
        api_url: Some(api_of_site(forge, &variable(env, "CI_FORGE_URL")?)),
        repository: variable(env, "CI_REPO"),
        request: number(env, "CI_COMMIT_PULL_REQUEST"),
        ..Ci::silent(forge)
    })
}

/// Atlantis names neither the forge nor its host, but the pull request's URL shows both.
fn atlantis(env: Env) -> Option<Ci> {
    let repository = format!("{}/{}", variable(env, "BASE_REPO_OWNER")?, variable(env, "BASE_REPO_NAME")?);
    let url = variable(env, "PULL_URL")?;
    let (page, _number) = url.rsplit_once('/')?;
    let (page, kind) = page.rsplit_once('/')?;
    let (forge, token_variable) = match kind {
        "pull" => (Forge::GitHub, "ATLANTIS_GH_TOKEN"),
        "merge_requests" => (Forge::GitLab, "ATLANTIS_GITLAB_TOKEN"),
        "pulls" => (Forge::Gitea, "ATLANTIS_GITEA_TOKEN"),
        _ => return None,
    };
    let site = page.trim_end_matches("/-").strip_suffix(&repository)?;
    Some(Ci {
        api_url: Some(api_of_site(forge, site)),
        repository: Some(repository),
        request: number(env, "PULL_NUM"),
        token_variable: Some(token_variable),
        ..Ci::silent(forge)
    })
}

/// GitHub Actions, and Gitea's and Forgejo's, which set the same variables.
fn actions(env: Env) -> Option<Ci> {
    let (api_url, repository) = (variable(env, "GITHUB_API_URL"), variable(env, "GITHUB_REPOSITORY"));
    api_url.as_ref().or(repository.as_ref())?;
    let is_gitea = ["GITEA_ACTIONS", "FORGEJO_ACTIONS"].iter().any(|name| variable(env, name).is_some())
        || api_url.as_ref().is_some_and(|url| url.trim_end_matches('/').ends_with(Forge::Gitea.api_path()));
    let forge = if is_gitea { Forge::Gitea } else { Forge::GitHub };
    Some(Ci {
        api_url: api_url.or_else(|| Some(api_of_site(forge, &variable(env, "GITHUB_SERVER_URL")?))),
        repository,
        request: request_of_event(env).or_else(|| request_of_ref(env)),
        token_variable: is_gitea.then_some("GITHUB_TOKEN"),
        ..Ci::silent(forge)
    })
}

fn request_of_event(env: Env) -> Option<u64> {
    let event: Value = serde_json::from_slice(&std::fs::read(variable(env, "GITHUB_EVENT_PATH")?).ok()?).ok()?;
    // A comment on a pull request arrives as a comment on an issue.
    let subject = if event["issue"]["pull_request"].is_object() { "issue" } else { "pull_request" };
    event[subject]["number"].as_u64()
}

/// `refs/pull/7/merge` on GitHub, `refs/pull/7/head` on Gitea.
fn request_of_ref(env: Env) -> Option<u64> {
    variable(env, "GITHUB_REF")?.strip_prefix("refs/pull/")?.split_once('/')?.0.parse().ok()
}

fn api_of_site(forge: Forge, site: &str) -> String {
    let site = site.trim_end_matches('/');
    match site.strip_prefix("https://") {
        Some(host) if forge == Forge::GitHub && (host == "github.com" || host.ends_with(".ghe.com")) => {
            format!("https://api.{host}")
        }
        _ => format!("{site}{}", forge.api_path()),
    }
}

fn number(env: Env, name: &str) -> Option<u64> {
    variable(env, name)?.parse().ok()
}
