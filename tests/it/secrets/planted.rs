//! Marks a random secret in one recorded plan, and plants encoded copies of it in that plan and another.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{PLANTED, VIEWS, assert_no_leak};
use crate::recorded_plan;
use crate::sample::Random;

const CASES: [&str; 5] = ["cascades", "readable-diff", "preview-diffs", "every-action", "value-shapes"];

fn secret(random: &mut Random) -> String {
    let letters = ['a', 'Z', '7', '-', '/', '+', '"', '\\', '&', '<', '%', '{', '$', ' ', 'é', '\''];
    let tail: String = (0..4 + random.below(20)).map(|_| *random.pick(&letters)).collect();
    format!("CANARY{}{tail}x", random.below(1000))
}

/// The secret by itself, or as a leaf of a document.
fn marked(random: &mut Random, secret: &str) -> Value {
    match random.below(4) {
        0 => json!({"user": "app", "password": secret}),
        1 => json!({"db": {"password": secret}}).to_string().into(),
        2 => format!("db:\n  password: {}\n", json!(secret)).into(),
        _ => secret.into(),
    }
}

fn encoded(random: &mut Random, text: &str) -> String {
    let text = format!("{}{text}", &"user:"[..random.below(6)]);
    match random.below(7) {
        0 => json!({"note": "plain", "value": text}).to_string(),
        1 => format!("db://u:{}@host", utf8_percent_encode(&text, NON_ALPHANUMERIC)),
        2 => BASE64_STANDARD.encode(text),
        3 => format!("key={}", BASE64_URL_SAFE_NO_PAD.encode(text)),
        4 => {
            let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
            zipped.write_all(text.as_bytes()).unwrap();
            BASE64_STANDARD.encode(zipped.finish().unwrap())
        }
        5 => format!("#!/bin/sh\nlogin {text}\nexit 0\n"),
        _ => text,
    }
}

/// Sets the attribute `name` on one side of a change that is shown.
fn plant(random: &mut Random, plan: &mut Value, name: &str, value: Value, is_marked: bool) {
    let changes = plan["resource_changes"].as_array_mut().unwrap().iter_mut().map(|one| &mut one["change"]);
    let mut shown: Vec<_> = changes.filter(|change| change["actions"] != json!(["no-op"])).collect();
    let change = shown.swap_remove(random.below(shown.len()));
    let sides: Vec<&str> = ["before", "after"].into_iter().filter(|side| change[side].is_object()).collect();
    let side = *random.pick(&sides);
    change[side][name] = value;
    let mask = &mut change[format!("{side}_sensitive")];
    if is_marked && *mask != true {
        *mask = if mask.is_object() { mask.take() } else { json!({}) };
        mask[name] = true.into();
    }
}

#[test]
fn no_view_shows_a_copy_in_any_plan_of_the_run() {
    for seed in 0..40 {
        let mut random = Random(seed);
        let mut plans = [(); 2].map(|()| recorded_plan(random.pick::<&str>(&CASES)));
        let secret = secret(&mut random);
        let (holder, value) = (random.below(2), marked(&mut random, &secret));
        plant(&mut random, &mut plans[holder], "marked", value, true);

        let mut forbidden = PLANTED.map(String::from).to_vec();
        for index in 0..6 {
            let copy = (0..1 + random.below(2)).fold(secret.clone(), |text, _| encoded(&mut random, &text));
            forbidden.push(copy.to_lowercase());
            let value =
                random.pick(&[json!(copy), json!([1, copy]), json!({"a": {"b": copy}}), json!({&copy: 1})]).clone();
            plant(&mut random, &mut plans[index % 2], &format!("copy{index}"), value, false);
        }
        let directory = tempfile::Builder::new().prefix(&format!("seed-{seed}-")).tempdir().unwrap();
        let files = ["a.json", "b.json"].map(|name| directory.path().join(name).to_str().unwrap().to_owned());
        files.iter().zip(&plans).for_each(|(file, plan)| std::fs::write(file, plan.to_string()).unwrap());
        for view in VIEWS {
            assert_no_leak(&[&["--no-source", &files[0], &files[1]], view].concat(), 0, &forbidden);
        }
    }
}
