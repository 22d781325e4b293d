//! Reads what a policy allows to anyone. Who else may do what is a question of access.

use super::flags::ANYONE_IN_GOOGLE;
use super::rule::{Door, RuleSource, TrafficRule, members, readable, with_plain_collections};
use crate::base::address::Str;
use crate::base::providers::memberships::google_object;
use crate::base::value::{Encoding, Hole, Value};

/// How the keys of a condition start that narrow down who calls, in lower case. By AWS's own rule, no other makes a policy
/// private.
const CALLERS: &str = "aws:sourceip aws:sourcevpc aws:sourcearn aws:sourceaccount aws:sourceowner aws:sourceorg \
    aws:principalaccount aws:principalarn aws:principalorg aws:principalservicename aws:principalisawsservice aws:userid \
    kms:calleraccount s3:dataaccesspoint s3:accesspointnetworkorigin";

/// The argument that has the policy.
pub(super) fn argument(type_name: &str) -> Option<&'static str> {
    match type_name.strip_suffix("_policy").unwrap_or(type_name) {
        "aws_s3_bucket"
        | "aws_s3_access_point"
        | "aws_s3control_access_point"
        | "aws_sqs_queue"
        | "aws_sns_topic"
        | "aws_kms_key"
        | "aws_secretsmanager_secret"
        | "aws_ecr_repository" => Some("policy"),
        "aws_opensearch_domain" | "aws_elasticsearch_domain" => Some("access_policies"),
        "aws_lambda_permission" => Some("action"),
        _ if type_name.starts_with("google_") && type_name.ends_with("_iam_policy") => Some("policy_data"),
        _ => None,
    }
}

pub(super) fn rules(type_name: &str, object: &Value) -> Vec<TrafficRule> {
    // A search domain in a VPC has no public endpoint.
    let Some(argument) = argument(type_name).filter(|_| object.field("vpc_options").is_empty()) else {
        return Vec::new();
    };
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
        let principal = object.field("principal");
        return match has_condition {
            false if principal.has_secret() => {
                vec![TrafficRule { source: RuleSource::read(principal), argument: "principal", ..allow(value) }]
            }
            false if has_any(principal, "*") => vec![allow(value)],
            _ => Vec::new(),
        };
    }
    let policy = match (value.as_hole(), readable(value)) {
        (Some(Hole::Encoded(Encoding::Json, policy)), _) if !value.has_secret() => with_plain_collections(policy),
        (_, Some(text)) => Value::from_recurring_json(&text).unwrap_or_default(),
        _ => return vec![TrafficRule { source: RuleSource::read(value), ..allow(&Value::NULL) }],
    };
    let mut rules = Vec::new();
    for statement in members(policy.field("Statement")) {
        let (principal, condition) = (statement.field("Principal"), statement.field("Condition"));
        let denies = has_any(statement.field("Effect"), "Deny");
        let is_for_anyone = has_any(principal, "*")
            || has_any(principal.field("AWS"), "*")
            || !denies && statement.get("NotPrincipal").is_some();
        let is_about_the_public = if denies { denies_the_public(condition) } else { !admits_only_some(condition) };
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

/// Each test of a condition, as its operator and whether it names some callers and not all.
fn tests(condition: &Value) -> impl Iterator<Item = (&str, bool)> {
    let is_everyone = |value: &Value| {
        // `false` is for `aws:PrincipalIsAWSService`.
        let is_open = |text: Str| &*text == "false" || is_in_any_account(&text) || is_any_id(&text);
        readable(value).is_some_and(|text| RuleSource::read(value).is_internet() || is_open(text))
    };
    condition.entries().iter().flat_map(move |(operator, tests)| {
        tests.entries().iter().map(move |(key, values)| {
            let is_about_caller = CALLERS.split_whitespace().any(|start| key.to_lowercase().starts_with(start));
            (&**operator, is_about_caller && !members(values).into_iter().any(is_everyone))
        })
    })
}

/// `arn:aws:iam::*:role/admin`, which anyone can make, or `arn:aws:s3:::*`.
fn is_in_any_account(arn: &str) -> bool {
    let parts = Vec::from_iter(arn.splitn(6, ':'));
    matches!(parts[..], ["arn", _, _, _, "*", ..] | ["arn", _, _, _, "", "*"])
        || parts.len() < 6 && arn.starts_with("arn:") && arn.ends_with('*')
}

/// A pattern such as `vpc-*` or `*:deploy`, which does not start with a whole id as `o-a1b2c3d4e5/*` does.
fn is_any_id(pattern: &str) -> bool {
    const SHORTEST_ID: usize = 12;
    pattern.find(['*', '?']).is_some_and(|at| at < SHORTEST_ID)
        && !pattern.starts_with("arn:")
        && !pattern.ends_with(".amazonaws.com")
}

/// For an Allow. A caller from the internet lacks most keys, and some operators match where the key is missing.
fn admits_only_some(condition: &Value) -> bool {
    let matches_without_key =
        |operator: &str| ["Not", "IfExists", "ForAllValues", "Null"].iter().any(|it| operator.contains(it));
    tests(condition).any(|(operator, names_callers)| names_callers && !matches_without_key(operator))
}

/// For a Deny, which holds only if all its tests do. So each must make an exception of some callers and no others.
fn denies_the_public(condition: &Value) -> bool {
    let is_readable = |tests: &Value| tests.is_null() || matches!(tests, Value::Object(_));
    let excepts_callers = |(operator, names_callers): (&str, bool)| {
        names_callers && operator.contains("Not") && !operator.contains("ForAnyValue")
    };
    is_readable(condition) && condition.children().all(is_readable) && tests(condition).all(excepts_callers)
}
