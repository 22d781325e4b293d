//! Azure DevOps Services and Server, where our comment is the first of a thread of its own.

use serde_json::{Value, json};
use ureq::http::Method;

use crate::forge::api::{Api, ForgeFacts, Job};
use crate::forge::messages::{Comment, HttpResponse, Identity, Page, PullRequest, Request};
use crate::forge::rest;

use crate::forge::env::{Env, merged_base, number, variable};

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
            public_hosts: &["dev.azure.com", "*.visualstudio.com"],
            page_size: "",
            identity_path: "/_apis/connectionData",
            token_variables: &["AZURE_DEVOPS_EXT_PAT"],
            remedy: Some((302, "Check that the token has not expired, and that the step maps SYSTEM_ACCESSTOKEN")),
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
        if variable(env, "BUILD_REPOSITORY_PROVIDER").is_some_and(|provider| provider != "TfsGit") {
            return None;
        }
        let ids = variable(env, "SYSTEM_TEAMPROJECTID").zip(variable(env, "BUILD_REPOSITORY_ID"));
        Some(Job {
            api_url: Some(variable(env, "SYSTEM_COLLECTIONURI")?),
            repository: ids.map(|(project, repository)| format!("{project}/{repository}")),
            number: number(env, "SYSTEM_PULLREQUEST_PULLREQUESTID"),
            token_variable: Some(JOB_TOKEN),
            ..pipelines_job(env)
        })
    }

    fn locate<'a>(&self, page: &'a str, _: &str) -> Option<(&'a str, String)> {
        let (project, repository) = page.rsplit_once("/_git/").or(page.rsplit_once("/_apis/git/repositories/"))?;
        let (site, project) = project.rsplit_once('/')?;
        Some((site, format!("{project}/{repository}")))
    }

    fn page_of(&self, pull: &PullRequest) -> Option<String> {
        Some(format!("{}/{}", pull.api, pull.repository.replace('/', "/_git/")))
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

    fn read_identity(&self, answer: &HttpResponse) -> Option<Identity> {
        rest::text(&rest::json(answer)?["authenticatedUser"]["id"]).map(Identity::User)
    }
}

fn path(pull: &PullRequest, rest: &str) -> String {
    let repository = pull.repository.replace('/', "/_apis/git/repositories/");
    format!("/{repository}/pullRequests/{}{rest}?{VERSION}", pull.number)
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

/// What Azure Pipelines says of any repository. It builds the merge of a pull request into its base.
pub fn pipelines_job(env: Env) -> Job {
    let merged = merged_base(env, "BUILD_SOURCEBRANCH", "BUILD_SOURCEVERSION");
    let target = variable(env, "SYSTEM_PULLREQUEST_TARGETBRANCH");
    let target = target.map(|name| format!("origin/{}", name.trim_start_matches("refs/heads/")));
    Job {
        bases: merged.into_iter().chain(target).collect(),
        commit: variable(env, "SYSTEM_PULLREQUEST_SOURCECOMMITID"),
        is_fork: variable(env, "SYSTEM_PULLREQUEST_ISFORK").is_some_and(|flag| flag.eq_ignore_ascii_case("true")),
        yields_to_flags: true,
        ..Job::default()
    }
}
