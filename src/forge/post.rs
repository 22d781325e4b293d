//! Finds our comment and brings it up to date, or creates it, and never leaves two.
//!
//! Other jobs may post at the same moment, and few forges can make a write depend on what it replaces. So each write
//! follows a fresh look at the comments, and all jobs agree that the oldest of our comments is the one to keep.

use super::client::Client;
use super::error::PostError;
use super::limits::MAX_PAGES;
use super::messages::{Comment, Identity, Request};
use super::retry::Clock;
use super::target::CommentTarget;
use super::token::AccessToken;
use serde_json::Value;
use ureq::http::StatusCode;

/// Replaces the text of a second comment. It has no marker, so later runs pass over it. Unlike a deletion, this keeps
/// the replies.
pub(super) const DUPLICATE: &str = "Two jobs posted at the same moment. The plan is in the earlier comment.";

/// What a job has to post. It is asked again after each look at the comments.
pub trait CommentContent {
    /// The commit that `comment` is for, if it is newer than the job's. `head` asks the forge for the latest.
    fn newer_commit(&self, comment: &str, head: &mut dyn FnMut() -> Option<String>) -> Option<String>;

    /// The text below the marker, to replace the `earlier` comment if there is one.
    fn body(&mut self, earlier: Option<&str>) -> String;

    /// If not, it only replaces an earlier comment.
    fn deserves_new_comment(&self) -> bool;
}

/// What became of the comment, with its web address where that is known.
#[derive(Debug, PartialEq, Eq)]
pub enum PostResult {
    Created(Option<String>),
    Updated(Option<String>),
    Unchanged(Option<String>),
    /// It is for this newer commit, and was left as it is.
    Superseded(String),
    /// There was no comment, and none was wanted.
    Skipped,
}

/// Our comments on the pull request, the oldest first.
pub struct Earlier {
    pub comments: Vec<Comment>,
    /// False if another user or app may have written them.
    pub knows_author: bool,
}

/// What the attempts of one job have done so far. A write whose answer is lost may have worked.
#[derive(Default)]
struct Attempts {
    has_sent_create: bool,
    has_sent_update: bool,
    created: Option<Comment>,
    /// The numbers of the comments that turned out to be gone, or not ours to edit.
    passed_over: Vec<u64>,
    /// One of those is still there, so only a new comment can correct it.
    leaves_stale_comment: bool,
}

/// The comments of one pull request.
pub struct Thread<'a> {
    client: Client<'a>,
    target: &'a CommentTarget,
    token: &'a AccessToken,
    identity: Option<Identity>,
    /// [`Client::waits`] when the latest look at the comments began to arrive.
    waits_before_look: u32,
}

impl<'a> Thread<'a> {
    pub fn new(target: &'a CommentTarget, token: &'a AccessToken, clock: &'a dyn Clock) -> Self {
        Thread { client: Client::new(target, token, clock), target, token, identity: None, waits_before_look: 0 }
    }

    pub fn earlier(&mut self) -> Result<Earlier, PostError> {
        let mut comments = self.marked_comments()?;
        comments.sort_by_key(|comment| comment.number);
        // Where the newest come first, a comment that is posted meanwhile shifts another onto the next page too.
        comments.dedup_by_key(|comment| comment.number);
        if self.identity.is_none() && !comments.is_empty() {
            self.identity = Some(self.identify()?);
        }
        let identity = self.identity.as_ref().unwrap_or(&Identity::Unknown);
        comments.retain(|comment| identity.may_have_written(comment));
        Ok(Earlier { comments, knows_author: identity.is_known() })
    }

    /// Makes the target's comment show `content`, unless it is for a newer commit.
    pub fn post(&mut self, content: &mut dyn CommentContent) -> Result<PostResult, PostError> {
        let mut attempts = Attempts::default();
        // Each turn but the last creates the comment, which happens once, or uses up one of the client's retries.
        loop {
            if let Some(outcome) = self.attempt(content, &mut attempts)? {
                return Ok(outcome);
            }
        }
    }

    /// Looks at the comments and acts on what it finds. `None` calls for another look.
    fn attempt(
        &mut self,
        content: &mut dyn CommentContent,
        attempts: &mut Attempts,
    ) -> Result<Option<PostResult>, PostError> {
        let mut comments = self.earlier()?.comments;
        if let Some(created) = &attempts.created
            && comments.iter().all(|comment| comment.number == created.number || attempts.has_passed_over(comment))
        {
            return Ok(Some(PostResult::Created(self.link(created))));
        }
        if let Some((position, commit)) = self.find_newer(&comments, content) {
            let is_done = self.retire_duplicates(&comments[position], &comments)?;
            return Ok(is_done.then_some(PostResult::Superseded(commit)));
        }
        if self.client.waits() > self.waits_before_look {
            return Ok(None);
        }
        let latest = comments.last().map(|comment| comment.text.clone());
        comments.retain(|comment| !attempts.has_passed_over(comment));
        for comment in &comments {
            let text = self.text(content, Some(&comment.text))?;
            if !comment.text.trim_end().lines().eq(text.lines()) {
                let request = self.target.forge.update(&self.target.pull, comment, &text);
                match self.client.send_once(&request) {
                    Ok(answer) => {
                        attempts.has_sent_update = true;
                        if answer.is_none() {
                            return Ok(None);
                        }
                    }
                    Err(PostError::Refused(refusal)) if is_out_of_reach(refusal.status) => {
                        attempts.passed_over.push(comment.number);
                        attempts.leaves_stale_comment |= refusal.status == StatusCode::FORBIDDEN;
                        continue;
                    }
                    Err(error) => return Err(error),
                }
            }
            let is_done = self.retire_duplicates(comment, &comments)?;
            return Ok(is_done.then(|| attempts.outcome(self.link(comment))));
        }
        if let Some(created) = &attempts.created {
            return Ok(Some(PostResult::Created(self.link(created))));
        }
        if !content.deserves_new_comment() && !attempts.leaves_stale_comment {
            return Ok(Some(PostResult::Skipped));
        }
        let text = self.text(content, latest.as_deref())?;
        attempts.has_sent_create = true;
        attempts.created = self.create(&text).map_err(|error| self.if_read_only(error))?;
        // Another first job may have created a comment too.
        Ok(None)
    }

