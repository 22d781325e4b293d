//! The Kubernetes and Helm providers.

use super::conventions::{text_of, type_family};
use super::facts::Fact::*;
use super::facts::Fate::*;
use super::facts::{FactRow, Family, Fate};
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

    ("kubernetes_*", &[
        ("metadata.name", UniqueWithin(&["metadata.namespace"])),
        ("metadata.namespace manifest.metadata.namespace", Inside("kubernetes_namespace", Deleted)),
    ]),
    ("kubernetes_namespace kubernetes_namespace_v1", &[("id", HoldsContents)]),
    ("kubernetes_service kubernetes_service_v1", &[("spec.port.node_port spec.cluster_ip", UniqueWithin(&[]))]),
    ("kubernetes_config_map kubernetes_config_map_v1 kubernetes_secret kubernetes_secret_v1", &[("immutable", Freezes)]),
    ("kubernetes_annotations kubernetes_labels kubernetes_env kubernetes_config_map_v1_data kubernetes_secret_v1_data",
        &[("metadata.name", InsideIf("kubernetes_*", patched))]),
    ("kubernetes_annotations", &[("annotations", Patches)]),
    ("kubernetes_labels", &[("labels", Patches)]),
    ("kubernetes_env", &[("env", Patches)]),
    ("kubernetes_node_taint", &[("taint", Patches)]),
    ("kubernetes_config_map_v1_data kubernetes_secret_v1_data", &[("data", Patches)]),
    ("kubernetes_token_request_v1", &[("spec", Patches)]),

    ("helm_release", &[
        ("namespace", Inside("kubernetes_namespace", Deleted)),
        ("values", Ordered),
        ("chart", NamesFiles),
        ("id", Built("{name}")),
        ("metadata", NewOnUpdate),
        ("name", UniqueWithin(&["namespace"])),
    ]),
];

/// A patch names its object by kind, namespace and name. `kubernetes_secret_v1_data` has its kind in its type.
fn patched(family: &Family) -> Option<Fate> {
    let parent_type = type_family(family.parent_type);
    let is_of_kind = match text_of(family.child.field("kind")) {
        Some(kind) => parent_type.strip_prefix("kubernetes_")?.replace('_', "").eq_ignore_ascii_case(kind),
        None => family.child_type.strip_suffix("_data").map(type_family) == Some(parent_type),
    };
    let [own, its] = [family.child, family.parent].map(|object| metadata(object, "namespace").unwrap_or("default"));
    (is_of_kind && own == its).then_some(Altered)
}

fn metadata<'a>(object: &'a Value, field: &str) -> Option<&'a str> {
    object.field("metadata").items().first()?.field(field).as_str().map(|text| &**text).filter(|text| !text.is_empty())
}

fn name(object: &Value) -> Option<Value> {
    metadata(object, "name").map(Value::from)
}

fn namespace_and_name(object: &Value) -> Option<Value> {
    Some(format!("{}/{}", metadata(object, "namespace")?, metadata(object, "name")?).into())
}
