//! Finds our comment and brings it up to date, or creates it, and never leaves two.

use super::api::{Comment, Identity};
use super::client::Client;
use super::error::PostError;
use super::retry::Clock;
use super::target::Target;
use super::token::Token;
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
        let Target { forge, pull, .. } = self.target;
        let mut earlier = Earlier::Absent;
        for comment in self.our_comments()? {
            if comment.text.trim_end().lines().eq(text.lines()) {
                return Ok(Earlier::Current(Outcome::Unchanged(self.link(&comment))));
            }
            match self.client.send(&forge.update(pull, &comment, text)) {
                Ok(_) => return Ok(Earlier::Current(Outcome::Updated(self.link(&comment)))),
                Err(PostError::ReadOnly(_)) => earlier = Earlier::Stale,
                Err(PostError::Refused(refusal)) if refusal.status == StatusCode::NOT_FOUND => {}
                Err(error) => return Err(error),
            }
        }
        Ok(earlier)
    }

    fn create(&mut self, text: &str) -> Result<Option<Comment>, PostError> {
        let Target { forge, pull, .. } = self.target;
        let answer = self.client.send_once(&forge.create(pull, text))?;
        answer.map(|answer| forge.read_created(pull, &answer).ok_or(PostError::NotTheApi(*forge))).transpose()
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
            Err(PostError::ReadOnly(refusal)) => Ok(forge.identity_if_forbidden(&refusal.message)),
            Err(PostError::Refused(refusal)) if refusal.status.is_client_error() => Ok(Identity::Unknown),
            Err(error) => Err(error),
        }
    }

    fn link(&self, comment: &Comment) -> Option<String> {
        comment.link.as_deref().map(|link| self.token.printable(link))
    }
}
