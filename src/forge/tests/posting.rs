//! Posts to each forge's stand-in.

use super::env;
use super::routes::Kind;
use super::server::{ACTIONS, Fault, HEAD, OTHER_APP, STRANGER, Server, State, TOKEN, US};
use crate::forge::limits::{MAX_ANSWER_BYTES, MAX_PAGES};
use crate::forge::post::DUPLICATE;
use crate::forge::retry::Clock;
use crate::forge::{
    AccessToken, CommentContent, CommentTarget, Forge, Marker, Overrides, PostError, PostResult, Thread,
};
use clap::ValueEnum;
use std::cell::{Cell, RefCell};

const NOW: u64 = 1_800_000_000;

/// A server, and a clock that moves only with sleeps and requests.
struct Job {
    server: Server,
    sleeps: RefCell<Vec<u64>>,
    seconds_per_request: Cell<u64>,
}

/// A body, and whether it deserves a new comment. A comment that ends in `newest` is for the latest commit.
struct Body<'a>(&'a str, bool);

impl CommentContent for Body<'_> {
    fn newer_commit(&self, comment: &str, head: &mut dyn FnMut() -> Option<String>) -> Option<String> {
        if comment.ends_with("newest") && self.0 != "newest" { head() } else { None }
    }

    fn body(&mut self, _: Option<&str>) -> String {
        self.0.into()
    }

    fn deserves_new_comment(&self) -> bool {
        self.1
    }
}

impl Clock for Job {
    fn unix_time(&self) -> u64 {
        let requests = self.server.state().requests.len() as u64;
        NOW + self.sleeps.borrow().iter().sum::<u64>() + requests * self.seconds_per_request.get()
    }

    fn sleep(&self, seconds: u64) {
        self.sleeps.borrow_mut().push(seconds);
    }
}

impl Job {
    fn on(forge: Kind) -> Self {
        Self { server: Server::start(forge), sleeps: RefCell::default(), seconds_per_request: Cell::new(0) }
    }

    fn on_each_forge() -> [Self; 6] {
        Kind::ALL.map(Self::on)
    }

    fn post(&self, body: &str) -> Result<PostResult, PostError> {
        self.post_with("", body, true)
    }

    fn post_with(&self, key: &str, body: &str, create_if_absent: bool) -> Result<PostResult, PostError> {
        self.with_thread(self.target(key), TOKEN, |thread| thread.post(&mut Body(body, create_if_absent)))
    }

    fn with_thread<T>(&self, target: CommentTarget, token: &str, act: impl FnOnce(&mut Thread) -> T) -> T {
        let token = AccessToken::resolve(&target, &env(&format!("TFPLAN_EXPLAIN_TOKEN={token}"))).unwrap();
        act(&mut Thread::new(&target, &token, self))
    }

    fn target(&self, key: &str) -> CommentTarget {
        let overrides = Overrides {
            forge: Forge::from_str(self.server.forge.routes().id, false).ok(),
            api_url: Some(self.server.origin() + self.server.forge.routes().api_path),
            repository: Some("acme/infra".into()),
            pull_request: Some(7),
            key: Some(key.into()),
        };
        CommentTarget::resolve(&overrides, &env("")).unwrap()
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
        assert_eq!(job.post_with("", "empty", false).unwrap(), PostResult::Skipped);
        assert_eq!(job.post("old\n").unwrap(), PostResult::Created(job.link(0)));
        assert_eq!(job.post("old\n").unwrap(), PostResult::Unchanged(job.link(0)));
        assert_eq!(job.post_with("", "empty", false).unwrap(), PostResult::Updated(job.link(0)));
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
        assert_eq!(job.post("new").unwrap(), PostResult::Updated(job.link(7)));
        assert!(other.state().requests.is_empty());
    }
}

#[test]
fn a_comment_that_shifts_onto_the_next_page_counts_once() {
    let job = Job::on(Kind::BitbucketDataCenter);
    job.comment(US, &marked("old"));
    (0..2).for_each(|_| job.comment(STRANGER, "Looks good"));
    job.fail("start=3", Fault::Race(|state| state.comments.push((STRANGER, "Agreed".into())), None));
    assert_eq!(job.with_thread(job.target(""), TOKEN, |thread| thread.earlier()).unwrap().comments.len(), 1);
    assert_eq!(job.texts().len(), 4);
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
        assert_eq!(job.post("new").unwrap(), PostResult::Created(job.link(2)));
        assert_eq!(job.post("newer").unwrap(), PostResult::Updated(job.link(2)));
        assert_eq!(job.texts()[..2], before);
    }
}

