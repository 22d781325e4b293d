//! Reads the flags, ACLs and members that make a database, a bucket or a function public.

use std::sync::LazyLock;

use foldhash::HashMap;
use wildmatch::WildMatch;

use super::rule::{Door, RuleSource, TrafficRule, members, part, readable};
use crate::base::address::Str;
use crate::base::providers::memberships::google_object;
use crate::base::value::Value;

#[derive(Clone, Copy, PartialEq)]
enum FlagKind {
    Public,
    /// A new object has that value by default.
    PublicByDefault,
    /// Any other value forbids public access, whatever else allows it.
    Safeguard,
    /// It lists the ranges that are let in.
    Ranges,
}
use FlagKind::*;

pub(super) const ANYONE_IN_GOOGLE: &str = "allUsers allAuthenticatedUsers";
const ANYONE_IN_S3: &str =
    "http://acs.amazonaws.com/groups/global/AllUsers http://acs.amazonaws.com/groups/global/AuthenticatedUsers";
const BLOCKS: &str = "block_public_acls block_public_policy ignore_public_acls restrict_public_buckets";

/// The types, the arguments, and the values with which they are open. An argument may lead into blocks.
#[rustfmt::skip]
const TABLE: &[(&str, &str, &str, FlagKind)] = &[
    ("*", "publicly_accessible", "true", Public),
    ("aws_s3_bucket aws_s3_bucket_acl aws_s3_object", "acl", "public-read public-read-write authenticated-read", Public),
    ("aws_s3_bucket", "grant.uri", ANYONE_IN_S3, Public),
    ("aws_s3_bucket_acl", "access_control_policy.grant.grantee.uri", ANYONE_IN_S3, Public),
    ("aws_s3_bucket_public_access_block aws_s3_account_public_access_block", BLOCKS, "false", Safeguard),
    ("aws_lambda_function_url", "authorization_type", "NONE", Public),
    ("aws_lb aws_elb", "internal", "false", PublicByDefault),
    ("aws_api_gateway_method", "authorization", "NONE", PublicByDefault),
    ("aws_apigatewayv2_route", "authorization_type", "NONE", PublicByDefault),
    ("aws_api_gateway_rest_api", "endpoint_configuration.types", "EDGE REGIONAL", PublicByDefault),
    ("aws_ami_launch_permission", "group", "all", Public),
    ("aws_db_snapshot aws_db_cluster_snapshot", "shared_accounts", "all", Public),
    ("google_*_iam_member google_*_iam_binding", "member members", ANYONE_IN_GOOGLE, Public),
    ("google_storage_*_access_control", "entity", ANYONE_IN_GOOGLE, Public),
    ("google_storage_*_acl", "predefined_acl default_acl", "publicRead publicReadWrite authenticatedRead publicread publicreadwrite", Public),
    ("google_storage_*_acl", "role_entity", "READER:allUsers WRITER:allUsers OWNER:allUsers \
        READER:allAuthenticatedUsers WRITER:allAuthenticatedUsers OWNER:allAuthenticatedUsers", Public),
    ("google_bigquery_dataset", "access.special_group access.iam_member", ANYONE_IN_GOOGLE, Public),
    ("google_bigquery_dataset_access", "special_group iam_member", ANYONE_IN_GOOGLE, Public),
    ("google_cloud_run_v2_service", "invoker_iam_disabled", "true", Public),
    ("google_cloud_run_v2_service", "ingress", "INGRESS_TRAFFIC_ALL", PublicByDefault),
    ("google_cloudfunctions_function google_cloudfunctions2_function", "ingress_settings service_config.ingress_settings", "ALLOW_ALL", PublicByDefault),
    ("google_container_cluster", "master_authorized_networks_config.gcp_public_cidrs_access_enabled", "true", PublicByDefault),
    ("google_storage_bucket", "public_access_prevention", "inherited", PublicByDefault),
    ("azurerm_storage_container", "container_access_type", "blob container", Public),
    ("azurerm_storage_account", "allow_nested_items_to_be_public", "true", PublicByDefault),
    ("azurerm_*", "network_rules.default_action network_acls.default_action network_rule_set.default_action \
        network_rulesets.default_action", "Allow", PublicByDefault),
    ("azurerm_storage_account_network_rules", "default_action", "Allow", PublicByDefault),
    ("azurerm_*", "network_rules.ip_rules network_acls.ip_rules ip_rules allowed_ips network_rule_set.ip_rules \
        network_rule_set.ip_rule.ip_range network_rulesets.ip_rule.ip_mask", "", Ranges),
    ("azurerm_*", "site_config.ip_restriction_default_action", "Allow", PublicByDefault),
    ("azurerm_container_registry", "anonymous_pull_enabled", "true", Public),
    ("azurerm_*", "public_network_access_enabled", "true", PublicByDefault),
];

