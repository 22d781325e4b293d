//! How the clouds write down who may do what: in policies as JSON, and in resources that bind a role to someone.

use std::sync::LazyLock;

use wildmatch::WildMatch;

/// The keys under which AWS and Google Cloud list the rules of a policy, each with a key that every rule has.
pub const RULE_LISTS: [(&str, &str); 2] = [("Statement", EFFECT), ("bindings", "members")];
pub const EFFECT: &str = "Effect";
/// The keys that name a rule.
pub const RULE_NAMES: [&str; 1] = ["Sid"];
/// The arguments that say whose policy a resource holds.
pub const HOLDERS: [&str; 8] = ["role", "user", "group", "bucket", "queue_url", "repository", "project", "key_id"];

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
    field.starts_with("Not") || field.split('.').nth(1).is_some_and(|test| test.contains("Not"))
}

/// Whether an argument is named like one that takes a policy as JSON.
pub fn is_named_like_a_policy(attribute: &str) -> bool {
    ["policy", "policies", "policy_data", "policy_document"].iter().any(|ending| attribute.ends_with(ending))
}

/// Types that grant by their arguments, and those arguments by [`PolicyField`]. Any other argument that forces
/// replacement counts as the resource.
#[rustfmt::skip]
const BINDINGS: &[(&str, [&str; 4])] = &[
    ("aws_iam_*policy_attachment", ["policy_arn", "", "role user group roles users groups", ""]),
    ("aws_iam_*policy_attachments_exclusive", ["policy_arns", "", "role_name user_name group_name", ""]),
    ("aws_iam_*group_membership", ["group groups", "", "user users", ""]),
    ("aws_iam_role", ["managed_policy_arns", "", "name", ""]),
    ("aws_lambda_permission", ["action", "function_name qualifier", "principal", "source_arn source_account principal_org_id"]),
    ("aws_kms_grant", ["operations", "key_id", "grantee_principal", "constraints"]),
    ("aws_eks_access_policy_association", ["policy_arn", "cluster_name access_scope", "principal_arn", ""]),
    ("aws_ssoadmin_account_assignment", ["permission_set_arn", "target_id", "principal_id", ""]),
    ("aws_ssoadmin_managed_policy_attachment", ["managed_policy_arn", "", "permission_set_arn", ""]),
    ("google_*_iam_member google_*_iam_binding", [
        "role",
        "project folder org_id bucket service_account_id topic subscription secret_id crypto_key_id dataset_id name",
        "member members",
        "condition",
    ]),
    ("google_*_iam_custom_role", ["permissions", "", "role_id", ""]),
    ("azurerm_role_assignment", ["role_definition_name role_definition_id", "scope", "principal_id", "condition"]),
    ("azurerm_role_definition", ["permissions", "assignable_scopes", "name", ""]),
    ("azurerm_key_vault_access_policy",
        ["key_permissions secret_permissions certificate_permissions storage_permissions", "key_vault_id", "object_id", ""]),
    ("kubernetes_*role_binding kubernetes_*role_binding_v1", ["role_ref", "", "subject", ""]),
    ("kubernetes_*role kubernetes_*role_v1", ["rule", "", "", ""]),
];

/// The arguments by which a resource of this type grants something. None if it is no binding.
pub fn binding(type_name: &str) -> Option<Vec<(&'static str, PolicyField)>> {
    static PATTERNS: LazyLock<Vec<(WildMatch, [&str; 4])>> = LazyLock::new(|| {
        let patterns = |(types, arguments): &(&'static str, [&'static str; 4])| {
            let arguments = *arguments;
            types.split_whitespace().map(move |pattern| (WildMatch::new(pattern), arguments))
        };
        BINDINGS.iter().flat_map(patterns).collect()
    });
    let (_, arguments) = PATTERNS.iter().find(|(pattern, _)| pattern.matches(type_name))?;
    let aspects = arguments.iter().zip([
        PolicyField::Action,
        PolicyField::Resource,
        PolicyField::Principal,
        PolicyField::Condition,
    ]);
    Some(aspects.flat_map(|(names, aspect)| names.split_whitespace().map(move |name| (name, aspect))).collect())
}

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
