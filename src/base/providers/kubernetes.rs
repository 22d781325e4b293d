//! The Kubernetes and Helm providers.

use super::facts::Fact::*;
use super::facts::FactRow;
use crate::base::value::Value;

#[rustfmt::skip]
pub const TABLE: &[FactRow] = &[
    ("kubernetes_*", &[("init_container env env_from", Ordered)]),
    ("kubernetes_manifest", &[("manifest object", AnyType), ("object", Repeats("manifest"))]),
    ("kubernetes_namespace kubernetes_namespace_v1 kubernetes_cluster_role kubernetes_cluster_role_v1",
        &[("id", Computed(name))]),
    ("kubernetes_config_map kubernetes_config_map_v1 kubernetes_secret kubernetes_secret_v1 kubernetes_service \
      kubernetes_service_v1 kubernetes_deployment kubernetes_deployment_v1 kubernetes_service_account \
      kubernetes_service_account_v1 kubernetes_role kubernetes_role_v1", &[("id", Computed(namespace_and_name))]),
    ("kubernetes_role kubernetes_role_v1", &[("api_groups resources resource_names verbs", Unordered)]),
    ("kubernetes_service kubernetes_service_v1", &[("external_ips load_balancer_source_ranges", Unordered)]),
    ("helm_release", &[
        ("values", Ordered),
        ("chart", NamesFiles),
        ("id", Built("{name}")),
        ("metadata", NewOnUpdate),
        ("name", UniqueWithin(&["namespace"])),
    ]),
];

fn metadata<'a>(object: &'a Value, field: &str) -> Option<&'a str> {
    object.field("metadata").items().first()?.field(field).as_str().map(|text| &**text).filter(|text| !text.is_empty())
}

fn name(object: &Value) -> Option<Value> {
    metadata(object, "name").map(Value::from)
}

fn namespace_and_name(object: &Value) -> Option<Value> {
    Some(format!("{}/{}", metadata(object, "namespace")?, metadata(object, "name")?).into())
}
