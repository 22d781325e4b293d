//! Finds our comment and brings it up to date, or creates it, and never leaves two.

use super::api::{Comment, Identity};
use super::client::Client;
use super::error::PostError;
use super::retry::Clock;
use super::target::Target;
use super::token::Token;
use serde_json::Value;
use ureq::http::StatusCode;

pub(super) const MAX_PAGES: u32 = 100;

/// What became of the comment, with its web address where that is known.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Created(Option<String>),
    Updated(Option<String>),
    Unchanged(Option<String>),
    /// There was no comment, and none was wanted.
    Skipped,
}

/// Our comments on the pull request, the oldest first.
pub struct Earlier {
    pub comments: Vec<Comment>,
    /// False if they are known by their marker alone.
    pub knows_author: bool,
}

/// The state of our earlier comment after the attempt to update it.
enum Updated {
    Current(Outcome),
    /// It may not be edited, so only a new comment can correct it.
    Stale,
    Absent,
}

/// The comments of one pull request.
pub struct Thread<'a> {
    client: Client<'a>,
    target: &'a Target,
    token: &'a Token,
}

impl<'a> Thread<'a> {
    pub fn new(target: &'a Target, token: &'a Token, clock: &'a dyn Clock) -> Self {
        Thread { client: Client::new(target, token, clock), target, token }
    }

    pub fn earlier(&mut self) -> Result<Earlier, PostError> {
        let mut comments = self.marked_comments()?;
        comments.sort_by_key(|comment| comment.number);
        let identity = if comments.is_empty() { Identity::Unknown } else { self.identity()? };
        comments.retain(|comment| identity.wrote(comment));
        Ok(Earlier { comments, knows_author: !matches!(identity, Identity::Unknown) })
    }

    /// The pull request's latest commit, if the forge tells it.
    pub fn head(&mut self) -> Option<String> {
        let Target { forge, pull, .. } = self.target;
        let answer: Value = serde_json::from_slice(self.client.send(&forge.describe(pull)).ok()?.body()).ok()?;
        answer.pointer(forge.facts().head_pointer)?.as_str().map(String::from)
    }

    /// Makes the target's comment read `body`. Without `create_if_absent`, only an earlier comment is replaced.
    pub fn post(&mut self, mut earlier: Earlier, body: &str, create_if_absent: bool) -> Result<Outcome, PostError> {
        let (forge, text) = (self.target.forge, self.target.marker.comment(body));
        if text.len() > forge.facts().max_comment_bytes {
            return Err(PostError::TooLong { forge, bytes: text.len() });
        }
        let mut tried_to_create = false;
        // Each turn but the last uses up one of the client's retries.
        loop {
            match self.update(earlier, &text)? {
                Updated::Current(Outcome::Unchanged(link)) if tried_to_create => return Ok(Outcome::Created(link)),
                Updated::Current(outcome) => return Ok(outcome),
                Updated::Absent if !create_if_absent => return Ok(Outcome::Skipped),
                Updated::Absent | Updated::Stale => {}
            }
            if let Some(created) = self.create(&text).map_err(|error| self.if_read_only(error))? {
                return Ok(Outcome::Created(self.link(&created)));
            }
            // A create whose answer is lost may have worked, so it is never repeated without looking first.
            (tried_to_create, earlier) = (true, self.earlier()?);
        }
    }

    /// A write is also forbidden on a locked pull request or from the wrong network, which must not pass unnoticed.
    fn if_read_only(&self, error: PostError) -> PostError {
        let signs = self.target.forge.facts().read_only_signs;
        let is_read_only = |message: &str| self.target.is_fork || signs.iter().any(|sign| message.contains(sign));
        match error {
            PostError::Refused(it) if it.status == StatusCode::FORBIDDEN && is_read_only(&it.message) => {
                PostError::ReadOnly(it)
            }
            other => other,
        }
    }

    /// Updates the oldest of our comments that can be edited: a copy is always younger than its original.
    fn update(&mut self, earlier: Earlier, text: &str) -> Result<Updated, PostError> {
        let Target { forge, pull, .. } = self.target;
        let mut updated = Updated::Absent;
        for comment in earlier.comments {
            if comment.text.trim_end().lines().eq(text.lines()) {
                return Ok(Updated::Current(Outcome::Unchanged(self.link(&comment))));
            }
            match self.client.send(&forge.update(pull, &comment, text)) {
                Ok(_) => return Ok(Updated::Current(Outcome::Updated(self.link(&comment)))),
                Err(PostError::Refused(refusal)) if refusal.status == StatusCode::FORBIDDEN => updated = Updated::Stale,
                Err(PostError::Refused(refusal)) if refusal.status == StatusCode::NOT_FOUND => {}
                Err(error) => return Err(error),
            }
        }
        Ok(updated)
    }

    fn create(&mut self, text: &str) -> Result<Option<Comment>, PostError> {
        let Target { forge, pull, .. } = self.target;
        let answer = self.client.send_once(&forge.create(pull, text))?;
        answer.map(|answer| forge.read_created(pull, &answer).ok_or(PostError::NotTheApi(*forge))).transpose()
    }

    fn marked_comments(&mut self) -> Result<Vec<Comment>, PostError> {
        let Target { forge, pull, marker, .. } = self.target;
        let (mut marked, mut request) = (Vec::new(), forge.list(pull));
        for number in 1..=MAX_PAGES {
            let answer = self.client.send(&request)?;
            let page = forge.read_page(pull, number, &answer).ok_or(PostError::NotTheApi(*forge))?;
            marked.extend(page.comments.into_iter().filter(|comment| marker.opens(&comment.text)));
            let Some(next) = page.next else { return Ok(marked) };
            request = next;
        }
        Err(PostError::TooManyComments)
    }

    fn identity(&mut self) -> Result<Identity, PostError> {
        let Target { forge, pull, .. } = self.target;
        match self.client.send(&forge.identify(pull)) {
            Ok(answer) => forge.read_identity(&answer).ok_or(PostError::NotTheApi(*forge)),
            Err(PostError::Refused(refusal)) if refusal.status == StatusCode::FORBIDDEN => {
                Ok(forge.identity_if_forbidden(&refusal.message))
            }
            Err(PostError::Refused(refusal)) if refusal.status.is_client_error() => Ok(Identity::Unknown),
            Err(error) => Err(error),
        }
    }

    fn link(&self, comment: &Comment) -> Option<String> {
        comment.link.as_deref().map(|link| self.token.printable(link))
    }
}