/// One argument of a row of the table.
struct Flag {
    types: Vec<WildMatch>,
    argument: &'static str,
    open: &'static str,
    kind: FlagKind,
}

/// The flags of this type that `object` has. Most objects have none, so that is asked first.
fn flags<'a>(type_name: &'a str, object: &'a Value) -> impl Iterator<Item = &'static Flag> + use<'a> {
    static BY_FIRST_STEP: LazyLock<HashMap<&str, Vec<Flag>>> = LazyLock::new(|| {
        let mut flags: HashMap<_, Vec<_>> = HashMap::default();
        for &(types, arguments, open, kind) in TABLE {
            for argument in arguments.split_whitespace() {
                let types = types.split_whitespace().map(WildMatch::new).collect();
                let first_step = argument.split_once('.').map_or(argument, |(first, _)| first);
                flags.entry(first_step).or_default().push(Flag { types, argument, open, kind });
            }
        }
        flags
    });
    let named = object.entries().iter().filter_map(|(name, _)| BY_FIRST_STEP.get(&**name)).flatten();
    named.filter(|flag| flag.types.iter().any(|it| it.matches(type_name)))
}

pub(super) fn applies_to(type_name: &str, values: &Value) -> bool {
    flags(type_name, values).next().is_some()
}

pub(super) fn rules(type_name: &str, object: &Value) -> Vec<TrafficRule> {
    let mut rules = Vec::new();
    for &Flag { argument, open, kind, .. } in flags(type_name, object) {
        for (value, role) in with_roles(object, argument) {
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
                (Ranges, _) => rules.push(TrafficRule {
                    source: RuleSource::read(value),
                    ..allow(Door::Public(argument, Str::default()))
                }),
                // A member that is not known yet is the new account of some service.
                (_, None) if open == ANYONE_IN_GOOGLE && value.has_hole() => {}
                (_, None) => rules.push(TrafficRule {
                    source: RuleSource::read(value),
                    ..allow(Door::Public(argument, Str::default()))
                }),
                // Google allows no condition on a role for anyone.
                (Public, Some(text)) if is_open && object.field("condition").is_empty() => {
                    let scope = match role {
                        Some(role) if type_name.contains("_iam_") && !object.has_secret() => {
                            Some(format!("{role} on {}", google_object(object)).into())
                        }
                        role => role,
                    };
                    rules.push(TrafficRule { scope, ..allow(Door::Public(argument, text)) });
                }
                // A change from one open value to another opens nothing.
                (PublicByDefault, Some(text)) if is_open => {
                    rules.push(allow(Door::Reopened(argument, if text == open { text } else { Str::default() })))
                }
                _ => {}
            }
        }
    }
    rules
}

/// Each value at `path`, with the role or the permission beside it. Anyone may have one already, and now get another.
fn with_roles<'a>(object: &'a Value, path: &str) -> Vec<(&'a Value, Option<Str>)> {
    let mut found = vec![(object, None)];
    for name in path.split('.') {
        let below = |(block, outer): (&'a Value, Option<Str>)| {
            let own =
                ["role", "permission"].iter().find_map(|it| readable(block.field(it)).filter(|role| !role.is_empty()));
            members(part(block, name)).into_iter().zip(std::iter::repeat(own.or(outer)))
        };
        found = found.into_iter().flat_map(below).collect();
    }
    found
}
