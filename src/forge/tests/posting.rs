//! Posts to each forge's stand-in.

use super::env;
use super::routes::Kind;
use super::server::{Fault, HEAD, STRANGER, Server, TOKEN, US};
use crate::forge::client::MAX_ANSWER_BYTES;
use crate::forge::post::MAX_PAGES;
use crate::forge::retry::Clock;
use crate::forge::{Forge, Marker, Outcome, Overrides, PostError, Target, Thread, Token};
use clap::ValueEnum;
use std::cell::RefCell;

const NOW: u64 = 1_800_000_000;

/// A server, and a clock that only notes how long it was asked to sleep.
struct Job {
    server: Server,
    sleeps: RefCell<Vec<u64>>,
}

impl Clock for Job {
    fn unix_time(&self) -> u64 {
        NOW
    }

    fn sleep(&self, seconds: u64) {
        self.sleeps.borrow_mut().push(seconds);
    }
}

impl Job {
    fn on(forge: Kind) -> Self {
        Self { server: Server::start(forge), sleeps: RefCell::default() }
    }

    fn on_each_forge() -> [Self; 6] {
        Kind::ALL.map(Self::on)
    }

    fn post(&self, body: &str) -> Result<Outcome, PostError> {
        self.post_with("", body, true)
    }

    fn post_with(&self, key: &str, body: &str, create_if_absent: bool) -> Result<Outcome, PostError> {
        self.with_thread(self.target(key), TOKEN, |thread| {
            thread.earlier().and_then(|it| thread.post(it, body, create_if_absent))
        })
    }

    fn with_thread<T>(&self, target: Target, token: &str, act: impl FnOnce(&mut Thread) -> T) -> T {
        let token = Token::resolve(&target, &env(&format!("TFPLAN_EXPLAIN_TOKEN={token}"))).unwrap();
        act(&mut Thread::new(&target, &token, self))
    }

    fn target(&self, key: &str) -> Target {
        let overrides = Overrides {
            forge: Forge::from_str(self.server.forge.routes().id, false).ok(),
            api_url: Some(self.server.origin() + self.server.forge.routes().api_path),
            repository: Some("acme/infra".into()),
            pull_request: Some(7),
            key: Some(key.into()),
        };
        Target::resolve(&overrides, &env("")).unwrap()
    }

    fn error(&self) -> String {
        self.post("new").unwrap_err().to_string()
    }

    fn comment(&self, author: i64, text: &str) {
        self.server.state().comments.push((author, text.into()));
    }

    fn texts(&self) -> Vec<String> {
        self.server.state().comments.iter().map(|(_, text)| text.clone()).collect()
    }

    fn fail(&self, request: &'static str, fault: Fault) {
        self.server.state().faults.push((request, fault));
    }

    fn refuse(&self, request: &'static str, status: u16, headers: &str, message: &str) {
        self.fail(request, Fault::Answer(status, headers.into(), self.server.forge.error(message).to_string()));
    }

    fn edit_of_first(&self) -> &'static str {
        match self.server.forge {
            Kind::GitLab => "notes/0",
            Kind::Azure => "threads/0",
            _ => "comments/0",
        }
    }

    fn link(&self, id: usize) -> Option<String> {
        Some(match self.server.forge {
            Kind::GitLab => format!("{}/acme/infra/-/merge_requests/7#note_{id}", self.server.origin()),
            Kind::Azure => {
                format!("{}/collection/acme/_git/infra/pullrequest/7?discussionId={id}", self.server.origin())
            }
            Kind::BitbucketDataCenter => {
                format!("{}/projects/acme/repos/infra/pull-requests/7/overview?commentId={id}", self.server.origin())
            }
            _ => format!("web#{id}"),
        })
    }
}

fn marked(body: &str) -> String {
    Marker::new("").comment(body)
}

