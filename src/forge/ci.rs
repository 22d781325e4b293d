//! Finds out which CI system this is, and reads those that serve several forges.

use clap::ValueEnum;
use serde_json::Value;

use super::api::{Forge, Job};
use super::env::{Env, branch, merged_base, number, variable};
use super::{rest, services};

/// Actions comes late, because people set its variables by hand in other systems. Later still comes a system that may
/// build for another forge than its own (`Job::yields_to_flags`).
pub(super) fn detect(env: Env) -> Option<(Forge, Job)> {
    let mut own = services::ALL.iter().find_map(|forge| Some((*forge, forge.own_job(env)?)));
    let yielding = own.take_if(|(_, job)| job.yields_to_flags);
    own.or_else(|| woodpecker(env))
        .or_else(|| atlantis(env))
        .or_else(|| actions(env))
        .or(yielding)
        .or_else(|| github_in_pipelines(env))
}

/// The pull request's commit that this job is for.
pub fn commit(env: Env) -> Option<String> {
    detect(env)?.1.commit
}

pub fn is_in_merge_queue(env: Env) -> bool {
    detect(env).is_some_and(|(_, job)| job.is_merge_queue)
}

/// Revisions that may be the base of the pull request that this job builds, the best first.
pub fn bases(env: Env) -> Vec<String> {
    detect(env).map(|(_, job)| job.bases).unwrap_or_default()
}

/// Whether the runner turns lines such as `::warning` into marks on the pull request's diff.
pub fn takes_workflow_commands(env: Env) -> bool {
    variable(env, "GITHUB_ACTIONS").is_some() && detect(env).is_some_and(|(forge, _)| forge == services::GITHUB)
}

fn woodpecker(env: Env) -> Option<(Forge, Job)> {
    let forge = Forge::from_str(&variable(env, "CI_FORGE_TYPE")?, true).ok()?;
    let job = Job {
        api_url: Some(api_of_site(forge, &variable(env, "CI_FORGE_URL")?)),
        repository: variable(env, "CI_REPO"),
        number: number(env, "CI_COMMIT_PULL_REQUEST"),
        bases: Vec::from_iter(branch(env, "CI_COMMIT_TARGET_BRANCH")),
        commit: variable(env, "CI_COMMIT_SHA"),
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
    let mut forges = services::ALL.iter().filter(|forge| forge.facts().pull_segments.contains(&segment));
    let (forge, (site, repository)) = forges.find_map(|forge| Some((*forge, forge.locate(page, &repository)?)))?;
    let job = Job {
        api_url: Some(api_of_site(forge, site)),
        commit: variable(env, "HEAD_COMMIT"),
        repository: Some(repository),
        number: number(env, "PULL_NUM"),
        bases: Vec::from_iter(branch(env, "BASE_BRANCH_NAME")),
        token_variable: Some(forge.facts().atlantis_token_variable),
        ..Job::default()
    };
    Some((forge, job))
}

fn github_in_pipelines(env: Env) -> Option<(Forge, Job)> {
    variable(env, "BUILD_REPOSITORY_PROVIDER").filter(|provider| provider == "GitHub")?;
    let job = Job {
        api_url: Some(api_of_site(services::GITHUB, "https://github.com")),
        repository: variable(env, "BUILD_REPOSITORY_NAME").or_else(|| variable(env, "BUILD_REPOSITORY_ID")),
        number: number(env, "SYSTEM_PULLREQUEST_PULLREQUESTNUMBER"),
        ..services::pipelines_job(env)
    };
    Some((services::GITHUB, job))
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
    let merged = merged_base(env, "GITHUB_REF", "GITHUB_SHA");
    let named = [&event["pull_request"]["base"]["sha"], &event["merge_group"]["base_sha"]].map(rest::text);
    let [head, base] = ["head", "base"].map(|side| &event["pull_request"][side]);
    // The queue's branch starts workflows on `push` too.
    let is_merge_queue = event["merge_group"].is_object()
        || variable(env, "GITHUB_EVENT_NAME").is_some_and(|it| it == "merge_group")
        || queued_request(env).is_some();
    let is_github_actions = imitator.is_none() && variable(env, "GITHUB_ACTIONS").is_some();
    let commit_of_ref = if request_of_ref(env).is_some() { variable(env, "GITHUB_SHA") } else { None };
    let job = Job {
        commit: rest::text(&head["sha"]).or(commit_of_ref),
        is_fork: head["repo"]["full_name"] != base["repo"]["full_name"],
        is_merge_queue,
        app: is_github_actions.then_some("github-actions[bot]"),
        bases: [merged, branch(env, "GITHUB_BASE_REF")].into_iter().chain(named).flatten().collect(),
        api_url: api_url.or_else(|| Some(api_of_site(forge, &variable(env, "GITHUB_SERVER_URL")?))),
        repository,
        number: request_of_event(&event).or_else(|| request_of_ref(env)).or_else(|| queued_request(env)),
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

/// `refs/heads/gh-readonly-queue/main/pr-7-COMMIT`.
fn queued_request(env: Env) -> Option<u64> {
    let name = variable(env, "GITHUB_REF")?;
    name.strip_prefix("refs/heads/gh-readonly-queue/")?.rsplit_once("/pr-")?.1.split('-').next()?.parse().ok()
}

fn api_of_site(forge: Forge, site: &str) -> String {
    forge.api_of_site(site.trim_end_matches('/'))
}
