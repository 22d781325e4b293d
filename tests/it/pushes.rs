//! `compare`, and the comment from one push to the next.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use serde_json::{Value, json};

use crate::comment::{Forge, MARKER, finish, ok, refusal};
use crate::{explain, outcome, recorded_plan, testdata};

const KEY: &str = "0123456789abcdef0123456789abcdef";
const COMMITS: [&str; 3] = ["1111111111111111", "2222222222222222", "3333333333333333"];

fn plan(name: &str) -> String {
    format!("two-pushes/plans/{name}")
}

fn compare(old: &str, new: &str, format: &str, code: i32) -> String {
    let stdout = outcome(explain().args(["compare", old, new, "--format", format]), code).0;
    assert!(!stdout.contains("CANARY"));
    stdout
}

fn differences(old: &str, new: &str) -> Vec<String> {
    let output = explain().args(["compare", old, new, "--format", "json"]).output().unwrap();
    let all = serde_json::from_slice::<Value>(&output.stdout).unwrap()["differences"].as_array().unwrap().clone();
    assert_eq!(output.status.code(), Some(if all.is_empty() { 0 } else { 3 }));
    let line = |it: &Value| {
        let secret = if it["only_secrets"] == true { "-sensitive" } else { "" };
        format!("{}\t{}{secret}", it["address"].as_str().unwrap(), it["kind"].as_str().unwrap())
    };
    let mut lines: Vec<_> = all.iter().map(line).collect();
    lines.sort();
    lines
}

/// The differences between a recorded plan and a copy with each text replaced.
fn after_replacing(case: &str, edits: &[(&str, &str)], with_source: bool) -> Vec<String> {
    let dirs = [&[][..], edits].map(|edits| {
        let dir = tempfile::tempdir().unwrap();
        for name in ["plan.json", "config/main.tf"].iter().take(1 + usize::from(with_source)) {
            let text = std::fs::read_to_string(testdata(case).join(name)).unwrap();
            let text = edits.iter().fold(text, |text, (old, new)| text.replace(old, new));
            std::fs::write(dir.path().join(name.trim_start_matches("config/")), text).unwrap();
        }
        dir
    });
    let [old, new] = dirs.each_ref().map(|dir| dir.path().join("plan.json").display().to_string());
    differences(&old, &new)
}

#[test]
fn compare_lists_what_differs_by_construction() {
    let truth = std::fs::read_to_string(testdata("two-pushes/truth.tsv")).unwrap();
    for (old, new) in [("1", "2"), ("2", "2-again"), ("2", "2-other-secret")] {
        let rows = truth.lines().filter_map(|row| row.strip_prefix(&format!("{old}\t{new}\t")));
        let mut expected: Vec<_> = rows.filter(|row| !row.ends_with("none")).collect();
        expected.sort();
        assert_eq!(differences(&plan(old), &plan(new)), expected);
        assert_eq!(differences(&(plan(old) + "/plan.json"), &(plan(new) + "/plan.json")), expected);
    }
    insta::assert_snapshot!(
        compare(&plan("1"), &plan("2"), "text", 3) + &compare(&plan("1"), &plan("2"), "markdown", 3)
    );
}

#[test]
fn a_preview_counts_and_the_time_of_the_plan_does_not() {
    let time = recorded_plan("impure")["timestamp"].as_str().unwrap().to_owned();
    assert_eq!(after_replacing("impure", &[(&time, "2027-01-01T00:00:00Z")], true), [""; 0]);
    assert_eq!(
        after_replacing("impure", &[("}-${local.run_id}", "}_${local.run_id}")], true),
        ["terraform_data.mixed\taltered"]
    );
}

#[test]
fn directories_are_compared_stack_by_stack() {
    assert_eq!(differences("terragrunt-run/plans", "terragrunt-run/plans"), [""; 0]);
    let text = compare("terragrunt-run/plans/sites/.terragrunt-stack", "remote-states/plans", "text", 3);
    assert!(
        text.contains("Dropped: terraform_data.first in omega (update)")
            && text.contains("Added: random_id.vpc in network")
    );
}

