use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use regex::bytes::Regex;

use super::{Declared, Secrets};
use crate::base::names;
use crate::eval::samples::{check, value};
use crate::input::plan::Plan;

/// The secrets of a plan in which the configuration marks this value.
fn marking(expression: &str, patterns: &[Regex]) -> Secrets {
    let declared = Declared { marked: vec![value(expression)], ..Declared::default() };
    Secrets::new([(&Plan::default(), &declared)].into_iter(), patterns)
}

/// Each row is an expression for some text, and that text as it is shown.
#[track_caller]
fn shown(secrets: &Secrets, table: &str) {
    check(table, |row| secrets.label(value(row).as_str().unwrap()).replace(super::MASK, "*"));
}

#[test]
fn a_copy_is_masked_in_any_encoding() {
    let table = r#"
        "a p@ss\"W0rd %%{x b" => a * b
        jsonencode({a = "p@ss\"W0rd %%{x"}) => {"a":"*"}
        format("db://u:%s@h", urlencode("p@ss\"W0rd %%{x")) => db://u:*@h
        format("Basic %s", base64encode("u:p@ss\"W0rd %%{x")) => Basic *
        base64encode(base64encode("user:p@ss\"W0rd %%{x")) => *
        "p@ss&quot;W0rd %%{x" => *
        "p@ss" => p@ss
    "#;
    shown(&marking(r#""p@ss\"W0rd %%{x""#, &[]), table);
}

#[test]
fn a_secret_is_found_in_shorter_compressed_text_and_in_a_shared_name_each_time() {
    let secret = "Ab1".repeat(40);
    let secrets = marking(&format!("{secret:?}"), &[]);
    let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
    gzip.write_all(secret.as_bytes()).unwrap();
    let compressed = BASE64_STANDARD.encode(gzip.finish().unwrap());
    assert!(compressed.len() < secret.len());
    assert_eq!(&*secrets.label(&compressed.into()), super::MASK);
    for _ in 0..2 {
        assert_eq!(&*secrets.label(&names::shared(&secret)), super::MASK);
        assert_eq!(&*secrets.label(&names::shared("a-name-without-a-secret")), "a-name-without-a-secret");
    }
}

#[test]
fn the_secrets_in_a_document_are_its_leaves_and_not_its_settings() {
    let document = r#"{password = "correct-horse", seed = "Zk29xQp7", image = "example/web:2.30.1",
        from = "0.0.0.0/0", host = "db1.example.com", stage = "production"}"#;
    let table = r#"
        "correct-horse Zk29xQp7" => * *
        "example/web:2.30.1 0.0.0.0/0 db1.example.com production" => example/web:2.30.1 0.0.0.0/0 db1.example.com production
    "#;
    for form in ["", "jsonencode", "yamlencode"] {
        shown(&marking(&format!("{form}({document})").replace('\n', " "), &[]), table);
    }
}

#[test]
fn the_password_in_a_url_is_a_secret_of_its_own() {
    shown(&marking(r#""postgres://app:s3cret%21pw@db/shop""#, &[]), r#""pw=s3cret!pw, db=shop" => pw=*, db=shop"#);
}

#[test]
fn only_the_keys_of_an_address_are_masked() {
    let secrets = marking(r#""main_db_2024""#, &[]);
    let address = secrets.address(&r#"a.main_db_2024["main_db_2024"]"#.into());
    assert_eq!(&*address, r#"a.main_db_2024["(sensitive value)"]"#);
}

#[test]
fn a_pattern_masks_its_matches_also_when_they_are_encoded() {
    let table = r#"
        "use tok_123 here" => use * here
        base64encode("use tok_123 here") => *
    "#;
    shown(&marking("null", &[Regex::new("tok_[0-9]+").unwrap()]), table);
}

#[test]
fn an_outline_has_the_plain_keys_and_no_key_that_a_secret_may_have_made() {
    let secrets = marking(r#""hunter-two-three""#, &[]);
    let document =
        value(r#"yamlencode({image = {tag = "1"}, HUNTER_TWO_THREE = 1, env = [{name = "DB", value = "a"}]})"#);
    let keys: Vec<String> = secrets.outline(&document).iter().map(|(key, _)| key.to_string()).collect();
    assert_eq!(keys, ["(sensitive value)", "env.DB.name", "env.DB.value", "image.tag"]);
}

#[test]
fn a_password_that_text_spells_out_is_masked_without_a_mark() {
    let secrets = marking("null", &[]);
    for (text, is_masked) in [
        ("postgres://app:passw0rd@db/app", true),
        ("grafana:\n  adminPassword: admin123\n", true),
        ("#!/bin/sh\nexport API_TOKEN=abc123\n", true),
        ("#!/bin/sh\nexport API_TOKEN=$1\n", false),
        ("pod:\n  automountServiceAccountToken: false\n", false),
        ("ssh://git@example.com/app.git", false),
    ] {
        assert_eq!(secrets.value(&text.into()).has_mask(), is_masked, "{text}");
    }
}
