//! The values that arguments accept: the lengths and alphabets of names, and where JSON or an ARN is needed.
//!
//! The rows for AWS follow its API models and the provider's validation. Those for Google and Azure follow the providers'
//! source and docs, and no apply has tested them.

use super::conventions::{holds_policy, last_word};
use super::facts::Fact::{self, Accepts, AcceptsWithin};
use super::facts::FactRow;
use super::value_rule::ValueRule::{Json, Policy, Text};
use super::value_rule::{TextRule, ValueRule};
use crate::base::value::Value;

const ANY: &str = "^";
const LETTER: &str = "A-Za-z";
const ALPHANUMERIC: &str = "A-Za-z0-9";
const LOWER_ALPHANUMERIC: &str = "a-z0-9";
const HYPHENATED: &str = "A-Za-z0-9-";
const LOWER_HYPHENATED: &str = "a-z0-9-";
const WORDS: &str = "A-Za-z0-9_-";
const DOTTED: &str = "A-Za-z0-9_.-";
const IAM: &str = "A-Za-z0-9_+=,.@-";

const ARN: ValueRule = ValueRule::Identifier { start: "arn:", called: "an ARN", is_confirmed: true };
const DOCUMENTED_ARN: ValueRule = ValueRule::Identifier { start: "arn:", called: "an ARN", is_confirmed: false };

const DNS_LABEL: TextRule = TextRule::new(1, 63, LOWER_HYPHENATED).ends(LOWER_ALPHANUMERIC, LOWER_ALPHANUMERIC);
const DNS_SUBDOMAIN: TextRule = TextRule::new(1, 253, "a-z0-9.-").ends(LOWER_ALPHANUMERIC, LOWER_ALPHANUMERIC);
const LABEL_VALUE: TextRule = TextRule::new(0, 63, DOTTED).ends(ALPHANUMERIC, ALPHANUMERIC);

const fn text(least: usize, most: usize, class: &str) -> Fact {
    Accepts(Text(TextRule::new(least, most, class)))
}

/// The same, with the classes of the first and the last character.
const fn name(least: usize, most: usize, class: &str, first: &str, last: &str) -> Fact {
    Accepts(Text(TextRule::new(least, most, class).ends(first, last)))
}

/// Lower-case letters, digits and hyphens, with a letter first and no hyphen last.
const fn lower_name(least: usize, most: usize) -> Fact {
    name(least, most, LOWER_HYPHENATED, "a-z", LOWER_ALPHANUMERIC)
}

/// For a name that only the apply checks.
const fn late(rule: TextRule) -> Fact {
    Accepts(Text(rule.late()))
}

/// For a rule that only the service's docs state. Breaking it is expected to fail, and is not certain to.
const fn documented(least: usize, most: usize, class: &str) -> Fact {
    late(TextRule { is_confirmed: false, ..TextRule::new(least, most, class) })
}

