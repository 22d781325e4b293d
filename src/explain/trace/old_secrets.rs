//! Finds the parts of old values that the base computed from a secret, and that the plan does not mark.
//!
//! When `input = md5(var.db_password)` is edited or its block is removed, the plan still holds the old hash, and only the
//! base says where that came from. So the base is evaluated against the old objects, with a hole for each secret.

use foldhash::HashSet;

use super::old_modules::{self, UnreadCalls};
use super::possible_secrets::possible_secrets;
use super::secret_parts::{SecretParts, hole_for_secret};
use crate::base::address::Str;
use crate::base::providers::secret_hints::{describes_a_secret, suggests_a_secret};
use crate::base::value::convert::as_literal;
use crate::base::value::{Mark, Value};
use crate::eval::{Context, Evaluator, Files, Hypothesis, Input, ModuleFiles, ObjectId, Pass, Written};
use crate::input::config::{Variable, hcl, load};
use crate::input::plan::{Owner, Plan, json_text};
use crate::redact::{Declared, Secrets};

/// Puts a hole in the place of each secret that Terraform does not follow.
struct HolesForSecrets<'a> {
    /// The root variables that hold one, by name.
    variables: &'a Value,
    /// Those that earlier rounds have found, which may have gone on into other resources.
    found: &'a Secrets,
    /// The calls whose outputs count as secrets too.
    calls: &'a UnreadCalls<'a>,
}

/// The old values to mask, wherever they stand. Each round follows a secret through one more resource or downloaded
/// module. None if `max_rounds` are too few to find all.
pub fn secrets_in_old_values(head: Context, base: &dyn Files, max_rounds: usize) -> Option<Vec<Value>> {
    let plan = head.inventory.plan;
    if owners_with_old_values(plan).next().is_none() {
        return Some(Vec::new());
    }
    let mut files = ModuleFiles { files: base, engine: plan.engine };
    let variables = &secret_variables(plan, files);
    // Most plans end here, and are spared parsing the whole base.
    if variables.is_empty() && !plan.has_unfollowed_secret() && !plan.had_unfollowed_secret() {
        return Some(Vec::new());
    }
    let mut root = load::load(&mut files).root;
    old_modules::add_planned_versions(&mut root, head.root);
    let context = Context { root: &root, files: Some(base), ..head };
    let (mut declared, mut seen, mut calls) = (Declared::default(), HashSet::default(), UnreadCalls::default());
    for _ in 0..max_rounds {
        let found = &Secrets::new([(&Plan::default(), &declared)].into_iter(), &[]);
        let certain = HolesForSecrets { variables, found, calls: &UnreadCalls::default() };
        let mut parts = found_parts(&mut Evaluator::new(context, Pass::Prior).with_hypothesis(&certain));
        let mut possible = Vec::from_iter(parts.iter().flat_map(keys));
        let more_calls = {
            let hypothesis = HolesForSecrets { calls: &calls, ..certain };
            let mut evaluator = Evaluator::new(context, Pass::Prior).with_hypothesis(&hypothesis);
            if calls.len() > 0 {
                possible.extend(found_parts(&mut evaluator).into_iter().chain(calls.old_objects(plan).cloned()));
            }
            UnreadCalls::given_a_secret(&mut evaluator, &root, head.root)
        };
        parts.extend(possible_secrets(&possible, plan, &calls.inputs));
        parts.retain(|part| seen.insert(json_text(part)));
        if parts.is_empty() && more_calls.len() <= calls.len() {
            return Some(declared.marked);
        }
        declared.marked.append(&mut parts);
        calls = more_calls;
    }
    None
}

/// The keys of a value that is made from a secret. Any of them may be too, as in `{ (md5(var.password)) = true }`.
fn keys(value: &Value) -> Vec<Value> {
    let own = value.entries().iter().map(|(key, _)| Value::String(key.clone()));
    own.chain(value.children().flat_map(keys)).collect()
}

