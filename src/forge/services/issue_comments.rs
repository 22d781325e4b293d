//! GitHub's requests for the comments of an issue or a pull request, which Gitea has too.

use ureq::http::Method;

use super::rest;
use crate::forge::api::{Comment, PullRequest, Request};

/// `size` is the parameter for the length of a page, such as `limit=50`.
pub fn page(pull: &PullRequest, size: &str, number: u32) -> Request {
    Request::get(format!("{}?{size}&page={number}", comments(pull)))
}

pub fn create(pull: &PullRequest, text: &str) -> Request {
    rest::write(Method::POST, comments(pull), text)
}

pub fn update(pull: &PullRequest, comment: &Comment, text: &str) -> Request {
    rest::write(Method::PATCH, format!("/repos/{}/issues/comments/{}", pull.repository, comment.number), text)
}

pub fn describe(pull: &PullRequest) -> Request {
    Request::get(format!("/repos/{}/pulls/{}", pull.repository, pull.number))
}

fn comments(pull: &PullRequest) -> String {
    format!("/repos/{}/issues/{}/comments", pull.repository, pull.number)
}
