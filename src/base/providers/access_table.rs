//! The resource types whose access we can work out. `access_rows.rs` says how to read a row. A type that has none is left
//! to `access_hints.rs`.

use std::sync::LazyLock;

use wildmatch::WildMatch;

use super::access_rows::HolderClass::*;
use super::access_rows::Provision::*;
use super::access_rows::{AccessRow, HolderClass, HolderKind, row};

const fn kind(class: HolderClass, noun: &'static str, type_name: &'static str, key: &'static str) -> HolderKind {
    HolderKind { class, noun, type_name, key, within: "" }
}

const fn in_vault(class: HolderClass, noun: &'static str, type_name: &'static str, key: &'static str) -> HolderKind {
    HolderKind { class, noun, type_name, key, within: "namespace" }
}

// Kinds are told apart by their addresses, so each is a `static`.

/// For the holder of a policy document in a type that has no row.
pub static ANY_RESOURCE: HolderKind = kind(Resource, "", "", "");
static GRANTEE: HolderKind = kind(Grantee, "", "", "");

static ROLE: HolderKind = kind(Identity, "role", "aws_iam_role", "name");
static ROLE_TRUST: HolderKind = kind(Trust, "role", "aws_iam_role", "name");
static USER: HolderKind = kind(Identity, "user", "aws_iam_user", "name");
static GROUP: HolderKind = kind(Identity, "group", "aws_iam_group", "name");
static POLICY: HolderKind = kind(Policy, "policy", "aws_iam_policy", "arn");
static PERMISSION_SET: HolderKind = kind(Identity, "permission set", "aws_ssoadmin_permission_set", "arn");
static POLICY_BY_NAME: HolderKind = kind(Policy, "policy", "", "");
static DIRECTORY_USER: HolderKind = kind(Membership, "user", "aws_identitystore_user", "user_id");
static DIRECTORY_GROUP: HolderKind = kind(Membership, "group", "aws_identitystore_group", "group_id");
static ORGANIZATION_UNIT: HolderKind = kind(Identity, "account or unit", "aws_organizations_organizational_unit", "id");
static ORGANIZATION_POLICY: HolderKind = kind(Policy, "policy", "aws_organizations_policy", "id");
static BUCKET: HolderKind = kind(Resource, "bucket", "aws_s3_bucket", "bucket");
static QUEUE: HolderKind = kind(Resource, "queue", "aws_sqs_queue", "url");
static TOPIC: HolderKind = kind(Resource, "topic", "aws_sns_topic", "arn");
static KEY: HolderKind = kind(Resource, "key", "aws_kms_key", "key_id");
static ACCOUNT: HolderKind = kind(Resource, "account", "", "");

static CUSTOM_ROLE: HolderKind = kind(Resource, "role", "", "");
static DENY_POLICY: HolderKind = kind(Resource, "deny policy", "", "");

static DATABASE_ROLE: HolderKind = kind(Membership, "role", "postgresql_role", "name");

static VAULT_POLICY: HolderKind = in_vault(Policy, "Vault policy", "vault_policy", "name");
static VAULT_ENTITY: HolderKind = in_vault(Identity, "Vault entity", "vault_identity_entity", "id");
static VAULT_GROUP: HolderKind = in_vault(Identity, "Vault group", "vault_identity_group", "id");
static VAULT_ROLE: HolderKind = in_vault(Identity, "Vault role", "", "");
static VAULT_LOGIN: HolderKind = in_vault(Trust, "Vault role", "", "");
static VAULT_USER: HolderKind = in_vault(Identity, "Vault user", "", "");
static VAULT_TEAM: HolderKind = in_vault(Identity, "Vault group", "", "");

