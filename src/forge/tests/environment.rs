//! Resolves targets and tokens from the variables of each CI system. Nothing here connects to anything.

use clap::ValueEnum;

use super::env;
use crate::forge::{AccessToken, CommentTarget, Forge, Overrides, SetupError};

const GITHUB: &str = "GITHUB_API_URL=https://api.github.com GITHUB_REPOSITORY=acme/infra GITHUB_REF=refs/pull/7/merge";
const GITEA: &str = "GITEA_ACTIONS=true GITHUB_API_URL=http://gitea.test:3000/api/v1 GITHUB_REPOSITORY=acme/infra \
                     GITHUB_REF=refs/pull/7/head";
const GITLAB: &str = "CI_API_V4_URL=https://git.test/api/v4 CI_PROJECT_ID=99";
const WOODPECKER: &str = "CI_REPO=acme/infra CI_COMMIT_PULL_REQUEST=7";
const ATLANTIS: &str = "BASE_REPO_OWNER=acme BASE_REPO_NAME=infra PULL_NUM=7";
const AZURE: &str = "SYSTEM_COLLECTIONURI=https://dev.azure.com/acme/ SYSTEM_TEAMPROJECTID=1f BUILD_REPOSITORY_ID=2e \
                     SYSTEM_PULLREQUEST_PULLREQUESTID=7";
const BITBUCKET: &str = "BITBUCKET_WORKSPACE=acme BITBUCKET_REPO_SLUG=infra BITBUCKET_PR_ID=7";
const TOKENS: &str = "TFPLAN_EXPLAIN_TOKEN= GITHUB_TOKEN=a GITLAB_TOKEN=b ATLANTIS_GITEA_TOKEN=c";

fn forge(id: &str) -> Forge {
    Forge::from_str(id, false).unwrap()
}

fn flags(forge: Option<Forge>, api_url: Option<&str>) -> Overrides {
    let api_url = api_url.map(str::to_owned);
    Overrides { forge, api_url, repository: Some("flag/repo".into()), pull_request: Some(1), key: None }
}

fn target(overrides: &Overrides, words: &str) -> Result<String, SetupError> {
    CommentTarget::resolve(overrides, &env(words)).map(|target| format!("{} {target}", target.forge))
}

fn token_variable(overrides: &Overrides, words: &str) -> Result<&'static str, SetupError> {
    Ok(AccessToken::resolve(&CommentTarget::resolve(overrides, &env(words))?, &env(words))?.variable)
}

#[test]
fn knows_each_merge_queue() {
    let is_queue = |system: &str, words: &str| crate::forge::is_in_merge_queue(&env(&format!("{words} {system}")));
    assert!(is_queue(GITHUB, "GITHUB_EVENT_NAME=merge_group"));
    assert!(is_queue(GITHUB, "GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/gh-readonly-queue/main/pr-8-3f2a91c"));
    assert!(is_queue(GITLAB, "CI_MERGE_REQUEST_EVENT_TYPE=merge_train"));
    assert!(is_queue(BITBUCKET, "BITBUCKET_MERGE_QUEUE_PR_IDS=7"));
    for system in [GITHUB, GITLAB, BITBUCKET] {
        assert!(!is_queue(system, "CI_MERGE_REQUEST_EVENT_TYPE=merged_result"));
    }
}

