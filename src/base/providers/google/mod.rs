//! The Google Cloud provider.

mod iam_policy;
mod relations;

pub use relations::RELATIONS;

use super::facts::Fact::*;
use super::facts::{Fact, FactRow};

const IN_PROJECT: Fact = UniqueWithin(&["project"]);
const IN_REGION: Fact = UniqueWithin(&["project", "region"]);
const IN_LOCATION: Fact = UniqueWithin(&["project", "location"]);

/// In an id, a `*` is the name of the type's collection, such as `networks`.
#[rustfmt::skip]
pub const TABLE: &[FactRow] = &[
    ("google_*", &[
        ("effective_labels terraform_labels", Merges("labels")),
        ("effective_labels", Repeats("terraform_labels")),
        ("effective_annotations", Merges("annotations")),
        ("secondary_ip_range", AttributeAsBlocks),
    ]),
    ("data.google_client_config", &[("project region zone", Setting), ("access_token", Picked)]),
    ("data.google_compute_zones data.google_compute_regions", &[("names", Ordered)]),
    ("data.google_project", &[("id number", Setting), ("project_id", ShowsSetting("project"))]),
    ("data.google_iam_policy", &[
        ("policy_data", Computed(iam_policy::policy_data)),
        ("policy_data", Document),
        ("id", Computed(iam_policy::id)),
        ("binding members audit_config audit_log_configs exempted_members", Unordered),
    ]),

    // Objects whose id is their place and their name.
    ("google_compute_network google_compute_firewall google_compute_route google_compute_global_address \
      google_compute_instance_template google_compute_health_check google_compute_backend_service \
      google_compute_backend_bucket google_compute_url_map google_compute_target_https_proxy \
      google_compute_target_http_proxy google_compute_global_forwarding_rule google_compute_ssl_certificate \
      google_compute_managed_ssl_certificate google_compute_security_policy", &[
        ("id", Built("projects/{project}/global/*/{name}")),
        ("self_link", Built("*/projects/{project}/global/*/{name}")),
        ("name", IN_PROJECT),
    ]),
    ("google_compute_subnetwork google_compute_router google_compute_address google_compute_forwarding_rule \
      google_compute_region_instance_group_manager google_compute_region_network_endpoint_group", &[
        ("id", Built("projects/{project}/regions/{region}/*/{name}")),
        ("self_link", Built("*/projects/{project}/regions/{region}/*/{name}")),
        ("name", IN_REGION),
    ]),
    ("google_compute_instance google_compute_disk google_compute_instance_group_manager", &[
        ("id", Built("projects/{project}/zones/{zone}/*/{name}")),
        ("self_link", Built("*/projects/{project}/zones/{zone}/*/{name}")),
        ("name", UniqueWithin(&["project", "zone"])),
    ]),
    ("google_pubsub_topic google_pubsub_subscription google_dns_managed_zone",
        &[("id", Built("projects/{project}/*/{name}")), ("name", IN_PROJECT)]),
    ("google_container_cluster google_kms_key_ring google_cloud_run_v2_service google_cloud_run_v2_job \
      google_cloudfunctions2_function",
        &[("id", Built("projects/{project}/locations/{location}/*/{name}")), ("name", IN_LOCATION)]),
    ("google_redis_instance google_vpc_access_connector google_cloud_scheduler_job",
        &[("id", Built("projects/{project}/locations/{region}/*/{name}")), ("name", IN_REGION)]),

    // Projects and access
    ("google_project", &[("id", Built("projects/{project_id}")), ("number", Generated), ("project_id", UniqueWithin(&[]))]),
    ("google_folder", &[("id name folder_id", Generated)]),
    ("google_project_service", &[("id", Built("{project}/{service}")), ("service", IN_PROJECT)]),
    ("google_service_account", &[
        ("id name", Built("projects/{project}/serviceAccounts/{account_id}@{project}.iam.gserviceaccount.com")),
        ("email", Built("{account_id}@{project}.iam.gserviceaccount.com")),
        ("member", Built("serviceAccount:{account_id}@{project}.iam.gserviceaccount.com")),
        ("unique_id", Generated),
        ("account_id", IN_PROJECT),
    ]),
    ("google_service_account_key", &[("id name", Generated), ("private_key public_key", Picked)]),
    ("google_project_iam_custom_role", &[
        ("id name", Built("projects/{project}/roles/{role_id}")),
        ("role_id", IN_PROJECT),
        ("permissions", Unordered),
    ]),
    ("google_project_iam_binding google_folder_iam_binding google_organization_iam_binding \
      google_service_account_iam_binding google_storage_bucket_iam_binding google_pubsub_topic_iam_binding \
      google_pubsub_subscription_iam_binding google_secret_manager_secret_iam_binding \
      google_kms_crypto_key_iam_binding google_bigquery_dataset_iam_binding google_cloud_run_v2_service_iam_binding",
        &[("members", Unordered)]),
    ("google_iam_workload_identity_pool", &[
        ("id name", DecidedBy(&["project", "workload_identity_pool_id"])),
        ("workload_identity_pool_id", IN_PROJECT),
    ]),
    ("google_kms_crypto_key", &[("id", Built("{key_ring}/cryptoKeys/{name}")), ("name", UniqueWithin(&["key_ring"]))]),
    ("google_secret_manager_secret", &[
        ("id", Built("projects/{project}/secrets/{secret_id}")),
        ("name", DecidedBy(&["project", "secret_id"])),
        ("secret_id", IN_PROJECT),
    ]),
    ("google_secret_manager_secret_version", &[("id name version", Picked)]),

    // Storage and databases
    ("google_storage_bucket", &[
        ("id", Built("{name}")),
        ("url", Built("gs://{name}")),
        ("self_link", Built("*/b/{name}")),
        ("name", UniqueWithin(&[])),
    ]),
    ("google_storage_bucket_object", &[
        ("id", Built("{bucket}-{name}")),
        ("output_name", Built("{name}")),
        ("generation media_link", Generated),
        ("name", UniqueWithin(&["bucket"])),
    ]),
    ("google_sql_database_instance", &[
        ("name", Picked),
        ("id", DecidedBy(&["project", "name"])),
        ("id", ChangesWith(&["name"])),
        ("self_link", Built("*/projects/{project}/instances/{name}")),
        ("connection_name", Built("{project}:{region}:{name}")),
        ("first_ip_address private_ip_address public_ip_address", Picked),
        ("name", IN_PROJECT),
        ("database_flags authorized_networks", Unordered),
    ]),
    ("google_sql_database", &[
        ("id", Built("projects/{project}/instances/{instance}/databases/{name}")),
        ("name", UniqueWithin(&["project", "instance"])),
    ]),
    ("google_bigquery_dataset",
        &[("id", Built("projects/{project}/datasets/{dataset_id}")), ("dataset_id", IN_PROJECT), ("access", Unordered)]),
    ("google_bigquery_table", &[
        ("id", Built("projects/{project}/datasets/{dataset_id}/tables/{table_id}")),
        ("table_id", UniqueWithin(&["project", "dataset_id"])),
        ("clustering", Ordered),
    ]),
    ("google_redis_instance", &[("host", Picked)]),
    ("google_artifact_registry_repository", &[
        ("id", Built("projects/{project}/locations/{location}/repositories/{repository_id}")),
        ("name", Built("{repository_id}")),
        ("repository_id", IN_LOCATION),
    ]),

    // Networks, machines and containers
    ("google_compute_network", &[("network_id numeric_id", Generated)]),
    ("google_compute_subnetwork", &[("subnetwork_id", Generated), ("gateway_address", DecidedBy(&["ip_cidr_range"]))]),
    ("google_compute_address google_compute_global_address", &[("address", Picked)]),
    ("google_compute_firewall", &[
        ("allow deny source_ranges destination_ranges source_tags target_tags", Unordered),
        ("source_service_accounts target_service_accounts", Unordered),
    ]),
    ("google_compute_router_nat", &[("nat_ips subnetwork source_ip_ranges_to_nat", Unordered)]),
    ("google_compute_instance", &[("instance_id", Generated), ("tags scopes", Unordered)]),
    ("google_compute_instance", &[("network_interface attached_disk", Ordered)]),
    ("google_compute_instance_template", &[("name self_link_unique numeric_id", Generated), ("tags scopes", Unordered)]),
    ("google_compute_instance_template", &[("network_interface disk", Ordered)]),
    ("google_compute_backend_service", &[("backend health_checks", Unordered)]),
    ("google_compute_url_map", &[("host_rule hosts paths", Unordered)]),
    ("google_compute_target_https_proxy", &[("ssl_certificates", Ordered)]),
    ("google_compute_security_policy", &[("rule src_ip_ranges", Unordered)]),
    ("google_dns_managed_zone", &[("managed_zone_id", Generated)]),
    ("google_dns_record_set", &[
        ("id", Built("projects/{project}/managedZones/{managed_zone}/rrsets/{name}/{type}")),
        ("name", UniqueWithin(&["project", "managed_zone", "type"])),
    ]),
    ("google_container_cluster", &[("endpoint", Picked), ("node_locations cidr_blocks", Unordered)]),
    ("google_container_node_pool", &[
        ("name", UniqueWithin(&["project", "location", "cluster"])),
        ("node_locations oauth_scopes", Unordered),
    ]),
    ("google_cloud_run_v2_service google_cloud_run_v2_job", &[("uid", Generated), ("env", Unordered)]),
    ("google_cloud_run_v2_service", &[("uri", DecidedBy(&["project", "location", "name"]))]),
];
