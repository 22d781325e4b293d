//! How AWS objects hold on to each other: what goes with a parent, what stops a delete, and what a second create does.

use crate::base::providers::conventions::deleted_if_forced;
use crate::base::providers::conventions::text_of;
use crate::base::providers::facts::Duplicate::*;
use crate::base::providers::facts::Fact::*;
use crate::base::providers::facts::Fate::*;
use crate::base::providers::facts::{FactRow, Family, Fate};
use crate::base::value::Value;

/// `MayBlockDelete` and `MayBeDeleted` are what AWS documents, but no apply of ours has shown.
#[rustfmt::skip]
pub const RELATIONS: &[FactRow] = &[
    // IAM. The provider detaches and deletes what is on a role before it deletes the role.
    ("aws_iam_role_policy aws_iam_role_policy_attachment", &[("role", Inside("aws_iam_role", Deleted))]),
    ("aws_iam_instance_profile", &[("role", Inside("aws_iam_role", Altered))]),
    ("aws_iam_role_policies_exclusive aws_iam_role_policy_attachments_exclusive",
        &[("role_name", InsideIf("aws_iam_role", altered_unless_empty))]),
    ("aws_iam_policy_attachment", &[
        ("roles", Inside("aws_iam_role", Altered)),
        ("users", Inside("aws_iam_user", DeletedOrBlocks)),
        ("groups", Inside("aws_iam_group", BlocksDelete)),
    ]),
    ("aws_iam_role_policy_attachment aws_iam_user_policy_attachment aws_iam_group_policy_attachment \
      aws_iam_policy_attachment", &[("policy_arn", Inside("aws_iam_policy", BlocksDelete))]),
    ("aws_iam_role aws_iam_user", &[("permissions_boundary", Inside("aws_iam_policy", MayBlockDelete))]),
    ("aws_iam_user_policy aws_iam_user_policy_attachment aws_iam_access_key aws_iam_user_login_profile",
        &[("user", InsideIf("aws_iam_user", deleted_if_forced))]),
    ("aws_iam_user_group_membership",
        &[("user", Inside("aws_iam_user", Altered)), ("groups", Inside("aws_iam_group", MayBlockDelete))]),
    ("aws_iam_group_membership",
        &[("users", Inside("aws_iam_user", Altered)), ("group", Inside("aws_iam_group", MayBlockDelete))]),
    ("aws_iam_group_policy aws_iam_group_policy_attachment", &[("group", Inside("aws_iam_group", MayBlockDelete))]),
    ("aws_iam_role_policy aws_iam_user_policy aws_iam_group_policy", &[("id", OnDuplicate(TakenOver))]),
    ("aws_iam_user_policy", &[("name", UniqueWithin(&["user"]))]),
    ("aws_iam_group_policy", &[("name", UniqueWithin(&["group"]))]),

    // Storage
    ("aws_s3_bucket aws_ebs_volume aws_ebs_snapshot aws_efs_file_system aws_fsx_* aws_dynamodb_table aws_db_instance \
      aws_db_snapshot aws_rds_cluster aws_docdb_cluster aws_neptune_cluster aws_redshift_cluster aws_opensearch_domain \
      aws_elasticache_cluster aws_elasticache_replication_group aws_memorydb_cluster aws_msk_cluster aws_mq_broker \
      aws_ecr_repository aws_codecommit_repository aws_sqs_queue aws_kinesis_stream aws_kms_key aws_secretsmanager_secret \
      aws_cloudwatch_log_group aws_cognito_user_pool aws_backup_vault aws_glacier_vault", &[("id", StoresData(true))]),
    ("aws_glue_catalog_table aws_glue_catalog_database aws_batch_job_queue", &[("id", StoresData(false))]),
    ("aws_s3_bucket_*", &[("bucket", Inside("aws_s3_bucket", Deleted)), ("id", OnDuplicate(TakenOver))]),
    ("aws_s3_bucket", &[("id", HoldsContentsIfForced)]),
    ("aws_s3_object aws_s3_bucket_object aws_s3_object_copy",
        &[("bucket", InsideIf("aws_s3_bucket", deleted_if_forced)), ("id", OnDuplicate(TakenOver))]),
    ("aws_s3_bucket_versioning aws_s3_bucket_acl aws_s3_bucket_server_side_encryption_configuration \
      aws_s3_bucket_notification aws_s3_bucket_request_payment_configuration", &[("bucket", Inside("aws_s3_bucket", MayBeAltered))]),
    ("aws_s3_bucket_ownership_controls aws_s3_bucket_versioning aws_s3_bucket_acl aws_s3_bucket_logging \
      aws_s3_bucket_server_side_encryption_configuration aws_s3_bucket_website_configuration \
      aws_s3_bucket_replication_configuration", &[("bucket", UniqueWithin(&[]))]),
    ("aws_ecr_lifecycle_policy aws_ecr_repository_policy", &[
        ("repository", Inside("aws_ecr_repository", Deleted)),
        ("repository", UniqueWithin(&["region"])),
        ("id", OnDuplicate(TakenOver)),
    ]),
    ("aws_ecr_repository", &[("id", HoldsContentsIfForced)]),
    ("aws_dynamodb_table_item", &[("table_name", Inside("aws_dynamodb_table", Deleted))]),
    ("aws_dynamodb_kinesis_streaming_destination aws_dynamodb_contributor_insights",
        &[("table_name", Inside("aws_dynamodb_table", MayBeDeleted))]),
    ("aws_dynamodb_table", &[("deletion_protection_enabled", Protects), ("id", HoldsContents)]),
    ("aws_db_instance aws_rds_cluster",
        &[("deletion_protection", Protects), ("final_snapshot_identifier", NeededToDelete(lacks_final_snapshot))]),
    ("aws_db_instance aws_rds_cluster aws_rds_cluster_instance", &[
        ("db_subnet_group_name", Inside("aws_db_subnet_group", MayBlockDelete)),
        ("parameter_group_name db_parameter_group_name", Inside("aws_db_parameter_group", MayBlockDelete)),
        ("db_cluster_parameter_group_name", Inside("aws_rds_cluster_parameter_group", MayBlockDelete)),
        ("option_group_name", Inside("aws_db_option_group", MayBlockDelete)),
    ]),
    ("aws_rds_cluster_instance", &[("cluster_identifier", Inside("aws_rds_cluster", MayBlockDelete))]),
    ("aws_secretsmanager_secret", &[("name", KeepsNameIf(has_recovery_window))]),
    ("aws_secretsmanager_secret_version", &[("secret_id", Inside("aws_secretsmanager_secret", Deleted))]),
    ("aws_kms_alias", &[("target_key_id", Inside("aws_kms_key", DeletedOrBlocks))]),

    // Logs, events and messages
    ("aws_cloudwatch_log_stream aws_cloudwatch_log_subscription_filter", &[("log_group_name", Inside("aws_cloudwatch_log_group", Deleted))]),
    ("aws_cloudwatch_log_metric_filter", &[("log_group_name", Inside("aws_cloudwatch_log_group", MayBeDeleted))]),
    ("aws_cloudwatch_log_stream aws_cloudwatch_log_metric_filter aws_cloudwatch_log_subscription_filter",
        &[("name", UniqueWithin(&["region", "log_group_name"]))]),
    ("aws_cloudwatch_log_group", &[("id", HoldsContents)]),
    ("aws_cloudwatch_event_target", &[
        ("rule", InsideIf("aws_cloudwatch_event_rule", target_of_rule)),
        ("target_id", UniqueWithin(&["region", "event_bus_name", "rule"])),
    ]),
    ("aws_cloudwatch_event_rule", &[("event_bus_name", Inside("aws_cloudwatch_event_bus", MayBlockDelete))]),
    ("aws_sns_topic_subscription", &[("topic_arn", Inside("aws_sns_topic", Deleted))]),
    ("aws_sns_topic_policy", &[("arn", Inside("aws_sns_topic", Altered)), ("arn", UniqueWithin(&[]))]),
    ("aws_sqs_queue_policy aws_sqs_queue_redrive_policy aws_sqs_queue_redrive_allow_policy",
        &[("queue_url", Inside("aws_sqs_queue", Deleted)), ("queue_url", UniqueWithin(&[]))]),
    ("aws_cloudwatch_log_metric_filter aws_cloudwatch_log_subscription_filter aws_cloudwatch_event_rule \
      aws_cloudwatch_event_target aws_cloudwatch_metric_alarm aws_cloudwatch_dashboard aws_sns_topic_policy \
      aws_sqs_queue_policy aws_sqs_queue_redrive_policy aws_sqs_queue_redrive_allow_policy aws_sns_topic aws_sqs_queue \
      aws_ecs_cluster", &[("id", OnDuplicate(TakenOver))]),
    ("aws_cloudwatch_dashboard", &[("dashboard_name", UniqueWithin(&[]))]),

    // Functions and containers
    ("aws_lambda_permission", &[("function_name", Inside("aws_lambda_function", Deleted))]),
    ("aws_lambda_alias aws_lambda_function_url aws_lambda_function_event_invoke_config \
      aws_lambda_provisioned_concurrency_config", &[("function_name", Inside("aws_lambda_function", MayBeDeleted))]),
    ("aws_lambda_event_source_mapping aws_lambda_invocation", &[("function_name", Outlives("aws_lambda_function"))]),
    ("aws_ecs_service", &[
        ("cluster", Inside("aws_ecs_cluster", MayBlockDelete)),
        ("task_definition", Outlives("aws_ecs_task_definition")),
    ]),
    ("aws_ecs_cluster_capacity_providers", &[("cluster_name", Inside("aws_ecs_cluster", MayBeAltered))]),
    ("aws_eks_node_group aws_eks_fargate_profile", &[("cluster_name", Inside("aws_eks_cluster", MayBlockDelete))]),
    ("aws_eks_addon aws_eks_access_entry aws_eks_access_policy_association aws_eks_pod_identity_association",
        &[("cluster_name", Inside("aws_eks_cluster", MayBeDeleted))]),
    ("aws_autoscaling_policy aws_autoscaling_schedule aws_autoscaling_lifecycle_hook aws_autoscaling_attachment",
        &[("autoscaling_group_name", Inside("aws_autoscaling_group", MayBeDeleted))]),
    ("aws_ecs_service aws_sfn_state_machine aws_lb_listener aws_alb_listener", &[("id", OnDuplicate(RefusedUnlessEqual))]),

    // Networks
    ("aws_subnet", &[("cidr_block", MustNotNest)]),
    ("aws_subnet aws_security_group aws_route_table aws_internet_gateway", &[("vpc_id", Inside("aws_vpc", MayBlockDelete))]),
    ("aws_instance aws_network_interface aws_nat_gateway", &[("subnet_id", Inside("aws_subnet", MayBlockDelete))]),
    ("aws_instance aws_db_instance aws_rds_cluster", &[("vpc_security_group_ids", Inside("aws_security_group", MayBlockDelete))]),
    ("aws_lb aws_alb aws_network_interface", &[("security_groups", Inside("aws_security_group", MayBlockDelete))]),
    ("aws_security_group_rule aws_vpc_security_group_ingress_rule aws_vpc_security_group_egress_rule",
        &[("security_group_id", Inside("aws_security_group", Deleted))]),
    ("aws_route", &[
        ("route_table_id", Inside("aws_route_table", Deleted)),
        ("destination_cidr_block destination_ipv6_cidr_block", UniqueWithin(&["route_table_id"])),
    ]),
    ("aws_route_table_association", &[("subnet_id", UniqueWithin(&[])), ("id", OnDuplicate(RefusedUnlessEqual))]),
    ("aws_network_acl_rule", &[("rule_number", UniqueWithin(&["network_acl_id", "egress"]))]),
    ("aws_lb aws_alb", &[("enable_deletion_protection", Protects)]),
    ("aws_lb_listener aws_alb_listener", &[
        ("load_balancer_arn", Inside("aws_lb", Deleted)),
        ("default_action.target_group_arn", Inside("aws_lb_target_group", MayBlockDelete)),
    ]),
    ("aws_lb_listener_rule aws_alb_listener_rule", &[
        ("listener_arn", Inside("aws_lb_listener", Deleted)),
        ("action.target_group_arn", Inside("aws_lb_target_group", MayBlockDelete)),
        ("priority", UniqueWithin(&["listener_arn"])),
    ]),
    ("aws_route53_record", &[("zone_id", InsideIf("aws_route53_zone", deleted_if_forced))]),
    ("aws_route53_zone", &[("id", HoldsContentsIfForced)]),
];

/// Each event bus has its own rules.
fn target_of_rule(family: &Family) -> Option<Fate> {
    let [own, its] =
        [family.child, family.parent].map(|object| text_of(object.field("event_bus_name"))?.rsplit('/').next());
    if own.unwrap_or("default") == its.unwrap_or("default") { Some(BlocksDelete) } else { None }
}

fn altered_unless_empty(family: &Family) -> Option<Fate> {
    ["policy_names", "policy_arns"]
        .iter()
        .any(|list| !family.child.field(list).unmarked().is_empty())
        .then_some(Altered)
}

fn lacks_final_snapshot(database: &Value) -> bool {
    matches!(database.field("skip_final_snapshot").unmarked(), Value::Bool(false))
        && text_of(database.field("final_snapshot_identifier")).is_none()
}

/// Without a window of 0 days, a deleted secret is only scheduled for deletion.
fn has_recovery_window(secret: &Value) -> bool {
    matches!(secret.field("recovery_window_in_days").unmarked(), Value::Number(days) if days.text() != "0")
}
