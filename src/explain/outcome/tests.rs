use crate::explain::samples::SamplePlan;
use crate::report::{FindingKind, words};

/// Each failure and side effect in words, with `?` before one that is not certain.
fn told(source: &str, plan: &str) -> Vec<String> {
    let report = SamplePlan::new(source, plan).report();
    let outcomes =
        report.findings.iter().filter(|it| matches!(it.kind, FindingKind::ApplyFailure | FindingKind::SideEffect));
    let text = |finding| {
        let entry = words::finding(&report, finding);
        let lines: Vec<String> = [entry.headline].iter().chain(&entry.details).map(ToString::to_string).collect();
        format!("{}{}", if finding.certain { "" } else { "? " }, lines.join(" "))
    };
    outcomes.map(text).collect()
}

#[track_caller]
fn assert_told(told: &[String], starts: &[&str]) {
    let matches = told.len() == starts.len() && told.iter().zip(starts).all(|(text, start)| text.starts_with(start));
    assert!(matches, "{told:#?}");
}

#[test]
fn a_provider_without_rows_gets_the_general_rule_all_the_way_down() {
    let source = r#"resource "example_queue" "a" {}
        resource "example_queue_rule" "a" {}
        resource "example_queue_filter" "a" {}
        resource "example_queue_rule" "elsewhere" {}
        resource "example_alarm" "a" {}"#;
    let plan = r#"replace example_queue.a { name = "jobs", size = forces(1 -> 2) }
        no-op example_queue_rule.a { name = "first", queue_name = "jobs" }
        no-op example_queue_filter.a { rule = "first" }
        no-op example_queue_rule.elsewhere { name = "other", queue_name = "mail" }
        no-op example_alarm.a { description = "jobs" }"#;
    let told = told(source, plan);
    assert_told(
        &told,
        &["? example_queue_rule.a is expected to be deleted with example_queue.a", "? example_queue_filter.a is"],
    );
    assert!(told[0].contains("the delete of the parent is refused"), "{told:?}");
}

