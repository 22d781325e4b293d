//! What each stand-in answers. It shares nothing with the code under test.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use super::server::{ACTIONS, HEAD, Request, STRANGER, State, TOKEN, US};

const PAGE_SIZE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    GitHub,
    GitLab,
    Gitea,
    Azure,
    BitbucketCloud,
    BitbucketDataCenter,
}

pub struct Routes {
    pub id: &'static str,
    pub api_path: &'static str,
    credentials: String,
    pull: &'static str,
    list: String,
    create: String,
    /// What stands before a comment's id.
    edit: String,
    pub user: &'static str,
    /// The JSON pointer to the text of a new comment.
    text: &'static str,
    pub limit: usize,
    /// Its message for a token that may only read.
    pub read_only: Option<&'static str>,
}

impl Kind {
    pub const ALL: [Kind; 6] =
        [Kind::GitHub, Kind::GitLab, Kind::Gitea, Kind::Azure, Kind::BitbucketCloud, Kind::BitbucketDataCenter];

    pub fn routes(self) -> Routes {
        let under = |pull: &'static str, list: &str, create: &str, method: &str| Routes {
            pull,
            list: format!("GET {pull}/{list}"),
            create: format!("POST {pull}/{create}"),
            edit: format!("{method} {pull}/{create}/"),
            ..Kind::GitHub.routes()
        };
        match self {
            Kind::GitHub => Routes {
                id: "github",
                api_path: "/api/v3",
                credentials: format!("authorization: Bearer {TOKEN}"),
                pull: "/repos/acme/infra/pulls/7",
                list: "GET /repos/acme/infra/issues/7/comments".into(),
                create: "POST /repos/acme/infra/issues/7/comments".into(),
                edit: "PATCH /repos/acme/infra/issues/comments/".into(),
                user: "/user",
                text: "/body",
                limit: 65_536,
                read_only: Some("Resource not accessible by integration"),
            },
            Kind::Gitea => Routes {
                id: "gitea",
                api_path: "/api/v1",
                credentials: format!("authorization: token {TOKEN}"),
                read_only: Some("token does not have at least one of required scope(s)"),
                ..Kind::GitHub.routes()
            },
            Kind::GitLab => Routes {
                id: "gitlab",
                api_path: "/api/v4",
                credentials: format!("private-token: {TOKEN}"),
                limit: 1_000_000,
                read_only: Some("insufficient_scope"),
                ..under("/projects/acme%2Finfra/merge_requests/7", "notes", "notes", "PUT")
            },
            Kind::Azure => Routes {
                id: "azure-devops",
                api_path: "/collection",
                credentials: format!("authorization: Basic {}", BASE64_STANDARD.encode(format!(":{TOKEN}"))),
                user: "/_apis/connectionData",
                text: "/comments/0/content",
                limit: 150_000,
                read_only: Some("TF401027: You need the Git 'PullRequestContribute' permission"),
                ..under("/acme/_apis/git/repositories/infra/pullRequests/7", "threads", "threads", "PATCH")
            },
            Kind::BitbucketCloud => Routes {
                id: "bitbucket",
                api_path: "/2.0",
                text: "/content/raw",
                limit: 200_000,
                read_only: Some("Your credentials lack one or more required privilege scopes."),
                ..under("/repositories/acme/infra/pullrequests/7", "comments", "comments", "PUT")
            },
            Kind::BitbucketDataCenter => Routes {
                id: "bitbucket-data-center",
                api_path: "/rest/api/1.0",
                user: "/application-properties",
                text: "/text",
                limit: 32_767,
                read_only: None,
                ..under("/projects/acme/repos/infra/pull-requests/7", "activities", "comments", "PUT")
            },
        }
    }

    pub fn error(self, message: &str) -> Value {
        match self {
            Kind::BitbucketCloud => json!({ "type": "error", "error": { "message": message } }),
            Kind::BitbucketDataCenter => json!({ "errors": [{ "message": message }] }),
            _ => json!({ "message": message }),
        }
    }
}

type Answer = (u16, String, String);

