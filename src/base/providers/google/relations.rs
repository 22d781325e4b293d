//! How Google Cloud objects hold on to each other. This is from the documentation: no apply has tested it.

use crate::base::providers::conventions::deleted_if_forced;
use crate::base::providers::facts::Duplicate::*;
use crate::base::providers::facts::Fact::*;
use crate::base::providers::facts::FactRow;
use crate::base::providers::facts::Fate::*;
use crate::base::value::Value;

#[rustfmt::skip]
pub const RELATIONS: &[FactRow] = &[
    ("google_*", &[("project", Inside("google_project", Deleted)), ("deletion_protection", Protects)]),
    ("google_project google_container_cluster google_sql_database_instance google_sql_database", &[("id", HoldsContents)]),
    ("google_storage_bucket google_bigquery_dataset google_dns_managed_zone", &[("id", HoldsContentsIfForced)]),
    ("google_project_service google_storage_bucket_object", &[("id", OnDuplicate(TakenOver))]),
    // Key rings and keys cannot be deleted, and a deleted project or pool can be restored for some weeks.
    ("google_kms_key_ring google_kms_crypto_key google_iam_workload_identity_pool google_project", &[("id", KeepsNameIf(always))]),

    ("google_storage_bucket google_compute_disk google_compute_region_disk google_sql_database_instance google_sql_database \
      google_bigquery_dataset google_spanner_database google_bigtable_instance google_firestore_database \
      google_filestore_instance google_redis_instance google_artifact_registry_repository google_pubsub_subscription \
      google_kms_crypto_key google_secret_manager_secret google_project", &[("id", StoresData(true))]),
    ("google_compute_attached_disk google_compute_backend_bucket", &[("id", StoresData(false))]),

    // The policy of an object goes with it.
    ("google_storage_bucket_*", &[("bucket", Inside("google_storage_bucket", Deleted))]),
    ("google_storage_notification", &[("bucket", Inside("google_storage_bucket", Deleted))]),
    ("google_storage_bucket_object", &[("bucket", InsideIf("google_storage_bucket", deleted_if_forced))]),
    ("google_pubsub_topic_iam_*", &[("topic", Inside("google_pubsub_topic", Deleted))]),
    ("google_pubsub_subscription_iam_*", &[("subscription", Inside("google_pubsub_subscription", Deleted))]),
    ("google_pubsub_subscription", &[("topic", Inside("google_pubsub_topic", Altered))]),
    ("google_secret_manager_secret_*", &[("secret secret_id", Inside("google_secret_manager_secret", Deleted))]),
    ("google_service_account_*", &[("service_account_id", Inside("google_service_account", Deleted))]),
    ("google_artifact_registry_repository_iam_*", &[("repository", Inside("google_artifact_registry_repository", Deleted))]),
    ("google_cloud_run_v2_service_iam_*", &[("name", Inside("google_cloud_run_v2_service", Deleted))]),
    ("google_cloud_run_service_iam_*", &[("service", Inside("google_cloud_run_service google_cloud_run_v2_service", Deleted))]),
    ("google_bigquery_dataset_*", &[("dataset_id", Inside("google_bigquery_dataset", Deleted))]),
    ("google_bigquery_table", &[("dataset_id", InsideIf("google_bigquery_dataset", deleted_if_forced))]),
    ("google_sql_database google_sql_user", &[("instance", Inside("google_sql_database_instance", Deleted))]),
    ("google_container_node_pool", &[("cluster", Inside("google_container_cluster", Deleted))]),
    ("google_dns_record_set", &[("managed_zone", InsideIf("google_dns_managed_zone", deleted_if_forced))]),

    // Networks
    ("google_compute_subnetwork google_compute_firewall google_compute_router google_compute_route",
        &[("network", Inside("google_compute_network", BlocksDelete))]),
    ("google_compute_instance", &[("network_interface.subnetwork", Inside("google_compute_subnetwork", BlocksDelete))]),
    ("google_compute_router_nat", &[("router", Inside("google_compute_router", Deleted))]),
    ("google_compute_subnetwork", &[("ip_cidr_range", UniqueWithin(&["project", "network"])), ("ip_cidr_range", MustNotNest)]),
];

fn always(_: &Value) -> bool {
    true
}
