//! Reads the flags, ACLs and members that make a database, a bucket or a function public.

use std::sync::LazyLock;

use wildmatch::WildMatch;

use super::rule::{Door, RuleSource, TrafficRule, members, part, readable};
use crate::base::value::{Encoding, Hole, Value};

#[derive(Clone, Copy, PartialEq)]
enum FlagKind {
    Public,
    /// A new object has that value by default.
    PublicByDefault,
    /// Any other value forbids public access, whatever else allows it.
    Safeguard,
}
use FlagKind::*;

const ANYONE_IN_GOOGLE: &str = "allUsers allAuthenticatedUsers";
const ANYONE_IN_S3: &str =
    "http://acs.amazonaws.com/groups/global/AllUsers http://acs.amazonaws.com/groups/global/AuthenticatedUsers";
const BLOCKS: &str = "block_public_acls block_public_policy ignore_public_acls restrict_public_buckets";

/// The types, the arguments, and the values with which they are open. An argument may lead into blocks.
#[rustfmt::skip]
const TABLE: &[(&str, &str, &str, FlagKind)] = &[
    ("*", "publicly_accessible", "true", Public),
    ("aws_s3_bucket aws_s3_bucket_acl aws_s3_object", "acl", "public-read public-read-write authenticated-read", Public),
    ("aws_s3_bucket_acl", "access_control_policy.grant.grantee.uri", ANYONE_IN_S3, Public),
    ("aws_s3_bucket_public_access_block aws_s3_account_public_access_block", BLOCKS, "false", Safeguard),
    ("aws_lambda_function_url", "authorization_type", "NONE", Public),
    ("aws_ami_launch_permission", "group", "all", Public),
    ("aws_db_snapshot aws_db_cluster_snapshot", "shared_accounts", "all", Public),
    ("google_*_iam_member google_*_iam_binding", "member members", ANYONE_IN_GOOGLE, Public),
    ("google_storage_*_access_control", "entity", ANYONE_IN_GOOGLE, Public),
    ("google_storage_*_acl", "predefined_acl default_acl", "publicRead publicReadWrite authenticatedRead publicread publicreadwrite", Public),
    ("google_storage_*_acl", "role_entity", "READER:allUsers WRITER:allUsers READER:allAuthenticatedUsers WRITER:allAuthenticatedUsers", Public),
    ("google_bigquery_dataset", "access.special_group access.iam_member", ANYONE_IN_GOOGLE, Public),
    ("google_cloud_run_v2_service", "invoker_iam_disabled", "true", Public),
    ("google_cloud_run_v2_service", "ingress", "INGRESS_TRAFFIC_ALL", PublicByDefault),
    ("google_storage_bucket", "public_access_prevention", "inherited", PublicByDefault),
    ("azurerm_storage_container", "container_access_type", "blob container", Public),
    ("azurerm_storage_account", "allow_nested_items_to_be_public", "true", PublicByDefault),
    ("azurerm_*", "public_network_access_enabled", "true", PublicByDefault),
];

/// The arguments of the rows for this type that `object` has. Most objects have none, so that is asked first.
fn rows<'a>(
    type_name: &'a str,
    object: &'a Value,
) -> impl Iterator<Item = (&'static str, &'static str, FlagKind)> + use<'a> {
    static ROWS: LazyLock<Vec<(&str, Vec<WildMatch>, &str, FlagKind)>> = LazyLock::new(|| {
        let of_row = |&(types, arguments, open, kind): &(&str, &'static str, &'static str, FlagKind)| {
            let types: Vec<_> = types.split_whitespace().map(WildMatch::new).collect();
            arguments.split_whitespace().map(move |argument| (argument, types.clone(), open, kind))
        };
        TABLE.iter().flat_map(of_row).collect()
    });
    let has = move |argument: &str| object.get(argument.split_once('.').map_or(argument, |(first, _)| first)).is_some();
    let rows =
        ROWS.iter().filter(move |(argument, types, ..)| has(argument) && types.iter().any(|it| it.matches(type_name)));
    rows.map(|(argument, _, open, kind)| (*argument, *open, *kind))
}

