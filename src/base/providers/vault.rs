//! The Vault provider.

use super::conventions::text_of;
use super::facts::Duplicate::*;
use super::facts::Fact::*;
use super::facts::Fate::*;
use super::facts::{FactRow, Family, Fate};
use crate::base::value::Value;

const MOUNTS: &str = "vault_mount vault_*_secret_backend vault_auth_backend vault_*_auth_backend";
const IN_NAMESPACE: &[&str] = &["namespace"];

#[rustfmt::skip]
pub const TABLE: &[FactRow] = &[
    // Nearly every create is a plain write to a path.
    ("vault_*", &[
        ("id", OnDuplicate(TakenOver)),
        ("backend mount", InsideIf(MOUNTS, in_mount)),
        ("namespace", Inside("vault_namespace", Deleted)),
    ]),
    ("vault_kv_secret vault_generic_secret vault_generic_endpoint",
        &[("path", StartsWithParent), ("path", InsideIf(MOUNTS, under_mount)), ("path", UniqueWithin(IN_NAMESPACE))]),
    ("vault_mount vault_auth_backend vault_jwt_auth_backend vault_ldap_auth_backend vault_github_auth_backend", &[
        ("path", UniqueWithin(IN_NAMESPACE)),
        ("path", MustNotNest),
        ("id", OnDuplicate(Refused)),
        ("id", HoldsContents),
    ]),
    ("vault_mount vault_transit_secret_backend_key", &[("id", StoresData(true))]),
    ("vault_policy vault_password_policy", &[("name", UniqueWithin(IN_NAMESPACE))]),
    ("vault_identity_entity vault_identity_group", &[("name", UniqueWithin(IN_NAMESPACE)), ("id", OnDuplicate(Refused))]),
    ("vault_identity_entity_alias", &[("canonical_id", Inside("vault_identity_entity", Deleted)), ("id", OnDuplicate(Refused))]),
    ("vault_identity_group_alias", &[("canonical_id", Inside("vault_identity_group", Deleted))]),
    ("vault_kv_secret_v2", &[("name", UniqueWithin(&["namespace", "mount"]))]),
    ("vault_approle_auth_backend_role vault_kubernetes_auth_backend_role vault_jwt_auth_backend_role",
        &[("role_name", UniqueWithin(&["namespace", "backend"]))]),
    ("vault_approle_auth_backend_role_secret_id", &[("role_name", InsideIf("vault_approle_auth_backend_role", in_same_backend))]),
    ("vault_pki_secret_backend_role vault_database_secret_backend_role vault_transit_secret_backend_key",
        &[("name", UniqueWithin(&["namespace", "backend"]))]),
    ("vault_transit_secret_backend_key", &[("deletion_allowed", NeededToDelete(forbids_deletion))]),
    // The provider does not read these back, and a certificate that was issued stays valid.
    ("vault_pki_secret_backend_cert vault_pki_secret_backend_sign vault_approle_auth_backend_login", &[("backend", Outlives(MOUNTS))]),
];

/// Secrets engines and auth methods have paths of their own, so `search` may be one of each.
fn is_auth(type_name: &str) -> bool {
    type_name.contains("_auth_backend")
}

fn agree_in(family: &Family, argument: &str) -> bool {
    text_of(family.child.field(argument)) == text_of(family.parent.field(argument))
}

fn in_mount(family: &Family) -> Option<Fate> {
    (is_auth(family.child_type) == is_auth(family.parent_type) && agree_in(family, "namespace")).then_some(Deleted)
}

fn under_mount(family: &Family) -> Option<Fate> {
    let path = text_of(family.child.field("path"))?;
    let within = if is_auth(family.parent_type) { path.strip_prefix("auth/")? } else { path };
    (within.strip_prefix(family.name)?.starts_with('/') && agree_in(family, "namespace")).then_some(Deleted)
}

fn in_same_backend(family: &Family) -> Option<Fate> {
    (agree_in(family, "backend") && agree_in(family, "namespace")).then_some(Deleted)
}

fn forbids_deletion(key: &Value) -> bool {
    matches!(key.field("deletion_allowed").unmarked(), Value::Bool(false))
}
