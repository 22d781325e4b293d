//! The `comment` command, from the CI environment to the requests that a forge on loopback gets.
//! The clients' own tests, beside them, go through each fault in turn.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use assert_cmd::Command;
use serde_json::{Value, json};

use crate::{explain, outcome};

const TOKEN: &str = "s3cret-t0ken";
pub const MARKER: &str = "[//]: # (tfplan-explain e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855)";

/// The status, a header line and the body. None hangs up.
type Answer = Option<(u16, &'static str, Value)>;

/// Gives its answers in order, one to each request.
pub struct Forge {
    origin: String,
    requests: Receiver<(String, String)>,
}

impl Forge {
    pub fn start(answers: impl IntoIterator<Item = Answer>) -> Forge {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::channel();
        let answers = Vec::from_iter(answers);
        std::thread::spawn(move || {
            for answer in answers {
                let mut stream = BufReader::new(listener.accept().unwrap().0);
                let head: Vec<_> =
                    stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
                let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                let mut body = vec![0; length.unwrap_or(0)];
                stream.read_exact(&mut body).unwrap();
                let body: Value = serde_json::from_slice(&body).unwrap_or_default();
                sender
                    .send((head[0].replace(" HTTP/1.1", ""), body["body"].as_str().unwrap_or_default().into()))
                    .unwrap();
                if let Some((status, header, body)) = answer {
                    write!(stream.get_mut(), "HTTP/1.1 {status} -\r\nconnection: close\r\n{header}\r\n{body}").unwrap();
                }
            }
        });
        Forge { origin, requests }
    }

    /// `comment` as a job on this kind of forge runs it.
    pub fn job(&self, kind: &str) -> Command {
        let mut command = explain();
        let actions =
            [("GITHUB_REPOSITORY", "acme/infra"), ("GITHUB_REF", "refs/pull/7/merge"), ("GITHUB_TOKEN", TOKEN)];
        let gitlab = [("CI_MERGE_REQUEST_PROJECT_ID", "5"), ("CI_MERGE_REQUEST_IID", "7"), ("GITLAB_TOKEN", TOKEN)];
        let (name, path, variables) = match kind {
            "github" => ("GITHUB_API_URL", "/api/v3", actions),
            "gitea" => ("GITHUB_API_URL", "/api/v1", actions),
            _ => ("CI_API_V4_URL", "/api/v4", gitlab),
        };
        // Without a `PATH` of its own it would find `git`, and name the commit that these tests are in.
        command.env("PATH", "").env(name, format!("{}{path}", self.origin)).envs(variables).arg("comment");
        command
    }

    /// The line and the comment of the last request that wrote one, or else of the last request.
    pub fn last_request(&self) -> (String, String) {
        self.requests.try_iter().max_by_key(|(_, comment)| !comment.is_empty()).unwrap()
    }
}

pub fn ok(body: Value) -> Answer {
    Some((200, "", body))
}

pub fn refusal(status: u16) -> Answer {
    Some((status, "", json!({ "message": format!("Resource not accessible by {TOKEN}") })))
}

/// Stdout and stderr of a run that ends with `code`. Neither may hold the token.
pub fn finish(command: &mut Command, code: i32) -> [String; 2] {
    let texts: [String; 2] = outcome(command, code).into();
    assert!(!texts.concat().contains(TOKEN));
    texts
}

#[test]
fn each_forge_gets_its_comment_updated_through_faults_and_pages() {
    for (kind, edit) in [
        ("github", "PATCH /api/v3/repos/acme/infra/issues/comments/2"),
        ("gitea", "PATCH /api/v1/repos/acme/infra/issues/comments/2"),
        ("gitlab", "PUT /api/v4/projects/5/merge_requests/7/notes/2"),
    ] {
        let forge = Forge::start([
            None,
            Some((429, "retry-after: 0\r\n", json!({}))),
            Some((200, "link: <next>; rel=\"next\"\r\n", json!([{ "id": 1, "body": format!("> {MARKER}") }]))),
            ok(json!([{ "id": 2, "body": format!("{MARKER}\n\nold"), "user": { "id": 9 } }])),
            ok(json!({ "id": 9 })),
            ok(json!({})),
        ]);
        let [stdout, _] = finish(forge.job(kind).arg("no-changes/plan.json"), 0);
        assert_eq!(stdout, "Updated the comment\n");
        let (request, text) = forge.last_request();
        assert!(request == edit && text.starts_with(&format!("{MARKER}\n\n### No changes\n\n")), "{request} {text}");
    }
}

#[test]
fn it_posts_what_a_dry_run_prints_and_then_runs_the_gates() {
    let forge = Forge::start([ok(json!([])), ok(json!({ "id": 1, "html_url": "web#1" })), ok(json!([]))]);
    let arguments = ["every-action/plan.json", "--key", "@prod", "--max-bytes", "2000", "--fail-on", "forget"];
    let [printed, _] = finish(forge.job("github").args(arguments).arg("--dry-run").env_remove("GITHUB_TOKEN"), 3);
    assert!(forge.requests.try_recv().is_err());

    let [stdout, stderr] = finish(forge.job("github").args(arguments), 3);
    assert_eq!(
        [stdout, stderr],
        ["Created the comment: web#1\n", "failed: --fail-on forget: terraform_data.forgotten\n"]
    );
    let (_, posted) = forge.last_request();
    assert_eq!(format!("{posted}\n"), printed);
    assert!(posted.len() <= 2000 && !posted.starts_with(MARKER) && posted.contains("\n### `@prod`: 6 to destroy"));
    assert!(posted.contains("**Gates that failed**\n\n- `--fail-on forget`: `terraform_data.forgotten`"), "{posted}");
}

#[test]
fn an_empty_plan_starts_no_comment() {
    let forge = Forge::start([ok(json!([]))]);
    let [stdout, _] = finish(forge.job("gitlab").arg("no-changes/plan.json"), 0);
    assert!(stdout.starts_with("No changes") && forge.last_request().0.starts_with("GET "));
}

#[test]
fn a_read_only_token_falls_back_on_the_step_summary() {
    let forge = Forge::start([ok(json!([])), refusal(403), ok(json!([])), refusal(403)]);
    let summary = tempfile::NamedTempFile::new().unwrap();
    let [_, stderr] =
        finish(forge.job("github").arg("destroy/plan.json").env("GITHUB_STEP_SUMMARY", summary.path()), 0);
    assert!(stderr.contains("pull-requests: write") && stderr.contains("step summary"), "{stderr}");
    assert!(std::fs::read_to_string(&summary).unwrap().contains("### 5 to destroy"));

    let [_, stderr] = finish(forge.job("github").arg("destroy/plan.json"), 1);
    assert!(stderr.starts_with("error: cannot post the comment: GitHub answered 403"), "{stderr}");
}

#[test]
fn a_forbidden_read_or_a_locked_pull_request_fails_and_gitea_gets_the_report_in_its_log() {
    let summary = tempfile::NamedTempFile::new().unwrap();
    let run = |kind, answers: Vec<Answer>, code| {
        finish(
            Forge::start(answers).job(kind).arg("destroy/plan.json").env("GITHUB_STEP_SUMMARY", summary.path()),
            code,
        )
    };
    let forbidden = |message: &str| vec![ok(json!([])), Some((403, "", json!({ "message": message })))];
    run("github", vec![refusal(403)], 1);
    assert!(run("github", forbidden("Unable to create comment because issue is locked."), 1)[1].contains("not locked"));
    assert!(
        run("gitea", forbidden("token does not have at least one of required scope(s)"), 0)[0].contains("5 to destroy")
    );
}

#[test]
fn a_merge_queue_posts_nothing_and_runs_the_gates() {
    let forge = Forge::start([]);
    let queue =
        [("GITHUB_EVENT_NAME", "merge_group"), ("GITHUB_REF", "refs/heads/gh-readonly-queue/main/pr-7-3f2a91c")];
    for (gate, code) in [("create", 0), ("delete", 3)] {
        let [stdout, _] = finish(forge.job("github").envs(queue).args(["destroy/plan.json", "--fail-on", gate]), code);
        assert!(stdout.contains("5 to destroy"));
    }
    let mut train = forge.job("gitlab");
    train.env("CI_MERGE_REQUEST_EVENT_TYPE", "merge_train").args(["destroy/plan.json", "--pull-request", "7"]);
    assert!(finish(&mut train, 0)[1].contains("no comment is posted"));
}

#[test]
fn a_refusal_exits_with_one_and_does_not_hide_a_gate() {
    for kind in ["github", "gitlab", "gitea"] {
        let forge = Forge::start([refusal(401)]);
        let [_, stderr] = finish(forge.job(kind).args(["destroy/plan.json", "--fail-on", "delete"]), 1);
        assert!(["answered 401", "has not expired", "failed: --fail-on"].iter().all(|text| stderr.contains(text)));
    }
}

#[test]
fn outside_ci_only_a_dry_run_works() {
    let [_, stderr] = finish(explain().args(["comment", "destroy/plan.json"]), 1);
    assert!(stderr.contains("pass --forge"), "{stderr}");
    let [stdout, stderr] = finish(explain().args(["comment", "destroy/plan.json", "--dry-run"]), 0);
    assert!(stdout.starts_with(&format!("{MARKER}\n\n### 5 to destroy\n")) && stderr.contains("pass --forge"));
}