const GOOGLE_ROLES: &str = "roles/owner roles/editor roles/viewer";
const STORAGE_ROLES: &str = "OWNER WRITER READER";
const CANNED_ACLS: &str = "public-read-write public-read authenticated-read";
const REPOSITORY_ROLES: &str = "admin maintain push triage pull";
const BIGQUERY_GRANTEES: &str = "user_by_email group_by_email domain special_group iam_member view routine dataset";
const VAULT_PERMISSIONS: &str = "key_permissions secret_permissions certificate_permissions storage_permissions";
const PUBLIC_BLOCKS: &str = "block_public_acls block_public_policy ignore_public_acls restrict_public_buckets";
const AZURE_ROLE: &str = "role_definition_name role_definition_id";

#[rustfmt::skip]
static TABLE: &[AccessRow] = &[
    row("aws_iam_role", &ROLE_TRUST, "name", Document("assume_role_policy")),
    row("aws_iam_role", &ROLE, "name", Nothing),
    row("aws_iam_role", &ROLE, "name", Document("policy")).each("inline_policy").named_by("name").inline("inline_policy").exclusive(),
    row("aws_iam_role", &ROLE, "name", Attached("managed_policy_arns", &POLICY)).exclusive(),
    row("aws_iam_role", &ROLE, "name", Boundary("permissions_boundary", &POLICY)).inline("permissions_boundary"),
    row("aws_iam_user", &USER, "name", Nothing),
    row("aws_iam_user", &USER, "name", Boundary("permissions_boundary", &POLICY)).inline("permissions_boundary"),
    row("aws_iam_group", &GROUP, "name", Nothing),
    row("aws_iam_policy", &POLICY, "arn", Document("policy")),
    row("aws_iam_role_policy", &ROLE, "role", Document("policy")).named_by("name"),
    row("aws_iam_user_policy", &USER, "user", Document("policy")).named_by("name"),
    row("aws_iam_group_policy", &GROUP, "group", Document("policy")).named_by("name"),
    row("aws_iam_role_policy_attachment aws_iam_policy_attachment", &ROLE, "role roles", Attached("policy_arn", &POLICY)),
    row("aws_iam_user_policy_attachment aws_iam_policy_attachment", &USER, "user users", Attached("policy_arn", &POLICY)),
    row("aws_iam_group_policy_attachment aws_iam_policy_attachment", &GROUP, "group groups", Attached("policy_arn", &POLICY)),
    row("aws_iam_role_policy_attachments_exclusive", &ROLE, "role_name", Attached("policy_arns", &POLICY)).exclusive(),
    row("aws_iam_user_policy_attachments_exclusive", &USER, "user_name", Attached("policy_arns", &POLICY)).exclusive(),
    row("aws_iam_group_policy_attachments_exclusive", &GROUP, "group_name", Attached("policy_arns", &POLICY)).exclusive(),
    row("aws_iam_role_policies_exclusive", &ROLE, "role_name", OnlyDocuments("policy_names")),
    row("aws_iam_user_policies_exclusive", &USER, "user_name", OnlyDocuments("policy_names")),
    row("aws_iam_group_policies_exclusive", &GROUP, "group_name", OnlyDocuments("policy_names")),
    row("aws_iam_group_membership aws_iam_user_group_membership", &USER, "user users", Attached("group groups", &GROUP)),
    row("aws_identitystore_group_membership", &DIRECTORY_USER, "member_id", Attached("group_id", &DIRECTORY_GROUP)),
    row("aws_ssoadmin_permission_set", &PERMISSION_SET, "arn", Nothing),
    row("aws_ssoadmin_permission_set_inline_policy", &PERMISSION_SET, "permission_set_arn", Document("inline_policy")),
    row("aws_ssoadmin_managed_policy_attachment", &PERMISSION_SET, "permission_set_arn", Attached("managed_policy_arn", &POLICY)),
    row("aws_ssoadmin_customer_managed_policy_attachment", &PERMISSION_SET, "permission_set_arn",
        Attached("customer_managed_policy_reference.path+customer_managed_policy_reference.name", &POLICY_BY_NAME)),
    row("aws_ssoadmin_permissions_boundary_attachment", &PERMISSION_SET, "permission_set_arn", Boundary("permissions_boundary", &POLICY_BY_NAME)),
    row("aws_ssoadmin_account_assignment", &GRANTEE, "principal_id", Allows("permission_set_arn")).scope("target_id"),
    row("aws_organizations_policy", &ORGANIZATION_POLICY, "id", Document("content")),
    row("aws_organizations_policy_attachment", &ORGANIZATION_UNIT, "target_id", Attached("policy_id", &ORGANIZATION_POLICY)),
    row("aws_s3_bucket aws_s3_bucket_policy", &BUCKET, "bucket", Document("policy")),
    row("aws_s3_bucket", &BUCKET, "bucket", Allows("acl")).ranked(CANNED_ACLS).inline("acl"),
    row("aws_s3_bucket", &GRANTEE, "id uri", Allows("permissions")).each("grant").scope("bucket").ranked("FULL_CONTROL *").inline("grant"),
    row("aws_s3_bucket_acl", &BUCKET, "bucket", Allows("acl")).ranked(CANNED_ACLS),
    row("aws_s3_bucket_acl", &GRANTEE, "grantee.id grantee.uri grantee.email_address", Allows("permission"))
        .each("access_control_policy.grant").scope("bucket").ranked("FULL_CONTROL *").inline("access_control_policy"),
    row("aws_s3_bucket_public_access_block", &BUCKET, "bucket", Denies(PUBLIC_BLOCKS)).single(),
    row("aws_s3_account_public_access_block", &ACCOUNT, "account_id", Denies(PUBLIC_BLOCKS)).single(),
    row("aws_sqs_queue", &QUEUE, "url", Document("policy")),
    row("aws_sqs_queue_policy", &QUEUE, "queue_url", Document("policy")),
    row("aws_sns_topic aws_sns_topic_policy", &TOPIC, "arn", Document("policy")),
    row("aws_kms_key aws_kms_key_policy", &KEY, "key_id", Document("policy")),
    row("aws_kms_grant", &GRANTEE, "grantee_principal", Allows("operations")).scope("key_id").only_if("constraints"),
    row("aws_lambda_permission", &GRANTEE, "principal", Allows("action")).scope("function_name qualifier region")
        .only_if("source_arn source_account principal_org_id function_url_auth_type invoked_via_function_url event_source_token"),
    row("aws_lambda_layer_version_permission", &GRANTEE, "principal", Allows("action")).scope("layer_name version_number region")
        .only_if("organization_id"),
    row("aws_eks_access_entry", &GRANTEE, "principal_arn", Allows("kubernetes_groups user_name")).scope("cluster_name type region"),
    row("aws_eks_access_policy_association", &GRANTEE, "principal_arn", Allows("policy_arn")).scope("cluster_name region")
        .only_if("access_scope.namespaces"),
    row("aws_lakeformation_permissions", &GRANTEE, "principal", Allows("permissions permissions_with_grant_option")).scope("*").ranked("ALL *"),

    row("google_*_iam_member google_*_iam_binding", &GRANTEE, "member members", Allows("role")).scope("*")
        .only_if("condition.expression").ranked(GOOGLE_ROLES),
    row("google_*_iam_policy", &GRANTEE, "members", Allows("role")).each("policy_data.bindings").scope("*")
        .only_if("condition.expression").ranked(GOOGLE_ROLES).inline("policy_data"),
    row("google_*_iam_custom_role", &CUSTOM_ROLE, "role_id", Allows("permissions")).scope("project org_id"),
    row("google_iam_deny_policy", &DENY_POLICY, "name", Denies("=requests")).scope("parent"),
    row("google_iam_deny_policy", &DENY_POLICY, "name", Denies("denied_permissions")).each("rules.deny_rule").scope("parent")
        .on("denied_principals").only_if("exception_permissions exception_principals denial_condition.expression"),
    row("google_bigquery_dataset", &GRANTEE, BIGQUERY_GRANTEES, Allows("role =access")).each("access").scope("project dataset_id")
        .only_if("condition.expression").ranked(STORAGE_ROLES).inline("access"),
    row("google_bigquery_dataset_access", &GRANTEE, BIGQUERY_GRANTEES, Allows("role =access")).scope("project dataset_id")
        .only_if("condition.expression").ranked(STORAGE_ROLES),
    row("google_storage_*_access_control", &GRANTEE, "entity", Allows("role =access")).scope("bucket object").ranked(STORAGE_ROLES),
    row("google_cloud_identity_group_membership", &GRANTEE, "preferred_member_key.id", Allows("roles.name =MEMBER")).scope("group")
        .only_if("roles.expiry_detail.expire_time"),

    row("azurerm_role_assignment azurerm_pim_*_role_assignment", &GRANTEE, "principal_id", Allows(AZURE_ROLE)).scope("scope")
        .only_if("condition schedule.expiration").ranked("Owner Contributor Reader"),
    row("azurerm_cosmosdb_sql_role_assignment", &GRANTEE, "principal_id", Allows(AZURE_ROLE)).scope("scope account_name"),
    row("azurerm_role_definition azurerm_cosmosdb_sql_role_definition", &CUSTOM_ROLE, "name", Allows("actions data_actions"))
        .each("permissions").scope("scope account_name").on("assignable_scopes").only_if("not_actions not_data_actions"),
    row("azurerm_key_vault_access_policy", &GRANTEE, "object_id", Allows(VAULT_PERMISSIONS)).scope("key_vault_id").only_if("application_id"),
    row("azurerm_key_vault", &GRANTEE, "object_id", Allows(VAULT_PERMISSIONS)).each("access_policy").scope("name")
        .only_if("application_id").inline("access_policy"),

    row("kubernetes_*role_binding kubernetes_*role_binding_v1", &GRANTEE, "kind+namespace+name", Allows("role_ref.kind+role_ref.name"))
        .each("subject").scope("metadata.namespace").ranked("ClusterRole/cluster-admin ClusterRole/admin ClusterRole/edit ClusterRole/view"),
    row("kubernetes_*role kubernetes_*role_v1", &CUSTOM_ROLE, "metadata.name", Allows("verbs")).each("rule").scope("metadata.namespace")
        .on("resources api_groups non_resource_urls").only_if("resource_names"),
    row("kubernetes_cluster_role kubernetes_cluster_role_v1", &CUSTOM_ROLE, "metadata.name", Allows("aggregation_rule")),

    row("postgresql_role", &DATABASE_ROLE, "name", Attached("roles", &DATABASE_ROLE)),
    row("postgresql_role", &GRANTEE, "name", Allows("superuser create_role create_database replication bypass_row_level_security")),
    row("postgresql_grant_role", &DATABASE_ROLE, "role", Attached("grant_role", &DATABASE_ROLE)),
    row("postgresql_grant_role", &GRANTEE, "role", Allows("with_admin_option")).scope("grant_role"),
    row("postgresql_grant postgresql_default_privileges", &GRANTEE, "role", Allows("privileges with_grant_option"))
        .scope("database schema object_type owner").only_if("objects columns").ranked("ALL *"),
    row("postgresql_schema", &GRANTEE, "role", Allows("create create_with_grant usage usage_with_grant")).each("policy")
        .scope("database name").inline("policy"),

    row("vault_policy", &VAULT_POLICY, "name", PathRules("policy")),
    row("vault_identity_entity", &VAULT_ENTITY, "id", Attached("policies", &VAULT_POLICY)),
    row("vault_identity_entity_policies", &VAULT_ENTITY, "entity_id", Attached("policies", &VAULT_POLICY)),
    row("vault_identity_group", &VAULT_GROUP, "id", Nothing),
    row("vault_identity_group", &VAULT_GROUP, "id", Attached("policies", &VAULT_POLICY)),
    row("vault_identity_group", &VAULT_ENTITY, "member_entity_ids", Attached("id", &VAULT_GROUP)).inline("member_entity_ids"),
    row("vault_identity_group", &VAULT_GROUP, "member_group_ids", Attached("id", &VAULT_GROUP)).inline("member_group_ids"),
    row("vault_identity_group_policies", &VAULT_GROUP, "group_id", Attached("policies", &VAULT_POLICY)),
    row("vault_identity_group_member_entity_ids", &VAULT_ENTITY, "member_entity_ids", Attached("group_id", &VAULT_GROUP)),
    row("vault_identity_group_member_group_ids", &VAULT_GROUP, "member_group_ids", Attached("group_id", &VAULT_GROUP)),
    row(VAULT_ROLES, &VAULT_ROLE, "role_name role", Attached("token_policies", &VAULT_POLICY)).scope("backend").inline("token_policies"),
    row(VAULT_ROLES, &VAULT_LOGIN, "role_name role", Allows("=login")).scope("backend")
        .only_if("bound_* bind_secret_id secret_id_bound_cidrs token_bound_cidrs audience"),
    // These two add to each other, where all other `bound_` arguments must hold together.
    row("vault_kubernetes_auth_backend_role", &GRANTEE, "bound_service_account_namespaces bound_service_account_namespace_selector",
        Allows("=login")).scope("backend role_name").only_if("bound_service_account_names token_bound_cidrs audience"),
    row("vault_kubernetes_auth_backend_role", &VAULT_ROLE, "role_name", Attached("token_policies", &VAULT_POLICY)).scope("backend")
        .inline("token_policies"),
    row("vault_github_user vault_ldap_auth_backend_user", &VAULT_USER, "user username", Attached("policies", &VAULT_POLICY)).scope("backend"),
    row("vault_github_team vault_ldap_auth_backend_group", &VAULT_TEAM, "team groupname", Attached("policies", &VAULT_POLICY)).scope("backend"),

    row("github_membership", &GRANTEE, "username", Allows("role =member")).ranked("admin member"),
    row("github_team_membership", &GRANTEE, "username", Allows("role =member")).scope("team_id team_slug").ranked("maintainer member"),
    row("github_team_members", &GRANTEE, "username", Allows("role =member")).each("members").scope("team_id team_slug").ranked("maintainer member"),
    row("github_team_repository github_repository_collaborator", &GRANTEE, "team_id username", Allows("permission =access"))
        .scope("repository").ranked(REPOSITORY_ROLES),
    row("github_repository_collaborators", &GRANTEE, "username", Allows("permission =access")).each("user").scope("repository").ranked(REPOSITORY_ROLES),
    row("github_repository_collaborators", &GRANTEE, "team_id", Allows("permission =access")).each("team").scope("repository").ranked(REPOSITORY_ROLES),
    row("github_repository_deploy_key", &GRANTEE, "key", Allows("=access")).scope("repository").only_if("read_only"),
    row("github_organization_custom_role", &CUSTOM_ROLE, "name", Allows("base_role permissions")),
];

