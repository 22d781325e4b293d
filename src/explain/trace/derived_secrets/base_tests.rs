//! What the base computed from a secret is found in old values.

use super::tests::{CLOUD_INIT, cloud_init};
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
        resource "example_app" "b" { both = "${sha1(var.db_password)}${strrev(example_app.a.hash)}" }"#;
    let plan = r#"
        delete example_app.a { hash = "5f4dcc3b5aa7" }
        delete example_app.b { both = "7c4a8d09ca377aa5b3ccd4f5" }"#;
    assert!(found(SamplePlan::new("locals {}", plan), base).contains(&"7c4a8d09ca377aa5b3ccd4f5".into()));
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

#[test]
fn the_password_in_what_a_removed_data_source_rendered_is_found() {
    let plan = format!("delete example_vm.vm {{ user_data = \"{}\" }}", cloud_init("login -p 0ld-pa55word"));
    let base = format!("variable \"db_password\" {{}}{CLOUD_INIT}");
    assert_eq!(found(SamplePlan::new("locals {}", &plan), &base), ["0ld-pa55word"]);
}

#[test]
fn the_password_of_an_entry_that_is_removed_from_a_map_is_found() {
    let source = r#"
        variable "users" { type = map(object({ password = string, role = string })) }
        variable "api_tokens" { type = map(string) }
        resource "example_user" "a" {
          for_each = var.users
          command  = "create ${each.key} --password ${each.value.password}"
          role     = each.value.role
        }
        resource "example_token" "a" {
          for_each = var.api_tokens
          digest   = md5(each.value)
        }"#;
    let plan = r#"
        variable users { bob = { password = "b0b-Pa55word", role = "db-writer" } }
        variable api_tokens { bob = "b0b-t0ken-x" }
        delete example_user.a["alice"] { command = "create alice --password al1ce-Pa55word", role = "db-reader" }
        delete example_token.a["alice"] { digest = "5f4dcc3b5aa7" }"#;
    let sample = SamplePlan::new(source, plan);
    assert_eq!(found(sample.clone(), source), ["5f4dcc3b5aa7", "al1ce-Pa55word"]);
    let file = r#"users = { alice = { password = "al1ce-Pa55word", role = "db-reader" } }"#;
    assert_eq!(found(sample.base_file("terraform.tfvars", file), source), ["al1ce-Pa55word", "5f4dcc3b5aa7"]);
}

#[test]
fn the_password_of_a_removed_entry_is_found_beside_those_of_the_entries_that_stay() {
    let source = r#"
        variable "db_passwords" { type = map(string) }
        resource "example_app" "a" {
          by_user = { for user, password in var.db_passwords : user => "x ${password}" }
          script  = "%{ for user, password in var.db_passwords }createuser ${user} -p ${password};%{ endfor }"
        }"#;
    let plan = r#"
        variable db_passwords { bob = "b0b-Pa55word" }
        update example_app.a {
          by_user = { alice = "x al1ce-Pa55word", bob = "x b0b-Pa55word" } -> { bob = "x b0b-Pa55word" }
          script = "createuser al -p Al-Pa55word;createuser bob -p b0b-Pa55word;" -> "createuser bob -p b0b-Pa55word;"
        }"#;
    let expected = ["b0b-Pa55word", "al -p Al-Pa55word;createuser bob -p b0b-Pa55word", "x al1ce-Pa55word"];
    assert_eq!(found(SamplePlan::new(source, plan), source), expected);
}

#[test]
fn a_branch_that_only_the_old_variables_took_is_searched() {
    let source = |auth: &str, host: &str| {
        format!(
            r#"variable "db_password" {{}}
            variable "auth" {{ {auth} }}
            variable "host" {{ default = "{host}" }}
            variable "extra" {{ default = {{}} }}
            locals {{ all = merge({{ password = var.db_password, size = "{host}-size" }}, var.extra) }}
            resource "example_app" "a" {{
              digest = var.auth ? md5(var.db_password) : null
              size   = local.all.size
              url    = "db://app:${{var.db_password}}@${{var.host}}"
            }}"#
        )
    };
    let plan = r#"
        variable auth false
        variable db_password ""
        variable extra {}
        variable host "new-db"
        update example_app.a {
          digest = "5f4dcc3b5aa7" -> null
          size = "old-db-size" -> "new-db-size"
          url = "db://app:0ld-pa55word@old-db" -> "db://app:@new-db"
        }"#;
    let by_default = SamplePlan::new(&source("default = false", "new-db"), plan);
    assert_eq!(found(by_default, &source("default = true", "old-db")), ["5f4dcc3b5aa7", "0ld-pa55word"]);
    let from_outside = SamplePlan::new(&source("", "new-db"), plan);
    assert_eq!(found(from_outside, &source("", "old-db")), ["0ld-pa55word", "5f4dcc3b5aa7"]);
}

