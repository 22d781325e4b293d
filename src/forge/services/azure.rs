//! Azure DevOps Services and Server, where our comment is the first of a thread of its own.

use serde_json::{Value, json};
use ureq::http::{Method, StatusCode};

use super::rest;
use crate::forge::api::{Api, Comment, ForgeFacts, HttpResponse, Identity, Job, Page, PullRequest, Request};
use crate::forge::ci::pipelines_job;
use crate::forge::env::{Env, number, variable};

/// The latest that Server 2020 has.
const VERSION: &str = "api-version=6.0";
const JOB_TOKEN: &str = "SYSTEM_ACCESSTOKEN";

pub struct AzureDevOps;

impl Api for AzureDevOps {
    fn facts(&self) -> &'static ForgeFacts {
        &ForgeFacts {
            name: "Azure DevOps",
            id: "azure-devops",
            aliases: &["azure"],
            help: "Azure DevOps Services and Server",
            api_path: "",
            api_form: "https://dev.azure.com/ORGANIZATION",
            default_server: None,
            max_comment_bytes: 150_000,
            renders_html: true,
            number_sign: '!',
            head_pointer: "/lastMergeSourceCommit/commitId",
            read_only_signs: &["TF401027"],
            line_address: "?path=/{path}&version=GC{commit}&line={line}&lineEnd={line}&lineStartColumn=1&lineEndColumn=2",
            pull_segments: &["pullrequest", "pullRequests"],
            atlantis_token_variable: "ATLANTIS_AZUREDEVOPS_TOKEN",
            permission: "the permission \"Contribute to pull requests\"",
            read_only_note: None,
            repository_variables: "SYSTEM_TEAMPROJECTID and BUILD_REPOSITORY_ID",
            repository_form: "PROJECT/REPOSITORY, with the id of either if its name has a space",
            trigger: "start the build from a branch policy",
        }
    }

    fn own_job(&self, env: Env) -> Option<Job> {
        variable(env, "BUILD_REPOSITORY_PROVIDER").is_none_or(|provider| provider == "TfsGit").then_some(())?;
        let ids = variable(env, "SYSTEM_TEAMPROJECTID").zip(variable(env, "BUILD_REPOSITORY_ID"));
        Some(Job {
            api_url: Some(variable(env, "SYSTEM_COLLECTIONURI")?),
            repository: ids.map(|(project, repository)| format!("{project}/{repository}")),
            number: number(env, "SYSTEM_PULLREQUEST_PULLREQUESTID"),
            token_variable: Some(JOB_TOKEN),
            ..pipelines_job(env)
        })
    }

    fn is_public_host(&self, host: &str) -> bool {
        host == "dev.azure.com" || host.ends_with(".visualstudio.com")
    }

    fn locate<'a>(&self, page: &'a str, _: &str) -> Option<(&'a str, String)> {
        let (project, repository) = page.rsplit_once("/_git/").or(page.rsplit_once("/_apis/git/repositories/"))?;
        let (site, project) = project.rsplit_once('/')?;
        Some((site, format!("{project}/{repository}")))
    }

    fn page_of(&self, pull: &PullRequest) -> Option<String> {
        Some(format!("{}/{}", pull.api, pull.repository.replace('/', "/_git/")))
    }

    fn token_variables(&self, _: &str) -> &'static [&'static str] {
        &["AZURE_DEVOPS_EXT_PAT"]
    }

    /// Without the second header, a bad token is sent to a page to sign in on.
    fn headers(&self, token: &str, variable: &str) -> Vec<(&'static str, String)> {
        let credentials = if variable == JOB_TOKEN { token.into() } else { format!(":{token}") };
        vec![rest::authorization(&credentials), ("x-tfs-fedauthredirect", "Suppress".into())]
    }

    fn list(&self, pull: &PullRequest) -> Request {
        Request::get(path(pull, "/threads"))
    }

    fn read_page(&self, pull: &PullRequest, _: u32, answer: &HttpResponse) -> Option<Page> {
        let comments =
            rest::json(answer)?["value"].as_array()?.iter().filter_map(|it| first_comment(pull, it)).collect();
        Some(Page { comments, next: None })
    }

    /// An active thread would block the merge where comments must be resolved.
    fn create(&self, pull: &PullRequest, text: &str) -> Request {
        let thread =
            json!({ "comments": [{ "content": text, "parentCommentId": 0, "commentType": 1 }], "status": "closed" });
        Request { method: Method::POST, path: path(pull, "/threads"), body: Some(thread) }
    }

    fn read_created(&self, pull: &PullRequest, answer: &HttpResponse) -> Option<Comment> {
        first_comment(pull, &rest::json(answer)?)
    }

    fn update(&self, pull: &PullRequest, comment: &Comment, text: &str) -> Request {
        let path = path(pull, &format!("/threads/{}/comments/{}", comment.number, comment.detail));
        Request { method: Method::PATCH, path, body: Some(json!({ "content": text })) }
    }

    fn describe(&self, pull: &PullRequest) -> Request {
        Request::get(path(pull, ""))
    }

    fn identify(&self, _: &PullRequest) -> Request {
        Request::get("/_apis/connectionData".into())
    }

    fn read_identity(&self, answer: &HttpResponse) -> Option<Identity> {
        rest::text(&rest::json(answer)?["authenticatedUser"]["id"]).map(Identity::User)
    }

    fn remedy(&self, status: StatusCode) -> Option<&'static str> {
        (status == 302).then_some("Check that the token has not expired, and that the step maps SYSTEM_ACCESSTOKEN")
    }
}

fn path(pull: &PullRequest, rest: &str) -> String {
    format!(
        "/{}/pullRequests/{}{rest}?{VERSION}",
        pull.repository.replace('/', "/_apis/git/repositories/"),
        pull.number
    )
}

/// What is deleted stays in the list.
fn first_comment(pull: &PullRequest, thread: &Value) -> Option<Comment> {
    let comment = Some(&thread["comments"][0]).filter(|it| it["isDeleted"] != true && thread["isDeleted"] != true)?;
    let number = thread["id"].as_u64()?;
    Some(Comment {
        number,
        detail: comment["id"].as_u64()?,
        text: rest::text(&comment["content"])?,
        author: rest::text(&comment["author"]["id"]),
        app: None,
        link: AzureDevOps.page_of(pull).map(|page| format!("{page}/pullrequest/{}?discussionId={number}", pull.number)),
    })
}