/// The parts of old values for which `evaluator` has a hole that stands for a secret.
fn found_parts(evaluator: &mut Evaluator) -> Vec<Value> {
    let inventory = evaluator.context().inventory;
    let (plan, mut parts) = (inventory.plan, SecretParts::new(inventory));
    for owner in owners_with_old_values(plan) {
        write_old(evaluator, plan, owner).inspect(|written| parts.add(plan.sides(owner).0, written));
    }
    parts.found
}

/// The root variables of the base that are named like a secret or have such a key, with a hole for each secret. The plan's
/// value says nothing of whether the old one was a secret: it may be blank now, or the variable may be gone.
fn secret_variables(plan: &Plan, base: ModuleFiles) -> Value {
    let mut declaring = base.of(".");
    declaring.retain(|file| file.text.as_ref().is_ok_and(|text| text.contains("variable")));
    let with_holes = |(name, variable): (Str, Variable)| {
        let of_type = variable.constraint.and_then(|constraint| constraint.sample()).map(|sample| (*sample).clone());
        let examples = [plan.variables.get(&name).cloned(), variable.default, of_type].into_iter().flatten();
        let example = examples.reduce(|first, next| if first.is_empty() { next } else { first }).unwrap_or_default();
        Some((name.clone(), with_named_holes(&as_literal(&example), suggests_a_secret(&name))?))
    };
    Value::object(hcl::parse_module(".", declaring).module.variables.into_iter().filter_map(with_holes))
}

/// None if no part of it goes by the name of a secret. A flag or a number is none.
fn with_named_holes(value: &Value, is_named: bool) -> Option<Value> {
    match value {
        Value::Bool(_) | Value::Number(_) => None,
        _ if value.children().next().is_none() => is_named.then(hole_for_secret),
        _ => value.with_changed_children(|key, child| {
            let is_named = key.map_or(is_named, |key| suggests_a_secret(key) || is_named && !describes_a_secret(key));
            with_named_holes(child, is_named)
        }),
    }
}

impl HolesForSecrets<'_> {
    fn with_holes(&self, value: &Value) -> Option<Value> {
        match value {
            Value::Secret(secret) if secret.mark() > Mark::CompareOnly => Some(hole_for_secret().marked(secret.mark())),
            Value::Secret(secret) => self.with_holes(secret.reveal()),
            Value::String(text) => (*self.found.label(text) != **text).then(hole_for_secret),
            _ => value.with_changed_children(|_, child| self.with_holes(child)),
        }
    }
}

impl Hypothesis for HolesForSecrets<'_> {
    fn object<'a>(&self, _: &mut Evaluator<'a>, _: ObjectId, old: Option<Value>) -> Option<Value> {
        old.map(|old| self.with_holes(&old).unwrap_or(old))
    }

    fn input(&self, input: Input) -> Option<Value> {
        match input {
            Input::RootVariable(name) => self.variables.get(name).cloned(),
            Input::Output(call) => self.calls.contains(call).then(hole_for_secret),
            _ => None,
        }
    }
}

/// Unchanged objects count too, since `ignore_changes` can keep a value whose expression is gone.
fn owners_with_old_values(plan: &Plan) -> impl Iterator<Item = Owner> {
    let changes = plan.changes().map(|(id, _)| Owner::Change(id)).chain((0..plan.drift.len()).map(Owner::Drift));
    let others = (0..plan.deferred.len()).map(Owner::Deferred).chain((0..plan.outputs.len()).map(Owner::Output));
    changes.chain(others).filter(|owner| !plan.sides(*owner).0.is_null())
}

/// What the base writes for an object, at the address that it moves from or else at its own.
fn write_old<'a>(evaluator: &mut Evaluator<'a>, plan: &Plan, owner: Owner) -> Option<Written<'a>> {
    let previous = plan.resource(owner).and_then(|change| change.previous_instance());
    let moved = previous.and_then(|instance| evaluator.resource(&instance, &|_| true));
    moved.or_else(|| super::write(evaluator, plan, owner, &|_| true))
}