/// A run of `comment` on a pull request that has `earlier`, and whose latest commit is `head`.
fn run(earlier: Option<&str>, head: Option<&str>, arguments: &[&str], key: &str, code: i32) -> (String, [String; 2]) {
    let comments = Vec::from_iter(earlier.map(|text| json!({ "id": 1, "body": text, "user": { "id": 9 } })));
    let identity = earlier.map(|_| ok(json!({ "id": 9 })));
    let head = head.map(|id| ok(json!({ "head": { "sha": id } })));
    let write_and_look = [ok(json!({ "id": 1 })), ok(json!([]))];
    let forge = Forge::start([ok(json!(comments))].into_iter().chain(identity).chain(head).chain(write_and_look));
    let texts = finish(forge.job("github").args(arguments).env("TFPLAN_EXPLAIN_DIGEST_KEY", key), code);
    let posted = forge.last_request().1;
    assert!(!(texts.concat() + &posted).contains("CANARY"));
    (posted, texts)
}

fn push(earlier: Option<&str>, name: &str, commit: usize, key: &str) -> String {
    let is_new = earlier
        .is_some_and(|text| text.contains("Planned for") && !text.contains(&format!("for `{}", &COMMITS[commit][..7])));
    run(earlier, is_new.then_some(COMMITS[commit]), &[&plan(name), "--commit", COMMITS[commit]], key, 0).0
}

fn verify(comment: Option<&str>, name: &str, key: &str, code: i32) -> String {
    let (posted, texts) = run(comment, None, &[&plan(name), "--verify"], key, code);
    assert_eq!(posted, "");
    texts.concat()
}

#[test]
fn the_comment_says_what_changed_since_the_last_push() {
    let first = push(None, "1", 0, KEY);
    assert!(first.contains("Planned for `1111111`") && !first.contains("Since"));
    let second = push(Some(&first), "2", 1, KEY);
    insta::assert_snapshot!(second.split("\n**Replaced").next().unwrap());
    assert_eq!(push(Some(&second), "2-again", 1, KEY), "", "the same text is not posted again");
    assert!(push(Some(&second), "2-again", 2, KEY).contains("(`2222222`): the plan makes the same changes.\n"));
    assert!(
        push(Some(&second), "2-other-secret", 2, KEY)
            .contains("`terraform_data.webhook` (`update`, with a different sensitive value)")
    );

    let (posted, [stdout, _]) = run(Some(&second), Some(COMMITS[1]), &[&plan("1"), "--commit", COMMITS[0]], KEY, 0);
    assert!(posted.is_empty() && stdout.contains("for a newer commit"));
}

#[test]
fn without_a_key_nothing_in_the_comment_depends_on_a_secret() {
    let first = push(None, "1", 0, "");
    let second = push(Some(&first), "2", 1, "");
    assert_eq!(second, push(Some(&first), "2-other-secret", 1, ""));
    assert!(second.contains("Secrets were not compared."));
    assert_ne!(push(None, "2", 1, KEY), push(None, "2-other-secret", 1, KEY));
    assert!(
        finish(explain().args(["comment", &plan("1")]).env("TFPLAN_EXPLAIN_DIGEST_KEY", "short"), 1)[1].contains("16")
    );
}

#[test]
fn verify_passes_only_the_plan_that_the_comment_shows() {
    let [keyed, plain] = [KEY, ""].map(|key| push(None, "2", 1, key));
    verify(Some(&keyed), "2-again", KEY, 0);
    let damaged = keyed.replace("(digests 2 ", "(digests 3 ");
    let edited = keyed.replace("terraform_data.cache", "terraform_data.scratch");
    for (comment, name, key, reason) in [
        (Some(&*edited), "2", KEY, "has been edited"),
        (
            Some(&plain),
            "2-other-secret",
            "",
            "Cannot tell: terraform_data.webhook (update, with a secret that was not compared)",
        ),
        (Some(&keyed), "2-other-secret", KEY, "Altered: terraform_data.webhook"),
        (Some(&plain), "1", "", "Dropped: terraform_data.cache"),
        (Some(&keyed), "2", "", "Give both jobs the same key"),
        (Some(&keyed), "2", &KEY[1..], "Give both jobs the same key"),
        (Some(&plain), "2", KEY, "Give both jobs the same key"),
        (Some(&damaged), "2", KEY, "from a later release"),
        (Some(MARKER), "2", KEY, "no digests"),
        (None, "2", KEY, "no comment of ours"),
    ] {
        assert!(verify(comment, name, key, 3).contains(reason), "{reason}");
    }
    let forge = Forge::start([ok(json!([{ "id": 1, "body": plain, "author": { "id": 5 } }])), refusal(403)]);
    assert!(finish(forge.job("gitlab").args([&plan("2"), "--verify"]), 3)[1].contains("anyone may have"));
}

