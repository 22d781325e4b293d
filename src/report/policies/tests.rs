use crate::explain::samples::SamplePlan;
use crate::report::{FindingKind, Observation, words};

/// `DOC(Allow s3:* on b; Deny iam:* on *)` stands for the JSON of those statements.
fn with_documents(plan: &str) -> String {
    let document = |found: &regex::Captures| {
        let statement = |text: &str| {
            let [effect, actions, "on", resource] = text.split(' ').collect::<Vec<_>>()[..] else { panic!("{text}") };
            serde_json::json!({ "Effect": effect, "Action": actions.split(',').collect::<Vec<_>>(), "Resource": resource })
        };
        format!(
            "{:?}",
            serde_json::json!({ "Statement": Vec::from_iter(found[1].split("; ").map(statement)) }).to_string()
        )
    };
    regex::Regex::new(r"DOC\((.*?)\)").unwrap().replace_all(plan, document).into()
}

/// Each finding that trips the gate, with its details. `?` marks one that could not be checked.
fn tripping(sample: &SamplePlan) -> Vec<String> {
    let report = sample.report();
    let all = report
        .findings
        .iter()
        .filter(|it| it.may_be(FindingKind::Grant) && matches!(it.observation, Observation::Policy(_)));
    let text = |finding: &crate::report::Finding| {
        let said = words::finding(&report, finding);
        let lines: Vec<String> = [said.headline].iter().chain(&said.details).map(ToString::to_string).collect();
        format!("{}{}", if finding.kind == FindingKind::Grant { "" } else { "? " }, lines.join(" | "))
    };
    all.map(text).collect()
}

#[track_caller]
fn says(plan: &str, expected: &[&str]) {
    let said = tripping(&SamplePlan::new("", &with_documents(plan)).without_source());
    assert!(
        said.len() == expected.len() && said.iter().zip(expected).all(|(said, part)| said.contains(part)),
        "{said:#?}"
    );
}

#[test]
fn a_statement_moves_only_within_one_holder() {
    let moved = |role: &str| {
        format!(
            r#"delete aws_iam_role_policy.a {{ role = "admin", name = "a", policy = DOC(Allow * on *) }}
               create aws_iam_role_policy.b {{ role = "{role}", name = "b", policy = DOC(Allow * on *) }}"#
        )
    };
    says(&moved("admin"), &[]);
    says(&moved("intern"), &["Role intern may now * on * (aws_iam_role_policy.b)"]);
}

