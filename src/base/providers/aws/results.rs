//! Where the AWS provider gets the attributes that it computes.

use super::policy_document;
use crate::base::providers::facts::Fact::*;
use crate::base::providers::facts::FactRow;
use crate::base::value::Value;

const RECORD: &[&str] = &["zone_id", "name", "type", "set_identifier"];

#[rustfmt::skip]
pub const RESULTS: &[FactRow] = &[
    ("aws_*", &[("tags_all", Merges("tags"))]),

    // A caller's `arn` and `user_id` hold the name of its session, so they are no settings.
    ("data.aws_caller_identity", &[("id account_id", Setting), ("id", ShowsSetting("account_id"))]),
    ("data.aws_partition", &[("id partition dns_suffix reverse_dns_prefix", Setting)]),
    ("data.aws_region", &[("id name region endpoint description", Setting), ("id name", ShowsSetting("region"))]),
    ("data.aws_canonical_user_id", &[("id", Setting)]),
    ("data.aws_elb_service_account", &[("id arn", Setting)]),
    ("data.aws_service_principal", &[("id name suffix", Setting)]),
    ("data.aws_arn", &[("id account partition region resource service", DecidedBy(&["arn"])), ("id", Local)]),
    ("data.aws_iam_policy_document", &[
        ("json", Computed(policy_document::json)),
        ("minified_json", Computed(policy_document::minified_json)),
        ("id", Computed(policy_document::id)),
        ("json minified_json", Document),
    ]),

    // Where a name is left out or only its prefix is given, the provider makes one from the time.
    ("aws_iam_role aws_iam_policy aws_iam_instance_profile aws_iam_role_policy aws_kms_alias aws_cloudwatch_log_group \
      aws_cloudwatch_event_rule aws_sns_topic aws_sqs_queue aws_secretsmanager_secret aws_security_group \
      aws_launch_template aws_autoscaling_group aws_lb aws_alb aws_lb_target_group aws_alb_target_group \
      aws_db_subnet_group aws_db_parameter_group aws_rds_cluster_parameter_group aws_sfn_state_machine",
        &[("name", Generated)]),

    // Objects whose id is their name.
    ("aws_iam_role aws_iam_user aws_iam_group aws_iam_instance_profile aws_kms_alias aws_cloudwatch_log_group \
      aws_cloudwatch_log_stream aws_cloudwatch_event_bus aws_dynamodb_table aws_ecr_repository aws_eks_cluster \
      aws_ssm_parameter aws_ssm_document aws_autoscaling_group aws_db_subnet_group aws_db_parameter_group \
      aws_rds_cluster_parameter_group aws_elasticache_subnet_group aws_elasticache_parameter_group",
        &[("id", Built("{name}"))]),

    // Objects that AWS numbers itself.
    ("aws_vpc aws_subnet aws_security_group aws_vpc_security_group_ingress_rule aws_vpc_security_group_egress_rule \
      aws_route_table aws_network_acl aws_internet_gateway aws_eip aws_network_interface aws_vpc_endpoint \
      aws_vpc_dhcp_options aws_flow_log aws_ec2_transit_gateway aws_ec2_managed_prefix_list aws_instance \
      aws_ebs_volume aws_ebs_snapshot aws_launch_template aws_lb aws_alb aws_lb_target_group aws_alb_target_group \
      aws_lb_listener aws_alb_listener aws_lb_listener_rule aws_alb_listener_rule aws_kms_key \
      aws_secretsmanager_secret aws_sns_topic_subscription aws_efs_file_system aws_efs_access_point aws_route53_zone \
      aws_acm_certificate aws_cloudfront_distribution aws_api_gateway_rest_api aws_apigatewayv2_api \
      aws_cognito_user_pool aws_wafv2_web_acl aws_wafv2_ip_set", &[("id arn", Generated)]),
    ("aws_nat_gateway aws_egress_only_internet_gateway aws_route_table_association aws_vpc_peering_connection \
      aws_ec2_transit_gateway_vpc_attachment aws_efs_mount_target aws_api_gateway_deployment aws_api_gateway_resource \
      aws_api_gateway_authorizer aws_apigatewayv2_integration aws_apigatewayv2_route aws_apigatewayv2_authorizer \
      aws_cloudfront_origin_access_control aws_cloudfront_cache_policy aws_cognito_user_pool_client \
      aws_lambda_event_source_mapping aws_iam_access_key", &[("id", Generated)]),

    // IAM and secrets
    ("aws_iam_role aws_iam_user aws_iam_group aws_iam_instance_profile", &[("unique_id", Generated)]),
    ("aws_iam_role aws_iam_instance_profile aws_iam_access_key", &[("create_date", Picked)]),
    ("aws_iam_role", &[("arn", Built("*:role{path}{name}"))]),
    ("aws_iam_user", &[("arn", Built("*:user{path}{name}"))]),
    ("aws_iam_group", &[("arn", Built("*:group{path}{name}"))]),
    ("aws_iam_instance_profile", &[("arn", Built("*:instance-profile{path}{name}"))]),
    ("aws_iam_policy", &[("id arn", Built("*:policy{path}{name}")), ("policy_id", Generated)]),
    ("aws_iam_role_policy", &[("id", Built("{role}:{name}"))]),
    ("aws_iam_access_key", &[("secret ses_smtp_password_v4", Generated)]),
    ("aws_iam_openid_connect_provider", &[("id arn", DecidedBy(&["url"]))]),
    ("aws_kms_key", &[("key_id", Generated)]),
    ("aws_kms_alias", &[("arn", Built("*:{name}")), ("target_key_arn", Built("*:key/{target_key_id}"))]),
    ("aws_secretsmanager_secret_version", &[("id version_id", Generated)]),
    ("aws_ssm_parameter", &[("arn", DecidedBy(&["name", "region"])), ("version", NewOnUpdate)]),
    ("aws_ssm_document", &[("arn", Built("*:document/{name}"))]),

    // Storage and databases
    ("aws_s3_bucket", &[
        ("bucket", Generated),
        ("id", Built("{bucket}")),
        ("arn", Built("*:::{bucket}")),
        ("bucket_domain_name bucket_regional_domain_name", Built("{bucket}.s3.*")),
        ("bucket_region hosted_zone_id", Built("*")),
    ]),
    ("aws_s3_bucket_policy aws_s3_bucket_public_access_block aws_s3_bucket_ownership_controls \
      aws_s3_bucket_notification", &[("id", Built("{bucket}"))]),
    ("aws_s3_bucket_versioning aws_s3_bucket_server_side_encryption_configuration aws_s3_bucket_cors_configuration \
      aws_s3_bucket_lifecycle_configuration aws_s3_bucket_logging aws_s3_bucket_website_configuration",
        &[("id", DecidedBy(&["bucket", "expected_bucket_owner"]))]),
    ("aws_s3_object", &[("arn", Built("*:::{bucket}/{key}")), ("etag", HashOf(&["content", "content_base64"]))]),
    ("aws_dynamodb_table", &[("arn", Built("*:table/{name}"))]),
    ("aws_efs_file_system", &[("dns_name", Generated)]),
    ("aws_db_instance", &[
        ("identifier resource_id", Generated),
        ("arn", Built("*:db:{identifier}")),
        ("address", Built("{identifier}.*")),
        ("endpoint", Built("{identifier}.*:{port}")),
    ]),
    ("aws_rds_cluster", &[
        ("cluster_identifier cluster_resource_id", Generated),
        ("id", Built("{cluster_identifier}")),
        ("arn", Built("*:cluster:{cluster_identifier}")),
        ("endpoint reader_endpoint", Built("{cluster_identifier}.cluster-*")),
    ]),
    ("aws_db_subnet_group", &[("arn", Built("*:subgrp:{name}"))]),
    ("aws_db_parameter_group", &[("arn", Built("*:pg:{name}"))]),
    ("aws_rds_cluster_parameter_group", &[("arn", Built("*:cluster-pg:{name}"))]),
    ("aws_elasticache_subnet_group", &[("arn", Built("*:subnetgroup:{name}"))]),
    ("aws_elasticache_parameter_group", &[("arn", Built("*:parametergroup:{name}"))]),
    ("aws_elasticache_cluster", &[("id", Built("{cluster_id}")), ("arn", Built("*:cluster:{cluster_id}"))]),
    ("aws_elasticache_replication_group",
        &[("id", Built("{replication_group_id}")), ("arn", Built("*:replicationgroup:{replication_group_id}"))]),

    // Functions and containers
    ("aws_lambda_function", &[
        ("id", Built("{function_name}")),
        ("arn", Built("*:function:{function_name}")),
        ("invoke_arn", Built("*:function:{function_name}/invocations")),
        ("version qualified_arn qualified_invoke_arn last_modified", NewOnUpdate),
        ("last_modified", Picked),
    ]),
    ("aws_lambda_alias", &[
        ("id arn", Built("*:function:{function_name}:{name}")),
        ("invoke_arn", Built("*:function:{function_name}:{name}/invocations")),
    ]),
    ("aws_lambda_layer_version", &[("layer_arn", Built("*:layer:{layer_name}")), ("id arn version", Picked)]),
    ("aws_lambda_permission", &[("statement_id", Generated), ("id", Built("{statement_id}"))]),
    ("aws_lambda_function_url", &[("function_url url_id", Generated)]),
    ("aws_sfn_state_machine", &[("id arn", Built("*:stateMachine:{name}"))]),
    ("aws_codebuild_project", &[("id arn", Built("*:project/{name}"))]),
    ("aws_ecr_repository", &[
        ("arn", Built("*:repository/{name}")),
        ("repository_url", Built("*/{name}")),
        ("registry_id", Built("*")),
    ]),
    ("aws_ecs_cluster", &[("id arn", Built("*:cluster/{name}"))]),
    ("aws_ecs_service", &[("id arn", DecidedBy(&["name", "cluster", "region"])), ("id arn", ExceptIf(has_short_arn))]),
    ("aws_ecs_task_definition", &[
        ("id", Built("{family}")),
        ("arn_without_revision", Built("*:task-definition/{family}")),
        ("arn", Generated),
        ("revision", Picked),
    ]),
    ("aws_eks_cluster", &[("arn", Built("*:cluster/{name}")), ("endpoint identity certificate_authority", Picked)]),
    ("aws_eks_node_group", &[("node_group_name arn", Generated), ("id", Built("{cluster_name}:{node_group_name}"))]),
    ("aws_eks_addon", &[("id", Built("{cluster_name}:{addon_name}"))]),

    // Messages and monitoring
    ("aws_sns_topic", &[("id arn", Built("*:{name}")), ("owner", Built("*"))]),
    ("aws_sns_topic_policy", &[("id", Built("{arn}")), ("owner", Built("*"))]),
    ("aws_sqs_queue", &[("id url", Built("*/{name}")), ("arn", Built("*:{name}"))]),
    ("aws_sqs_queue_policy", &[("id", Built("{queue_url}"))]),
    ("aws_kinesis_stream", &[("id arn", Built("*:stream/{name}"))]),
    ("aws_kinesis_firehose_delivery_stream", &[("id arn", Built("*:deliverystream/{name}"))]),
    ("aws_cloudwatch_log_group", &[("arn", Built("*:log-group:{name}"))]),
    ("aws_cloudwatch_log_stream", &[("arn", Built("*:log-group:{log_group_name}:log-stream:{name}"))]),
    ("aws_cloudwatch_metric_alarm", &[("id", Built("{alarm_name}")), ("arn", Built("*:alarm:{alarm_name}"))]),
    ("aws_cloudwatch_event_bus", &[("arn", Built("*:event-bus/{name}"))]),
    ("aws_cloudwatch_event_rule", &[("id arn", DecidedBy(&["name", "event_bus_name", "region"]))]),

    // Networks and machines
    ("aws_vpc aws_subnet aws_security_group aws_route_table aws_network_acl aws_internet_gateway",
        &[("owner_id", Built("*"))]),
    ("aws_vpc", &[("default_network_acl_id default_route_table_id default_security_group_id", Generated)]),
    ("aws_vpc", &[("main_route_table_id", Generated)]),
    ("aws_vpc_security_group_ingress_rule aws_vpc_security_group_egress_rule", &[("security_group_rule_id", Generated)]),
    ("aws_eip", &[("allocation_id", Generated), ("public_ip public_dns", Picked), ("public_ip public_dns", ExceptIf(names_its_address))]),
    ("aws_network_interface", &[("private_ip", Picked), ("private_ip", ExceptIf(lists_its_addresses))]),
    ("aws_instance", &[
        ("private_ip public_ip public_dns", Picked),
        ("private_dns", ChangesWith(&["private_ip"])),
        ("private_ip private_dns public_ip public_dns", ExceptIf(is_given_an_interface)),
    ]),
    ("aws_key_pair", &[
        ("key_name key_pair_id", Generated),
        ("id", Built("{key_name}")),
        ("arn", Built("*:key-pair/{key_name}")),
        ("fingerprint", DecidedBy(&["public_key"])),
    ]),
    ("aws_launch_template", &[("latest_version", NewOnUpdate)]),
    ("aws_autoscaling_group", &[("arn", Picked)]),
    ("aws_lb aws_alb aws_lb_target_group aws_alb_target_group", &[("arn_suffix", Generated)]),
    ("aws_lb aws_alb", &[("dns_name", Picked), ("zone_id", DecidedBy(&["load_balancer_type", "region"]))]),
    ("aws_route53_zone", &[
        ("zone_id", Generated),
        ("name_servers primary_name_server", Picked),
        ("name_servers primary_name_server", ExceptIf(has_given_name_servers)),
    ]),
    ("aws_route53_record", &[("id", DecidedBy(RECORD)), ("id", ChangesWith(RECORD)), ("fqdn", DecidedBy(&["zone_id", "name"]))]),
    ("aws_cloudfront_distribution", &[("domain_name", Generated), ("hosted_zone_id", Built("*"))]),
    ("aws_cloudfront_function", &[("arn", Built("*:function/{name}"))]),
    ("aws_api_gateway_rest_api", &[("execution_arn root_resource_id", Generated)]),
    ("aws_apigatewayv2_api", &[("execution_arn api_endpoint", Generated)]),
    ("aws_cognito_user_pool", &[("endpoint", Generated)]),
];

/// The ARN of an old service lacks the name of its cluster, which that of a new one has.
fn has_short_arn(service: &Value) -> bool {
    service.field("id").as_str().is_some_and(|arn| arn.matches('/').count() < 2)
}

/// All zones of a delegation set have the same name servers, and so have all private zones.
fn has_given_name_servers(zone: &Value) -> bool {
    !zone.field("delegation_set_id").is_empty() || !zone.field("vpc").is_empty()
}

fn names_its_address(address: &Value) -> bool {
    !address.field("address").is_empty()
}

/// The state of every interface lists its addresses, but only there does it have an id.
fn lists_its_addresses(interface: &Value) -> bool {
    let is_listed = |name| !interface.field(name).items().is_empty();
    interface.field("id").has_hole() && (is_listed("private_ips") || is_listed("private_ip_list"))
}

/// Such an interface outlives the instance, with its addresses.
fn is_given_an_interface(instance: &Value) -> bool {
    let is_listed = |name| !instance.field(name).items().is_empty();
    instance.field("id").has_hole() && (is_listed("network_interface") || is_listed("primary_network_interface"))
}