#[test]
fn verify_sees_another_formula_and_needs_the_source_to_see_the_same() {
    let post = |arguments: &[&str], key| run(None, None, arguments, key, 0).0;
    let verify = |comment: &str, arguments: &[&str], key, code| {
        run(Some(comment), None, &[arguments, &["--verify"]].concat(), key, code).1.concat()
    };
    let keyed = post(&["two-plans/old/plan.json"], KEY);
    verify(&keyed.replace('\n', "\r\n"), &["two-plans/old/plan.json"], KEY, 0);
    let failures = verify(&keyed, &["two-plans/new/plan.json"], KEY, 3);
    assert!(failures.contains("Altered: terraform_data.altered_secret_script") && !failures.contains("same_"));

    let plain = post(&["alike-stacks/dev/plan.json"], "");
    verify(&plain, &["alike-stacks/staging/plan.json"], "", 0);
    assert!(verify(&plain, &["alike-stacks/prod/plan.json"], "", 3).contains("Altered: terraform_data.ingress"));

    let json_only = ["alike-stacks/dev/plan.json", "--no-source"];
    let failures = verify(&post(&json_only, KEY), &json_only, KEY, 3);
    assert!(failures.contains("Cannot tell: terraform_data.ingress") && failures.contains("pass the binary plan"));
}

#[test]
fn a_keyed_comment_holds_only_where_it_was_posted() {
    let keyed = push(None, "2", 1, KEY);
    for elsewhere in [["--pull-request", "8"], ["--repository", "acme/other"]] {
        let [_, failures] = run(Some(&keyed), None, &[&plan("2"), "--verify", elsewhere[0], elsewhere[1]], KEY, 3).1;
        assert!(failures.contains("copied from another pull request"), "{failures}");
    }
    let edited = keyed.replace("terraform_data.cache", "terraform_data.scratch");
    assert!(push(Some(&edited), "2-again", 2, KEY).contains("cannot tell whether the plan does the same"));
}

#[test]
fn a_record_that_has_no_room_for_each_change_still_verifies() {
    let small = run(
        None,
        None,
        &["aws-web-stack/plan.json", "--source", "aws-web-stack/config", "--max-bytes", "1500"],
        KEY,
        0,
    )
    .0;
    assert!(small.len() <= 1500);
    run(Some(&small), None, &["aws-web-stack/plan.json", "--source", "aws-web-stack/config", "--verify"], KEY, 0);
    assert!(verify(Some(&small), "2", KEY, 3).contains("no room"));
}

/// These are comments as releases have posted them. If this fails, mend the code and not the files.
#[test]
fn every_stored_comment_is_still_found_and_read() {
    let stored = |name: &str| std::fs::read_to_string(testdata("stored-comments").join(name)).unwrap();
    let updated = run(Some(&stored("marker-only.md")), None, &[&plan("2")], "", 0);
    assert!(updated.0.starts_with(MARKER) && updated.1[0].starts_with("Updated"));
    for (name, key) in [("digests-1.md", ""), ("digests-1-keyed.md", KEY)] {
        assert!(verify(Some(&stored(name)), "2-again", key, 3).contains("Run the pull request's job again"));
        assert!(push(Some(&stored(name)), "1", 2, key).contains("**Dropped:** `terraform_data.cache`"));
        assert!(push(Some(&stored(name)), "2-again", 2, key).contains("cannot tell whether the plan does the same"));
    }
    verify(Some(&stored("digests-2-keyed.md")), "2-again", KEY, 0);
    for (name, key) in [("digests-2.md", ""), ("digests-2-keyed.md", KEY)] {
        assert!(push(Some(&stored(name)), "1", 2, key).contains("**Dropped:** `terraform_data.cache`"));
        let same = if key.is_empty() { "Secrets were not compared" } else { "the plan makes the same changes" };
        assert!(push(Some(&stored(name)), "2-again", 2, key).contains(same));
    }
}

/// If this fails, comments that are already posted no longer verify. Mend the code and not the file.
#[test]
fn stored_digests_are_those_that_this_release_gives() {
    let rows = std::fs::read_to_string(testdata("stored-comments/digests-2.tsv")).unwrap();
    for (arguments, stored) in rows.lines().map(|row| row.split_once('\t').unwrap()) {
        let comment = run(None, None, &Vec::from_iter(arguments.split(' ')), KEY, 0).0;
        let data = comment.rsplit("(digests 2 ").next().unwrap().split(' ').next().unwrap();
        let deflated = BASE64_URL_SAFE_NO_PAD.decode(data).unwrap();
        let record: Value = serde_json::from_reader(flate2::read::DeflateDecoder::new(&deflated[..])).unwrap();
        assert_eq!(record["whole"][1], stored, "{arguments}");
    }
}