#[cfg(test)]
mod tests {
    use crate::explain::samples::SamplePlan;
    use crate::input::notice::Notice;

    fn found(sample: SamplePlan, base: &str) -> Vec<String> {
        let marked = sample.base_file("main.tf", base).analysis().declared.marked;
        marked.iter().map(|value| value.as_str().map_or("?".into(), ToString::to_string)).collect()
    }

    #[test]
    fn what_the_base_computed_from_a_secret_is_found_whatever_became_of_its_variable() {
        let variable = r#"variable "db_password" {}"#;
        let uses = r#"
            resource "example_app" "edited" {
              hash = md5(var.db_password)
              name = upper("old-name")
            }
            resource "example_app" "old_name" { start = substr(var.db_password, 0, 9) }
            resource "example_app" "removed" { again = upper(example_app.edited.hash) }
            output "digest" { value = "sha1:${sha1(var.db_password)}" }"#;
        let head = r#"
            resource "example_app" "edited" { hash = "none" }
            resource "example_app" "new_name" { start = "none" }"#;
        let plan = r#"
            update example_app.edited { hash = "5f4dcc3b5aa7" -> "none", name = "OLD-NAME" -> null }
            update example_app.new_name previous_address=example_app.old_name { start = "s3cr3t-Pa" -> "none" }
            delete example_app.removed { again = "5F4DCC3B5AA7" }
            output digest "sha1:7c4a8d09ca37" -> null"#;
        let with_value =
            |value| SamplePlan::new(&format!("{variable}{head}"), &format!("{plan}\nvariable db_password {value:?}"));
        for sample in [with_value("s3cr3t-Pa55"), with_value(""), SamplePlan::new(head, plan)] {
            let expected = ["5f4dcc3b5aa7", "s3cr3t-Pa", "7c4a8d09ca37", "5F4DCC3B5AA7"];
            assert_eq!(found(sample, &format!("{variable}{uses}")), expected);
        }
    }

    #[test]
    fn a_secret_is_followed_through_a_long_chain_of_removed_resources() {
        let mut base = r#"variable "db_password" {}
            resource "example_app" "n0" { hash = md5(var.db_password) }"#
            .to_owned();
        let mut plan = r#"delete example_app.n0 { hash = "5f4dcc3b-0-a" }"#.to_owned();
        for n in 1..40 {
            base += &format!("\nresource \"example_app\" \"n{n}\" {{ hash = md5(example_app.n{}.hash) }}", n - 1);
            plan += &format!("\ndelete example_app.n{n} {{ hash = \"5f4dcc3b-{n}-a\" }}");
        }
        let sample = SamplePlan::new("locals {}", &plan);
        assert_eq!(found(sample.clone(), &base), Vec::from_iter((0..40).map(|n| format!("5f4dcc3b-{n}-a"))));

        // So many changes leave too few rounds.
        plan.extend((0..6_000).map(|n| format!("\ndelete example_app.other[{n}] {{}}")));
        let analysis = SamplePlan::new("locals {}", &plan).base_file("main.tf", &base).analysis();
        assert!(analysis.notices.iter().any(|notice| matches!(notice, Notice::AllMasked)));
        assert!(analysis.plan.changes[..40].iter().all(|change| change.before.field("hash").mark().is_some()));
    }

    #[test]
    fn a_part_that_grows_in_a_later_round_is_found_whole() {
        let base = r#"
            variable "db_password" {}
            resource "example_app" "a" { hash = md5(var.db_password) }
            resource "example_app" "b" { both = "${sha1(var.db_password)}-${strrev(example_app.a.hash)}" }"#;
        let plan = r#"
            delete example_app.a { hash = "5f4dcc3b5aa7" }
            delete example_app.b { both = "7c4a8d09ca37-7aa5b3ccd4f5" }"#;
        assert!(found(SamplePlan::new("locals {}", plan), base).contains(&"7c4a8d09ca37-7aa5b3ccd4f5".into()));
    }

