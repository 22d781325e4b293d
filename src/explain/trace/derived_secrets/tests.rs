//! What the plan and its own source give away of a secret is masked, without a base.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::explain::samples::SamplePlan;
use crate::redact::Redacted;

/// The attributes that have a mark on either side, as `name.attribute`.
fn marked(sample: &SamplePlan) -> Vec<String> {
    let plan = sample.analysis().plan;
    let of_change = plan.changes.iter().flat_map(|change| {
        let attributes = change.before.entries().iter().chain(change.after.entries());
        let marked = attributes.filter(|(_, value)| value.has_secret());
        marked.map(|(name, _)| format!("{}.{name}", change.instance.resource.name))
    });
    Vec::from_iter(std::collections::BTreeSet::from_iter(of_change))
}

/// The old and new values of all changes and of the drift, as a report has them.
fn shown(sample: &SamplePlan) -> String {
    let report = sample.report();
    let changes = report.changes.iter().chain(report.drift.iter().map(|drift| &drift.change));
    serde_json::to_string(&Vec::from_iter(changes.map(|change| [&change.before, &change.after]))).unwrap()
}

#[track_caller]
fn assert_shows(sample: &SamplePlan, visible: &[&str], hidden: &[&str]) {
    let text = shown(sample);
    assert!(visible.iter().all(|it| text.contains(it)) && !hidden.iter().any(|it| text.contains(it)), "{text}");
}

/// What `cloudinit_config` renders for one script, by default.
pub(super) fn cloud_init(script: &str) -> String {
    let document = format!(
        "Content-Type: multipart/mixed; boundary=\"MIMEBOUNDARY\"\nMIME-Version: 1.0\r\n\r\n--MIMEBOUNDARY\r\n\
         Content-Transfer-Encoding: 7bit\r\nContent-Type: text/plain\r\nMime-Version: 1.0\r\n\r\n{script}\r\n--MIMEBOUNDARY--\r\n"
    );
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(document.as_bytes()).unwrap();
    BASE64_STANDARD.encode(gzip.finish().unwrap())
}

pub(super) const CLOUD_INIT: &str = r#"
    data "cloudinit_config" "c" {
      part { content = "login -p ${var.db_password}" }
    }
    resource "example_vm" "vm" { user_data = data.cloudinit_config.c.rendered }"#;

#[test]
fn the_old_password_in_what_a_data_source_renders_is_masked_once_it_is_rotated() {
    let sample = |declared: &str, old_script: &str| {
        let [old, new] = [old_script, "login -p N3w-pa55word"].map(cloud_init);
        let plan = format!(
            r#"variable db_password "N3w-pa55word"
            state data.cloudinit_config.c {{ rendered = "{new}", part = [{{ content = "login -p N3w-pa55word" }}] }}
            update example_vm.vm {{ user_data = "{old}" -> "{new}" }}"#
        );
        SamplePlan::new(&format!("variable \"db_password\" {{ {declared} }}{CLOUD_INIT}"), &plan)
    };
    for declared in ["", "sensitive = true"] {
        let old = cloud_init("login -p 0ld-pa55word");
        assert_shows(&sample(declared, "login -p 0ld-pa55word"), &[], &["0ld-pa55", "N3w-pa55", &old]);
    }
    // Only the script is edited, so its diff is shown around the copies.
    assert_eq!(marked(&sample("", "logon --password N3w-pa55word")), [""; 0]);
}

#[test]
fn a_copy_of_one_secret_does_not_excuse_the_old_value_or_the_hash_of_another() {
    let source = r#"
        variable "db_password" {}
        variable "api_token" {}
        resource "example_app" "a" {
          rotated = "login -p ${var.db_password} --with-token ${var.api_token}"
          hashed  = "login -p ${var.db_password} ${md5(var.db_password)}"
          edited  = "logon -p ${var.db_password}"
          listed  = compact(["--size=db.t3.large", var.db_password])
        }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        variable api_token "N3w-t0ken-x"
        update example_app.a {
          rotated = "login -p s3cr3t-Pa55 --with-token 0ld-t0ken-x" -> "login -p s3cr3t-Pa55 --with-token N3w-t0ken-x"
          hashed = "login -p s3cr3t-Pa55 5f4dcc3b5aa7"
          edited = "login -p s3cr3t-Pa55" -> "logon -p s3cr3t-Pa55"
          listed = ["--size=db.t3.medium" -> "--size=db.t3.large", "s3cr3t-Pa55"]
        }"#;
    let sample = SamplePlan::new(source, plan);
    assert_eq!(marked(&sample), ["a.hashed"]);
    assert_shows(&sample, &["--with-token", "db.t3.medium"], &["0ld-t0ken", "5f4dcc3b5aa7"]);
}

