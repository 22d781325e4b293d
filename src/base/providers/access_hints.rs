//! The general rule for whether a resource may give access, which reads the words of its type and of its arguments.
//!
//! `snowflake_grant_ownership` has the word `grant`, so any change to its arguments may give access. `example_database` has
//! no such word, so only a new value of an argument such as `admins` may. The exceptions are for words with other meanings.

use std::sync::LazyLock;

use regex_automata::meta::Regex;

use super::conventions::LABELS;

/// A pattern that matches whole words of a name. White space separates the alternatives.
fn words(alternatives: &str, before: &str, after: &str) -> Regex {
    let alternatives = alternatives.split_whitespace().collect::<Vec<_>>().join("|");
    // Names are short. To prepare for long texts would take a third of a small plan's time.
    let for_short_texts = Regex::config().auto_prefilter(false).onepass(false);
    Regex::builder()
        .configure(for_short_texts)
        .build(&format!("{before}(?:{alternatives}){after}"))
        .expect("the patterns of this file are valid")
}

fn anywhere(alternatives: &str) -> Regex {
    words(alternatives, "(?:^|_)", "(?:_|$)")
}

fn at_the_end(alternatives: &str) -> Regex {
    words(alternatives, "(?:^|_)", "$")
}

/// Whether the name of a type says that it gives or restricts access.
pub fn type_may_grant(type_name: &str) -> bool {
    static GRANTING: LazyLock<Regex> = LazyLock::new(|| {
        anywhere(
            "roles? permissions? grants? acls? members? memberships? bindings? assignments? access principals? rbac \
             privileges? collaborators? admins? administrators? entitlement ownership authorization authorize deny boundary \
             (?:iam|identity|ram|auth|authz|org|organization|egp|rgp|verifiedpermissions|iot)_polic(?:y|ies) \
             pod_identity_association policy_exemption sync_group_mapping user_stack_association \
             user_in_group group_user user_group_association resource_share portfolio_share sync_authorization \
             identity_pool_provider workforce_pool_provider federated_identity_credential federated_credential \
             openid_connect_provider saml_provider trust_anchor security_manager app_installation identity_(?:group|entity)_alias",
        )
    });
    GRANTING.is_match(type_name) && !is_about_something_else(type_name)
}

/// Whether the policy of this type is about something else than access.
pub fn has_another_kind_of_policy(type_name: &str) -> bool {
    static OTHER: LazyLock<Regex> = LazyLock::new(|| {
        anywhere(
            "lifecycle (?:app)?autoscaling scaling retention redrive stickiness data_protection log_index log_account \
             security_policy traffic_policy core_network firewall_policy ssl_policy password_policy",
        )
    });
    OTHER.is_match(type_name)
}

/// Whether a type has a word such as `access` or `binding`, and is not about who may do what.
fn is_about_something_else(type_name: &str) -> bool {
    static OTHER: LazyLock<Regex> = LazyLock::new(|| {
        anywhere(
            "network_acl web_acl access_logs? access_logging access_point origin_access access_connector access_scope_analysis \
             insights_access endpoint_access disk_access external_access_rule perimeter_access_rule access_association \
             (?:certificate|hostname|setting|pack|service|tag)_binding admin_cluster admin_rule admin_configuration \
             (?:ip|configuration|reservation|application|os_policy|blueprint)_assignment maintenance_assignment \
             (?:instance|thing|multicast)_group_member(?:ship)? (?:fleet|static)_member hub_(?:feature_)?membership$ \
             (?:guardduty|macie2|securityhub|detective|inspector2)_member dns_authorization service_linked_role \
             ownership_controls binary_authorization app_authorization express_route agent_collaborator apphub_boundary \
             api_management_(?:authorization_server|openid_connect_provider) \
             (?:connection|credential)_service_principal snapshot_copy_grant licensemanager_grant access_approval",
        )
    });
    static GRANTING: LazyLock<Regex> = LazyLock::new(|| {
        at_the_end("access_point_policy ssoadmin_application_assignment authorize_.* iam_(?:member|binding|policy)")
    });
    OTHER.is_match(type_name) && !GRANTING.is_match(type_name)
}

/// Whether a type or an argument is named like one that takes access away.
pub fn denies(name: &str) -> bool {
    static DENYING: LazyLock<Regex> = LazyLock::new(|| {
        anywhere("deny denied disallowed blocked block exclude excluded boundary perimeters? restrictions? remove")
    });
    DENYING.is_match(name)
}

/// Whether an object of this type may deny something, so that destroying it may give access.
pub fn type_may_deny(type_name: &str) -> bool {
    static MIXED: LazyLock<Regex> = LazyLock::new(|| {
        anywhere("acls? polic(?:y|ies)_(?:binding|assignment|attachment) policy$ custom_permissions?")
    });
    denies(type_name) || MIXED.is_match(type_name)
}