#[test]
fn a_selector_adds_to_the_namespaces_that_may_log_in() {
    let role = |bounds| format!(r#"update vault_kubernetes_auth_backend_role.a {{ role_name = "a", {bounds} }}"#);
    let selector =
        r#"bound_service_account_namespaces = ["dev"], bound_service_account_namespace_selector = null -> "all""#;
    says(&role(selector), &["all now has login"]);
    says(&role(r#"bound_service_account_namespaces = ["dev", "prod"] -> ["dev"]"#), &[]);
}

#[test]
fn a_destroy_or_a_move_may_leave_a_restriction_behind() {
    let block = |action, name| {
        format!(r#"{action} aws_s3_bucket_public_access_block.{name} {{ bucket = "a", block_public_acls = true }}"#)
    };
    says(&[block("delete", "old"), block("no-op", "twin")].join("\n"), &["block_public_acls"]);
    let policy =
        r#"delete aws_vpc_endpoint_policy.a { vpc_endpoint_id = "vpce-1", policy = DOC(Allow s3:GetObject on b) }"#;
    says(policy, &["brings back the default policy"]);
    says(&format!("{policy}\ndelete aws_vpc_endpoint.a {{ id = \"vpce-1\" }}"), &[]);
    says(r#"update aws_organizations_account.a { parent_id = "ou-1" -> "ou-2" }"#, &["? "]);
}

#[test]
fn only_what_no_other_policy_gave_is_a_gain() {
    says(
        r#"no-op aws_iam_role_policy.a { role = "ci", name = "a", policy = DOC(Allow s3:Get* on *) }
           no-op aws_iam_policy.p { arn = "arn:p", name = "p", policy = DOC(Allow s3:GetObject,s3:PutObject on b) }
           create aws_iam_role_policy_attachment.p { role = "ci", policy_arn = "arn:p" }"#,
        &["Role ci may now s3:PutObject on b, through the policy p"],
    );
}

#[test]
fn a_deny_that_is_detached_is_a_gain_though_the_role_still_mirrors_it() {
    let detached = |role: &str| {
        format!(
            r#"{role} aws_iam_role.ci {{ name = "ci", managed_policy_arns = ["arn:p"] }}
               no-op aws_iam_policy.p {{ arn = "arn:p", name = "p", policy = DOC(Deny iam:* on *) }}
               delete aws_iam_role_policy_attachment.p {{ role = "ci", policy_arn = "arn:p" }}"#
        )
    };
    says(&detached("no-op"), &["Role ci is no longer denied iam:* on *, as the policy p no longer applies"]);
    says(&detached("delete"), &[]);
    says(r#"delete aws_iam_role_policy_attachment.p { role = "ci", policy_arn = "arn:p" }"#, &["? Cannot tell"]);
    says(r#"forget aws_iam_role_policy_attachment.p { role = "ci", policy_arn = "arn:p" }"#, &[]);
}

#[test]
fn what_a_new_resource_overwrites_is_lost() {
    says(
        r#"no-op aws_iam_role.ci { name = "ci", inline_policy = [{ name = "guard", policy = DOC(Deny iam:* on *) }] }
           create aws_iam_role_policies_exclusive.ci { role_name = "ci", policy_names = ["other"] }"#,
        &["Role ci is no longer denied iam:*"],
    );
    says(
        r#"no-op aws_s3_bucket.b { bucket = "b", policy = DOC(Deny s3:* on b) }
           create aws_s3_bucket_policy.b { bucket = "b", policy = DOC(Deny s3:Put* on b) }"#,
        &["Bucket b no longer denies s3:* on b"],
    );
}

#[test]
fn a_boundary_may_only_narrow() {
    let bounded = |change: &str| {
        format!(
            r#"no-op aws_iam_policy.wide {{ arn = "arn:wide", policy = DOC(Allow s3:* on *) }}
               no-op aws_iam_policy.narrow {{ arn = "arn:narrow", policy = DOC(Allow s3:Get* on *) }}
               update aws_iam_role.ci {{ name = "ci", permissions_boundary = {change} }}"#
        )
    };
    says(&bounded(r#"null -> "arn:wide""#), &[]);
    says(&bounded(r#""arn:wide" -> "arn:narrow""#), &[]);
    says(&bounded(r#""arn:narrow" -> "arn:wide""#), &["Role ci loses the permissions boundary narrow for wide"]);
}

#[test]
fn a_grant_block_of_a_bucket_gives_its_permissions() {
    let bucket = |old, new| {
        let grant = |permissions| format!(r#"[{{ id = "partner", uri = "", permissions = ["{permissions}"] }}]"#);
        format!(r#"update aws_s3_bucket.b {{ id = "b", bucket = "b", grant = {} -> {} }}"#, grant(old), grant(new))
    };
    says(&bucket("READ", "WRITE"), &["partner now has WRITE"]);
    says(&bucket("FULL_CONTROL", "READ"), &[]);
}

#[test]
fn a_restriction_that_the_apply_deletes_on_the_side_is_lost() {
    let with_bucket = |effect| {
        format!(
            r#"replace aws_s3_bucket.b {{ id = "b" -> unknown, bucket = "b", object_lock_enabled = forces(false -> true) }}
               no-op aws_s3_bucket_policy.b {{ id = "b", bucket = "b", policy = DOC({effect} s3:DeleteObject on *) }}"#
        )
    };
    says(&with_bucket("Deny"), &["s3:DeleteObject"]);
    says(&with_bucket("Allow"), &[]);
    says(
        r#"delete aws_efs_file_system_policy.a { file_system_id = "fs-1", policy = DOC(Allow elasticfilesystem:ClientMount on *) }"#,
        &["brings back the default policy"],
    );
}

#[test]
fn the_worst_comes_first_and_is_never_cut() {
    says(
        r#"create aws_iam_role_policy.a { role = "a", policy = DOC(Allow a:1 on b) }
           create aws_iam_role_policy.b { role = "b", policy = DOC(Allow a:1,a:2,iam:AttachRolePolicy,iam:PassRole,iam:PutRolePolicy,s3:*,z:* on b) }
           update aws_s3_bucket_acl.c { bucket = "c", acl = "private" -> "public-read" }"#,
        &[
            "public-read to anyone",
            "s3:*, z:*, iam:AttachRolePolicy, iam:PassRole, iam:PutRolePolicy and 2 more",
            "Role a",
        ],
    );
}

#[test]
fn a_condition_that_goes_or_widens_is_named() {
    let trust = |condition| {
        format!(
            "{:?}",
            format!(
                r#"{{"Statement":[{{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{{"AWS":"1"}},"Condition":{condition}}}]}}"#
            )
        )
    };
    let edited = |old, new| {
        format!(r#"update aws_iam_role.ci {{ name = "ci", assume_role_policy = {} -> {} }}"#, trust(old), trust(new))
    };
    let (mfa, one, two) = (
        r#"{"Bool":{"aws:MultiFactorAuthPresent":"true"}}"#,
        r#"{"StringLike":{"sub":"a"}}"#,
        r#"{"StringLike":{"sub":["a","b"]}}"#,
    );
    says(
        &edited(mfa, "{}"),
        &["Role ci can be assumed without MFA (aws_iam_role.ci) | Its trust policy no longer requires MFA"],
    );
    says(&edited(one, two), &["Role ci can now be assumed by 1 where StringLike.sub is b ("]);
    says(&edited(two, one), &[]);
    let (exact, pattern) = (r#"{"StringEquals":{"sub":"a*"}}"#, r#"{"StringLike":{"sub":"a*"}}"#);
    says(&edited(exact, pattern), &["no longer requires StringEquals.sub a*, but StringLike.sub a*"]);
}

#[test]
fn bindings_are_compared_across_their_types_and_by_rank() {
    says(
        r#"delete google_project_iam_binding.a { project = "p", role = "roles/editor", members = ["user:a", "user:b"], etag = "1" }
           create google_project_iam_member.a { project = "p", role = "roles/viewer", member = "user:a" }
           create google_project_iam_member.b { project = "q", role = "roles/viewer", member = "user:b" }"#,
        &["user:b now has roles/viewer on project q"],
    );
    says(r#"update github_team_repository.a { team_id = "1", repository = "r", permission = "admin" -> "push" }"#, &[]);
    says(
        r#"update github_team_repository.a { team_id = "1", repository = "r", permission = "pull" -> "push" }"#,
        &["push on repository r"],
    );
    says(
        r#"update postgresql_grant.a { role = "app", privileges = ["SELECT"], objects = ["t"] -> [] }"#,
        &["no longer requires objects t"],
    );
    says(
        r#"update postgresql_role.a { name = "app", superuser = false -> true, roles = ["a"] -> [] }"#,
        &["app now has superuser"],
    );
}

#[test]
fn a_vault_path_that_goes_uncovers_the_wider_one() {
    let rule = |path, capability| format!(r#"path \"{path}\" {{ capabilities = [\"{capability}\"] }}\n"#);
    let (wide, narrow) = (rule("kv/*", "update"), rule("kv/root", "read"));
    let edited =
        |old: &str, new: &str| format!(r#"update vault_policy.a {{ name = "app", policy = "{old}" -> "{new}" }}"#);
    says(&edited(&(wide.clone() + &narrow), &wide), &["Vault policy app now allows update on kv/root"]);
    says(&edited(&(wide.clone() + &narrow), &narrow), &[]);
    says(&edited(&wide, "not a policy"), &["? Cannot tell"]);
}

#[test]
fn any_other_type_is_judged_by_its_words() {
    says(
        r#"create snowflake_grant_ownership.a { role = "x" }"#,
        &["? Cannot tell whether snowflake_grant_ownership.a"],
    );
    says(r#"update snowflake_grant_ownership.a { role = "x", comment = "a" -> "b" }"#, &[]);
    says(r#"delete snowflake_grant_ownership.a { role = "x" }"#, &[]);
    says(r#"delete example_deny_rule.a { role = "x" }"#, &["? Cannot tell"]);
    says(r#"update example_database.a { admins = ["a"] -> ["a", "b"] }"#, &["gains admins b"]);
    says(r#"update example_database.a { admins = ["a", "b"] -> ["a"], size = 1 -> 2 }"#, &[]);
    says(r#"create aws_s3_object.a { acl = "public-read" }"#, &["? Cannot tell"]);
    says(r#"update aws_s3_object.a { acl = "public-read" -> "private" }"#, &[]);
    says(r#"create aws_lambda_function.a { role = "x" }"#, &[]);
    says(r#"update aws_lambda_function.a { role = "x" -> "y" }"#, &["? Cannot tell"]);
    says(r#"update aws_ecr_lifecycle_policy.a { repository = "r", policy = "{\"rules\":[1]}" -> unknown }"#, &[]);
}

fn following_a_bucket(other_policy: &str) -> SamplePlan {
    let source = r#"
        resource "aws_s3_bucket" "b" { bucket = "new" }
        resource "aws_iam_role_policy" "p" {
          role   = "ci"
          name   = "p"
          policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["s3:*"], Resource = "${aws_s3_bucket.b.arn}/*" }] })
        }"#;
    let plan = format!(
        r#"replace aws_s3_bucket.b {{ bucket = forces("prod" -> "new"), arn = "arn:aws:s3:::prod" -> unknown }}
           update aws_iam_role_policy.p {{ role = "ci", name = "p", policy = DOC(Allow s3:* on arn:aws:s3:::prod/*) -> unknown }}
           no-op aws_iam_role_policy.other {{ role = "ci", name = "other", policy = DOC({other_policy}) }}"#
    );
    SamplePlan::new(source, &with_documents(&plan))
}

#[test]
fn a_policy_follows_a_replaced_object_unless_a_deny_stays_behind() {
    let report = following_a_bucket("Deny s3:DeleteBucket on *").report();
    assert!(
        matches!(&report.policies[..], [only] if only.only_follows_replacement && !only.may_grant),
        "{:?}",
        report.policies
    );
    assert_eq!(tripping(&following_a_bucket("Deny s3:DeleteObject on arn:aws:s3:::prod*")).len(), 1);
}

#[test]
fn a_name_is_another_holder_in_another_configuration_of_the_provider() {
    let source = r#"
        provider "aws" {}
        provider "aws" { alias = "prod" }
        resource "aws_iam_role_policy" "dev" {}
        resource "aws_iam_role_policy" "prod" { provider = aws.prod }"#;
    let plan = r#"no-op aws_iam_role_policy.dev { role = "ci", name = "a", policy = DOC(Allow * on *) }
                  create aws_iam_role_policy.prod { role = "ci", name = "b", policy = DOC(Allow * on *) }"#;
    assert_eq!(tripping(&SamplePlan::new(source, &with_documents(plan)).without_source()).len(), 1);
}

#[test]
fn a_renamed_bucket_keeps_its_policy() {
    let renamed = |policy: &str| {
        format!(
            r#"replace aws_s3_bucket.b {{ bucket = forces("old" -> "new") }}
               replace aws_s3_bucket_policy.b {{ bucket = forces("old" -> "new"), policy = DOC(Deny s3:* on *) -> {policy} }}"#
        )
    };
    says(&renamed("DOC(Deny s3:* on *)"), &[]);
    says(&renamed("DOC(Deny s3:Put* on *)"), &["no longer denies s3:* on *"]);
}

#[test]
fn a_narrower_pattern_or_range_in_a_condition_is_no_grant() {
    let policy = |(operator, value): (&str, &str)| {
        let statement =
            serde_json::json!({ "Effect": "Allow", "Action": "s3:*", "Condition": { operator: { "key": value } } });
        format!("{:?}", serde_json::json!({ "Statement": [statement] }).to_string())
    };
    for (wide, narrow) in [
        (("StringLike", "repo:a/b:*"), ("StringLike", "repo:a/b:ref:*")),
        (("StringLike", "repo:a/b:*"), ("StringEquals", "repo:a/b:ref:main")),
        (("IpAddress", "10.0.0.0/8"), ("IpAddress", "10.1.0.0/16")),
        (("NotIpAddress", "10.1.0.0/16"), ("NotIpAddress", "10.0.0.0/8")),
    ] {
        let edit = |old, new| {
            format!(
                r#"update aws_iam_role_policy.a {{ role = "r", name = "a", policy = {} -> {} }}"#,
                policy(old),
                policy(new)
            )
        };
        says(&edit(wide, narrow), &[]);
        says(&edit(narrow, wide), &["Role r may now s3:*"]);
    }
}
