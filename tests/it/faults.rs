//! Small plans on which a plan reader can easily say something false. They are in `testdata/faults/`.

use crate::{explain, explained, outcome, stdout};

/// The text view of a case has all of `shown` and none of `absent`.
#[track_caller]
pub fn reads(case: &str, shown: &[&str], absent: &[&str]) {
    let text = explained(&format!("faults/{case}"), &[]);
    assert!(shown.iter().all(|part| text.contains(part)) && !absent.iter().any(|part| text.contains(part)), "{text}");
}

#[track_caller]
fn gate(case: &str, arguments: &[&str], code: i32) -> String {
    let [config, plan] = ["config", "plan.json"].map(|name| format!("faults/{case}/{name}"));
    outcome(explain().args(["--source", &config, &plan]).args(arguments), code).1
}

#[test]
fn a_change_within_an_unknown_value_is_shown() {
    let calm = ["stay the same", "will not change", "change nothing", "same content"];
    reads("edited-file-called-unchanged", &["- echo hello", "+ rm -r data", "# will change"], &calm);
    reads("literal-turned-unknown-called-unchanged", &[r#"Effect = "Deny" -> "Allow""#], &calm);
    reads("renamed-role-hidden-in-policy", &["now allows iam:PassRole on role/admin"], &calm);
    reads("swapped-fn-if-called-same-content", &["Fn::If", r#"~ "Allow" # moved from index 2 to 1"#], &calm);
    reads(
        "published-version-may-stay",
        &["# expected to change, because the update makes a new version"],
        &["needless"],
    );
}

#[test]
fn an_edit_beside_an_unknown_is_an_edit() {
    reads("edit-called-replaced-only-by-unknown", &["is replaced: triggers.command"], &["only because"]);
    reads("removed-member-is-no-edit", &["is replaced: triggers_replace"], &["only because"]);
}

#[test]
fn what_comes_out_the_same_is_not_shown_as_an_edit() {
    reads(
        "nested-documents-unfolded",
        &["nested will be updated in-place, but nothing will change"],
        &["DenyPlainText"],
    );
    reads("task-definition-phantom-edit", &["container_definitions"], &["- mountPoints", "- volumesFrom"]);
    reads("moved-policy-reads-as-grant", &["Moved Allow statement, from aws_iam_policy.moved"], &["New Allow"]);
}

#[test]
fn masking_leaves_what_a_reviewer_must_see() {
    reads("image-name-over-masked", &[r#"billing-v2:2.30.1" -> "registry.example.com/billing-v2:2.31.0""#], &[]);
    reads("secret-hides-json-document", &["(sensitive value) # changes orders.image"], &[]);
}

#[test]
fn no_view_shows_a_secret_that_came_by_a_detour() {
    let cases = [
        "half-masked-base64",
        "image-name-over-masked",
        "preview-prints-remote-state-secret",
        "rotated-key-printed-in-yaml",
        "rotated-random-string-password",
        "secret-hides-json-document",
        "secret-key-with-template-sign",
        "source-path-prints-derived-secret",
    ];
    for (case, format) in cases.iter().flat_map(|case| ["text", "json", "markdown", "html"].map(|one| (case, one))) {
        let output = explained(&format!("faults/{case}"), &["--full", "--format", format]).to_lowercase();
        assert!(!output.contains("canary") && !output.contains("nbtkfsw"), "{case} {format}");
    }
}

#[test]
fn a_pattern_masks_what_nothing_marks() {
    for format in ["text", "json", "markdown", "html"] {
        let output = explained("faults/user-mask-unmarked-secret", &["--format", format, "--mask", r"CANARY\w+"]);
        assert!(output.contains("/in/(sensitive value)") && !output.contains("CANARY"), "{output}");
    }
}

#[test]
fn sources_and_previews_claim_no_more_than_holds() {
    reads("keys-of-map", &["From: random_pet.key.id\n"], &[]);
    reads("list-equals-tuple-wrong-source", &["terraform_data.b.id"], &["From: terraform_data.a.id"]);
    reads("replace-across-a-hole", &["From: terraform_data.api.output"], &["https:"]);
    reads("set-keys-previewed-as-positions", &["From: terraform_data.zones.id"], &["\"0\""]);
    reads("try-converts-a-local", &["terraform_data.port.id, terraform_data.fallback.id"], &[]);
    reads("template-bom-in-preview", &["\"host=${terraform_data.host.id}\""], &["feff"]);
    reads("try-fallback-lost-in-preview", &["From: terraform_data.lease.output"], &["expires="]);
}

#[test]
fn a_cause_is_called_what_it_is() {
    reads("drift-null-to-empty", &["/basket/public/"], &["undoes"]);
    reads("time-rotating-expired", &["expired at \"2024-02-04T00:00:00Z\""], &["deleted outside"]);
    reads("targeted-destroy", &["Planned with -destroy, -target=module.app."], &["everything"]);
    let summary = stdout(&["faults/replacement-reason/plan.json", "--no-source", "--summary"]);
    assert!(summary.contains("terraform_data.subnet") && summary.contains("triggers_replace"), "{summary}");
}

#[test]
fn a_cause_that_is_no_resource_is_named_without_a_base() {
    reads("data-source-new-value", &["(from the contents of image-id.txt and data.local_file.latest_image)"], &[]);
    reads("hash-names-input-file", &["(from the file sql/ledger_tables.sql)"], &[]);
    reads("import-then-replace", &["is imported and replaced at once"], &[]);
    reads("inline-rules-fight-rule-resource", &["aws_security_group_rule.scraper is expected to be deleted by"], &[]);
    let summary = explained("faults/sensitivity-only-update", &["--summary"]);
    assert!(summary.contains("content only becomes sensitive") && !summary.contains("CANARY"), "{summary}");
}

#[test]
fn gates_fail_closed() {
    for case in
        ["unknown-statements-pass-policy-rules", "indented-policy-passes-rules", "renamed-role-hidden-in-policy"]
    {
        assert!(gate(case, &["--fail-on", "grant"], 3).contains("--fail-on grant"), "{case}");
    }
    assert!(gate("refresh-only-drift", &["--fail-on", "change"], 3).contains("local_file.motd"));
    assert!(gate("tofu-target-typo", &["--fail-on", "incomplete"], 3).contains("incomplete"));
    gate("nested-documents-unfolded", &["--fail-on", "grant,needless"], 0);
}

#[test]
fn a_preview_makes_up_neither_members_nor_their_order() {
    for name in ["sorted", "wrapped", "listed"] {
        let query = format!("$.unknowns[?@.address == 'terraform_data.{name}'].preview");
        let previews = explained("faults/sorted-members-previewed-as-one", &["--query", &query]);
        assert!(!previews.contains("first"), "{name}: {previews}");
    }
}

#[test]
fn without_source_a_copy_of_a_part_is_not_forecast_like_the_whole() {
    let text = stdout(&["--no-source", "faults/part-taken-for-a-copy/plan.json", "--only", "terraform_data.copy"]);
    assert!(text.contains("(known after apply) From: terraform_data.part.input\n"), "{text}");
}

#[test]
fn a_part_of_a_named_value_may_be_missing() {
    let case = "can-of-a-named-choice";
    reads(case, &["From one of: terraform_data.switch.id, terraform_data.spare.id, depending on"], &["\"true $"]);
    let source = crate::sample::Scratch::of(&crate::testdata(&format!("faults/{case}/config")));
    std::fs::remove_dir_all(source.dir.path().join("child")).unwrap();
    let text = stdout(&["--source", source.dir.path().to_str().unwrap(), &format!("faults/{case}/plan.json")]);
    assert!(text.contains("module_user") && !text.contains("\"true $"), "{text}");
}

#[test]
fn nothing_gives_away_a_rotated_variable_that_is_named_like_a_secret() {
    let case = "faults/rotated-variable-named-like-a-secret";
    let base = format!("{case}/before");
    for options in [&[][..], &["--base", &base]] {
        for format in ["text", "json", "markdown", "html"] {
            let text = explained(case, &[options, &["--format", format, "--full"]].concat());
            assert!(!text.contains("CANARY"), "{text}");
        }
    }
    reads(&case["faults/".len()..], &["psql -W (sensitive value)", r#""with login" -> "with a login""#], &[]);
}