/// Whether the name of an argument says that it lists who has access, or what access.
pub fn argument_may_grant(argument: &str) -> bool {
    static GRANTING: LazyLock<Regex> = LazyLock::new(|| {
        at_the_end(
            "roles permissions? grants? grantee acls? members bindings assignments? access principals? privileges admins \
             administrators? collaborators role_arns policy_arns? access_polic(?:y|ies) (?:admin|allowed|eligible)_(?:users|groups) \
             shared_accounts allow_unauthenticated_identities ^policies (?:token|allowed|disallowed|consul|inline)_policies",
        )
    });
    static OTHER: LazyLock<Regex> = LazyLock::new(|| {
        anywhere(
            "network internet global google proxy private_link cool remote entropy bucket_level sts_access kms_access s3_access \
             unix posix inbound cluster_members static_members public_acls? public_access private_access web_acl kerberos \
             service_principal$ enforce_admins email emails alerts ip_assignment instance_assignment vpc_access port_access \
             last_access contact_roles notify send_to exempted_members scheduling firewall scope_access (?:file|directory)_permission",
        )
    });
    GRANTING.is_match(argument) && !OTHER.is_match(argument)
}

/// Whether the arguments of a type have such words for something else, as the `access` of a firewall rule does.
pub fn arguments_mean_something_else(type_name: &str) -> bool {
    static OTHER: LazyLock<Regex> = LazyLock::new(|| {
        anywhere(
            "network_security_(?:rule|group) hdinsight dataproc_cluster accessanalyzer protection_group lexv2models batch_(?:account|pool)",
        )
    });
    OTHER.is_match(type_name)
}

/// Whether an argument says as whom an object acts, or who owns it. Every function and database has one, so only a change counts.
pub fn names_an_actor(argument: &str) -> bool {
    static ACTOR: LazyLock<Regex> = LazyLock::new(|| {
        at_the_end("role role_(?:arn|name) iam_instance_profile service_account(?:_email|_name)? ^owner ^login")
    });
    ACTOR.is_match(argument)
}

/// Whether any change to this argument of an existing object may give access, although its name does not say so. An account
/// that moves to another parent leaves the old one's Denies behind.
pub fn decides_access(type_name: &str, argument: &str) -> bool {
    matches!(
        (type_name, argument),
        ("aws_organizations_account" | "aws_organizations_organizational_unit", "parent_id")
            | ("aws_organizations_organization", "enabled_policy_types")
            | ("google_project", "folder_id" | "org_id")
            | ("google_folder", "parent")
            | ("azurerm_management_group", "parent_management_group_id" | "subscription_ids")
            | ("postgresql_role", "inherit")
    )
}

/// Whether an argument of this name takes a policy on access, so that it matters if its value cannot be read.
pub fn takes_access_policy(argument: &str) -> bool {
    static POLICY: LazyLock<Regex> = LazyLock::new(|| {
        at_the_end(
            "^policy policy_(?:data|document|json) access_policies \
             (?:role|access|inline|resource|repository|session|key|bucket|trust|iam|destination)_policy",
        )
    });
    POLICY.is_match(argument)
}

/// Whether an argument only describes its object.
pub fn only_describes(argument: &str) -> bool {
    LABELS.contains(&argument) || ["annotations", "display_name", "title", "comment", "timeouts"].contains(&argument)
}

/// For a type that can hold any object of its API: the path to the value that says what it holds.
pub fn path_to_kind(type_name: &str) -> Option<&'static str> {
    match type_name {
        "kubernetes_manifest" => Some("manifest.kind"),
        "kubectl_manifest" => Some("kind"),
        "kubernetes_config_map" | "kubernetes_config_map_v1" | "kubernetes_config_map_v1_data" => Some("metadata.name"),
        "vault_generic_endpoint" => Some("path"),
        "azapi_resource" => Some("type"),
        "aws_cloudcontrolapi_resource" => Some("type_name"),
        _ => None,
    }
}

/// The same as [`type_may_grant`], for the value at [`path_to_kind`].
pub fn kind_may_grant(kind: &str) -> bool {
    [
        "Role",
        "/role",
        "::IAM::",
        "Permission",
        "AuthorizationPolicy",
        "accessPolicies",
        "aws-auth",
        "auth/",
        "identity/",
        "sys/polic",
    ]
    .iter()
    .any(|word| kind.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_counts_only_where_it_is_about_access() {
        for granting in
            ["snowflake_grant_ownership", "gitlab_project_membership", "consul_acl_policy", "oci_identity_policy"]
        {
            assert!(type_may_grant(granting), "{granting}");
        }
        for other in [
            "aws_ecr_lifecycle_policy",
            "aws_network_acl_rule",
            "google_tags_tag_binding",
            "aws_accessanalyzer_analyzer",
        ] {
            assert!(!type_may_grant(other), "{other}");
        }
        assert!(argument_may_grant("admin_users") && !argument_may_grant("public_network_access"));
        assert!(takes_access_policy("assume_role_policy") && !takes_access_policy("deletion_policy"));
    }
}