/// The roles whose `bound_` arguments say who may log in.
const VAULT_ROLES: &str = "vault_approle_auth_backend_role vault_aws_auth_backend_role vault_azure_auth_backend_role \
    vault_gcp_auth_backend_role vault_jwt_auth_backend_role";

/// Empty for most types.
pub fn rows(type_name: &str) -> Vec<&'static AccessRow> {
    static PATTERNS: LazyLock<Vec<(WildMatch, &AccessRow)>> = LazyLock::new(|| {
        TABLE
            .iter()
            .flat_map(|row| row.types.split_whitespace().map(move |types| (WildMatch::new(types), row)))
            .collect()
    });
    PATTERNS.iter().filter(|(pattern, _)| pattern.matches(type_name)).map(|(_, row)| *row).collect()
}

/// One name for the types that write to the same list of grants, so that a grant can move between them.
pub fn family(type_name: &str) -> &str {
    match type_name.trim_end_matches("_v1") {
        "google_bigquery_dataset_access" => "google_bigquery_dataset",
        "github_team_members" => "github_team_membership",
        "github_team_repository" | "github_repository_collaborators" => "github_repository_collaborator",
        name if name.starts_with("google_") => name.rsplit_once("_iam_").map_or(name, |(target, _)| target),
        name => name,
    }
}