#[test]
fn a_secret_is_found_though_the_state_no_longer_has_what_it_was_read_from() {
    let base = r#"
        variable "db_password" {}
        data "external" "vault" { program = ["fetch"] }
        resource "example_file" "f" { content = var.db_password }
        resource "example_app" "a" {
          backwards = strrev(example_file.f.content)
          fetched   = md5(data.external.vault.result.password)
          region    = data.external.vault.result.region
        }"#;
    let plan = r#"
        delete example_app.a { backwards = "55aP-t3rc3s", fetched = "5f4dcc3b5aa7", region = "eu-central-1" }"#;
    assert_eq!(found(SamplePlan::new("locals {}", plan), base), ["55aP-t3rc3s", "5f4dcc3b5aa7"]);
}

#[test]
fn a_variable_that_the_head_is_the_first_to_declare_sensitive_was_a_secret_already() {
    let base = r#"variable "seed" {}
        resource "example_app" "a" { digest = md5(var.seed) }"#;
    let plan = r#"variable seed "s3cr3t-Pa55"
        delete example_app.a { digest = "5f4dcc3b5aa7" }"#;
    assert_eq!(found(SamplePlan::new(r#"variable "seed" { sensitive = true }"#, plan), base), ["5f4dcc3b5aa7"]);
}

#[test]
fn the_known_members_of_a_list_that_has_a_secret_are_not_found() {
    let base = r#"variable "db_password" {}
        resource "example_app" "a" { flags = compact(["--size=db.t3.medium", upper(var.db_password)]) }"#;
    let plan = r#"delete example_app.a { flags = ["--size=db.t3.medium", "S3CR3T-PA55"] }"#;
    assert_eq!(found(SamplePlan::new("locals {}", plan), base), ["S3CR3T-PA55"]);
}

#[test]
fn what_another_version_of_the_module_of_a_unit_may_have_computed_is_found() {
    let unit = |version: &str, inputs: &str| {
        format!("terraform {{ source = \"git::https://example.com/app.git?ref={version}\" }}\ninputs = {{ {inputs} }}")
    };
    let sample = |base: String| {
        let plan = r#"update example_app.a { digest = "5f4dcc3b5aa7" -> "none", zone = "us-east-1a" }"#;
        let sample = SamplePlan::new(r#"resource "example_app" "a" { digest = "none" }"#, plan);
        sample.of_downloading_unit().file("terragrunt.hcl", &unit("v2.0.0", "")).base_file("terragrunt.hcl", &base)
    };
    let password = r#"db_password = "s3cr3t-Pa55""#;
    assert_eq!(found(sample(unit("v1.0.0", password)), ""), ["s3cr3t-Pa55", "5f4dcc3b5aa7"]);
    // The planned module does not give the old digest, so the tag may have been moved.
    assert_eq!(found(sample(unit("v2.0.0", password)), ""), ["s3cr3t-Pa55", "5f4dcc3b5aa7"]);
    assert_eq!(found(sample(unit("v1.0.0", "size = 3")), ""), [""; 0]);
}

#[test]
fn a_module_at_one_commit_is_the_same_and_so_is_one_at_a_tag_that_gives_the_old_values() {
    let found_with = |reference: &str, old_size: &str| {
        let unit = |size: &str| {
            format!(
                "terraform {{ source = \"git::https://example.com/app.git?ref={reference}\" }}\n\
                 inputs = {{ db_password = \"s3cr3t-Pa55\", size = \"{size}\" }}"
            )
        };
        let module = "variable \"size\" {}\nresource \"example_app\" \"a\" { size = var.size }";
        let plan =
            format!("variable size \"db-large\"\nupdate example_app.a {{ size = \"{old_size}\" -> \"db-large\" }}");
        let sample = SamplePlan::new(module, &plan).of_downloading_unit().file("terragrunt.hcl", &unit("db-large"));
        found(sample.base_file("terragrunt.hcl", &unit("db-small")), "")
    };
    assert_eq!(found_with("v1.0.0", "db-small"), ["s3cr3t-Pa55"]);
    assert_eq!(found_with("v1.0.0", "5f4dcc3b5aa7"), ["s3cr3t-Pa55", "5f4dcc3b5aa7"]);
    assert_eq!(found_with("51d4629", "5f4dcc3b5aa7"), ["s3cr3t-Pa55"]);
}

#[test]
fn a_password_in_a_file_of_variables_two_folders_down_is_found() {
    let source = r#"variable "db_password" {}"#;
    let sample = SamplePlan::new(source, r#"delete example_app.a { script = "ping -a k3v9x2mqp7w4zt" }"#);
    let sample = sample.base_file("envs/prod/app.tfvars", r#"db_password = "k3v9x2mqp7w4zt""#);
    assert_eq!(found(sample, source), ["k3v9x2mqp7w4zt"]);
}