#[test]
fn an_apps_token_takes_only_its_own_comment_for_ours() {
    let job = Job::on(Kind::GitHub);
    [STRANGER, OTHER_APP, ACTIONS, US].into_iter().for_each(|author| job.comment(author, &marked("old")));
    let ours = |job_app, graphql: Option<Fault>| {
        job.refuse("/user", 403, "", "Resource not accessible by integration");
        graphql.into_iter().for_each(|fault| job.fail("graphql", fault));
        let earlier =
            job.with_thread(CommentTarget { job_app, ..job.target("") }, TOKEN, |thread| thread.earlier()).unwrap();
        (earlier.comments.iter().map(|comment| comment.number).collect::<Vec<_>>(), earlier.knows_author)
    };
    let in_actions = Some("github-actions[bot]");
    let refused = || Some(Fault::Answer(200, String::new(), r#"{"data":null,"errors":[]}"#.into()));
    assert_eq!(ours(None, None), (vec![3], true));
    assert_eq!(ours(in_actions, None), (vec![3], true));
    assert_eq!(ours(in_actions, refused()), (vec![2], true));
    assert_eq!(ours(in_actions, Some(Fault::Drop)), (vec![2], true));
    assert_eq!(ours(None, refused()), (vec![1, 2, 3], false));
}

#[test]
fn the_token_of_gitea_actions_edits_only_its_own_comment() {
    let job = Job::on(Kind::Gitea);
    [STRANGER, OTHER_APP, -2].into_iter().for_each(|author| job.comment(author, &marked("old")));
    job.refuse("/user", 403, "", "Forbidden");
    assert_eq!(job.post("new").unwrap(), PostResult::Updated(job.link(2)));
}

#[test]
fn each_forge_tells_our_comment_from_a_copy_or_says_that_it_cannot() {
    for job in Job::on_each_forge() {
        [STRANGER, OTHER_APP].into_iter().for_each(|author| job.comment(author, &marked("copy")));
        let earlier = || job.with_thread(job.target(""), TOKEN, |thread| thread.earlier()).unwrap();
        assert!(earlier().comments.is_empty());
        job.refuse(job.server.forge.routes().user, 404, "", "No");
        assert!(!earlier().knows_author);
    }
}

#[test]
fn a_token_that_may_not_read_its_user_edits_the_original_not_the_copy() {
    let job = Job::on(Kind::Gitea);
    job.comment(US, &marked("old"));
    job.comment(STRANGER, &marked("old"));
    job.refuse("/user", 403, "", "token does not have at least one of required scope(s), required=[read:user]");
    assert_eq!(job.post("new").unwrap(), PostResult::Updated(job.link(0)));
    assert_eq!(job.texts(), [marked("new"), marked("old")]);
}

#[test]
fn a_comment_that_cannot_be_edited_is_replaced_once() {
    for status in [403, 404] {
        for job in Job::on_each_forge() {
            job.comment(US, &marked("old"));
            (0..2).for_each(|_| job.refuse(job.edit_of_first(), status, "", "No"));
            assert_eq!(job.post("new").unwrap(), PostResult::Created(job.link(1)));
            assert_eq!(job.post("newer").unwrap(), PostResult::Updated(job.link(1)));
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
            let target = CommentTarget { is_fork, ..job.target("") };
            // The plan has become empty, and the old comment must not stay up unnoticed.
            let posted = job.with_thread(target, TOKEN, |thread| thread.post(&mut Body("empty", false)));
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
        assert_eq!(job.post("new").unwrap(), PostResult::Updated(job.link(1)), "{:?}", job.server.forge);
        assert_eq!(job.post("newer").unwrap(), PostResult::Updated(job.link(1)));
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
            assert_eq!(job.post("new").unwrap(), PostResult::Created(job.link(0)));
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
        assert_eq!(job.post("new").unwrap(), PostResult::Updated(job.link(0)));
        assert_eq!(job.sleeps.take(), [2, 4, 8]);
    }
}

fn newest_job_edits(state: &mut State) {
    state.comments[0].1 = marked("newest");
    state.edits.push(0);
}

#[test]
fn a_retry_leaves_the_comment_of_a_newer_commit() {
    for job in Job::on_each_forge() {
        for request in [job.edit_of_first(), job.server.forge.routes().user] {
            job.server.state().comments = vec![(US, marked("old"))];
            let bad_gateway = Fault::Answer(502, String::new(), String::new());
            job.fail(request, Fault::Race(newest_job_edits, Some(bad_gateway.into())));
            assert_eq!(job.post("new").unwrap(), PostResult::Superseded(HEAD.into()));
            assert_eq!(job.texts(), [marked("newest")]);
        }
    }
}

#[test]
fn a_conflict_of_versions_leads_to_another_look() {
    let job = Job::on(Kind::BitbucketDataCenter);
    job.comment(US, &marked("old"));
    job.fail("PUT", Fault::Race(newest_job_edits, None));
    assert_eq!(job.post("new").unwrap(), PostResult::Superseded(HEAD.into()));
}

#[test]
fn an_edit_whose_answer_is_lost_is_not_repeated() {
    for job in Job::on_each_forge() {
        job.comment(US, &marked("old"));
        job.fail(job.edit_of_first(), Fault::TimeOutAfterActing);
        assert_eq!(job.post("new").unwrap(), PostResult::Updated(job.link(0)));
        assert_eq!(job.server.state().edits, [0]);
    }
}

#[test]
fn of_two_first_jobs_only_the_newer_leaves_its_plan() {
    for job in Job::on_each_forge() {
        job.fail("POST", Fault::Race(|state| state.comments.push((US, marked("old"))), None));
        assert_eq!(job.post("newest").unwrap(), PostResult::Updated(job.link(0)));
        assert_eq!(job.texts(), [marked("newest"), DUPLICATE.into()]);

        job.server.state().comments.clear();
        job.fail("POST", Fault::Race(|state| state.comments.push((US, marked("newest"))), None));
        assert_eq!(job.post("old").unwrap(), PostResult::Superseded(HEAD.into()));
        assert_eq!(job.texts(), [marked("newest"), DUPLICATE.into()]);

        // The older job created the first comment. It must leave both to the newer job, which has yet to look again.
        job.server.state().comments = vec![(US, marked("old")), (US, marked("newest"))];
        assert_eq!(job.post("old").unwrap(), PostResult::Superseded(HEAD.into()));
        assert_eq!(job.texts(), [marked("old"), marked("newest")]);
        job.post("newest").unwrap();
        assert_eq!(job.texts(), [marked("newest"), DUPLICATE.into()]);
    }
}

#[test]
fn a_list_that_lags_behind_a_create_leads_to_no_second_comment() {
    let job = Job::on(Kind::GitHub);
    (0..2).for_each(|_| job.fail("GET", Fault::Answer(200, String::new(), "[]".into())));
    assert_eq!(job.post("new").unwrap(), PostResult::Created(job.link(0)));
    assert_eq!(job.texts(), [marked("new")]);
}

#[test]
fn slow_answers_use_up_the_same_time_as_waits() {
    for job in Job::on_each_forge() {
        job.seconds_per_request.set(60);
        (0..6).for_each(|_| job.fail("GET", Fault::Drop));
        assert!(job.error().starts_with("no answer from"));
        assert_eq!((job.server.state().requests.len(), job.sleeps.take()), (2, vec![2]));
    }
}

#[test]
fn a_request_that_hangs_gets_only_the_time_that_is_left() {
    let job = Job::on(Kind::GitHub);
    job.refuse("GET", 429, "retry-after: 109", "");
    job.fail("GET", Fault::Hang);
    assert!(job.error().contains("timeout"));
    assert_eq!(job.sleeps.take(), [109]);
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
            assert_eq!(job.post("new").unwrap(), PostResult::Created(job.link(0)));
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
        assert_eq!(job.post("new").unwrap(), PostResult::Created(job.link(0)));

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