#[rustfmt::skip]
pub const TABLE: &[FactRow] = &[
    // AWS. A prefix must leave room for the 26 characters that the provider adds.
    ("aws_iam_role", &[("name", text(1, 64, IAM)), ("name_prefix", text(1, 38, IAM)), ("description", text(0, 1000, ANY))]),
    ("aws_iam_user", &[("name", documented(1, 64, IAM))]),
    ("aws_iam_policy aws_iam_role_policy aws_iam_instance_profile", &[("name", text(1, 128, IAM)), ("name_prefix", text(1, 102, IAM))]),
    ("aws_iam_group aws_iam_user_policy aws_iam_group_policy", &[("name", documented(1, 128, IAM))]),
    ("aws_s3_bucket", &[
        ("bucket", late(TextRule::new(3, 63, "a-z0-9.-").ends(LOWER_ALPHANUMERIC, LOWER_ALPHANUMERIC))),
        ("bucket_prefix", late(TextRule::new(1, 37, "a-z0-9.-").ends(LOWER_ALPHANUMERIC, ANY))),
    ]),
    ("aws_lb aws_alb aws_elb aws_lb_target_group aws_alb_target_group", &[
        ("name", name(1, 32, HYPHENATED, ALPHANUMERIC, ALPHANUMERIC)),
        ("name_prefix", text(1, 6, HYPHENATED)),
    ]),
    ("aws_security_group", &[("name description", text(0, 255, ANY))]),
    ("aws_launch_template", &[("name", text(3, 125, ANY))]),
    ("aws_autoscaling_group", &[("name", text(1, 255, ANY))]),
    ("aws_sqs_queue", &[("name", text(1, 80, DOTTED))]),
    ("aws_sns_topic", &[("name", text(1, 256, DOTTED))]),
    ("aws_kinesis_stream", &[("name", documented(1, 128, DOTTED))]),
    ("aws_athena_workgroup", &[("name", text(1, 128, DOTTED))]),
    ("aws_kinesis_firehose_delivery_stream aws_cloudwatch_event_rule aws_scheduler_schedule", &[("name", text(1, 64, DOTTED))]),
    ("aws_cloudwatch_event_target", &[("target_id", text(1, 64, DOTTED))]),
    ("aws_cloudwatch_event_bus", &[("name", text(1, 256, "A-Za-z0-9_./-"))]),
    ("aws_cloudwatch_log_group", &[("name", text(1, 512, "A-Za-z0-9_./#-"))]),
    ("aws_cloudwatch_metric_alarm", &[("alarm_name", text(1, 255, ANY))]),
    ("aws_lambda_function", &[("function_name", documented(1, 64, WORDS)), ("description", documented(0, 256, ANY))]),
    ("aws_lambda_alias", &[("name", documented(1, 128, WORDS))]),
    ("aws_wafv2_web_acl aws_wafv2_ip_set", &[("name", text(1, 128, WORDS))]),
    ("aws_lambda_permission", &[("statement_id", text(1, 100, DOTTED))]),
    ("aws_sfn_state_machine", &[("name", text(1, 80, "^ <>{}[]?*\"#%\\^|~`$&,;:/"))]),
    ("aws_dynamodb_table", &[("name", documented(3, 255, DOTTED))]),
    ("aws_ecr_repository", &[("name", documented(2, 256, "a-z0-9_./-"))]),
    ("aws_ecs_service", &[("name", documented(1, 255, WORDS))]),
    ("aws_ecs_cluster", &[("name", text(1, 255, WORDS))]),
    ("aws_ecs_task_definition", &[("family", text(1, 255, WORDS))]),
    ("aws_eks_cluster", &[("name", name(1, 100, WORDS, ALPHANUMERIC, ANY))]),
    ("aws_kms_alias", &[("name", text(7, 256, "A-Za-z0-9:/_-"))]),
    ("aws_secretsmanager_secret", &[("name", text(1, 512, "A-Za-z0-9/_+=.@-"))]),
    ("aws_ssm_parameter", &[("name", text(1, 2048, ANY))]),
    ("aws_db_instance aws_rds_cluster_instance", &[("identifier", lower_name(1, 63))]),
    ("aws_rds_cluster", &[("cluster_identifier", lower_name(1, 63))]),
    ("aws_db_instance aws_rds_cluster", &[("final_snapshot_identifier", name(1, 255, HYPHENATED, LETTER, ALPHANUMERIC))]),
    ("aws_db_subnet_group", &[("name", text(1, 255, "a-z0-9_. -"))]),
    ("aws_elasticache_cluster", &[("cluster_id", name(1, 50, HYPHENATED, LETTER, ALPHANUMERIC))]),
    ("aws_elasticache_replication_group", &[("replication_group_id", name(1, 40, HYPHENATED, LETTER, ALPHANUMERIC))]),
    ("aws_opensearch_domain aws_elasticsearch_domain", &[("domain_name", name(3, 28, LOWER_HYPHENATED, "a-z", ANY))]),
    ("aws_efs_file_system", &[("creation_token", text(1, 64, ANY))]),
    ("aws_backup_vault", &[("name", text(2, 50, WORDS))]),
    ("aws_codebuild_project", &[("name", name(2, 255, WORDS, ALPHANUMERIC, ANY))]),
    ("aws_codepipeline", &[("name", text(1, 100, "A-Za-z0-9.@_-"))]),
    ("aws_cognito_user_pool", &[("name", documented(1, 128, "A-Za-z0-9_+=,.@\t-\r -"))]),

    ("aws_iam_policy aws_iam_role_policy aws_iam_user_policy aws_iam_group_policy", &[("policy", Accepts(Policy))]),
    ("aws_iam_role", &[("assume_role_policy", Accepts(Policy)), ("inline_policy", AcceptsWithin(&[("policy", Policy)]))]),
    ("aws_sqs_queue aws_sqs_queue_policy aws_sns_topic aws_sns_topic_policy aws_kms_key aws_ecr_repository_policy \
      aws_ecr_lifecycle_policy aws_s3_bucket_policy aws_secretsmanager_secret_policy", &[("policy", Accepts(Json))]),
    ("aws_sqs_queue", &[("redrive_policy redrive_allow_policy", Accepts(Json))]),
    ("aws_cloudwatch_event_rule", &[("event_pattern", Accepts(Json))]),
    ("aws_cloudwatch_event_target", &[("input", Accepts(Json))]),
    ("aws_cloudwatch_dashboard", &[("dashboard_body", Accepts(Json))]),
    ("aws_ecs_task_definition", &[("container_definitions", Accepts(Json))]),
    ("vault_kv_secret vault_kv_secret_v2 vault_generic_secret vault_generic_endpoint", &[("data_json", Accepts(Json))]),

    ("aws_lambda_function", &[("role", Accepts(ARN))]),
    ("aws_iam_role_policy_attachment aws_iam_user_policy_attachment aws_iam_group_policy_attachment", &[("policy_arn", Accepts(ARN))]),
    ("aws_cloudwatch_event_target", &[("arn role_arn", Accepts(ARN))]),
    ("aws_sns_topic_subscription", &[("topic_arn", Accepts(ARN))]),
    ("aws_sns_topic_policy", &[("arn", Accepts(ARN))]),
    ("aws_lambda_permission", &[("source_arn", Accepts(ARN))]),
    ("aws_ecs_task_definition", &[("execution_role_arn task_role_arn", Accepts(ARN))]),
    ("aws_sfn_state_machine", &[("role_arn", Accepts(ARN))]),
    ("aws_cloudwatch_log_group", &[("kms_key_id", Accepts(DOCUMENTED_ARN))]),
    ("aws_db_instance aws_rds_cluster aws_ebs_volume aws_efs_file_system", &[("kms_key_id", Accepts(ARN))]),
    ("aws_dynamodb_table", &[("server_side_encryption", AcceptsWithin(&[("kms_key_arn", ARN)]))]),
    // Despite its name, it also takes the name of a document.
    ("aws_ssm_maintenance_window_task", &[("task_arn", text(1, 1600, ANY))]),

    // Kubernetes. The provider takes any name for a DNS subdomain, and the server is stricter for some kinds.
    ("kubernetes_*", &[
        ("metadata", AcceptsWithin(&[("labels.*", Text(LABEL_VALUE))])),
        ("spec", AcceptsWithin(&[
            ("template.metadata.labels.*", Text(LABEL_VALUE)),
            ("template.spec.container.name", Text(DNS_LABEL.late())),
            ("template.spec.volume.name", Text(DNS_LABEL.late())),
        ])),
    ]),
    ("kubernetes_namespace kubernetes_namespace_v1 kubernetes_service kubernetes_service_v1",
        &[("metadata", AcceptsWithin(&[("name", Text(DNS_LABEL.late()))]))]),
    ("kubernetes_cron_job kubernetes_cron_job_v1",
        &[("metadata", AcceptsWithin(&[("name", Text(TextRule { most: 52, ..DNS_SUBDOMAIN }.late()))]))]),
    ("kubernetes_config_map kubernetes_config_map_v1 kubernetes_secret kubernetes_secret_v1 kubernetes_service_account \
      kubernetes_service_account_v1 kubernetes_deployment kubernetes_deployment_v1 kubernetes_stateful_set \
      kubernetes_stateful_set_v1 kubernetes_daemonset kubernetes_daemon_set_v1 kubernetes_job kubernetes_job_v1 \
      kubernetes_pod kubernetes_pod_v1 kubernetes_ingress_v1 kubernetes_network_policy kubernetes_network_policy_v1 \
      kubernetes_persistent_volume kubernetes_persistent_volume_v1 kubernetes_persistent_volume_claim \
      kubernetes_persistent_volume_claim_v1 kubernetes_storage_class kubernetes_storage_class_v1 \
      kubernetes_resource_quota kubernetes_resource_quota_v1 kubernetes_limit_range kubernetes_limit_range_v1 \
      kubernetes_priority_class kubernetes_priority_class_v1 kubernetes_pod_disruption_budget_v1",
        &[("metadata", AcceptsWithin(&[("name", Text(DNS_SUBDOMAIN))]))]),

    // Google
    ("google_compute_network google_compute_subnetwork google_compute_firewall google_compute_address \
      google_compute_global_address google_compute_disk google_compute_router google_compute_instance \
      google_compute_backend_service google_compute_health_check", &[("name", lower_name(1, 63))]),
    ("google_service_account", &[("account_id", lower_name(6, 30))]),
    ("google_project", &[("name", text(4, 30, ANY))]),
    ("google_project_iam_custom_role google_organization_iam_custom_role", &[("role_id", text(3, 64, "A-Za-z0-9_."))]),
    ("google_storage_bucket", &[("name", name(3, 222, "a-z0-9_.-", LOWER_ALPHANUMERIC, LOWER_ALPHANUMERIC))]),
    ("google_container_cluster", &[("name", lower_name(1, 40))]),
    ("google_bigquery_dataset", &[("dataset_id", text(1, 1024, "A-Za-z0-9_"))]),
    ("google_vpc_access_connector", &[("name", documented(1, 25, ANY))]),

    // Azure
    ("azurerm_resource_group", &[("name", text(1, 90, "A-Za-z0-9_.()-"))]),
    ("azurerm_storage_account", &[("name", text(3, 24, LOWER_ALPHANUMERIC))]),
    ("azurerm_storage_container", &[("name", text(3, 63, "a-z0-9$-"))]),
    ("azurerm_storage_queue", &[("name", Accepts(Text(TextRule { least: 3, ..DNS_LABEL })))]),
    ("azurerm_key_vault", &[("name", name(3, 24, HYPHENATED, LETTER, ALPHANUMERIC))]),
    ("azurerm_container_registry", &[("name", text(5, 50, ALPHANUMERIC))]),
    ("azurerm_kubernetes_cluster", &[("name", name(1, 63, WORDS, ALPHANUMERIC, ALPHANUMERIC))]),
    ("azurerm_kubernetes_cluster_node_pool", &[("name", name(1, 12, LOWER_ALPHANUMERIC, "a-z", ANY))]),
    ("azurerm_log_analytics_workspace", &[("name", name(4, 63, HYPHENATED, ALPHANUMERIC, ALPHANUMERIC))]),
    ("azurerm_linux_web_app azurerm_windows_web_app azurerm_linux_function_app azurerm_windows_function_app",
        &[("name", text(1, 60, HYPHENATED))]),
    ("azurerm_service_plan", &[("name", text(1, 60, WORDS))]),
    ("azurerm_container_app", &[("name", text(1, 32, "a-z0-9_.-"))]),
    ("azurerm_linux_virtual_machine azurerm_windows_virtual_machine", &[("name", name(1, 80, DOTTED, ALPHANUMERIC, "A-Za-z0-9_"))]),
    ("azurerm_postgresql_flexible_server azurerm_mysql_flexible_server", &[("name", Accepts(Text(DNS_LABEL)))]),
    ("azurerm_cosmosdb_account", &[("name", text(3, 50, LOWER_HYPHENATED))]),
    ("azurerm_servicebus_namespace azurerm_eventhub_namespace", &[("name", name(6, 50, HYPHENATED, LETTER, ALPHANUMERIC))]),
];