    #[test]
    fn a_key_and_a_value_that_only_the_state_keeps_are_found() {
        let base = r#"
            variable "db_password" {}
            resource "example_app" "keyed" { labels = { (strrev(var.db_password)) = "x", shared-key = "y" } }
            resource "example_app" "ignored" { hash = md5(var.db_password) }
            resource "example_app" "drifted" { hash = sha1(var.db_password) }"#;
        let head = r#"resource "example_app" "keyed" { labels = { shared-key = "y" } }
            resource "example_app" "ignored" {}"#;
        let plan = r#"
            update example_app.keyed { labels = { esroh-tcerroc = "x", shared-key = "y" } -> { shared-key = "y" } }
            no-op example_app.ignored { hash = "5f4dcc3b5aa7" }
            drift delete example_app.drifted { hash = "7c4a8d09ca37" }"#;
        assert_eq!(found(SamplePlan::new(head, plan), base), ["?", "5f4dcc3b5aa7", "7c4a8d09ca37", "esroh-tcerroc"]);
    }

    #[test]
    fn what_a_removed_downloaded_module_may_have_computed_from_an_unmarked_secret_is_found() {
        let base = |declared: &str| {
            format!(
                r#"variable "db_password" {{ {declared} }}
                module "digest" {{
                  source   = "example/digest/null"
                  for_each = {{ a = var.db_password }}
                  of       = each.value
                }}
                module "db" {{
                  source = "example/db/aws"
                  secret = module.digest["a"].hex
                  subnet = "subnet-0a1b2c3d4e"
                }}
                resource "example_app" "reader" {{ check = "sum ${{module.digest["a"].hex}}" }}
                resource "example_app" "other" {{ image = data.example_image.a.id }}"#
            )
        };
        let head = r#"resource "example_db" "kept" { zone = "us-east-1a" }"#;
        let plan = r#"
            delete module.db.example_db.a { loud = "TR0U(B4)DOR", subnet = "subnet-0a1b2c3d4e", region = "us-east-1" }
            no-op example_db.kept previous_address=module.db.example_db.b { zone = "us-east-1a", note = "is 5f4dcc3b5aa765d61d8327de" }
            delete example_app.reader { check = "sum 7c4a8d09ca37" }
            delete example_app.other { image = "ami-9f8e7d6c5b" }"#;
        let sample = SamplePlan::new(head, plan);
        assert_eq!(found(sample.clone(), &base("")), ["7c4a8d09ca37", "5f4dcc3b5aa765d61d8327de", "TR0U(B4)DOR"]);
        // Terraform itself marks what comes from this one.
        assert_eq!(found(sample, &base("sensitive = true")), [""; 0]);
    }

    #[test]
    fn what_stands_beside_a_secret_or_is_only_decided_by_one_is_not_found() {
        let base = r#"
            variable "db" { default = { host = "db.example.com", password = "" } }
            resource "example_app" "a" {
              mode   = var.db.password == "" ? "anonymous-access" : "with-login"
              policy = jsonencode({ Action = "sts:AssumeRole", Id = md5(var.db.password), Region = path.cwd })
              script = "login ${var.db.host} ${var.db.password} && then-run ${upper(var.db.password)}."
            }"#;
        let plan = r#"delete example_app.a {
            mode = "with-login"
            policy = "{\"Action\":\"sts:AssumeRole\",\"Id\":\"5f4dcc3b5aa7\",\"Region\":\"/Home/ci1\"}"
            script = "login db.example.com hunter2-x && then-run HUNTER2-X."
        }"#;
        assert_eq!(found(SamplePlan::new("locals {}", plan), base), ["5f4dcc3b5aa7", "hunter2-x", "HUNTER2-X"]);
    }
}
