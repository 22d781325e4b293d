//! Reads what a policy allows to anyone. Who else may do what is a question of access.

use super::flags::ANYONE_IN_GOOGLE;
use super::rule::{Door, RuleSource, TrafficRule, members, readable, with_plain_collections};
use crate::base::address::Str;
use crate::base::providers::memberships::google_object;
use crate::base::value::{Encoding, Hole, Value};

/// The keys of a condition that narrow down who calls, in lower case. By AWS's own rule, no other makes a policy private.
const CALLERS: [&str; 11] = [
    "aws:sourceip",
    "aws:sourcevpc",
    "aws:sourcevpce",
    "aws:sourcearn",
    "aws:sourceaccount",
    "aws:sourceowner",
    "aws:sourceorg",
    "aws:principal",
    "aws:userid",
    "s3:dataaccesspoint",
    "s3:accesspointnetworkorigin",
];

/// The argument that has the policy.
pub(super) fn argument(type_name: &str) -> Option<&'static str> {
    match type_name {
        "aws_s3_bucket" | "aws_s3_bucket_policy" => Some("policy"),
        "aws_lambda_permission" => Some("action"),
        _ if type_name.starts_with("google_") && type_name.ends_with("_iam_policy") => Some("policy_data"),
        _ => None,
    }
}

pub(super) fn rules(type_name: &str, object: &Value) -> Vec<TrafficRule> {
    let Some(argument) = argument(type_name) else { return Vec::new() };
    let allow = |action: &Value| {
        TrafficRule::allow(
            argument,
            Door::Public(argument, readable(action).unwrap_or("*".into())),
            RuleSource::anywhere(),
        )
    };
    let value = object.field(argument);
    if argument == "action" {
        let has_condition =
            ["source_arn", "source_account", "principal_org_id"].iter().any(|it| !object.field(it).is_empty());
        return if has_any(object.field("principal"), "*") && !has_condition { vec![allow(value)] } else { Vec::new() };
    }
    let policy = match (value.as_hole(), readable(value)) {
        (Some(Hole::Encoded(Encoding::Json, policy)), _) if !value.has_secret() => with_plain_collections(policy),
        (_, Some(text)) => Value::from_json(&text).unwrap_or_default(),
        _ => return vec![TrafficRule { source: RuleSource::read(value), ..allow(&Value::NULL) }],
    };
    let mut rules = Vec::new();
    for statement in members(policy.field("Statement")) {
        let (principal, conditions) = (statement.field("Principal"), statement.field("Condition").entries());
        let denies = has_any(statement.field("Effect"), "Deny");
        let is_for_anyone = has_any(principal, "*")
            || has_any(principal.field("AWS"), "*")
            || !denies && statement.get("NotPrincipal").is_some();
        // An Allow is public unless a test narrows its callers. A Deny keeps the public out if all its tests except some.
        let keeps_out = |(operator, tests): &(Str, Value)| names_callers(tests) && operator.contains("Not") == denies;
        let is_about_the_public =
            if denies { conditions.iter().all(keeps_out) } else { !conditions.iter().any(keeps_out) };
        if !is_for_anyone || !is_about_the_public {
            continue;
        }
        let everything = Value::from("*");
        let listed = |key| {
            if statement.get(key).is_none() && !denies { vec![&everything] } else { members(statement.field(key)) }
        };
        for action in listed("Action") {
            let scopes = listed("Resource").into_iter().map(readable).filter(|scope| scope.is_some() || !denies);
            rules.extend(scopes.map(|scope| TrafficRule { denies, scope, ..allow(action) }));
        }
    }
    for binding in
        members(policy.field("bindings")).into_iter().filter(|it| has_any(it.field("members"), ANYONE_IN_GOOGLE))
    {
        let scope = if object.has_secret() { None } else { Some(google_object(object).into()) };
        rules.push(TrafficRule { scope, ..allow(binding.field("role")) });
    }
    rules
}

fn has_any(value: &Value, texts: &str) -> bool {
    members(value).into_iter().filter_map(readable).any(|text| texts.split_whitespace().any(|one| one == text))
}

/// Whether one operator's tests name some callers, and not all.
fn names_callers(tests: &Value) -> bool {
    let is_everyone = |value: &Value| readable(value).is_some() && RuleSource::read(value).is_internet();
    tests.entries().iter().any(|(key, values)| {
        CALLERS.iter().any(|start| key.to_lowercase().starts_with(start))
            && !members(values).into_iter().any(is_everyone)
    })
}