impl ValueRule {
    /// The rule that an argument of this name has in most providers.
    pub fn by_convention(argument: &str) -> Option<ValueRule> {
        match last_word(argument) {
            "arn" | "arns" => Some(ARN),
            _ if holds_policy(argument) => Some(Policy),
            "json" | "definition" | "definitions" => Some(Json),
            _ => None,
        }
    }

    pub fn is_confirmed(&self) -> bool {
        !matches!(self, Text(TextRule { is_confirmed: false, .. }) | ValueRule::Identifier { is_confirmed: false, .. })
    }

    pub fn is_checked_late(&self) -> bool {
        matches!(self, Policy | Text(TextRule { is_checked_late: true, .. }))
    }
}

/// Whether a statement of a policy has neither `Action` nor `NotAction`.
pub fn has_statement_without_action(policy: &Value) -> bool {
    let statements = policy.unmarked().field("Statement").unmarked();
    let statements =
        if statements.entries().is_empty() { statements.items() } else { std::slice::from_ref(statements) };
    statements.iter().map(Value::unmarked).any(|statement| {
        let is_action = |key: &str| key.eq_ignore_ascii_case("Action") || key.eq_ignore_ascii_case("NotAction");
        let has_action = statement.entries().iter().any(|(key, value)| is_action(key) && !value.unmarked().is_empty());
        statement.get("Effect").is_some() && !has_action
    })
}