#[test]
fn keeps_one_comment_current() {
    for job in Job::on_each_forge() {
        assert_eq!(job.post_with("", "empty", false).unwrap(), Outcome::Skipped);
        assert_eq!(job.post("old\n").unwrap(), Outcome::Created(job.link(0)));
        assert_eq!(job.post("old\n").unwrap(), Outcome::Unchanged(job.link(0)));
        assert_eq!(job.post_with("", "empty", false).unwrap(), Outcome::Updated(job.link(0)));
        assert_eq!(job.texts(), [marked("empty")]);
    }
}

#[test]
fn each_key_has_its_own_comment() {
    for job in Job::on_each_forge() {
        for (key, body) in [("prod", "a"), ("prod-eu", "b"), ("", "c"), ("prod", "d")] {
            job.post_with(key, body, true).unwrap();
        }
        assert_eq!(job.texts(), [Marker::new("prod").comment("d"), Marker::new("prod-eu").comment("b"), marked("c")]);
    }
}

#[test]
fn finds_the_comment_on_a_later_page_without_following_links_elsewhere() {
    for job in Job::on_each_forge() {
        let other = Server::start(job.server.forge);
        job.server.state().link_origin = other.origin();
        (0..7).for_each(|_| job.comment(STRANGER, "Looks good"));
        job.comment(US, &marked("old"));
        assert_eq!(job.post("new").unwrap(), Outcome::Updated(job.link(7)));
        assert!(other.state().requests.is_empty());
    }
}

#[test]
fn endless_or_enormous_lists_create_nothing() {
    let job = Job::on(Kind::GitLab);
    (0..MAX_PAGES).for_each(|_| job.fail("GET", Fault::Answer(200, "x-next-page: 2".into(), "[]".into())));
    assert!(matches!(job.post("new"), Err(PostError::TooManyComments)));
    job.fail("GET", Fault::Answer(200, String::new(), " ".repeat(MAX_ANSWER_BYTES as usize + 1)));
    assert!(matches!(job.post("new"), Err(PostError::TooManyComments)));
    assert!(job.texts().is_empty());
}

#[test]
fn leaves_quotations_and_copies_alone() {
    for job in Job::on_each_forge() {
        job.comment(US, &format!("> {}", marked("old")));
        job.comment(STRANGER, &marked("old"));
        let before = job.texts();
        assert_eq!(job.post("new").unwrap(), Outcome::Created(job.link(2)));
        assert_eq!(job.post("newer").unwrap(), Outcome::Updated(job.link(2)));
        assert_eq!(job.texts()[..2], before);
    }
}

#[test]
fn an_actions_token_edits_only_a_bots_comment() {
    for (forge, bot) in [(Kind::GitHub, 99), (Kind::Gitea, -2)] {
        let job = Job::on(forge);
        job.comment(STRANGER, &marked("old"));
        job.comment(bot, &marked("old"));
        job.refuse("/user", 403, "", "Resource not accessible by integration");
        assert_eq!(job.post("new").unwrap(), Outcome::Updated(job.link(1)));
    }
}

#[test]
fn a_token_that_may_not_read_its_user_edits_the_original_not_the_copy() {
    let job = Job::on(Kind::Gitea);
    job.comment(US, &marked("old"));
    job.comment(STRANGER, &marked("old"));
    job.refuse("/user", 403, "", "token does not have at least one of required scope(s), required=[read:user]");
    assert_eq!(job.post("new").unwrap(), Outcome::Updated(job.link(0)));
}

#[test]
fn a_comment_that_cannot_be_edited_is_replaced_once() {
    for status in [403, 404] {
        for job in Job::on_each_forge() {
            job.comment(US, &marked("old"));
            (0..2).for_each(|_| job.refuse(job.edit_of_first(), status, "", "No"));
            assert_eq!(job.post("new").unwrap(), Outcome::Created(job.link(1)));
            assert_eq!(job.post("newer").unwrap(), Outcome::Updated(job.link(1)));
        }
    }
}

