//! How each provider writes down who can reach an object, brought into one form: the [`TrafficRule`].
//!
//! An `ingress` block, an `aws_security_group_rule` and an `aws_vpc_security_group_ingress_rule` that all let tcp/22 in
//! from `0.0.0.0/0` give equal rules. `networks` reads firewalls and services, `flags` the arguments that make an
//! object public, and `policies` what a policy allows to anyone.

mod flags;
mod networks;
mod policies;
mod rule;

pub use rule::{ALL_PORTS, Door, ICMP, ICMP_CODES, RuleSource, RuleTarget, TrafficRule};

use super::conventions::{text_of, type_family};
use crate::base::address::Str;
use crate::base::value::Value;
use rule::{members, part, with_plain_collections};

/// Whether an object of this type, with these values, may have rules.
pub fn may_have_rules(type_name: &str, values: &Value) -> bool {
    networks::reader(type_family(type_name)).is_some()
        || policies::argument(type_name).is_some()
        || flags::applies_to(type_family(type_name), values)
}

/// The rules of one object. An argument that the provider decides must be null, and one that is not known a hole.
pub fn rules(type_name: &str, values: &Value) -> Vec<TrafficRule> {
    let (type_name, values) = (type_family(type_name), &with_plain_collections(values));
    let mut rules = networks::reader(type_name).map(|read| read(values)).unwrap_or_default();
    rules.extend(flags::rules(type_name, values));
    rules.extend(policies::rules(type_name, values));
    rules
}

/// Those that hold once the object is destroyed, as when a bucket loses the block on public access, or a storage
/// account its firewall.
pub fn rules_once_destroyed(type_name: &str, old: &Value) -> Vec<TrafficRule> {
    if type_name == "azurerm_storage_account_network_rules" {
        return rules(type_name, &Value::object([("default_action".into(), "Allow".into())]));
    }
    let mut rules = rules(type_name, old);
    rules.retain(|rule| matches!(rule.door, Door::Safeguard(_)) && !rule.denies);
    rules
}

/// For a resource that is one rule of a security group: each way in that it opens, as in `tcp/22 from 10.0.0.0/8`. AWS
/// refuses a second rule with the same.
pub fn unique_rules(type_name: &str, values: &Value) -> Vec<Str> {
    let text = |rule: TrafficRule| {
        let door = match rule.door {
            Door::Ports(None, _) => "all traffic".into(),
            // Rules for other protocols are not compared.
            Door::Ports(Some(protocol), ports) if ["tcp", "udp"].contains(&&*protocol) => match ports.into_inner() {
                (first, last) if first == last => format!("{protocol}/{first}"),
                (first, last) => format!("{protocol}/{first}-{last}"),
            },
            _ => return None,
        };
        let source = match rule.source {
            RuleSource::Addresses(addresses) => addresses.text,
            RuleSource::Named(name) => Some(name).filter(|name| name.starts_with("sg-") || name.starts_with("pl-")),
            RuleSource::NewList | RuleSource::Unread(_) => None,
        };
        Some(format!("{door} from {}", source?).into())
    };
    rules(type_name, values).into_iter().filter_map(text).collect()
}

/// What the rules of this type guard, if that is another object.
pub fn target(type_name: &str) -> Option<RuleTarget> {
    let (argument, types, within) = match type_name {
        "aws_security_group_rule" | "aws_vpc_security_group_ingress_rule" => {
            ("security_group_id", "aws_security_group aws_default_security_group", None)
        }
        "aws_s3_bucket_acl" | "aws_s3_bucket_policy" | "aws_s3_bucket_public_access_block" => {
            ("bucket", "aws_s3_bucket", None)
        }
        "aws_lambda_function_url" | "aws_lambda_permission" => ("function_name", "aws_lambda_function", None),
        "aws_sqs_queue_policy" => ("queue_url", "aws_sqs_queue", None),
        "aws_sns_topic_policy" => ("arn", "aws_sns_topic", None),
        "aws_kms_key_policy" => ("key_id", "aws_kms_key", None),
        "aws_ecr_repository_policy" => ("repository", "aws_ecr_repository", None),
        "azurerm_storage_account_network_rules" => ("storage_account_id", "azurerm_storage_account", None),
        _ if type_name.starts_with("google_compute_") && type_name.ends_with("firewall_policy_rule") => (
            "firewall_policy",
            "google_compute_network_firewall_policy google_compute_firewall_policy",
            Some("project"),
        ),
        "google_compute_firewall" => ("network", "google_compute_network", Some("project")),
        "azurerm_network_security_rule" => {
            ("network_security_group_name", "azurerm_network_security_group", Some("resource_group_name"))
        }
        _ => return None,
    };
    Some(RuleTarget { argument, types, within })
}

/// What tells an endpoint of an API from all others. If another resource makes it again, it is no new endpoint.
pub fn endpoint(type_name: &str, values: &Value) -> Option<Str> {
    let arguments: &[&str] = match type_name {
        "aws_api_gateway_method" => &["rest_api_id", "resource_id", "http_method"],
        "aws_apigatewayv2_route" => &["api_id", "route_key"],
        _ => return None,
    };
    let parts = arguments.iter().map(|argument| text_of(values.field(argument)));
    Some(parts.collect::<Option<Vec<_>>>()?.join(" ").into())
}

/// If the object lists ranges that rules can name: the argument that has the list's id, and the ranges.
pub fn listed_ranges(type_name: &str, values: &Value) -> Option<(&'static str, Vec<RuleSource>)> {
    let (argument, entries) = match type_name {
        "aws_ec2_managed_prefix_list" => ("id", members(values.field("entry"))),
        "aws_ec2_managed_prefix_list_entry" => ("prefix_list_id", members(values)),
        _ => return None,
    };
    Some((argument, entries.into_iter().map(|entry| RuleSource::read(part(entry, "cidr"))).collect()))
}