/// The attribute in which a policy counts its attachments, also those that another configuration manages.
pub const ATTACHMENT_COUNT: &str = "attachment_count";

/// Whether a policy that the plan does not hold is known to deny nothing.
pub fn only_allows(kind: &HolderKind, name: &str) -> bool {
    /// Words in the names of the policies that AWS manages, that can be attached, and that have a Deny.
    const WITH_DENY: &str = "Deny Quarantine PrivateCA NoQuerying DeepRacer AllowList LakeFormationDataAdmin QuickSetup AWSTransform \
        ConnectReadOnly Boundary RedshiftDataFull UserRestricted CloudWatchOmni RootUser Unlock SageMakerStudio";
    match kind.type_name {
        "aws_iam_policy" => name.contains(":iam::aws:policy/") && !WITH_DENY.split(' ').any(|word| name.contains(word)),
        "aws_organizations_policy" => name == "p-FullAWSAccess",
        "vault_policy" => ["default", "root"].contains(&name),
        _ => kind.class == Membership,
    }
}

/// Whether the destroy of this policy puts a default one in its place, which may allow more.
pub fn resets_to_default(type_name: &str) -> bool {
    matches!(type_name, "aws_vpc_endpoint_policy" | "aws_kms_key_policy" | "aws_efs_file_system_policy")
}

