//! What the arguments of AWS resources hold.

use super::container_definitions::{is_awsvpc, respelled, respelled_for_awsvpc, tidied};
use crate::base::providers::facts::Fact::*;
use crate::base::providers::facts::{Fact, FactRow};
use crate::base::value::Value;

const IN_REGION: Fact = UniqueWithin(&["region"]);

#[rustfmt::skip]
pub const ARGUMENTS: &[FactRow] = &[
    ("aws_*", &[("ingress egress route", AttributeAsBlocks)]),
    ("aws_ssm_parameter data.aws_ssm_parameter", &[("value", PlainTextIf(is_not_secure_string))]),
    ("data.aws_s3_object data.aws_lambda_invocation data.aws_cloudformation_stack", &[("body result outputs", LacksMarks)]),
    ("aws_security_group_rule", &[("from_port to_port", IgnoredIf(is_for_all_protocols))]),
    ("aws_route53_record aws_route53_zone", &[("name", DnsName)]),
    ("aws_ecs_task_definition", &[
        ("container_definitions", RespelledIf(is_awsvpc, respelled_for_awsvpc)),
        ("container_definitions", Respelled(respelled)),
        ("container_definitions", StoredFrom(tidied)),
    ]),

    // Inline blocks that take over what separate resources manage.
    ("aws_security_group aws_default_security_group", &[("ingress egress", AlsoManagedBy {
        types: "aws_security_group_rule aws_vpc_security_group_ingress_rule aws_vpc_security_group_egress_rule",
        argument: "security_group_id", attribute: "id" })]),
    ("aws_route_table aws_default_route_table",
        &[("route", AlsoManagedBy { types: "aws_route", argument: "route_table_id", attribute: "id" })]),
    ("aws_network_acl aws_default_network_acl",
        &[("ingress egress", AlsoManagedBy { types: "aws_network_acl_rule", argument: "network_acl_id", attribute: "id" })]),
    ("aws_iam_role", &[
        ("inline_policy", AlsoManagedBy { types: "aws_iam_role_policy", argument: "role", attribute: "name" }),
        ("managed_policy_arns", AlsoManagedBy { types: "aws_iam_role_policy_attachment", argument: "role", attribute: "name" }),
    ]),

    // Names that two live objects cannot share.
    ("aws_iam_role aws_iam_policy aws_iam_user aws_iam_group aws_iam_instance_profile", &[("name", UniqueWithin(&[]))]),
    ("aws_iam_role_policy", &[("name", UniqueWithin(&["role"]))]),
    ("aws_iam_openid_connect_provider", &[("url", UniqueWithin(&[]))]),
    ("aws_s3_bucket", &[("bucket", UniqueWithin(&[]))]),
    ("aws_s3_object", &[("key", UniqueWithin(&["bucket"]))]),
    ("aws_s3_bucket_policy aws_s3_bucket_public_access_block aws_s3_bucket_lifecycle_configuration \
      aws_s3_bucket_notification aws_s3_bucket_cors_configuration", &[("bucket", UniqueWithin(&[]))]),
    ("aws_kms_alias aws_cloudwatch_log_group aws_cloudwatch_event_bus aws_sns_topic aws_sqs_queue aws_dynamodb_table \
      aws_ecr_repository aws_ecs_cluster aws_eks_cluster aws_secretsmanager_secret aws_ssm_parameter aws_ssm_document \
      aws_launch_template aws_autoscaling_group aws_lb aws_alb aws_lb_target_group aws_alb_target_group \
      aws_db_subnet_group aws_db_parameter_group aws_rds_cluster_parameter_group aws_elasticache_subnet_group \
      aws_elasticache_parameter_group aws_sfn_state_machine aws_kinesis_stream aws_kinesis_firehose_delivery_stream \
      aws_codebuild_project", &[("name", IN_REGION)]),
    ("aws_lambda_function", &[("function_name", IN_REGION)]),
    ("aws_lambda_alias", &[("name", UniqueWithin(&["region", "function_name"]))]),
    ("aws_lambda_permission", &[("statement_id", UniqueWithin(&["region", "function_name", "qualifier"]))]),
    ("aws_cloudwatch_metric_alarm", &[("alarm_name", IN_REGION)]),
    ("aws_cloudwatch_event_rule", &[("name", UniqueWithin(&["region", "event_bus_name"]))]),
    ("aws_ecs_service", &[("name", UniqueWithin(&["region", "cluster"]))]),
    ("aws_eks_node_group", &[("node_group_name", UniqueWithin(&["region", "cluster_name"]))]),
    ("aws_security_group", &[("name", UniqueWithin(&["region", "vpc_id"]))]),
    ("aws_subnet", &[("cidr_block", UniqueWithin(&["vpc_id"]))]),
    ("aws_key_pair", &[("key_name", IN_REGION)]),
    ("aws_lb_listener aws_alb_listener", &[("port", UniqueWithin(&["load_balancer_arn"]))]),
    ("aws_db_instance", &[("identifier", IN_REGION)]),
    ("aws_rds_cluster", &[("cluster_identifier", IN_REGION)]),
    ("aws_elasticache_cluster", &[("cluster_id", IN_REGION)]),
    ("aws_elasticache_replication_group", &[("replication_group_id", IN_REGION)]),
    ("aws_route53_record", &[("name", UniqueWithin(&["zone_id", "type", "set_identifier"]))]),
    ("aws_wafv2_web_acl aws_wafv2_ip_set", &[("name", UniqueWithin(&["region", "scope"]))]),

    // Sets, and lists that are often mistaken for them.
    ("aws_*", &[("ingress egress security_groups vpc_security_group_ids", Unordered)]),
    ("aws_lambda_function aws_eks_cluster aws_eks_node_group aws_eks_fargate_profile aws_network_acl \
      aws_default_network_acl aws_vpc_endpoint aws_db_subnet_group aws_elasticache_subnet_group \
      aws_kinesis_firehose_delivery_stream", &[("subnet_ids", Unordered)]),
    ("aws_lambda_function aws_eks_cluster aws_vpc_endpoint aws_elasticache_cluster aws_elasticache_replication_group \
      aws_kinesis_firehose_delivery_stream", &[("security_group_ids", Unordered)]),
    ("aws_db_parameter_group aws_rds_cluster_parameter_group aws_elasticache_parameter_group",
        &[("parameter", Unordered)]),
    ("aws_s3_bucket_cors_configuration",
        &[("cors_rule allowed_headers allowed_methods allowed_origins expose_headers", Unordered)]),
    ("aws_lambda_function_url aws_apigatewayv2_api",
        &[("allow_headers allow_methods allow_origins expose_headers", Unordered)]),
    ("data.aws_iam_policy_document", &[
        ("actions not_actions resources not_resources principals not_principals identifiers condition", Unordered),
        ("source_policy_documents override_policy_documents", Ordered),
    ]),
    ("data.aws_availability_zones", &[("names zone_ids", Ordered)]),
    ("data.aws_subnets data.aws_security_groups data.aws_route_tables data.aws_instances", &[("ids", Ordered)]),
    ("aws_iam_role", &[("inline_policy managed_policy_arns", Unordered)]),
    ("aws_iam_policy_attachment", &[("groups roles users", Unordered)]),
    ("aws_iam_group_membership", &[("users", Unordered)]),
    ("aws_iam_openid_connect_provider", &[("client_id_list", Unordered)]),
    ("aws_s3_bucket_lifecycle_configuration", &[("transition noncurrent_version_transition", Unordered)]),
    ("aws_s3_bucket_notification", &[("events", Unordered)]),
    ("aws_lambda_function", &[("layers entry_point", Ordered)]),
    ("aws_lambda_layer_version", &[("compatible_architectures compatible_runtimes", Unordered)]),
    ("aws_cloudwatch_metric_alarm", &[("alarm_actions ok_actions insufficient_data_actions metric_query", Unordered)]),
    ("aws_dynamodb_table", &[("attribute global_secondary_index local_secondary_index replica", Unordered)]),
    ("aws_ecs_cluster", &[("setting", Unordered)]),
    ("aws_ecs_service", &[
        ("subnets load_balancer capacity_provider_strategy placement_constraints", Unordered),
        ("ordered_placement_strategy", Ordered),
    ]),
    ("aws_ecs_task_definition", &[("volume requires_compatibilities placement_constraints", Unordered)]),
    ("aws_eks_cluster", &[("enabled_cluster_log_types public_access_cidrs", Unordered)]),
    ("aws_eks_node_group", &[("taint source_security_group_ids", Unordered), ("instance_types", Ordered)]),
    ("aws_secretsmanager_secret_version", &[("version_stages", Unordered)]),
    ("aws_route_table aws_default_route_table", &[("route propagating_vgws", Unordered)]),
    ("aws_vpc_endpoint", &[("route_table_ids subnet_configuration", Unordered)]),
    ("aws_network_interface", &[("private_ips", Unordered), ("private_ip_list", Ordered)]),
    ("aws_instance", &[("ebs_block_device ephemeral_block_device network_interface secondary_private_ips", Unordered)]),
    ("aws_autoscaling_group", &[
        ("vpc_zone_identifier availability_zones target_group_arns load_balancers traffic_source", Unordered),
        ("tag enabled_metrics suspended_processes", Unordered),
        ("termination_policies override", Ordered),
    ]),
    ("aws_lb aws_alb", &[("subnets subnet_mapping", Unordered)]),
    ("aws_lb_listener aws_alb_listener", &[("target_group", Unordered), ("default_action", Ordered)]),
    ("aws_lb_listener_rule aws_alb_listener_rule",
        &[("condition values query_string target_group", Unordered), ("action", Ordered)]),
    ("aws_db_instance", &[("enabled_cloudwatch_logs_exports", Unordered)]),
    ("aws_rds_cluster", &[("enabled_cloudwatch_logs_exports availability_zones iam_roles", Unordered)]),
    ("aws_route53_zone", &[("vpc", Unordered)]),
    ("aws_route53_record", &[("records", Unordered)]),
    ("aws_acm_certificate", &[("subject_alternative_names domain_validation_options", Unordered)]),
    ("aws_acm_certificate_validation", &[("validation_record_fqdns", Unordered)]),
    ("aws_cloudfront_distribution", &[
        ("origin origin_group aliases allowed_methods cached_methods custom_error_response custom_header", Unordered),
        ("function_association lambda_function_association headers locations origin_ssl_protocols", Unordered),
        ("ordered_cache_behavior member", Ordered),
    ]),
    ("aws_cognito_user_pool_client", &[
        ("callback_urls logout_urls allowed_oauth_flows allowed_oauth_scopes explicit_auth_flows", Unordered),
        ("supported_identity_providers read_attributes write_attributes", Unordered),
    ]),
    ("aws_wafv2_web_acl", &[("rule text_transformation", Unordered)]),
    ("aws_wafv2_ip_set", &[("addresses", Unordered)]),
];

fn is_for_all_protocols(rule: &Value) -> bool {
    rule.field("protocol").as_str().is_some_and(|protocol| matches!(&**protocol, "-1" | "all"))
}

fn is_not_secure_string(parameter: &Value) -> bool {
    parameter.field("type").as_str().is_some_and(|kind| &**kind != "SecureString")
}
