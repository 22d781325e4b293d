//! What a preview leaves out although nothing marks it. Terraform prints only `(known after apply)` for all of it.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{PLANTED, VIEWS, assert_no_leak};
use crate::sample::Scratch;
use crate::{stdout, testdata};

const CASE: &str = "faults/named-like-a-secret";
const PLAN: &str = "faults/named-like-a-secret/plan.json";
/// Each holds one value that starts with `HIDDEN`.
const FILES: [&str; 3] = ["notes.txt", "licence.auto.tfvars", "site.tf"];

fn git(dir: &Path, arguments: &[&str]) {
    assert!(Command::new("git").args(arguments).current_dir(dir).status().unwrap().success());
}

/// How many of `FILES` show in the preview, once `prepare` has made a Git work tree of the source.
fn shown_after(prepare: impl Fn(&Path)) -> usize {
    let source = Scratch::of(&testdata(CASE).join("config"));
    git(source.dir.path(), &["init", "-q"]);
    prepare(source.dir.path());
    let text = stdout(&[PLAN, "--source", source.dir.path().to_str().unwrap()]);
    assert!(text.contains("net=${terraform_data.net.id}"), "{text}");
    text.matches("HIDDEN").count()
}

#[test]
fn what_is_named_like_a_secret_stays_a_hole() {
    // In a copy, so that it does not matter what Git tracks.
    let source = Scratch::of(&testdata(CASE).join("config"));
    let config = source.dir.path().to_str().unwrap();
    let questions = [&["why", "terraform_data.names.input"][..], &["why", "output.root_password"]];
    for view in VIEWS.iter().chain(&questions) {
        assert_no_leak(&[view, &[PLAN, "--source", config][..]].concat(), 0, &PLANTED.map(String::from));
    }
}

#[test]
fn the_rest_of_such_a_preview_is_shown() {
    let source = Scratch::of(&testdata(CASE).join("config"));
    let text = stdout(&[PLAN, "--source", source.dir.path().to_str().unwrap()]);
    let parts = [
        "with-login 3600s shop/prod/db-2024",
        "debug",
        "SESSION_SECRET",
        "log_format/json",
        "db.internal",
        "REGION=eu-west-1",
        "clone ${",
    ];
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn a_file_that_git_stores_through_a_filter_is_not_shown() {
    assert_eq!(shown_after(|dir| git(dir, &["add", "."])), FILES.len());
    let filtered = |dir: &Path| {
        fs::write(dir.join(".gitattributes"), FILES.map(|file| format!("{file} filter=crypt\n")).concat()).unwrap();
        git(dir, &["add", "."]);
    };
    assert_eq!(shown_after(filtered), 0);
}

#[cfg(unix)]
#[test]
fn a_linked_folder_does_not_end_the_search_for_encrypted_variables() {
    for folder in [".", "envs", "envs/prod"] {
        let filtered_beside_a_link = |dir: &Path| {
            fs::create_dir_all(dir.join(folder)).unwrap();
            fs::rename(dir.join("licence.auto.tfvars"), dir.join(folder).join("licence.tfvars")).unwrap();
            fs::create_dir(dir.join("shared")).unwrap();
            std::os::unix::fs::symlink("shared", dir.join("common")).unwrap();
            fs::write(dir.join(".gitattributes"), "*.tfvars filter=crypt\n").unwrap();
            git(dir, &["add", "."]);
        };
        assert_eq!(shown_after(filtered_beside_a_link), FILES.len() - 1, "{folder}");
    }
}

#[test]
fn a_file_that_was_decrypted_in_place_is_not_shown_and_one_that_is_only_edited_is() {
    let stored_as = |stored: &'static [u8]| {
        shown_after(|dir| {
            FILES.iter().for_each(|file| fs::write(dir.join(file), stored).unwrap());
            git(dir, &["add", "."]);
            FILES
                .iter()
                .for_each(|file| _ = fs::copy(testdata(CASE).join("config").join(file), dir.join(file)).unwrap());
        })
    };
    assert_eq!(stored_as(br#"{"data": "ENC[AES256_GCM,data:AAAA,type:str]"}"#), 0);
    assert_eq!(stored_as(b"\x85\x02\x0c\x03"), 0);
    assert_eq!(stored_as(b"an earlier version"), FILES.len());
}

#[test]
fn an_input_that_terragrunt_decrypts_is_not_shown() {
    for inputs in
        ["{ licence = yamldecode(sops_decrypt_file(\"a.yaml\")).a }", "yamldecode(sops_decrypt_file(\"a.yaml\"))"]
    {
        let source = Scratch::of(&testdata(CASE).join("config"));
        fs::write(source.dir.path().join("terragrunt.hcl"), format!("inputs = {inputs}\n")).unwrap();
        let text = stdout(&[PLAN, "--source", source.dir.path().to_str().unwrap()]);
        assert!(text.contains("HIDDEN-file") && !text.contains("HIDDEN-variable"), "{text}");
    }
}