#[test]
fn only_a_write_that_a_read_only_token_or_a_fork_is_refused_may_fall_back() {
    let not_limited = format!("x-ratelimit-remaining: 4999\nx-ratelimit-reset: {}", NOW + 5);
    for job in Job::on_each_forge() {
        job.comment(US, &marked("old"));
        let is_read_only = |requests: &[&'static str], message, is_fork| {
            requests.iter().for_each(|request| job.refuse(request, 403, &not_limited, message));
            let target = Target { is_fork, ..job.target("") };
            // The plan has become empty, and the old comment must not stay up unnoticed.
            let posted = job
                .with_thread(target, TOKEN, |thread| thread.earlier().and_then(|it| thread.post(it, "empty", false)));
            matches!(posted.unwrap_err(), PostError::ReadOnly(_))
        };
        let writes = [job.edit_of_first(), "POST"];
        assert!(!is_read_only(&writes, "The issue is locked", false) && is_read_only(&writes, "No", true));
        assert!(!is_read_only(&["GET"], "No", true));
        assert!(job.server.forge.routes().read_only.is_none_or(|message| is_read_only(&writes, message, false)));
        assert!(job.sleeps.take().is_empty());
    }
}

#[test]
fn a_deleted_comment_is_not_ours_and_the_oldest_of_two_is() {
    for job in Job::on_each_forge() {
        (0..3).for_each(|_| job.comment(US, &marked("old")));
        job.server.state().deleted.push(0);
        assert_eq!(job.post("new").unwrap(), Outcome::Updated(job.link(1)), "{:?}", job.server.forge);
        assert_eq!(job.post("newer").unwrap(), Outcome::Updated(job.link(1)));
    }
}

#[test]
fn each_forge_tells_the_latest_commit_and_a_bad_token() {
    for job in Job::on_each_forge() {
        assert_eq!(job.with_thread(job.target(""), TOKEN, |thread| thread.head()).unwrap(), HEAD);
        let error = job.with_thread(job.target(""), "expired", |thread| thread.earlier().err().unwrap().to_string());
        assert!(error.contains("Set TFPLAN_EXPLAIN_TOKEN to a token that has not expired"), "{error}");
    }
}

#[test]
fn a_lost_create_leaves_exactly_one_comment() {
    for job in Job::on_each_forge() {
        let unavailable = Fault::Answer(503, String::new(), String::new());
        for fault in [Fault::Drop, Fault::DropAfterActing, Fault::TimeOutAfterActing, unavailable] {
            job.server.state().comments.clear();
            job.fail("POST", fault);
            assert_eq!(job.post("new").unwrap(), Outcome::Created(job.link(0)));
            assert_eq!(job.texts(), [marked("new")]);
            assert_eq!(job.sleeps.take(), [2]);
        }
    }
}

#[test]
fn dropped_lists_and_edits_are_repeated() {
    for job in Job::on_each_forge() {
        job.comment(US, &marked("old"));
        for request in ["GET", job.server.forge.routes().user, job.edit_of_first()] {
            job.fail(request, Fault::Drop);
        }
        assert_eq!(job.post("new").unwrap(), Outcome::Updated(job.link(0)));
        assert_eq!(job.sleeps.take(), [2, 4, 8]);
    }
}

#[test]
fn waits_as_long_as_the_server_asks() {
    let cases = [
        (429, "retry-after: 7".into(), "", 7),
        (403, format!("retry-after: 9\nx-ratelimit-remaining: 0\nx-ratelimit-reset: {}", NOW + 99), "", 9),
        (403, format!("x-ratelimit-remaining: 0\nx-ratelimit-reset: {}", NOW + 20), "", 21),
        (403, format!("x-ratelimit-remaining: 0\nx-ratelimit-reset: {}", NOW - 20), "", 1),
        (429, format!("RateLimit-Reset: {}", NOW + 30), "", 31),
        (429, "RateLimit-Reset: 12".into(), "", 12),
        (403, String::new(), "You have exceeded a secondary rate limit", 60),
        (429, "retry-after: soon".into(), "", 60),
        (503, "retry-after: 15".into(), "", 15),
    ];
    for job in Job::on_each_forge() {
        for (status, headers, message, seconds) in &cases {
            job.server.state().comments.clear();
            job.refuse("POST", *status, headers, message);
            assert_eq!(job.post("new").unwrap(), Outcome::Created(job.link(0)));
            assert_eq!(job.sleeps.take(), [*seconds], "{headers}");
        }
    }
}