    /// The position of the first comment that is for a newer commit, and that commit.
    fn find_newer(&mut self, comments: &[Comment], content: &dyn CommentContent) -> Option<(usize, String)> {
        let mut answer = None;
        let mut head = || answer.get_or_insert_with(|| self.head()).clone();
        let mut newer = |comment: &Comment| content.newer_commit(&comment.text, &mut head);
        comments.iter().enumerate().find_map(|(position, comment)| Some((position, newer(comment)?)))
    }

    /// The pull request's latest commit, if the forge tells it.
    pub(super) fn head(&mut self) -> Option<String> {
        let CommentTarget { forge, pull, .. } = self.target;
        let answer: Value = serde_json::from_slice(self.client.send(&forge.describe(pull)).ok()?.body()).ok()?;
        answer.pointer(forge.facts().head_pointer)?.as_str().map(String::from)
    }

    fn text(&self, content: &mut dyn CommentContent, earlier: Option<&str>) -> Result<String, PostError> {
        let (forge, text) = (self.target.forge, self.target.marker.comment(&content.body(earlier)));
        if text.len() > forge.facts().max_comment_bytes {
            return Err(PostError::TooLong { forge, bytes: text.len() });
        }
        Ok(text)
    }

    /// Takes the plan out of each later comment by the author of `kept`. Never out of an earlier one: another job may
    /// be keeping that, and between them the two would leave none. False calls for another look.
    fn retire_duplicates(&mut self, kept: &Comment, comments: &[Comment]) -> Result<bool, PostError> {
        let CommentTarget { forge, pull, .. } = self.target;
        for duplicate in comments.iter().filter(|it| it.number > kept.number && it.author == kept.author) {
            match self.client.send_once(&forge.update(pull, duplicate, DUPLICATE)) {
                Ok(Some(_)) => {}
                Ok(None) => return Ok(false),
                Err(PostError::Refused(refusal)) if is_out_of_reach(refusal.status) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(true)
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

    fn create(&mut self, text: &str) -> Result<Option<Comment>, PostError> {
        let CommentTarget { forge, pull, .. } = self.target;
        let Some(answer) = self.client.send_once(&forge.create(pull, text))? else { return Ok(None) };
        let created = forge.read_created(pull, &answer).ok_or(PostError::NotTheApi(*forge))?;
        // This tells even a token that may not ask.
        if let Some(author) = &created.author {
            self.identity = Some(Identity::User(author.clone()));
        }
        Ok(Some(created))
    }

    fn marked_comments(&mut self) -> Result<Vec<Comment>, PostError> {
        let CommentTarget { forge, pull, marker, .. } = self.target;
        let (mut marked, mut request) = (Vec::new(), forge.list(pull));
        for number in 1..=MAX_PAGES {
            let answer = self.client.send(&request)?;
            if number == 1 {
                self.waits_before_look = self.client.waits();
            }
            let page = forge.read_page(pull, number, &answer).ok_or(PostError::NotTheApi(*forge))?;
            marked.extend(page.comments.into_iter().filter(|comment| marker.opens(&comment.text)));
            let Some(next) = page.next else { return Ok(marked) };
            request = next;
        }
        Err(PostError::TooManyComments)
    }

    fn identify(&mut self) -> Result<Identity, PostError> {
        let forge = &self.target.forge;
        match self.client.send(&Request::get(forge.facts().identity_path.into())) {
            Ok(answer) => forge.read_identity(&answer).ok_or(PostError::NotTheApi(*forge)),
            Err(PostError::Refused(refusal)) if refusal.status == StatusCode::FORBIDDEN => {
                Ok(match forge.identity_if_forbidden(&refusal.message) {
                    Identity::SomeApp => self.identify_app(),
                    identity => identity,
                })
            }
            Err(PostError::Refused(refusal)) if refusal.status.is_client_error() => Ok(Identity::Unknown),
            Err(error) => Err(error),
        }
    }

    /// If the forge does not tell, the token is taken for the job's own. That trusts nobody new: whoever can post with
    /// a job's token can edit any comment with it.
    fn identify_app(&self) -> Identity {
        let CommentTarget { forge, pull, job_app, .. } = self.target;
        let answer = forge.identify_app(pull).and_then(|request| self.client.send_optional(&request));
        let told = answer.and_then(|answer| forge.read_identity(&answer));
        told.or(job_app.map(Identity::App)).unwrap_or(Identity::SomeApp)
    }

    fn link(&self, comment: &Comment) -> Option<String> {
        comment.link.as_deref().map(|link| self.token.printable(link))
    }
}

impl Attempts {
    fn has_passed_over(&self, comment: &Comment) -> bool {
        self.passed_over.contains(&comment.number)
    }

    fn outcome(&self, link: Option<String>) -> PostResult {
        match self {
            Self { has_sent_update: true, .. } => PostResult::Updated(link),
            Self { has_sent_create: true, .. } => PostResult::Created(link),
            _ => PostResult::Unchanged(link),
        }
    }
}

/// Whether this answer to an edit says that the comment is gone, or may not be edited.
fn is_out_of_reach(status: StatusCode) -> bool {
    matches!(status, StatusCode::FORBIDDEN | StatusCode::NOT_FOUND)
}
