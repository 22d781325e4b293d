//! Previews through functions whose results we cannot spell, and of what only the source has.

use crate::{explained, stdout};

#[track_caller]
fn assert_shown(parts: &[&str]) {
    let text = explained("gzip-and-actions", &[]);
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn compressed_text_is_previewed_and_compared_by_its_content() {
    assert_shown(&[
        "~ register ${terraform_data.host.id} # was: register ",
        "steady_boot will be updated in-place, but is expected to change nothing",
        "variables will be updated in-place, but nothing will change",
    ]);
}

#[test]
fn an_action_is_evaluated_like_a_resource() {
    assert_shown(&[r#""ops: host ${terraform_data.host.id}""#]);
    let text = explained("provider-actions", &[]);
    assert!(text.contains("(known after apply) From: random_pet.name.id"), "{text}");
}

#[test]
fn a_hole_that_brings_json_syntax_stands_for_the_whole_list() {
    for key in ["quoted", "bare"] {
        let query =
            format!("$.unknowns[?@.address == 'terraform_data.lists'].preview.json.object.{key}.unknown.from[0]");
        assert_eq!(explained("gzip-and-actions", &["--query", &query]).trim(), r#""terraform_data.host.id""#);
    }
}

#[test]
fn without_source_a_copy_of_a_document_is_only_probable() {
    let guessed = stdout(&["--no-source", "--full", "aws-web-stack/plan.json"]);
    assert!(guessed.contains("# probable preview"), "{guessed}");
    assert!(!explained("aws-web-stack", &["--full"]).contains("probable preview"));
}
