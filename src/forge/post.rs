//! Finds our comment and brings it up to date, or creates it, and never leaves two.

use super::client::{Answer, Client, has_next_page};
use super::retry::Clock;
use super::{Forge, PostError, Target, Token};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::http::{Method, StatusCode};

pub(super) const MAX_PAGES: u32 = 100;
/// The user that Gitea and Forgejo Actions comment as.
const GITEA_ACTIONS_USER: i64 = -2;

/// What became of the comment, with its web address where that is known.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Created(Option<String>),
    Updated(Option<String>),
    Unchanged(Option<String>),
    /// There was no comment, and none was wanted.
    Skipped,
}

/// Makes the target's comment read `body`. Without `create_if_absent`, only an earlier comment is replaced.
pub fn post(
    target: &Target,
    token: &Token,
    body: &str,
    create_if_absent: bool,
    clock: &dyn Clock,
) -> Result<Outcome, PostError> {
    if body.len() > target.forge.max_body_bytes() {
        return Err(PostError::TooLong { forge: target.forge, bytes: body.len() });
    }
    let mut thread = Thread { client: Client::new(target, token, clock), target, token };
    let text = target.marker.comment(body);
    let mut tried_to_create = false;
    // Each turn but the last uses up one of the client's retries.
    loop {
        match thread.update(&text)? {
            Earlier::Current(Outcome::Unchanged(link)) if tried_to_create => return Ok(Outcome::Created(link)),
            Earlier::Current(outcome) => return Ok(outcome),
            Earlier::Absent if !create_if_absent => return Ok(Outcome::Skipped),
            Earlier::Absent | Earlier::Stale => {}
        }
        // A create whose answer is lost may have worked, so it is never repeated without looking first.
        if let Some(created) = thread.create(&text)? {
            return Ok(Outcome::Created(thread.link(&created)));
        }
        tried_to_create = true;
    }
}

/// The state of our earlier comment after the attempt to update it.
enum Earlier {
    Current(Outcome),
    /// It may not be edited, so only a new comment can correct it.
    Stale,
    Absent,
}

/// The comments of one pull request.
struct Thread<'a> {
    client: Client<'a>,
    target: &'a Target,
    token: &'a Token,
}

impl Thread<'_> {
    /// Updates the oldest of our comments that can be edited: a copy is always younger than its original.
    fn update(&mut self, text: &str) -> Result<Earlier, PostError> {
        let method = if self.target.forge == Forge::GitLab { Method::PUT } else { Method::PATCH };
        let mut earlier = Earlier::Absent;
        for comment in self.our_comments()? {
            if comment.text().lines().eq(text.lines()) {
                return Ok(Earlier::Current(Outcome::Unchanged(self.link(&comment))));
            }
            match self.client.send(&method, &self.target.comment_url(comment.id), Some(text)) {
                Ok(_) => return Ok(Earlier::Current(Outcome::Updated(self.link(&comment)))),
                Err(PostError::ReadOnly(_)) => earlier = Earlier::Stale,
                Err(PostError::Refused(refusal)) if refusal.status == StatusCode::NOT_FOUND => {}
                Err(error) => return Err(error),
            }
        }
        Ok(earlier)
    }

    fn create(&mut self, text: &str) -> Result<Option<Comment>, PostError> {
        let answer = self.client.send_once(&Method::POST, &self.target.comments_url(), Some(text))?;
        answer.map(|answer| self.decode(&answer)).transpose()
    }

    fn our_comments(&mut self) -> Result<Vec<Comment>, PostError> {
        let mut comments = self.marked_comments()?;
        if !comments.is_empty() {
            let identity = self.identity()?;
            comments.retain(|comment| identity.wrote(comment));
        }
        Ok(comments)
    }

    fn marked_comments(&mut self) -> Result<Vec<Comment>, PostError> {
        let mut marked = Vec::new();
        for page in 1..=MAX_PAGES {
            let answer = self.client.send(&Method::GET, &self.target.page_url(page), None)?;
            let comments: Vec<Comment> = self.decode(&answer)?;
            marked.extend(comments.into_iter().filter(|comment| self.target.marker.opens(comment.text())));
            // A short page is not the end: GitLab drops what the token may not see after paging.
            if !has_next_page(answer.headers()) {
                return Ok(marked);
            }
        }
        Err(PostError::TooManyComments)
    }

    fn identity(&mut self) -> Result<Identity, PostError> {
        let forge = self.target.forge;
        match self.client.send(&Method::GET, &format!("{}/user", self.target.api), None) {
            Ok(answer) => Ok(Identity::User(self.decode::<User>(&answer)?.id)),
            // The Actions token and other apps' tokens belong to no user.
            Err(PostError::ReadOnly(_)) if forge == Forge::GitHub => Ok(Identity::App),
            Err(PostError::ReadOnly(refusal)) if forge == Forge::Gitea && !refusal.message.contains("scope") => {
                Ok(Identity::User(GITEA_ACTIONS_USER))
            }
            Err(PostError::ReadOnly(_)) => Ok(Identity::Unknown),
            Err(PostError::Refused(refusal)) if refusal.status.is_client_error() => Ok(Identity::Unknown),
            Err(error) => Err(error),
        }
    }

    fn decode<T: DeserializeOwned>(&self, answer: &Answer) -> Result<T, PostError> {
        serde_json::from_slice(answer.body()).map_err(|_| PostError::NotTheApi(self.target.forge))
    }

    fn link(&self, comment: &Comment) -> Option<String> {
        let link = comment.html_url.clone().or_else(|| self.target.note_link(comment.id))?;
        Some(self.token.printable(&link))
    }
}

/// Whom the token speaks for.
enum Identity {
    User(i64),
    App,
    /// The token may not read its own profile, which leaves only the marker to go by.
    Unknown,
}

impl Identity {
    fn wrote(&self, comment: &Comment) -> bool {
        let author = comment.user.as_ref();
        match self {
            Self::User(id) => author.is_some_and(|author| author.id == *id),
            Self::App => author.is_some_and(|author| author.kind.as_deref() == Some("Bot")),
            Self::Unknown => true,
        }
    }
}

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
    #[serde(alias = "author")]
    user: Option<User>,
    html_url: Option<String>,
}

impl Comment {
    fn text(&self) -> &str {
        self.body.as_deref().unwrap_or_default().trim_end()
    }
}

#[derive(Deserialize)]
struct User {
    id: i64,
    #[serde(rename = "type")]
    kind: Option<String>,
}
