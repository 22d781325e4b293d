//! How the clouds write down who may do what in a policy, and which of their words a reviewer should see first.

use std::sync::LazyLock;

use wildmatch::WildMatch;

use super::access_rows::AccessRow;
use super::access_table;

/// The keys under which AWS and Google Cloud list the rules of a policy, each with a key that every rule has.
pub const RULE_LISTS: [(&str, &str); 2] = [("Statement", EFFECT), ("bindings", "members")];
pub const EFFECT: &str = "Effect";
/// The keys that name a rule.
pub const RULE_NAMES: [&str; 1] = ["Sid"];

/// What one field of a rule says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PolicyField {
    Action,
    Resource,
    Principal,
    Condition,
}

impl PolicyField {
    /// Whatever else stands in a rule is taken to restrict it, so that losing it counts as a grant.
    pub fn of_key(key: &str) -> PolicyField {
        match key.strip_prefix("Not").unwrap_or(key) {
            "Action" | "role" => PolicyField::Action,
            "Resource" => PolicyField::Resource,
            "Principal" | "members" => PolicyField::Principal,
            _ => PolicyField::Condition,
        }
    }
}

/// Whether a field lists what is left out, as `NotAction` and `Condition.StringNotEquals.aws:SourceVpc` do.
pub fn is_negated(field: &str) -> bool {
    let test = field.strip_prefix("Condition.").and_then(|rest| rest.split('.').next());
    ["Not", "not_", "exception_"].iter().any(|start| field.starts_with(start))
        || test.is_some_and(|test| test.contains("Not"))
}

/// Whether an argument is named like one that takes a policy as JSON.
pub fn is_named_like_a_policy(attribute: &str) -> bool {
    ["policy", "policies", "policy_data", "policy_document"].iter().any(|ending| attribute.ends_with(ending))
}

/// How a resource of this type gives access. None if no row says so.
pub fn binding(type_name: &str) -> Option<Vec<&'static AccessRow>> {
    Some(access_table::rows(type_name)).filter(|rows| !rows.is_empty())
}

/// Whether a principal or a canned ACL stands for everyone, or for everyone with an account.
pub fn is_anyone(text: &str) -> bool {
    const NAMES: [&str; 8] = [
        "*",
        "allUsers",
        "allAuthenticatedUsers",
        "public",
        "PUBLIC",
        "public-read",
        "public-read-write",
        "authenticated-read",
    ];
    const ENDINGS: [&str; 5] = [
        "/global/AllUsers",
        "/global/AuthenticatedUsers",
        "system:anonymous",
        "system:unauthenticated",
        "system:authenticated",
    ];
    NAMES.contains(&text) || ENDINGS.iter().any(|ending| text.ends_with(ending))
}

/// Whether an action, a role or a policy lets its holder gain more access.
pub fn lets_gain_more(text: &str) -> bool {
    const ALL: &str = "iam:PassRole iam:Attach* iam:Put*Policy iam:Put*Boundary iam:Delete*Boundary iam:Detach* iam:Delete*Policy \
        iam:CreatePolicyVersion iam:SetDefaultPolicyVersion iam:UpdateAssumeRolePolicy iam:CreateAccessKey iam:*LoginProfile \
        iam:AddUserToGroup sts:AssumeRole* kms:PutKeyPolicy kms:CreateGrant s3:PutBucketPolicy s3:Put*Acl lambda:AddPermission \
        lambda:UpdateFunctionCode *AdministratorAccess *IAMFullAccess *PowerUserAccess *ClusterAdminPolicy \
        roles/owner roles/editor roles/iam.* roles/resourcemanager.* *.setIamPolicy iam.serviceAccounts.* \
        Owner Contributor User?Access?Administrator Microsoft.Authorization/* ClusterRole/*admin system:masters \
        escalate bind impersonate superuser create_role with_*_option ALL sudo root admin";
    static PATTERNS: LazyLock<Vec<(&str, WildMatch)>> =
        LazyLock::new(|| ALL.split(' ').map(|text| (text, WildMatch::new_case_insensitive(text))).collect());
    // Comparing the plain start and end is much cheaper than matching.
    let are_alike = |(own, its): (u8, u8)| own.eq_ignore_ascii_case(&its);
    let is_plain = |(own, _): &(u8, u8)| !matches!(own, b'*' | b'?');
    PATTERNS.iter().any(|(own, pattern)| {
        own.bytes().zip(text.bytes()).take_while(is_plain).all(are_alike)
            && own.bytes().rev().zip(text.bytes().rev()).take_while(is_plain).all(are_alike)
            && pattern.matches(text)
    })
}

