//! Bitbucket Data Center, which lists comments among a pull request's activities.

use percent_encoding::percent_decode;
use serde_json::{Value, json};
use ureq::http::Method;

use crate::forge::api::{Api, ForgeFacts, Job};
use crate::forge::env::{Env, branch, number, variable};
use crate::forge::messages::{Comment, HttpResponse, Identity, Page, PullRequest, Request};
use crate::forge::rest;

const API_PATH: &str = "/rest/api/1.0";

pub struct BitbucketDataCenter;

impl Api for BitbucketDataCenter {
    fn facts(&self) -> &'static ForgeFacts {
        &ForgeFacts {
            name: "Bitbucket Data Center",
            id: "bitbucket-data-center",
            aliases: &["bitbucket-server", "bitbucket_dc"],
            help: "Bitbucket Data Center",
            api_path: API_PATH,
            api_form: "https://HOST/rest/api/1.0",
            default_server: None,
            max_comment_bytes: 32_767,
            renders_html: false,
            public_hosts: &[],
            page_size: "limit=100",
            // Every answer names the caller in a header.
            identity_path: "/application-properties",
            token_variables: &["BITBUCKET_TOKEN"],
            remedy: Some((409, "Another job edited the comment at the same time: run this one again")),
            number_sign: '#',
            head_pointer: "/fromRef/latestCommit",
            read_only_signs: &[],
            line_address: "/browse/{path}?at={commit}#{line}",
            pull_segments: &["pull-requests"],
            atlantis_token_variable: "ATLANTIS_BITBUCKET_TOKEN",
            permission: "the permission to read the repository",
            read_only_note: None,
            repository_variables: "CHANGE_URL",
            repository_form: "PROJECT_KEY/SLUG",
            trigger: "run the job in a multibranch pipeline of Jenkins, which sets CHANGE_ID",
        }
    }

    /// It has no pipelines of its own. These variables are those of Jenkins.
    fn own_job(&self, env: Env) -> Option<Job> {
        let url = variable(env, "CHANGE_URL")?;
        let (site, repository) = self.locate(url.rsplit_once("/pull-requests/")?.0, "")?;
        Some(Job {
            api_url: Some(self.api_of_site(site)),
            repository: Some(repository),
            number: number(env, "CHANGE_ID"),
            bases: Vec::from_iter(branch(env, "CHANGE_TARGET")),
            yields_to_flags: true,
            ..Job::default()
        })
    }

    fn locate<'a>(&self, page: &'a str, _: &str) -> Option<(&'a str, String)> {
        let [slug, "repos", key, "projects", site] = page.rsplitn(5, '/').collect::<Vec<_>>()[..] else { return None };
        Some((site, format!("{key}/{slug}")))
    }

    fn page_of(&self, pull: &PullRequest) -> Option<String> {
        Some(format!("{}{}{}", pull.api.origin, pull.api.path.strip_suffix(API_PATH)?, repository(pull)))
    }

    fn headers(&self, token: &str, _: &str) -> Vec<(&'static str, String)> {
        vec![rest::authorization(token), ("x-atlassian-token", "no-check".into())]
    }

    fn list(&self, pull: &PullRequest) -> Request {
        page(pull, 0)
    }

    fn read_page(&self, pull: &PullRequest, _: u32, answer: &HttpResponse) -> Option<Page> {
        let json = rest::json(answer)?;
        let added = json["values"]
            .as_array()?
            .iter()
            .filter(|it| it["commentAction"] == "ADDED" && it["commentAnchor"].is_null());
        let next =
            if json["isLastPage"] == true { None } else { json["nextPageStart"].as_u64().map(|at| page(pull, at)) };
        Some(Page { comments: added.filter_map(|activity| comment(pull, &activity["comment"])).collect(), next })
    }

    fn create(&self, pull: &PullRequest, text: &str) -> Request {
        Request { method: Method::POST, path: format!("{}/comments", path(pull)), body: Some(json!({ "text": text })) }
    }

    fn read_created(&self, pull: &PullRequest, answer: &HttpResponse) -> Option<Comment> {
        comment(pull, &rest::json(answer)?)
    }

    fn update(&self, pull: &PullRequest, comment: &Comment, text: &str) -> Request {
        let body = Some(json!({ "text": text, "version": comment.detail }));
        Request { method: Method::PUT, path: format!("{}/comments/{}", path(pull), comment.number), body }
    }

    fn describe(&self, pull: &PullRequest) -> Request {
        Request::get(path(pull))
    }

    fn read_identity(&self, answer: &HttpResponse) -> Option<Identity> {
        let name = answer.headers().get("x-ausername").map(|name| percent_decode(name.as_bytes()).decode_utf8_lossy());
        Some(name.map_or(Identity::Unknown, |name| Identity::User(name.to_lowercase())))
    }
}

fn repository(pull: &PullRequest) -> String {
    format!("/projects/{}", pull.repository.replace('/', "/repos/"))
}

fn path(pull: &PullRequest) -> String {
    format!("{}/pull-requests/{}", repository(pull), pull.number)
}

fn page(pull: &PullRequest, start: u64) -> Request {
    Request::get(format!("{}/activities?{}&start={start}", path(pull), BitbucketDataCenter.facts().page_size))
}

fn comment(pull: &PullRequest, json: &Value) -> Option<Comment> {
    let number = json["id"].as_u64()?;
    let link = |page| format!("{page}/pull-requests/{}/overview?commentId={number}", pull.number);
    Some(Comment {
        number,
        detail: json["version"].as_u64().unwrap_or(0),
        text: rest::text(&json["text"])?,
        author: json["author"]["name"].as_str().map(str::to_lowercase),
        app: None,
        link: BitbucketDataCenter.page_of(pull).map(link),
    })
}