pub fn act(forge: Kind, request: &Request, state: &mut State) -> Answer {
    let routes = forge.routes();
    let answer = |status, body: Value| (status, "x-ausername: User%401".to_owned(), body.to_string());
    let line = request.line.replacen(routes.api_path, "", 1);
    let (line, query) = line.split_once('?').unwrap_or((&line, ""));
    let text = |pointer| request.body.pointer(pointer).unwrap().as_str().unwrap().to_owned();
    match forge {
        Kind::Azure if !request.headers.contains(&routes.credentials) => (203, String::new(), "<html>Sign in".into()),
        _ if !request.headers.contains(&routes.credentials) => answer(401, forge.error("Bad credentials")),
        _ if line == format!("GET {}", routes.user) => answer(
            200,
            json!({ "id": US, "uuid": format!("{{{US}}}"), "authenticatedUser": { "id": format!("id-{US}") } }),
        ),
        Kind::GitHub if line == "POST /api/graphql" && text("/query").contains("viewer { databaseId }") => {
            answer(200, json!({ "data": { "viewer": { "databaseId": US } } }))
        }
        Kind::Azure if !query.contains("api-version=") => answer(400, forge.error("No api-version was supplied")),
        _ if line == format!("GET {}", routes.pull) => answer(200, pull_request(forge)),
        _ if line == routes.list => page(forge, query.rsplit('=').next().unwrap().parse().unwrap_or(0), state),
        _ if line == routes.create && text(routes.text).len() > routes.limit => answer(400, forge.error("Too long")),
        _ if line == routes.create => {
            state.comments.push((US, text(routes.text)));
            answer(if forge == Kind::Azure { 200 } else { 201 }, comment(forge, state.comments.len() - 1, state))
        }
        // Like a real forge, it lets whoever can write to the repository edit anyone's comment.
        _ if let Some(id) = line.strip_prefix(&routes.edit) => {
            let id: usize =
                if forge == Kind::Azure { id.strip_suffix("/comments/1").unwrap() } else { id }.parse().unwrap();
            if forge == Kind::BitbucketDataCenter && request.body["version"] != version(id, state) {
                return answer(409, forge.error("Out of date"));
            }
            state.comments[id].1 = text(if forge == Kind::Azure { "/content" } else { routes.text });
            state.edits.push(id);
            answer(200, comment(forge, id, state))
        }
        _ => answer(404, forge.error("Not Found")),
    }
}

fn version(id: usize, state: &State) -> usize {
    state.edits.iter().filter(|edited| **edited == id).count()
}

fn pull_request(forge: Kind) -> Value {
    match forge {
        Kind::GitHub | Kind::Gitea => json!({ "head": { "sha": HEAD } }),
        Kind::GitLab => json!({ "sha": HEAD }),
        Kind::Azure => json!({ "lastMergeSourceCommit": { "commitId": HEAD } }),
        Kind::BitbucketCloud => json!({ "source": { "commit": { "hash": HEAD } } }),
        Kind::BitbucketDataCenter => json!({ "fromRef": { "latestCommit": HEAD } }),
    }
}

/// `number` is that of the page, or on Data Center that of its first entry.
fn page(forge: Kind, number: usize, state: &State) -> Answer {
    let keeps_deleted = matches!(forge, Kind::Azure | Kind::BitbucketCloud);
    let ids = (0..state.comments.len()).filter(|id| keeps_deleted || !state.deleted.contains(id));
    let mut all: Vec<Value> = ids.map(|id| comment(forge, id, state)).collect();
    if forge == Kind::BitbucketDataCenter {
        all = all
            .into_iter()
            .rev()
            .map(|it| json!({ "action": "COMMENTED", "commentAction": "ADDED", "comment": it }))
            .collect();
        all.push(json!({ "action": "OPENED" }));
    }
    let start = if forge == Kind::BitbucketDataCenter { number } else { number.saturating_sub(1) * PAGE_SIZE };
    let (values, is_last) =
        (Value::from_iter(all.iter().skip(start).take(PAGE_SIZE).cloned()), start + PAGE_SIZE >= all.len());
    let next = format!("{}/comments?page={}", state.link_origin, number + 1);
    let body = match forge {
        Kind::Azure => json!({ "value": all }),
        Kind::BitbucketCloud => json!({ "values": values, "next": (!is_last).then_some(&next) }),
        Kind::BitbucketDataCenter => {
            json!({ "values": values, "isLastPage": is_last, "nextPageStart": start + PAGE_SIZE })
        }
        _ => values,
    };
    (200, format!("link: <{next}>; rel=\"{}\"", if is_last { "prev" } else { "next" }), body.to_string())
}

fn comment(forge: Kind, id: usize, state: &State) -> Value {
    let ((author, text), is_deleted, link) = (&state.comments[id], state.deleted.contains(&id), format!("web#{id}"));
    match forge {
        Kind::GitHub | Kind::Gitea => {
            let login = if *author == ACTIONS { "github-actions[bot]".into() } else { format!("user-{author}") };
            let user =
                json!({ "id": author, "login": login, "type": if *author == STRANGER { "User" } else { "Bot" } });
            json!({ "id": id, "body": text, "user": user, "html_url": link })
        }
        Kind::GitLab => json!({ "id": id, "body": text, "author": { "id": author } }),
        Kind::Azure => {
            let first = json!({ "id": 1, "content": text, "author": { "id": format!("id-{author}") }, "isDeleted": is_deleted });
            json!({ "id": id, "comments": [first] })
        }
        Kind::BitbucketCloud => {
            let (user, links) = (json!({ "uuid": format!("{{{author}}}") }), json!({ "html": { "href": link } }));
            json!({ "id": id, "content": { "raw": text }, "user": user, "links": links, "deleted": is_deleted })
        }
        Kind::BitbucketDataCenter => {
            json!({ "id": id, "version": version(id, state), "text": text, "author": { "name": format!("user@{author}") } })
        }
    }
}
