//! Marks a random secret in one recorded plan, and plants encoded copies of it in that plan, in another, and in
//! their source. They are then shown as files, as a directory with a base, by `why`, `compare`, `applied` and `resolve`.

use std::fs;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{PLANTED, VIEWS, assert_holds_none, assert_no_leak};
use crate::sample::{Random, copy_versions};
use crate::{explain, outcome, recorded_plan, testdata};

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
fn no_view_or_command_shows_a_copy_in_any_plan_of_the_run() {
    for seed in 0..40 {
        let mut random = Random(seed);
        let cases = [(); 2].map(|()| *random.pick(&CASES));
        let mut plans = cases.map(recorded_plan);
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
        // Only `resolve` writes these parts of a plan.
        for plan in &mut plans {
            let mut copy = || json!(encoded(&mut random, &secret));
            plan["variables"]["note"] = json!({ "value": [copy()] });
            plan["configuration"]["root_module"]["variables"]["note"] =
                json!({ "default": copy(), "description": copy() });
            plan["a_later_field"] = json!({ copy().as_str().unwrap(): copy() });
            let stored =
                json!({ "mode": "data", "type": "a", "name": "b", "index": secret, "values": { "c": copy() } });
            plan["prior_state"]["values"]["root_module"]["child_modules"] = json!([{ "resources": [stored] }]);
        }
        let directory = tempfile::Builder::new().prefix(&format!("seed-{seed}-")).tempdir().unwrap();
        let path = |name: &str| directory.path().join(name).to_str().unwrap().to_owned();
        for ((stack, case), plan) in ["a", "b"].iter().zip(cases).zip(&plans) {
            fs::create_dir_all(path(&format!("plans/{stack}"))).unwrap();
            fs::write(path(&format!("plans/{stack}/plan.json")), plan.to_string()).unwrap();
            let [head, base] = ["head", "base"].map(|tree| directory.path().join(tree).join(stack));
            copy_versions(&testdata(case), &head, &base);
            // An edit of the source, in which the secret is both a key and a value.
            let literal = json!(secret.replace("${", "$${").replace("%{", "%%{"));
            fs::write(head.join("planted.tf"), format!("locals {{\n  planted = {{ {literal} = {literal} }}\n}}\n"))
                .unwrap();
            fs::write(base.join("planted.tf"), format!("locals {{\n  planted = {{ {literal} = 1 }}\n}}\n")).unwrap();
        }
        let [a, b, all, head, base] = ["plans/a/plan.json", "plans/b/plan.json", "plans", "head", "base"].map(path);
        let (files, tree) = (["--no-source", &a, &b], [&*all, "--source", &head, "--base", &base]);
        for view in VIEWS.iter().skip(seed as usize % 2).step_by(2) {
            let input = if random.below(2) == 0 || view.contains(&"--no-explain") { &files[..] } else { &tree };
            assert_no_leak(&[input, view].concat(), 0, &forbidden);
        }
        // The new state has the secret marked in one object, and a copy in each unknown `id`.
        let mut state: Value =
            serde_json::from_slice(&fs::read(testdata("applies/went-well/applied.json")).unwrap()).unwrap();
        let objects = state["values"]["root_module"]["resources"].as_array_mut().unwrap();
        for object in objects.iter_mut().filter(|object| object["name"] != "kept") {
            object["values"]["id"] = format!("of {}", encoded(&mut random, &secret)).into();
        }
        (objects[0]["values"]["token"], objects[0]["sensitive_values"]["token"]) =
            (marked(&mut random, &secret), true.into());
        fs::write(path("state.json"), state.to_string()).unwrap();
        let format = *random.pick(&["text", "json", "markdown"]);
        let output = explain()
            .args(["applied", "applies/went-well/plan.json", "--state", &path("state.json"), "--format", format])
            .output()
            .unwrap();
        assert!(matches!(output.status.code(), Some(0 | 3)), "{output:?}");
        assert_holds_none(&String::from_utf8_lossy(&output.stdout), &forbidden, &[&path("state.json")]);

        let resolved = path("resolved");
        let input = if seed % 2 == 0 { &files[..] } else { &tree };
        let (_, notices) = outcome(explain().args(["resolve", "-o", &resolved]).args(input), 0);
        let written =
            walkdir::WalkDir::new(&resolved).into_iter().filter_map(|it| fs::read_to_string(it.unwrap().path()).ok());
        let written: Vec<String> = written.collect();
        assert_eq!(written.len(), 2);
        assert_holds_none(&(written.concat() + &notices), &forbidden, &[&resolved]);

        let changes = plans[0]["resource_changes"].as_array().unwrap().iter();
        let holders: Vec<_> = changes.filter(|one| one["change"].to_string().contains("copy0")).collect();
        let questions = [holders[0]["address"].as_str().unwrap(), "local.planted", "planted.tf:2"];
        assert_no_leak(&[&["why", *random.pick(&questions)], &tree[..]].concat(), 0, &forbidden);
        let format = *random.pick(&["text", "json", "markdown"]);
        assert_no_leak(&["compare", &a, &b, "--full", "--format", format], 3, &forbidden);
    }
}