/// Whether a condition asks for a second factor.
pub fn asks_for_mfa(field: &str) -> bool {
    field.to_ascii_lowercase().contains("aws:multifactorauth")
}

/// `role/reports-*` for the ARN of an IAM object. An `iam:` action reaches only its own account, so the rest says nothing.
pub fn short_resource<'a>(resource: &'a str, mut actions: impl Iterator<Item = &'a str>) -> &'a str {
    let rest = resource.strip_prefix("arn:aws:iam::").and_then(|rest| rest.split_once(':'));
    rest.filter(|_| actions.all(|action| action.starts_with("iam:"))).map_or(resource, |(_, name)| name)
}

/// `...:log-group:b`, for an ARN that follows one with the same service, region and account.
pub fn after_like_resource(previous: &str, resource: &str) -> String {
    let place = resource.match_indices(':').nth(4).map(|(end, _)| &resource[..=end]);
    match place.filter(|place| place.starts_with("arn:") && previous.starts_with(place)) {
        Some(place) => format!("...:{}", &resource[place.len()..]),
        None => resource.into(),
    }
}

/// The name in the ARN or URL of a holder.
pub fn short_name(name: &str) -> &str {
    let is_qualified = name.starts_with("arn:") || name.starts_with("http");
    if is_qualified { name.rsplit([':', '/']).next().unwrap_or(name) } else { name }
}

/// In a Vault policy: the block of a rule, the argument with its actions, and the action that denies all others.
pub const PATH_RULE: &str = "path";
pub const CAPABILITIES: &str = "capabilities";
pub const DENY_CAPABILITY: &str = "deny";

/// A place within the statements of a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolicyPart {
    Statements,
    Statement,
    Principals,
    Conditions,
    /// What one operator, such as `StringEquals`, tests.
    Tests,
    /// Actions, resources, principals of one type, or the values of one test.
    Values,
}

impl PolicyPart {
    /// Whether an entry of a JSON object holds the statements of a policy. `has_key` tells whether any of
    /// them has a key: firewall rules have statements too, but no effect.
    pub fn starts_at(key: &str, has_key: impl Fn(&str) -> bool) -> bool {
        key == "Statement" && has_key("Effect")
    }

    /// Whether an array here is a set, which may be written as its only member.
    pub fn is_set(self) -> bool {
        matches!(self, PolicyPart::Statements | PolicyPart::Values)
    }

    pub fn member(self) -> Option<PolicyPart> {
        (self == PolicyPart::Statements).then_some(PolicyPart::Statement)
    }

    /// None where the policy's grammar ends, as in CloudFormation's `Fn::If`, whose order matters.
    pub fn field(self, key: &str) -> Option<PolicyPart> {
        use PolicyPart::*;
        match (self, key) {
            _ if key.starts_with("Fn::") => None,
            (Statements | Statement, "Action" | "NotAction" | "Resource" | "NotResource") => Some(Values),
            (Statements | Statement, "Principal" | "NotPrincipal") => Some(Principals),
            (Statements | Statement, "Condition") => Some(Conditions),
            (Conditions, _) => Some(Tests),
            (Principals | Tests, _) => Some(Values),
            _ => None,
        }
    }
}

/// Whether a condition, by the keys that lead to it, matches its values as patterns.
pub fn is_pattern_test(name: &str) -> bool {
    name.starts_with("Condition.StringLike.")
}

/// The test of the same key for equal text.
pub fn as_equality_test(pattern_test: &str) -> String {
    pattern_test.replacen("StringLike", "StringEquals", 1)
}

/// Whether a condition tests an address, and the range `inner` lies within `outer`.
pub fn is_range_within(name: &str, inner: &str, outer: &str) -> bool {
    let range =
        |text: &str| text.parse::<ipnet::IpNet>().ok().or_else(|| Some(text.parse::<std::net::IpAddr>().ok()?.into()));
    ["Condition.IpAddress.", "Condition.NotIpAddress."].iter().any(|start| name.starts_with(start))
        && range(inner).zip(range(outer)).is_some_and(|(inner, outer)| outer.contains(&inner))
}