pub(super) fn applies_to(type_name: &str, values: &Value) -> bool {
    policy_argument(type_name).is_some() || rows(type_name, values).next().is_some()
}

pub(super) fn rules(type_name: &str, object: &Value) -> Vec<TrafficRule> {
    let mut rules = Vec::new();
    for (argument, open, kind) in rows(type_name, object) {
        let below = |values: Vec<_>, name| values.into_iter().flat_map(|value| members(part(value, name))).collect();
        for value in argument.split('.').fold(vec![object], below) {
            let text = readable(value);
            let is_open = text.as_ref().is_some_and(|text| open.split_whitespace().any(|one| one == text));
            let allow = |door| TrafficRule::allow(argument, door, RuleSource::anywhere());
            match (kind, text) {
                (Safeguard, text) => {
                    rules.push(allow(Door::Safeguard(argument)));
                    if text.is_some() && !is_open {
                        rules.push(TrafficRule { denies: true, ..allow(Door::Safeguard(argument)) });
                    }
                }
                // A member that is not known yet is the new account of some service.
                (_, None) if open == ANYONE_IN_GOOGLE && value.has_hole() => {}
                (_, None) => rules.push(TrafficRule {
                    source: RuleSource::read(value),
                    ..allow(Door::Public(argument, Default::default()))
                }),
                (Public, Some(text)) if is_open => {
                    // Anyone may have one role already, and now get another.
                    let scope = readable(object.field("role")).filter(|role| !role.is_empty());
                    rules.push(TrafficRule { scope, ..allow(Door::Public(argument, text)) });
                }
                (PublicByDefault, Some(text)) if is_open => rules.push(allow(Door::Reopened(argument, text))),
                _ => {}
            }
        }
    }
    if let Some(argument) = policy_argument(type_name) {
        let allow = |action| TrafficRule::allow(argument, Door::Public(argument, action), RuleSource::anywhere());
        rules.extend(allowed_to_anyone(object, argument).into_iter().filter_map(|action| readable(&action)).map(allow));
    }
    rules
}

fn policy_argument(type_name: &str) -> Option<&'static str> {
    match type_name {
        "aws_s3_bucket_policy" => Some("policy"),
        "aws_lambda_permission" => Some("action"),
        _ if type_name.starts_with("google_") && type_name.ends_with("_iam_policy") => Some("policy_data"),
        _ => None,
    }
}

/// The actions or roles that anyone has without a condition. A policy that cannot be read is a question of access.
fn allowed_to_anyone(object: &Value, argument: &str) -> Vec<Value> {
    let is_any_of = |value: &Value, texts: &str| {
        members(value).into_iter().filter_map(readable).any(|text| texts.split_whitespace().any(|one| one == text))
    };
    let value = object.field(argument);
    if argument == "action" {
        let has_condition =
            ["source_arn", "source_account", "principal_org_id"].iter().any(|it| !object.field(it).is_empty());
        return if is_any_of(object.field("principal"), "*") && !has_condition {
            vec![value.clone()]
        } else {
            Vec::new()
        };
    }
    let policy = match value.as_hole() {
        Some(Hole::Encoded(Encoding::Json, policy)) => policy.clone(),
        _ => readable(value).and_then(|text| Value::from_json(&text)).unwrap_or_default(),
    };
    let is_public = |statement: &&Value| {
        let principal = statement.field("Principal");
        is_any_of(statement.field("Effect"), "Allow")
            && (is_any_of(principal, "*") || is_any_of(principal.field("AWS"), "*"))
            && statement.field("Condition").is_empty()
    };
    let actions =
        members(policy.field("Statement")).into_iter().filter(is_public).flat_map(|it| members(it.field("Action")));
    let bindings =
        members(policy.field("bindings")).into_iter().filter(|it| is_any_of(it.field("members"), ANYONE_IN_GOOGLE));
    actions.chain(bindings.map(|binding| binding.field("role"))).cloned().collect()
}