#[test]
fn a_second_rule_for_the_same_traffic_is_refused_in_either_spelling() {
    let source = r#"resource "aws_security_group_rule" "old" {}
        resource "aws_vpc_security_group_ingress_rule" "new" {}"#;
    let plan = |port| {
        format!(
            r#"no-op aws_security_group_rule.old {{ security_group_id = "sg-1", type = "ingress", protocol = "tcp", from_port = 22, to_port = 22, cidr_blocks = ["10.0.0.0/8"] }}
        create aws_vpc_security_group_ingress_rule.new {{ security_group_id = "sg-1", ip_protocol = "tcp", from_port = 22, to_port = {port}, cidr_ipv4 = "10.0.0.0/8" }}"#
        )
    };
    assert!(told(source, &plan(22))[0].contains(r#""tcp/22 from 10.0.0.0/8" is taken by aws_security_group_rule.old"#));
    assert_told(&told(source, &plan(23)), &[]);
}

#[test]
fn a_second_list_for_one_holder_takes_what_the_first_gave() {
    let lists = |type_name: &str, holder: &str, list: &str| {
        let source = format!("resource {type_name:?} \"a\" {{}}\nresource {type_name:?} \"b\" {{}}");
        let plan = format!(
            "no-op {type_name}.a {{ {holder}, {list} = [\"CONNECT\"] }}\ncreate {type_name}.b {{ {holder}, {list} = [\"CREATE\"] }}"
        );
        told(&source, &plan).concat()
    };
    assert!(
        lists("postgresql_grant", r#"role = "r", database = "d""#, "privileges").starts_with("postgresql_grant.a ")
    );
    assert!(!lists("vault_identity_entity_policies", r#"entity_id = "e", exclusive = true"#, "policies").is_empty());
    assert_eq!(lists("vault_identity_entity_policies", r#"entity_id = "e", exclusive = false"#, "policies"), "");
}

const ROLE: &str = r#"resource "aws_iam_role" "a" {}
    resource "aws_iam_role_policy" "a" { role = aws_iam_role.a.name }"#;

#[test]
fn a_child_of_a_renamed_parent_is_not_offered_a_replacement() {
    let plan = |name| {
        format!(
            r#"replace aws_iam_role.a {{ id = "web" -> unknown, name = {name}, path = forces("/" -> "/a/") }}
            no-op aws_iam_role_policy.a {{ name = "logs", role = "web" }}"#
        )
    };
    assert!(told(ROLE, &plan(r#""web""#))[0].ends_with("To make it again in this apply, plan with:"));
    assert!(told(ROLE, &plan(r#""web" -> "api""#))[0].contains("which is destroyed"));
}

#[test]
fn a_parent_in_another_region_takes_nothing_along() {
    let source = r#"resource "aws_ecr_repository" "a" {}
        resource "aws_ecr_lifecycle_policy" "a" {}"#;
    let plan = |region| {
        format!(
            r#"delete aws_ecr_repository.b {{ name = "app", region = "eu-west-1" }}
            no-op aws_ecr_lifecycle_policy.a {{ repository = "app", region = "{region}" }}"#
        )
    };
    assert_told(&told(source, &plan("eu-west-1")), &["aws_ecr_lifecycle_policy.a is deleted"]);
    assert_told(&told(source, &plan("us-east-1")), &[]);
}

#[test]
fn a_destroy_that_is_refused_or_skipped_takes_nothing_along() {
    let source = r#"resource "aws_dynamodb_table_item" "a" {}
        resource "aws_cloudwatch_log_stream" "a" {}"#;
    let plan = r#"delete aws_dynamodb_table.a { name = "orders", deletion_protection_enabled = true }
        no-op aws_dynamodb_table_item.a { table_name = "orders" }
        delete aws_cloudwatch_log_group.a { name = "audit", skip_destroy = true }
        no-op aws_cloudwatch_log_stream.a { name = "a", log_group_name = "audit" }"#;
    assert_told(
        &told(source, plan),
        &["The destroy of aws_dynamodb_table.a will fail: the existing object is protected"],
    );
}

#[test]
fn a_range_clashes_with_one_that_it_overlaps_in_the_same_network() {
    let source = r#"resource "aws_subnet" "old" {}
        resource "aws_subnet" "inside" {}
        resource "aws_subnet" "beside" {}
        resource "aws_subnet" "elsewhere" {}"#;
    let plan = r#"no-op aws_subnet.old { cidr_block = "10.0.0.0/23", vpc_id = "vpc-1" }
        create aws_subnet.inside { cidr_block = "10.0.1.0/24", vpc_id = "vpc-1" }
        create aws_subnet.beside { cidr_block = "10.0.2.0/24", vpc_id = "vpc-1" }
        create aws_subnet.elsewhere { cidr_block = "10.0.0.0/23", vpc_id = "vpc-2" }"#;
    assert_told(
        &told(source, plan),
        &[r#"aws_subnet.inside will fail: its cidr_block "10.0.1.0/24" overlaps that of aws_subnet.old"#],
    );
}

#[test]
fn a_failure_names_what_is_destroyed_and_not_made_again() {
    let source = r#"resource "aws_iam_role" "kept" {}
        resource "aws_iam_role" "a" {}
        resource "aws_iam_role_policy" "a" { role = aws_iam_role.a.id }"#;
    let plan = r#"no-op aws_iam_role.kept { name = "api" }
        replace aws_iam_role.a { id = "web" -> unknown, name = forces("web" -> "api") }
        replace aws_iam_role_policy.a { name = "logs", role = forces("web" -> unknown) }"#;
    let told = told(source, plan);
    assert_told(&told, &["aws_iam_role.a will fail"]);
    assert!(told[0].contains("not made again: aws_iam_role.a, aws_iam_role_policy.a."), "{told:?}");
}

#[test]
fn a_swap_of_attachment_types_races() {
    let source = r#"resource "aws_iam_role_policy_attachment" "new" {}"#;
    let plan = r#"delete aws_iam_policy_attachment.old { roles = ["web"], policy_arn = "arn:aws:iam::aws:policy/A" }
        create aws_iam_role_policy_attachment.new { role = "web", policy_arn = "arn:aws:iam::aws:policy/A" }"#;
    assert_told(&told(source, plan), &["? aws_iam_role_policy_attachment.new may be deleted as soon as it is made"]);
}

#[test]
fn a_new_binding_removes_the_members_of_its_role_that_it_does_not_list() {
    let source = r#"resource "google_storage_bucket_iam_binding" "a" {}
        resource "google_storage_bucket_iam_member" "same_role" {}
        resource "google_storage_bucket_iam_member" "other_role" {}"#;
    let plan = r#"create google_storage_bucket_iam_binding.a { bucket = "logs", role = "roles/a", members = ["user:x"] }
        no-op google_storage_bucket_iam_member.same_role { bucket = "b/logs", role = "roles/a", member = "user:y" }
        no-op google_storage_bucket_iam_member.other_role { bucket = "b/logs", role = "roles/b", member = "user:y" }"#;
    assert_told(
        &told(source, plan),
        &["google_storage_bucket_iam_member.same_role is deleted by google_storage_bucket_iam_binding.a"],
    );
}

#[test]
fn an_update_of_a_child_that_went_with_its_parent_is_expected_to_fail() {
    let source = r#"resource "vault_identity_entity" "a" {}
        resource "vault_identity_entity_alias" "a" { canonical_id = vault_identity_entity.a.id }"#;
    let plan = r#"replace vault_identity_entity.a { id = "e1" -> unknown, name = "ops" }
        update vault_identity_entity_alias.a { id = "a1", canonical_id = "e1" -> unknown }"#;
    assert_told(&told(source, plan), &["? vault_identity_entity_alias.a is expected to fail: it is deleted with"]);
}

#[test]
fn a_clash_does_not_give_a_sensitive_name_away() {
    let source = r#"resource "kubernetes_secret_v1" "a" {}
        resource "kubernetes_secret_v1" "b" {}"#;
    let (open, hidden) = (r#"[{ name = "merger" }]"#, r#"sensitive([{ name = "merger" }])"#);
    for (old, new) in [(open, hidden), (hidden, open)] {
        let plan = format!(
            "no-op kubernetes_secret_v1.a {{ metadata = {old} }}\ncreate kubernetes_secret_v1.b {{ metadata = {new} }}"
        );
        assert_told(
            &told(source, &plan),
            &["kubernetes_secret_v1.b will fail: its metadata.name is taken by another object"],
        );
    }
}

#[test]
fn a_namesake_in_another_location_namespace_or_bus_is_left_alone() {
    let source = r#"resource "google_cloud_run_v2_service_iam_member" "a" {}
        resource "vault_policy" "a" {}
        resource "aws_cloudwatch_event_target" "a" {}"#;
    let plan = r#"delete google_cloud_run_v2_service.a { name = "api", location = "europe-west1" }
        no-op google_cloud_run_v2_service_iam_member.a { name = "api", location = "us-central1" }
        delete vault_policy.root { id = "admin", name = "admin" }
        no-op vault_policy.a { id = "admin", name = "admin", namespace = "team" }
        delete aws_cloudwatch_event_rule.a { name = "nightly", event_bus_name = "default" }
        no-op aws_cloudwatch_event_target.a { rule = "nightly", event_bus_name = "orders" }"#;
    assert_told(&told(source, plan), &[]);
}

#[test]
fn a_namespace_takes_the_objects_of_another_provider_and_stored_data_along() {
    let source = r#"resource "kubernetes_namespace_v1" "a" {}
        resource "helm_release" "a" {}
        resource "kubernetes_persistent_volume_claim_v1" "a" {}"#;
    let plan = r#"replace kubernetes_namespace_v1.a { id = "shop" -> unknown, metadata = [{ name = "shop" }] }
        no-op helm_release.a provider_name=example/helm { name = "cache", namespace = "shop" }
        no-op kubernetes_persistent_volume_claim_v1.a { metadata = [{ name = "data", namespace = "shop" }] }"#;
    let told = told(source, plan);
    assert_told(
        &told,
        &["kubernetes_persistent_volume_claim_v1.a is deleted", "? helm_release.a is expected to be deleted"],
    );
    assert!(told[0].contains("any data in it is deleted"), "{told:?}");
}

#[test]
fn no_remedy_is_offered_that_would_be_refused() {
    let source = "resource \"vault_mount\" \"a\" {}\nresource \"vault_transit_secret_backend_key\" \"a\" { backend = vault_mount.a.path }";
    let plan = r#"replace vault_mount.a { path = "transit" }
        no-op vault_transit_secret_backend_key.a { name = "k", backend = "transit", deletion_allowed = false }"#;
    assert!(told(source, plan)[0].ends_with("The next apply makes it again, but what it held stays lost."));
    let plan = r#"delete aws_secretsmanager_secret.old { name = "a", recovery_window_in_days = 30 }
        create aws_secretsmanager_secret.new { name = "a" }"#;
    assert!(told(r#"resource "aws_secretsmanager_secret" "new" {}"#, plan)[0].ends_with("give it another name."));
}