pub fn is_private_acl(argument: &str, text: &str) -> bool {
    (argument, text) == ("acl", "private")
}

/// Whether a value of an argument that has no row gives nothing, as `private` does.
pub fn gives_nothing(text: &str) -> bool {
    ["private", "none", "disabled", "false"].iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether a part of a name is only the provider's default, which a reader need not see.
pub fn is_filler(argument: &str, text: &str) -> bool {
    matches!((argument, text), ("namespace", "default") | ("path", "/"))
}

/// Whether an argument says which object a policy or a binding is for, where no row lists those arguments.
pub fn may_name_a_target(argument: &str) -> bool {
    const OTHERS: &str = "id etag timeouts deletion_policy revision_id policy_revision policy_version policy_id policy_hash \
        skip_destroy owner";
    !OTHERS.split(' ').any(|other| other == argument) && !argument.ends_with("_time") && !argument.ends_with("_date")
}

/// The attributes by which a policy may name the object that it is for.
pub const OWN_NAMES: [&str; 6] = ["id", "arn", "name", "url", "bucket", "key_id"];

/// For a type that only holds the policy of another object: the type of that object, as far as its name tells.
pub fn governed_type(type_name: &str) -> Option<&str> {
    let rest = type_name.strip_suffix("_policy")?;
    Some(["_resource", "_permissions", "_access"].iter().find_map(|word| rest.strip_suffix(word)).unwrap_or(rest))
}

/// Whether others trust an object of this type by its name, so that it is someone else under another name.
pub fn is_an_identity(type_name: &str) -> bool {
    let endings = ["_role", "_user", "_iam_group", "_service_account", "_service_account_v1", "_identity"];
    endings.iter().any(|ending| type_name.ends_with(ending))
}

/// The arguments that give an identity or another object its name.
pub const GIVEN_NAMES: [&str; 5] = ["name", "bucket", "identifier", "function_name", "account_id"];
