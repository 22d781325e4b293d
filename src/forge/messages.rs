//! What is asked of a forge, and what it answers.

use serde_json::Value;
use ureq::http::{Method, Response};

use super::api_url::ApiUrl;

#[derive(Debug)]
pub struct PullRequest {
    pub api: ApiUrl,
    pub repository: String,
    pub number: u64,
    pub repository_url: Option<String>,
}

pub struct Request {
    pub method: Method,
    /// Is [joined](ApiUrl::join) to the API's URL, so that no forge can send the token to another server.
    pub path: String,
    pub body: Option<Value>,
}

impl Request {
    pub fn get(path: String) -> Self {
        Self { method: Method::GET, path, body: None }
    }
}

pub type HttpResponse = Response<Vec<u8>>;

pub struct Page {
    pub comments: Vec<Comment>,
    pub next: Option<Request>,
}

pub struct Comment {
    /// A later comment has a greater one. On Azure DevOps it is the thread's.
    pub number: u64,
    /// What else an update needs: its place in the thread, or its version.
    pub detail: u64,
    pub text: String,
    /// The id of the user who wrote it.
    pub author: Option<String>,
    /// The login of its author, if that is an app.
    pub app: Option<String>,
    /// Its web address.
    pub link: Option<String>,
}

/// Whom a token belongs to.
pub enum Identity {
    /// The user with this id. An app that comments has one too.
    User(String),
    /// The app with this login.
    App(&'static str),
    /// An app, but the forge did not tell which.
    SomeApp,
    /// The token may not read its own profile, so our comment is known by the marker alone.
    Unknown,
}

impl Identity {
    pub fn is_known(&self) -> bool {
        matches!(self, Self::User(_) | Self::App(_))
    }

    pub fn may_have_written(&self, comment: &Comment) -> bool {
        match self {
            Self::User(id) => comment.author.as_ref() == Some(id),
            Self::App(login) => comment.app.as_deref() == Some(login),
            Self::SomeApp => comment.app.is_some(),
            Self::Unknown => true,
        }
    }
}
