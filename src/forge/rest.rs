//! What several APIs have in common. GitHub, GitLab and Gitea share a comment's JSON, numbered pages, and `/user`.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::{HeaderMap, Method};

use super::messages::{Comment, HttpResponse, Identity, Page, PullRequest, Request};

#[derive(Deserialize)]
struct CommentJson {
    id: u64,
    body: Option<String>,
    #[serde(alias = "author")]
    user: Option<UserJson>,
    html_url: Option<String>,
}

#[derive(Deserialize)]
struct UserJson {
    id: i64,
    login: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl From<CommentJson> for Comment {
    fn from(json: CommentJson) -> Self {
        Self {
            number: json.id,
            detail: 0,
            text: json.body.unwrap_or_default(),
            author: json.user.as_ref().map(|user| user.id.to_string()),
            app: json.user.filter(|user| user.kind.as_deref() == Some("Bot")).and_then(|user| user.login),
            link: json.html_url,
        }
    }
}

pub fn write(method: Method, path: String, text: &str) -> Request {
    Request { method, path, body: Some(json!({ "body": text })) }
}

pub fn read_comment(answer: &HttpResponse) -> Option<Comment> {
    serde_json::from_slice::<CommentJson>(answer.body()).ok().map(Comment::from)
}

/// The server only says whether `next` is needed. A server behind a proxy may name the wrong origin in its `Link`.
pub fn read_page(answer: &HttpResponse, next: Request) -> Option<Page> {
    let comments: Vec<CommentJson> = serde_json::from_slice(answer.body()).ok()?;
    // A short page is not the end: GitLab drops what the token may not see after paging.
    let next = has_next_page(answer.headers()).then_some(next);
    Some(Page { comments: comments.into_iter().map(Comment::from).collect(), next })
}

fn has_next_page(headers: &HeaderMap) -> bool {
    let mut links = headers.get_all("link").iter().filter_map(|value| value.to_str().ok());
    links.any(|link| link.contains("rel=\"next\"")) || headers.get("x-next-page").is_some_and(|page| !page.is_empty())
}

pub fn read_identity(answer: &HttpResponse) -> Option<Identity> {
    serde_json::from_slice::<UserJson>(answer.body()).ok().map(|user| Identity::User(user.id.to_string()))
}

pub fn json(answer: &HttpResponse) -> Option<Value> {
    serde_json::from_slice(answer.body()).ok()
}

pub fn text(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}

/// `USER:SECRET` goes as such, and anything else as a bearer token.
pub fn authorization(token: &str) -> (&'static str, String) {
    let basic = || format!("Basic {}", BASE64_STANDARD.encode(token));
    ("authorization", if token.contains(':') { basic() } else { format!("Bearer {token}") })
}

/// `size` is the parameter for the length of a page, such as `limit=50`.
pub fn issue_page(pull: &PullRequest, size: &str, number: u32) -> Request {
    Request::get(format!("{}?{size}&page={number}", issue_comments(pull)))
}

pub fn issue_comments(pull: &PullRequest) -> String {
    format!("/repos/{}/issues/{}/comments", pull.repository, pull.number)
}
