//! gitlab.com and self-managed GitLab, where a pull request is a merge request and a comment is a note.

use ureq::http::Method;

use crate::forge::api::{Api, DefaultServer, ForgeFacts, Job};
use crate::forge::env::{Env, number, variable};
use crate::forge::messages::{Comment, HttpResponse, Page, PullRequest, Request};
use crate::forge::rest;

const API_PATH: &str = "/api/v4";

pub struct GitLab;

impl Api for GitLab {
    fn facts(&self) -> &'static ForgeFacts {
        &ForgeFacts {
            name: "GitLab",
            id: "gitlab",
            aliases: &[],
            help: "gitlab.com and self-managed GitLab",
            api_path: API_PATH,
            api_form: "https://HOST/api/v4",
            default_server: Some(DefaultServer {
                host: "gitlab.com",
                api_url: "https://gitlab.com/api/v4",
                host_variable: "GITLAB_HOST",
            }),
            max_comment_bytes: 1_000_000,
            renders_html: true,
            public_hosts: &["gitlab.com"],
            page_size: "per_page=100",
            identity_path: "/user",
            token_variables: &["GITLAB_TOKEN"],
            remedy: None,
            number_sign: '!',
            head_pointer: "/sha",
            read_only_signs: &["insufficient_scope"],
            line_address: "/-/blob/{commit}/{path}#L{line}",
            pull_segments: &["merge_requests"],
            atlantis_token_variable: "ATLANTIS_GITLAB_TOKEN",
            permission: "the `api` scope (CI_JOB_TOKEN cannot comment)",
            read_only_note: None,
            repository_variables: "CI_API_V4_URL and CI_MERGE_REQUEST_PROJECT_ID",
            repository_form: "GROUP/NAME or the project's ID",
            trigger: "run the job in a merge request pipeline, which sets CI_MERGE_REQUEST_IID",
        }
    }

    fn own_job(&self, env: Env) -> Option<Job> {
        let api_url = variable(env, "CI_API_V4_URL")?;
        let (repository, number) = match number(env, "CI_MERGE_REQUEST_IID") {
            Some(iid) => (variable(env, "CI_MERGE_REQUEST_PROJECT_ID"), Some(iid)),
            None => only_open_merge_request(env).unzip(),
        };
        Some(Job {
            api_url: Some(api_url),
            repository: repository.or_else(|| variable(env, "CI_PROJECT_ID")),
            number,
            repository_url: variable(env, "CI_MERGE_REQUEST_PROJECT_URL"),
            // The first is set only where the pipeline runs on the merged result.
            bases: ["CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"]
                .iter()
                .filter_map(|name| variable(env, name))
                .collect(),
            commit: variable(env, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").or_else(|| variable(env, "CI_COMMIT_SHA")),
            is_merge_queue: variable(env, "CI_MERGE_REQUEST_EVENT_TYPE").is_some_and(|event| event == "merge_train"),
            ..Job::default()
        })
    }

    fn locate<'a>(&self, page: &'a str, repository: &str) -> Option<(&'a str, String)> {
        Some((page.trim_end_matches("/-").strip_suffix(repository)?, repository.into()))
    }

    /// A project's number leads to no page.
    fn page_of(&self, pull: &PullRequest) -> Option<String> {
        if pull.repository_url.is_some() || !pull.repository.contains('/') {
            return pull.repository_url.clone();
        }
        Some(format!("{}{}/{}", pull.api.origin, pull.api.path.strip_suffix(API_PATH)?, pull.repository))
    }

    /// A project has a number, and a path through any number of groups.
    fn is_repository(&self, _: &str) -> bool {
        true
    }

    fn headers(&self, token: &str, _: &str) -> Vec<(&'static str, String)> {
        vec![("private-token", token.into())]
    }

    fn list(&self, pull: &PullRequest) -> Request {
        page(pull, 1)
    }

    fn read_page(&self, pull: &PullRequest, number: u32, answer: &HttpResponse) -> Option<Page> {
        let Page { comments, next } = rest::read_page(answer, page(pull, number + 1))?;
        Some(Page { comments: comments.into_iter().map(|note| with_link(pull, note)).collect(), next })
    }

    fn create(&self, pull: &PullRequest, text: &str) -> Request {
        rest::write(Method::POST, notes(pull), text)
    }

    fn read_created(&self, pull: &PullRequest, answer: &HttpResponse) -> Option<Comment> {
        rest::read_comment(answer).map(|note| with_link(pull, note))
    }

    fn update(&self, pull: &PullRequest, comment: &Comment, text: &str) -> Request {
        rest::write(Method::PUT, format!("{}/{}", notes(pull), comment.number), text)
    }

    fn describe(&self, pull: &PullRequest) -> Request {
        Request::get(merge_request(pull))
    }
}

/// A branch pipeline lists its merge requests as `group/app!3,group/app!4`. With several, none is chosen.
fn only_open_merge_request(env: Env) -> Option<(String, u64)> {
    let list = variable(env, "CI_OPEN_MERGE_REQUESTS")?;
    let (project, iid) = list.split_once('!')?;
    Some((project.to_owned(), iid.parse().ok()?))
}

fn notes(pull: &PullRequest) -> String {
    merge_request(pull) + "/notes"
}

fn merge_request(pull: &PullRequest) -> String {
    format!("/projects/{}/merge_requests/{}", pull.repository.replace('/', "%2F"), pull.number)
}

fn page(pull: &PullRequest, number: u32) -> Request {
    Request::get(format!("{}?sort=asc&{}&page={number}", notes(pull), GitLab.facts().page_size))
}

/// Adds the note's web address, which the API leaves out. A project's number alone does not give one.
fn with_link(pull: &PullRequest, note: Comment) -> Comment {
    let project = GitLab.page_of(pull);
    let link = project.map(|project| format!("{project}/-/merge_requests/{}#note_{}", pull.number, note.number));
    Comment { link, ..note }
}