#[test]
fn reads_each_ci_system() {
    let cases = [
        (GITHUB, "", "GitHub acme/infra#7 at https://api.github.com"),
        (GITHUB, "GITHUB_API_URL=https://git.test/api/v3", "GitHub acme/infra#7 at https://git.test/api/v3"),
        (GITHUB, "GITHUB_API_URL=https://git.test/api/v1", "Gitea acme/infra#7 at https://git.test/api/v1"),
        (GITEA, "", "Gitea acme/infra#7 at http://gitea.test:3000/api/v1"),
        (GITLAB, "CI_MERGE_REQUEST_PROJECT_ID=42 CI_MERGE_REQUEST_IID=7", "GitLab 42!7 at https://git.test/api/v4"),
        (GITLAB, "CI_OPEN_MERGE_REQUESTS=a/b/c!7", "GitLab a/b/c!7 at https://git.test/api/v4"),
        (
            WOODPECKER,
            "CI_FORGE_TYPE=forgejo CI_FORGE_URL=https://git.test/",
            "Gitea acme/infra#7 at https://git.test/api/v1",
        ),
        (
            WOODPECKER,
            "CI_FORGE_TYPE=github CI_FORGE_URL=https://github.com",
            "GitHub acme/infra#7 at https://api.github.com",
        ),
        (ATLANTIS, "PULL_URL=https://a.ghe.com/acme/infra/pull/7", "GitHub acme/infra#7 at https://api.a.ghe.com"),
        (ATLANTIS, "PULL_URL=https://git.test/acme/infra/pull/7", "GitHub acme/infra#7 at https://git.test/api/v3"),
        (ATLANTIS, "PULL_URL=https://git.test/x/acme/infra/pulls/7", "Gitea acme/infra#7 at https://git.test/x/api/v1"),
        (
            ATLANTIS,
            "PULL_URL=https://git.test/acme/infra/-/merge_requests/7",
            "GitLab acme/infra!7 at https://git.test/api/v4",
        ),
        (AZURE, "", "Azure DevOps 1f/2e!7 at https://dev.azure.com/acme"),
        (
            AZURE,
            "BUILD_REPOSITORY_PROVIDER=GitHub BUILD_REPOSITORY_NAME=acme/infra SYSTEM_PULLREQUEST_PULLREQUESTNUMBER=9",
            "GitHub acme/infra#9 at https://api.github.com",
        ),
        (BITBUCKET, "", "Bitbucket Cloud acme/infra#7 at https://api.bitbucket.org/2.0"),
        (
            "CHANGE_ID=7",
            "CHANGE_URL=https://git.test/x/projects/OPS/repos/infra/pull-requests/7/overview",
            "Bitbucket Data Center OPS/infra#7 at https://git.test/x/rest/api/1.0",
        ),
        (
            ATLANTIS,
            "PULL_URL=https://bitbucket.org/acme/infra/pull-requests/7",
            "Bitbucket Cloud acme/infra#7 at https://api.bitbucket.org/2.0",
        ),
        (
            ATLANTIS,
            "PULL_URL=https://git.test/projects/OPS/repos/infra/pull-requests/7",
            "Bitbucket Data Center OPS/infra#7 at https://git.test/rest/api/1.0",
        ),
        (
            ATLANTIS,
            "PULL_URL=https://dev.azure.com/acme/1f/_apis/git/repositories/2e/pullRequests/7",
            "Azure DevOps 1f/2e!7 at https://dev.azure.com/acme",
        ),
        (
            GITHUB,
            "GITHUB_REF=refs/heads/gh-readonly-queue/main/pr-8-3f2a91c",
            "GitHub acme/infra#8 at https://api.github.com",
        ),
    ];
    for (system, more, expected) in cases {
        assert_eq!(target(&Overrides::default(), &format!("{more} {system}")).unwrap(), expected);
    }
}