#[test]
fn retries_and_waiting_are_bounded() {
    let job = Job::on(Kind::GitHub);
    (0..2).for_each(|_| job.refuse("GET", 429, "retry-after: 100", ""));
    assert!(job.error().contains("429 Too Many Requests. The rate limit lasts for another 100 s"));
    assert_eq!(job.sleeps.take(), [100]);

    job.refuse("GET", 429, &format!("x-ratelimit-reset: {}", u64::MAX), "");
    assert!(matches!(job.post("new"), Err(PostError::RateLimited { .. })));

    (0..6).for_each(|_| job.fail("POST", Fault::Drop));
    assert!(job.error().starts_with("no answer from http://127.0.0.1:"));
    assert_eq!(job.sleeps.take(), [2, 4, 8, 16, 32]);
}

#[test]
fn follows_a_redirect_only_within_the_origin() {
    for job in Job::on_each_forge() {
        let other = Server::start(job.server.forge);
        job.refuse("GET", 307, &format!("location: {}/user", other.origin()), "");
        assert!(job.error().contains("307 Temporary Redirect. A redirect is followed only"));
        assert!(other.state().requests.is_empty());

        let first = job.server.state().requests[0].replace("GET ", "");
        job.refuse("GET", 301, &format!("location: {first}"), "");
        job.refuse("POST", 307, &format!("location: {}", first.replace("activities", "comments")), "");
        assert_eq!(job.post("new").unwrap(), Outcome::Created(job.link(0)));

        (0..6).for_each(|_| job.refuse("GET", 301, "location: /loop", ""));
        assert!(job.error().contains("301 Moved Permanently"));
    }
}

#[test]
fn a_refusal_gives_the_status_and_the_remedy() {
    for job in Job::on_each_forge() {
        for (status, remedy) in [(401, "Set TFPLAN_EXPLAIN_TOKEN"), (404, "Check --repository"), (422, "--max-bytes")] {
            job.refuse("POST", status, "", "No");
            let error = job.error();
            assert!(error.contains(&format!("answered {status}")) && error.contains(remedy), "{error}");
        }
        job.fail("GET", Fault::Answer(200, String::new(), "<html>Sign in".into()));
        assert!(job.error().starts_with("the answer is not from"));
        assert!(job.sleeps.take().is_empty());
    }
}

#[test]
fn a_servers_text_is_short_inert_and_without_the_token() {
    let job = Job::on(Kind::GitHub);
    let message = format!("{TOKEN}\n::error::\u{1b}[2J\u{202e}###vso[x] {}", TOKEN.repeat(9_000));
    job.refuse("GET", 400, "", &message);
    let error = job.post("new").unwrap_err();
    assert!(error.to_string().contains(r"(***\n::error::\u{1b}[2J\u{202e}#\#\#vso[x] ***"), "{error}");
    assert!(error.to_string().len() < 500);
    assert!(!format!("{error} {error:?}").contains(&TOKEN[..3]));
}

#[test]
fn the_longest_body_fills_the_forges_limit() {
    for job in Job::on_each_forge() {
        let body = "x".repeat(job.target("").forge.max_body_bytes());
        assert!(matches!(job.post(&format!("{body}x")), Err(PostError::TooLong { .. })));
        job.post_with("a key", &body, true).unwrap();
        assert_eq!(job.texts()[0].len(), job.server.forge.routes().limit);
    }
}
