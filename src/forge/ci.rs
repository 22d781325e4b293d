//! Finds out which CI system this is, and reads those that serve several forges.

use clap::ValueEnum;
use serde_json::Value;

use super::api::{Forge, Job};
use super::env::{Env, number, variable};
use super::services;

/// Actions comes last because people set its variables by hand in other systems.
pub(super) fn detect(env: Env) -> Option<(Forge, Job)> {
    let own = services::ALL.iter().find_map(|forge| Some((*forge, forge.own_job(env)?)));
    own.or_else(|| woodpecker(env)).or_else(|| atlantis(env)).or_else(|| actions(env))
}

/// Revisions that may be the base of the pull request that this job builds, the best first.
pub fn bases(env: Env) -> Vec<String> {
    detect(env).map(|(_, job)| job.bases).unwrap_or_default()
}

/// Whether the runner turns lines such as `::warning` into marks on the pull request's diff.
pub fn takes_workflow_commands(env: Env) -> bool {
    variable(env, "GITHUB_ACTIONS").is_some() && detect(env).is_some_and(|(forge, _)| forge == services::GITHUB)
}

/// The branch that a variable names, as a clone knows it.
fn branch(env: Env, name: &str) -> Option<String> {
    variable(env, name).map(|branch| format!("origin/{branch}"))
}

fn woodpecker(env: Env) -> Option<(Forge, Job)> {
    let forge = Forge::from_str(&variable(env, "CI_FORGE_TYPE")?, true).ok()?;
    let job = Job {
        api_url: Some(api_of_site(forge, &variable(env, "CI_FORGE_URL")?)),
        repository: variable(env, "CI_REPO"),
        number: number(env, "CI_COMMIT_PULL_REQUEST"),
        bases: Vec::from_iter(branch(env, "CI_COMMIT_TARGET_BRANCH")),
        ..Job::default()
    };
    Some((forge, job))
}

/// Atlantis names neither the forge nor its host, but the pull request's URL shows both.
fn atlantis(env: Env) -> Option<(Forge, Job)> {
    let repository = format!("{}/{}", variable(env, "BASE_REPO_OWNER")?, variable(env, "BASE_REPO_NAME")?);
    let url = variable(env, "PULL_URL")?;
    let (page, _number) = url.rsplit_once('/')?;
    let (page, segment) = page.rsplit_once('/')?;
    let forge = services::find(|forge| forge.facts().pull_segment == segment)?;
    let job = Job {
        api_url: Some(api_of_site(forge, forge.site_of(page, &repository)?)),
        repository: Some(repository),
        number: number(env, "PULL_NUM"),
        bases: Vec::from_iter(branch(env, "BASE_BRANCH_NAME")),
        token_variable: Some(forge.facts().atlantis_token_variable),
        ..Job::default()
    };
    Some((forge, job))
}

/// GitHub Actions, and the imitations of it that set the same variables.
fn actions(env: Env) -> Option<(Forge, Job)> {
    let (api_url, repository) = (variable(env, "GITHUB_API_URL"), variable(env, "GITHUB_REPOSITORY"));
    api_url.as_ref().or(repository.as_ref())?;
    let imitator = services::find(|forge| forge.imitates_actions(env));
    let forge = imitator.unwrap_or(services::GITHUB);
    let event = variable(env, "GITHUB_EVENT_PATH").and_then(|path| std::fs::read(path).ok());
    let event: Value = event.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
    // The event's base can be older than the commit that the pull request was merged with for this run.
    let merged = variable(env, "GITHUB_SHA")
        .filter(|_| variable(env, "GITHUB_REF").is_some_and(|name| name.ends_with("/merge")));
    let named = [&event["pull_request"]["base"]["sha"], &event["merge_group"]["base_sha"]]
        .map(|id| id.as_str().map(String::from));
    let job = Job {
        bases: [merged.map(|id| format!("{id}^1")), branch(env, "GITHUB_BASE_REF")]
            .into_iter()
            .chain(named)
            .flatten()
            .collect(),
        api_url: api_url.or_else(|| Some(api_of_site(forge, &variable(env, "GITHUB_SERVER_URL")?))),
        repository,
        number: request_of_event(&event).or_else(|| request_of_ref(env)),
        token_variable: imitator.map(|_| "GITHUB_TOKEN"),
        ..Job::default()
    };
    Some((forge, job))
}

fn request_of_event(event: &Value) -> Option<u64> {
    // A comment on a pull request arrives as a comment on an issue.
    let subject = if event["issue"]["pull_request"].is_object() { "issue" } else { "pull_request" };
    event[subject]["number"].as_u64()
}

/// `refs/pull/7/merge` on GitHub, `refs/pull/7/head` on Gitea.
fn request_of_ref(env: Env) -> Option<u64> {
    variable(env, "GITHUB_REF")?.strip_prefix("refs/pull/")?.split_once('/')?.0.parse().ok()
}

fn api_of_site(forge: Forge, site: &str) -> String {
    forge.api_of_site(site.trim_end_matches('/'))
}