#[test]
fn the_event_names_a_pull_request_but_not_an_issue() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let others = env("GITHUB_REPOSITORY=acme/infra GITHUB_REF=refs/heads/main");
    let env =
        |name: &str| if name == "GITHUB_EVENT_PATH" { Some(file.path().display().to_string()) } else { others(name) };
    for (event, found) in [
        (r#"{"pull_request": {"number": 8}}"#, true),
        (r#"{"issue": {"number": 8, "pull_request": {}}}"#, true),
        (r#"{"issue": {"number": 8}}"#, false),
        ("[", false),
    ] {
        std::fs::write(&file, event).unwrap();
        let target = CommentTarget::resolve(&Overrides::default(), &env);
        assert_eq!(target.is_ok_and(|target| target.to_string().contains("#8 ")), found, "{event}");
    }
}

#[test]
fn flags_win_and_the_url_implies_the_forge() {
    assert_eq!(target(&flags(None, None), GITHUB).unwrap(), "GitHub flag/repo#1 at https://api.github.com");
    let gitlab = flags(None, Some("https://git.test/api/v4/"));
    assert_eq!(target(&gitlab, GITHUB).unwrap(), "GitLab flag/repo!1 at https://git.test/api/v4");
}

#[test]
fn names_what_is_missing() {
    let none = Overrides::default();
    let github = Overrides { forge: Some(forge("github")), ..Overrides::default() };
    for (overrides, words, remedy) in [
        (&none, "", "pass --forge"),
        (&github, "", "pass --repository, or set GITHUB_REPOSITORY"),
        (&none, "GITHUB_REPOSITORY=acme/infra GITHUB_REF=refs/heads/main", "pass --pull-request"),
        (&none, &format!("{GITLAB} CI_OPEN_MERGE_REQUESTS=a/b!1,a/b!2"), "CI_MERGE_REQUEST_IID"),
        (&none, &format!("GITHUB_REPOSITORY=acme/.. {GITHUB}"), "OWNER/NAME"),
        (&none, &format!("GITHUB_REPOSITORY=acme/a?b {GITHUB}"), "OWNER/NAME"),
        (&flags(Some(forge("gitea")), None), "", "pass --api-url, such as https://HOST/api/v1"),
        (&flags(None, Some("git.test")), "", "starts with https://"),
        (&none, GITHUB, "set TFPLAN_EXPLAIN_TOKEN or GITHUB_TOKEN or GH_TOKEN"),
        (&none, &format!("{GITHUB} GH_TOKEN=é"), "GH_TOKEN holds"),
    ] {
        let error = token_variable(overrides, words).unwrap_err().to_string();
        assert!(error.contains(remedy), "{error}");
    }
}

#[test]
fn takes_our_own_variable_then_the_forges() {
    for (words, expected) in [
        (format!("TFPLAN_EXPLAIN_TOKEN=x {GITHUB}"), "TFPLAN_EXPLAIN_TOKEN"),
        (format!("GH_ENTERPRISE_TOKEN=x {GITHUB}"), "GITHUB_TOKEN"),
        (format!("FORGEJO_TOKEN=x {GITEA}"), "FORGEJO_TOKEN"),
        (GITEA.into(), "GITHUB_TOKEN"),
        (GITLAB.into(), "GITLAB_TOKEN"),
        (format!("{ATLANTIS} PULL_URL=https://git.test/acme/infra/pulls/7"), "ATLANTIS_GITEA_TOKEN"),
    ] {
        assert_eq!(token_variable(&flags(None, None), &format!("{words} {TOKENS}")), Ok(expected));
    }
}

#[test]
fn a_token_never_goes_to_another_server() {
    use SetupError::*;
    let (github, gitlab) = (forge("github"), forge("gitlab"));
    for (forge, api_url, words, expected) in [
        (github, None, GITEA, NoApiUrl(github)),
        (gitlab, None, GITHUB, NoApiUrl(gitlab)),
        (gitlab, None, "GITLAB_HOST=git.test", NoApiUrl(gitlab)),
        (github, Some("https://api.github.com"), GITEA, NoTokenForOtherServer),
        (github, Some("https://git.test/api/v3"), GITHUB, NoTokenForOtherServer),
        (gitlab, Some("https://api.github.com"), "", WrongForge { named: gitlab, actual: github }),
        (github, Some("http://git.test/api/v3"), "", PlainHttp),
        (gitlab, Some("http://git.test/api/v4"), GITLAB, PlainHttp),
    ] {
        assert_eq!(token_variable(&flags(Some(forge), api_url), &format!("{words} {TOKENS}")), Err(expected));
    }
    let gitea = flags(None, Some("https://git.test/api/v1"));
    assert!(matches!(token_variable(&gitea, TOKENS), Err(NoToken { .. })));
}

#[test]
fn debug_output_has_no_token() {
    let words = format!("{GITHUB} GITHUB_TOKEN=s3cret");
    let target = CommentTarget::resolve(&Overrides::default(), &env(&words)).unwrap();
    let token = AccessToken::resolve(&target, &env(&words)).unwrap();
    assert!(!format!("{target:?} {token:?}").contains("s3cret"));
}

#[test]
fn flags_for_another_forge_work_in_azure_and_bitbucket_pipelines_without_the_jobs_token() {
    for words in [AZURE, BITBUCKET].map(|words| format!("{words} SYSTEM_ACCESSTOKEN=d {TOKENS}")) {
        assert_eq!(token_variable(&flags(Some(forge("github")), None), &words), Ok("GITHUB_TOKEN"));
        assert!(token_variable(&flags(Some(forge("azure")), Some("https://other.test/acme")), &words).is_err());
    }
    assert_eq!(
        token_variable(&Overrides::default(), &format!("{AZURE} SYSTEM_ACCESSTOKEN=d")),
        Ok("SYSTEM_ACCESSTOKEN")
    );
}