#[test]
fn a_secret_is_followed_through_the_attribute_that_holds_its_copy() {
    let source = r#"
        variable "db_password" {}
        resource "example_app" "a" { script = "login -p ${var.db_password}" }
        resource "example_app" "b" {
          copy  = example_app.a.script
          loud  = upper(example_app.a.script)
          later = "${strrev(example_app.a.script)} ${example_app.a.id}"
        }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        create example_app.a { script = "login -p s3cr3t-Pa55", id = unknown }
        create example_app.b { copy = "login -p s3cr3t-Pa55", loud = "LOGIN -P S3CR3T-PA55", later = unknown }"#;
    let sample = SamplePlan::new(source, plan);
    assert_eq!(marked(&sample), ["b.loud"]);
    let previews = sample.report().unknowns.into_iter().filter_map(|unknown| unknown.origin.preview.clone());
    let text = |preview: Redacted| serde_json::to_string(&preview).unwrap();
    assert_eq!(Vec::from_iter(previews.map(text)), [r#""${from a value that is not shown} ${example_app.a.id}""#]);
}

#[test]
fn a_document_is_shown_without_its_rotated_password() {
    let source = r#"
        variable "db_password" {}
        resource "example_app" "a" {
          moved  = jsonencode({ new_key = var.db_password })
          edited = jsonencode({ command = ["serve", var.db_password] })
        }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        update example_app.a {
          moved = "{\"old_key\":\"0ld-pa55word\"}" -> "{\"new_key\":\"s3cr3t-Pa55\"}"
          edited = "{\"command\":[\"serve\",\"--tls-verify\",\"s3cr3t-Pa55\"]}" -> "{\"command\":[\"serve\",\"s3cr3t-Pa55\"]}"
        }"#;
    assert_shows(&SamplePlan::new(source, plan), &["new_key", "--tls-verify"], &["0ld-pa55", "s3cr3t"]);
}

#[test]
fn the_edits_beside_a_rotated_or_a_new_password_are_shown() {
    let source = r#"
        variable "db_password" {}
        resource "example_app" "a" {
          env    = [{ name = "LOGIN", value = var.db_password }, { name = "BUCKET", value = "assets-green-2" }]
          script = "fetch 9fceb02d0ae598e95dc970b7 /srv\nrun app:1.5\nlogin ${var.db_password}"
        }"#;
    let plan = r#"
        variable db_password "Summer-2024!"
        update example_app.a {
          env = [
            { name = "LOGIN", value = "0ld-pa55word" -> "Summer-2024!" },
            { name = "BUCKET", value = "assets-blue-1" -> "assets-green-2" },
          ]
          script = "fetch 9fceb02d0ae598e95dc970b7 /opt\nrun app:1.4\nlogin Summer-2024" -> "fetch 9fceb02d0ae598e95dc970b7 /srv\nrun app:1.5\nlogin Summer-2024!"
        }"#;
    let visible = ["assets-blue-1", "assets-green-2", "fetch 9fceb02d0ae598e95dc970b7 /srv", "run app:1.5"];
    assert_shows(&SamplePlan::new(source, plan), &visible, &["0ld-pa55", "Summer"]);
}

#[test]
fn a_rotated_password_is_masked_in_what_is_destroyed_or_has_drifted() {
    let source = r#"
        variable "db_password" {}
        resource "example_app" "a" {
          for_each = toset(["green"])
          script   = "join ${each.key} -p ${var.db_password}"
        }
        resource "local_file" "f" { content = "requirepass ${var.db_password}" }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        delete example_app.a["blue"] { script = "join blue -p correct-horse", zone = "eu-west-1a" }
        create example_app.a["green"] { script = "join green -p s3cr3t-Pa55" }
        create local_file.f { content = "requirepass s3cr3t-Pa55" }
        drift delete local_file.f { content = "requirepass battery-staple", content_md5 = "5f4dcc3b5aa7" }"#;
    assert_shows(&SamplePlan::new(source, plan), &["eu-west-1a"], &["horse", "staple", "5f4dcc3b5aa7"]);
    let unrotated = plan.replace("correct-horse", "s3cr3t-Pa55");
    assert_shows(&SamplePlan::new(source, &unrotated), &["join blue -p "], &["s3cr3t"]);
}

#[test]
fn without_source_a_reference_shows_that_an_unknown_value_replaces_a_rotated_password() {
    let source = r#"
        variable "db_password" {}
        resource "example_db" "db" {}
        resource "example_app" "a" {
          rotated = "login ${example_db.db.id} -p ${var.db_password}"
          stays   = "logon ${example_db.db.id} -p ${var.db_password}"
          plain   = "ping ${example_db.db.id}"
        }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        create example_db.db { id = unknown }
        update example_app.a {
          rotated = "login db-1 -p correct-horse" -> unknown
          stays = "logon db-1 -p s3cr3t-Pa55" -> unknown
          plain = "ping db-1" -> unknown
        }"#;
    let sample = SamplePlan::new(source, plan).without_source();
    assert_shows(&sample, &["logon db-1 -p ", "ping db-1"], &["horse", "s3cr3t"]);
}

#[test]
fn a_rotated_password_that_moves_to_another_attribute_or_object_is_told_by_its_form() {
    let source = r#"
        variable "db_password" {}
        resource "example_app" "a" {
          args = ["serve"]
          env  = [{ name = "DB_PASSWORD", value = var.db_password }]
        }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        update example_app.a {
          args = ["serve", "--auth", "0ld-Pa55-one"] -> ["serve"]
          env = [] -> [{ name = "DB_PASSWORD", value = "s3cr3t-Pa55" }]
        }
        delete example_app.gone { script = "login -p 0ld-Pa55-two", image = "acme/app:1.4.0" }"#;
    for sample in [SamplePlan::new(source, plan), SamplePlan::new(source, plan).without_source()] {
        assert_shows(&sample, &["--auth", "login -p ", "acme/app:1.4.0"], &["0ld-Pa55", "s3cr3t"]);
    }
    // An old value has the same secret, so it is not rotated.
    let unrotated = plan.replace("0ld-Pa55-one", "s3cr3t-Pa55").replace("0ld-Pa55-two", "Build-2024-11");
    assert_shows(&SamplePlan::new(source, &unrotated), &["Build-2024-11"], &["s3cr3t"]);
}

#[test]
fn a_rotated_password_is_found_where_an_edit_has_moved_it() {
    let source = r#"
        variable "db_password" {}
        variable "api_token" {}
        resource "example_app" "a" {
          command = ["serve", "--insecure", "--password", var.db_password]
          script  = "login ${var.db_password}\napache2\nregister ${var.api_token}"
          env     = { NEW_LOGIN = var.db_password, WORKER = "uvicorn-worker" }
          edited  = ["--workers=8", var.api_token]
        }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        variable api_token "T0k3n-4-all"
        update example_app.a {
          command = ["serve", "--password", "0ld-pa55-one"] -> ["serve", "--insecure", "--password", "s3cr3t-Pa55"]
          script = "login 0ld-pa55-two\nnginx\nregister T0k3n-4-all" -> "login s3cr3t-Pa55\napache2\nregister T0k3n-4-all"
          env = { OLD_LOGIN = "0ld-pa55-three", WORKER = "gevent-worker" } -> { NEW_LOGIN = "s3cr3t-Pa55", WORKER = "uvicorn-worker" }
          edited = ["--workers=4", "T0k3n-4-all"] -> ["--workers=8", "T0k3n-4-all"]
        }"#;
    for sample in [SamplePlan::new(source, plan), SamplePlan::new(source, plan).without_source()] {
        let found = sample.analysis().declared.lines;
        let found = std::collections::BTreeSet::from_iter(found.iter().filter_map(|it| Some(&**it.as_str()?)));
        assert_eq!(
            Vec::from_iter(found),
            ["0ld-pa55-one", "0ld-pa55-three", "0ld-pa55-two", "login 0ld-pa55-two", "nginx"]
        );
    }
}

#[test]
fn a_rotated_password_is_masked_in_an_object_that_still_holds_it() {
    let source = r#"
        variable "db_password" {}
        resource "example_app" "a" {
          script = "run --tag=Build2024 --login=${var.db_password}"
          args   = ["--insecure", "--auth", var.db_password]
        }
        resource "example_app" "kept" {
          lifecycle { ignore_changes = all }
        }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        update example_app.a {
          script = "run --tag=Build2024 --login=correct-horse" -> "run --tag=Build2024 --login=s3cr3t-Pa55"
          args = ["--verbose-logs", "ecs-tasks.amazonaws.com", "--auth", "Zq7oldHorse41x"] -> ["--insecure", "--auth", "s3cr3t-Pa55"]
        }
        update example_app.kept { one = "x correct-horse", two = "y Zq7oldHorse41x --verbose-logs", size = 1 -> 2 }"#;
    for sample in [SamplePlan::new(source, plan), SamplePlan::new(source, plan).without_source()] {
        assert_shows(
            &sample,
            &["--tag=Build2024", " --verbose-logs", "ecs-tasks.amazonaws.com"],
            &["horse", "Horse", "s3cr3t"],
        );
    }
}

#[test]
fn a_rotation_hides_nothing_that_the_plan_newly_writes_or_previews() {
    let source = r#"
        variable "db_password" {}
        resource "example_db" "db" {}
        resource "example_app" "staging" { script = "use Policy-2023-06\nlogin \"${var.db_password}\"" }
        resource "example_app" "prod" {
          tls     = "Policy-2016-08"
          command = "checkout 9fceb02d0ae598e95dc970b7 ${example_db.db.id}"
          actions = ["route53:GetChange"]
        }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        create example_db.db { id = unknown }
        update example_app.staging { script = "tls: \"Policy-2016-08\"\nlogin \"Zq7oldHorse41x\"" -> "use Policy-2023-06\nlogin \"s3cr3t-Pa55\"" }
        update example_app.prod {
          tls = "strict" -> "Policy-2016-08"
          command = "checkout 9fceb02d0ae598e95dc970b7 db-1" -> unknown
          actions = ["route53:DeleteZone"] -> ["route53:GetChange"]
        }"#;
    let visible = [r#""Policy-2016-08""#, "checkout 9fceb02d0ae598e95dc970b7", "route53:DeleteZone"];
    assert_shows(&SamplePlan::new(source, plan), &visible, &["Horse", "s3cr3t"]);
}

#[test]
fn a_rotated_secret_is_found_in_a_renamed_policy_in_a_key_and_by_the_form_of_the_new_one() {
    let policy = |secret: &str| {
        format!(r#"{{\"Statement\":[{{\"Effect\":\"Allow\",\"Condition\":{{\"Referer\":\"{secret}\"}}}}]}}"#)
    };
    let [old_id, new_id] = ["3f2b8c1e-7a4d-4e9b-b1c6-5d8e2f0a9c47", "91c07d55-0b3e-4a6f-8d21-e47a9b6c3f10"];
    let (old_policy, new_policy) = (policy("Zq7oldHorse41x"), policy(new_id));
    for changes in [
        format!(
            "delete example_app.a {{ policy = \"{old_policy}\" }}\ncreate example_app.b {{ policy = \"{new_policy}\" }}"
        ),
        format!(
            "delete example_app.a {{ run = \"send -p={old_id}\" }}\ncreate example_app.b {{ run = \"log {new_id}\" }}"
        ),
        format!(
            "update example_app.b {{ users = {{ Zq7oldHorse41x = \"admin\" }} -> {{ \"{new_id}\" = \"admin\" }} }}"
        ),
    ] {
        // A bucket reads its policy back, and so keeps the old secret.
        let mirror = if changes.contains("policy") { old_policy.as_str() } else { "" };
        let bucket = format!("update example_bucket.c {{ policy = \"{mirror}\", size = 1 -> 2 }}");
        let plan = format!("variable api_token \"{new_id}\"\n{changes}\n{bucket}");
        let sample = SamplePlan::new("variable \"api_token\" {}\nresource \"example_app\" \"b\" {}", &plan);
        assert_shows(&sample.without_source(), &["sensitive"], &["Horse", old_id, new_id]);
    }
}

#[test]
fn the_word_in_the_place_of_a_secret_is_masked_in_other_texts_too() {
    for line in ["mysql -p#", "export DB_PASSWORD=#", "<auth>#</auth>", "login -a #"] {
        let [old, new] = ["correct-horse", "s3cr3t-Pa55"].map(|word| line.replace('#', word));
        let plan = format!(
            r#"variable db_password "s3cr3t-Pa55"
            update example_app.a {{ script = "ping old\n{old}" -> "ping new\n{new}" }}
            update example_app.kept {{ command = "send correct-horse", size = 1 -> 2 }}"#
        );
        let sample = SamplePlan::new(r#"variable "db_password" {}"#, &plan).without_source();
        assert_shows(&sample, &["ping new", "send "], &["horse", "s3cr3t"]);
    }
}

#[test]
fn a_rotation_hides_no_new_line_of_encoded_text_and_no_part_of_a_new_word() {
    let script = |image: &str, word: &str| BASE64_STANDARD.encode(format!("run {image}\nlogin {word}\n"));
    let sides =
        |[old, new]: [&str; 2]| format!(r#""{}" -> "{}""#, script(old, "Zq7oldHorse41x"), script(new, "s3cr3t-Pa55"));
    let plan = format!(
        r#"variable db_password "s3cr3t-Pa55"
        update example_app.staging {{ data = {} }}
        update example_app.prod {{ data = {}, key = "none" -> "builds/Build2024.zip" }}"#,
        sides(["Build2024", "Build2025"]),
        sides(["first", "Build2024"])
    );
    let sample = SamplePlan::new(r#"variable "db_password" {}"#, &plan).without_source();
    assert_shows(&sample, &["builds/Build2024.zip"], &["Horse", "s3cr3t"]);
    assert!(!sample.analysis().declared.lines.iter().any(|it| it.same(&"run Build2024".into())));
}

#[test]
fn the_whole_old_password_of_a_renamed_object_is_masked_if_its_new_value_is_unknown() {
    let source = r#"
        variable "db_password" {}
        resource "example_db" "db" {}
        resource "example_app" "new" { script = "login ${example_db.db.id} ${var.db_password}" }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        create example_db.db { id = unknown }
        create example_app.new { script = unknown }
        delete example_app.old { script = "login db-1 'xT42kLmQ9/vTnRwYb&HsEc'" }"#;
    for sample in [SamplePlan::new(source, plan), SamplePlan::new(source, plan).without_source()] {
        assert_shows(&sample, &["login db-1"], &["xT42", "vTnRwYb", "HsEc"]);
    }
}

#[test]
fn a_plain_word_that_a_secret_replaces_is_masked_unless_a_new_value_has_it() {
    let source = r#"
        variable "db_password" {}
        resource "terraform_data" "a" { input = ["--auth", var.db_password] }
        resource "example_app" "b" { engine = "postgres 16" }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        update terraform_data.a { input = ["--auth", "letmeinpls"] -> ["--auth", "s3cr3t-Pa55"], output = ["--auth", "letmeinpls"] -> unknown }
        create example_app.b { engine = "postgres 16" }"#;
    assert_shows(&SamplePlan::new(source, plan).without_source(), &["--auth"], &["letmeinpls", "s3cr3t"]);
    let plan = plan.replace("letmeinpls", "postgres");
    assert_shows(&SamplePlan::new(source, &plan).without_source(), &["postgres 16"], &["s3cr3t"]);
}

#[test]
fn the_word_that_a_marked_text_loses_for_a_variable_is_masked_where_nothing_marks_it() {
    let gone = r#"delete example_app.seed { script = "mysql -pcorrect-horse < seed.sql" }"#;
    for (declared, content) in [
        ("", r#"sensitive("db:5432:app:correct-horse") -> sensitive("db:5432:app:s3cr3t-Pa55")"#),
        ("sensitive = true", r#""login -a correct-horse" -> sensitive("login -a s3cr3t-Pa55")"#),
    ] {
        let plan =
            format!("variable db_password \"s3cr3t-Pa55\"\nupdate example_app.a {{ content = {content} }}\n{gone}");
        let sample = SamplePlan::new(&format!("variable \"db_password\" {{ {declared} }}"), &plan).without_source();
        assert_shows(&sample, &["mysql -p", "seed.sql"], &["horse", "s3cr3t"]);
    }
}

#[test]
fn a_password_that_a_marked_text_loses_away_from_the_secret_is_masked_too() {
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        update example_app.a { content = sensitive("login -a Zq7oldHorse41x") -> sensitive("auth --token=s3cr3t-Pa55") }
        delete example_app.seed { script = "mysql -p Zq7oldHorse41x < seed.sql" }"#;
    let sample = SamplePlan::new(r#"variable "db_password" { sensitive = true }"#, plan).without_source();
    assert_shows(&sample, &["mysql -p", "seed.sql"], &["Horse", "s3cr3t"]);
}

#[test]
fn the_old_password_of_a_variable_whose_last_use_is_removed_is_told_by_its_form() {
    let source = r#"
        variable "db_password" {}
        resource "example_app" "a" { script = "start" }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        update example_app.a { script = "ping -a Zq7oldHorse41x\nstart" -> "start" }"#;
    assert_shows(&SamplePlan::new(source, plan), &["ping -a "], &["Horse"]);
    let generated = plan.replace("s3cr3t-Pa55", "h8d2r6ynb5c1js").replace("Zq7oldHorse41x", "k3v9x2mqp7w4zt");
    assert_shows(&SamplePlan::new(source, &generated), &["ping -a "], &["k3v9"]);
    // A provider's password is in no value either, and is no sign of a rotation.
    let with_provider = format!("{source}\nprovider \"example\" {{ password = var.db_password }}");
    assert_shows(&SamplePlan::new(&with_provider, plan), &["Zq7oldHorse41x"], &[]);
}

#[test]
fn a_rotation_hides_no_old_size_flag_or_address_and_shows_no_password_that_resembles_an_edit() {
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        update example_app.a {
          script = "mkdir -p /opt/app\nlogin --password supersecret" -> "mkdir -p /srv/app\nlogin -p s3cr3t-Pa55"
          args = ["--no-auth", "--bind", "127.0.0.1"] -> ["--pass", "s3cr3t-Pa55", "--bind", "0.0.0.0"]
        }
        update example_vm.b {
          size = "Standard_D16s_v3" -> "Standard_D2s_v3"
          copy = "Standard_D16s_v3" -> unknown
          vault = "Contoso-Winter2024" -> "Contoso-kv"
          login = "Database=orders;Pwd=Prod_Xk29fjq7Lm" -> "Database=Prod_Orders24"
        }"#;
    let sample = SamplePlan::new(r#"variable "db_password" {}"#, plan).without_source();
    assert_shows(&sample, &["--no-auth", "127.0.0.1", "Standard_D16s_v3"], &["supersecret", "Winter", "Xk29"]);
}

#[test]
fn another_field_of_a_document_with_a_secret_is_no_secret() {
    let source = r#"
        variable "db_password" {}
        resource "example_app" "a" { settings = jsonencode({ login = var.db_password, size = "db.t3.large" }) }
        resource "example_app" "b" {
          size = jsondecode(example_app.a.settings).size
          loud = upper(jsondecode(example_app.a.settings).login)
        }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        create example_app.a { settings = "{\"login\":\"s3cr3t-Pa55\",\"size\":\"db.t3.large\"}" }
        create example_app.b { size = "db.t3.large", loud = "S3CR3T-PA55" }"#;
    assert_eq!(marked(&SamplePlan::new(source, plan)), ["b.loud"]);
}

#[test]
fn the_hash_that_a_provider_makes_of_a_secret_is_masked() {
    let source = r#"
        variable "db_password" {}
        resource "local_file" "named" { content = var.db_password }
        resource "local_file" "plain" { content = "hello" }"#;
    let plan = r#"
        variable db_password "s3cr3t-Pa55"
        no-op local_file.named { content = "s3cr3t-Pa55", content_md5 = "5f4dcc3b5aa7" }
        no-op local_file.plain { content = "hello", content_md5 = "5d41402abc4b" }
        delete local_sensitive_file.marked { content = sensitive("0ld-pa55word"), id = "7c4a8d09ca37" }"#;
    assert_eq!(marked(&SamplePlan::new(source, plan)), ["marked.content", "marked.id", "named.content_md5"]);
}
