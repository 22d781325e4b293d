//! bitbucket.org.

use serde_json::{Value, json};
use ureq::http::Method;

use crate::forge::api::{Api, DefaultServer, ForgeFacts, Job};
use crate::forge::env::{Env, branch, number, variable};
use crate::forge::messages::{Comment, HttpResponse, Identity, Page, PullRequest, Request};
use crate::forge::rest;

const API_URL: &str = "https://api.bitbucket.org/2.0";
const SITE: &str = "https://bitbucket.org";

pub struct BitbucketCloud;

impl Api for BitbucketCloud {
    fn facts(&self) -> &'static ForgeFacts {
        &ForgeFacts {
            name: "Bitbucket Cloud",
            id: "bitbucket",
            aliases: &["bitbucket-cloud"],
            help: "bitbucket.org",
            api_path: "/2.0",
            api_form: API_URL,
            default_server: Some(DefaultServer {
                host: "bitbucket.org",
                api_url: API_URL,
                host_variable: "BITBUCKET_HOST",
            }),
            // No limit is known, and others have posted this much.
            max_comment_bytes: 200_000,
            renders_html: false,
            public_hosts: &["api.bitbucket.org", "bitbucket.org"],
            page_size: "pagelen=100",
            // A repository's access token is refused this.
            identity_path: "/user",
            token_variables: &["BITBUCKET_TOKEN"],
            remedy: None,
            number_sign: '#',
            head_pointer: "/source/commit/hash",
            read_only_signs: &["privilege scopes"],
            line_address: "/src/{commit}/{path}#lines-{line}",
            pull_segments: &["pull-requests"],
            atlantis_token_variable: "ATLANTIS_BITBUCKET_TOKEN",
            permission: "the `pullrequest` scope",
            read_only_note: None,
            repository_variables: "BITBUCKET_WORKSPACE and BITBUCKET_REPO_SLUG",
            repository_form: "WORKSPACE/SLUG",
            trigger: "run the step in a `pull-requests:` pipeline",
        }
    }

    fn own_job(&self, env: Env) -> Option<Job> {
        let (workspace, slug) = (variable(env, "BITBUCKET_WORKSPACE")?, variable(env, "BITBUCKET_REPO_SLUG")?);
        let branch = branch(env, "BITBUCKET_PR_DESTINATION_BRANCH");
        Some(Job {
            api_url: Some(API_URL.into()),
            repository: Some(format!("{workspace}/{slug}")),
            number: number(env, "BITBUCKET_PR_ID"),
            bases: variable(env, "BITBUCKET_PR_DESTINATION_COMMIT").into_iter().chain(branch).collect(),
            commit: variable(env, "BITBUCKET_COMMIT"),
            is_merge_queue: variable(env, "BITBUCKET_MERGE_QUEUE_PR_IDS").is_some(),
            yields_to_flags: true,
            ..Job::default()
        })
    }

    fn locate<'a>(&self, page: &'a str, _: &str) -> Option<(&'a str, String)> {
        Some((SITE, page.strip_prefix(SITE)?.strip_prefix('/')?.into()))
    }

    fn api_of_site(&self, _: &str) -> String {
        API_URL.into()
    }

    fn page_of(&self, pull: &PullRequest) -> Option<String> {
        Some(format!("{SITE}/{}", pull.repository))
    }

    fn list(&self, pull: &PullRequest) -> Request {
        page(pull, 1)
    }

    fn read_page(&self, pull: &PullRequest, number: u32, answer: &HttpResponse) -> Option<Page> {
        let json = rest::json(answer)?;
        let comments = json["values"].as_array()?.iter().filter_map(comment).collect();
        Some(Page { comments, next: json["next"].is_string().then(|| page(pull, number + 1)) })
    }

    fn create(&self, pull: &PullRequest, text: &str) -> Request {
        write(Method::POST, format!("{}/comments", path(pull)), text)
    }

    fn read_created(&self, _: &PullRequest, answer: &HttpResponse) -> Option<Comment> {
        comment(&rest::json(answer)?)
    }

    fn update(&self, pull: &PullRequest, comment: &Comment, text: &str) -> Request {
        write(Method::PUT, format!("{}/comments/{}", path(pull), comment.number), text)
    }

    fn describe(&self, pull: &PullRequest) -> Request {
        Request::get(path(pull))
    }

    fn read_identity(&self, answer: &HttpResponse) -> Option<Identity> {
        rest::text(&rest::json(answer)?["uuid"]).map(Identity::User)
    }

    fn read_error(&self, answer: &HttpResponse) -> String {
        rest::json(answer).and_then(|json| rest::text(&json["error"]["message"])).unwrap_or_default()
    }
}

fn path(pull: &PullRequest) -> String {
    format!("/repositories/{}/pullrequests/{}", pull.repository, pull.number)
}

fn page(pull: &PullRequest, number: u32) -> Request {
    Request::get(format!("{}/comments?{}&page={number}", path(pull), BitbucketCloud.facts().page_size))
}

fn write(method: Method, path: String, text: &str) -> Request {
    Request { method, path, body: Some(json!({ "content": { "raw": text } })) }
}

/// What is deleted stays in the list.
fn comment(json: &Value) -> Option<Comment> {
    if json["deleted"] == true {
        return None;
    }
    Some(Comment {
        number: json["id"].as_u64()?,
        detail: 0,
        text: rest::text(&json["content"]["raw"])?,
        author: rest::text(&json["user"]["uuid"]),
        app: None,
        link: rest::text(&json["links"]["html"]["href"]),
    })
}
