//! The Azure providers.

use super::conventions::text_of;
use super::facts::Fact::*;
use super::facts::Fate::*;
use super::facts::{Duplicate, Fact, FactRow, Family, Fate};
use crate::base::value::Value;

/// The second `*` is the name of the type, such as `Microsoft.Network/virtualNetworks`.
const ID_IN_GROUP: Fact = Built("/subscriptions/*/resourceGroups/{resource_group_name}/providers/*/{name}");

#[rustfmt::skip]
pub const TABLE: &[FactRow] = &[
    ("azurerm_*", &[("security_rule subnet route", AttributeAsBlocks), ("identity_ids", Unordered)]),
    ("azurerm_network_security_group", &[("security_rule", AlsoManagedBy {
        types: "azurerm_network_security_rule", argument: "network_security_group_name", attribute: "name" })]),
    ("azurerm_virtual_network",
        &[("subnet", AlsoManagedBy { types: "azurerm_subnet", argument: "virtual_network_name", attribute: "name" })]),
    ("azurerm_route_table",
        &[("route", AlsoManagedBy { types: "azurerm_route", argument: "route_table_name", attribute: "name" })]),
    ("azurerm_key_vault", &[("access_policy", AlsoManagedBy {
        types: "azurerm_key_vault_access_policy", argument: "key_vault_id", attribute: "id" })]),
    ("azapi_*", &[("body output", AnyType)]),
    // Another identity may apply the plan, so `client_id` and `object_id` are no settings.
    ("data.azurerm_client_config", &[("tenant_id subscription_id", Setting)]),
    ("data.azurerm_subscription", &[("id subscription_id tenant_id", Setting)]),

    // Objects whose id is their resource group and their name. The second list has names that are unique worldwide.
    ("azurerm_resource_group", &[("id", Built("/subscriptions/*/resourceGroups/{name}")), ("name", UniqueWithin(&[]))]),
    ("azurerm_virtual_network azurerm_network_security_group azurerm_route_table azurerm_public_ip \
      azurerm_network_interface azurerm_nat_gateway azurerm_lb azurerm_application_gateway azurerm_private_endpoint \
      azurerm_private_dns_zone azurerm_dns_zone azurerm_linux_virtual_machine azurerm_windows_virtual_machine \
      azurerm_linux_virtual_machine_scale_set azurerm_managed_disk azurerm_user_assigned_identity \
      azurerm_kubernetes_cluster azurerm_container_app azurerm_container_app_environment azurerm_service_plan \
      azurerm_log_analytics_workspace azurerm_application_insights",
        &[("id", ID_IN_GROUP), ("name", UniqueWithin(&["resource_group_name"]))]),
    ("azurerm_storage_account azurerm_key_vault azurerm_container_registry azurerm_linux_web_app \
      azurerm_windows_web_app azurerm_linux_function_app azurerm_postgresql_flexible_server \
      azurerm_mysql_flexible_server azurerm_mssql_server azurerm_redis_cache azurerm_cosmosdb_account \
      azurerm_servicebus_namespace azurerm_eventhub_namespace",
        &[("id", ID_IN_GROUP), ("name", UniqueWithin(&[]))]),

    // Objects inside another.
    ("azurerm_subnet azurerm_virtual_network_peering", &[
        ("id", Built("*/resourceGroups/{resource_group_name}/providers/Microsoft.Network/virtualNetworks/\
            {virtual_network_name}/*/{name}")),
        ("name", UniqueWithin(&["resource_group_name", "virtual_network_name"])),
    ]),
    ("azurerm_network_security_rule", &[
        ("id", Built("*/resourceGroups/{resource_group_name}/providers/*/{network_security_group_name}/securityRules/\
            {name}")),
        ("name", UniqueWithin(&["resource_group_name", "network_security_group_name"])),
    ]),
    ("azurerm_route", &[
        ("id", Built("*/resourceGroups/{resource_group_name}/providers/*/{route_table_name}/routes/{name}")),
        ("name", UniqueWithin(&["resource_group_name", "route_table_name"])),
    ]),
    ("azurerm_subnet_network_security_group_association azurerm_subnet_route_table_association",
        &[("id", Built("{subnet_id}")), ("subnet_id", UniqueWithin(&[]))]),
    ("azurerm_lb_backend_address_pool",
        &[("id", Built("{loadbalancer_id}/backendAddressPools/{name}")), ("name", UniqueWithin(&["loadbalancer_id"]))]),
    ("azurerm_kubernetes_cluster_node_pool", &[
        ("id", Built("{kubernetes_cluster_id}/agentPools/{name}")),
        ("name", UniqueWithin(&["kubernetes_cluster_id"])),
    ]),
    ("azurerm_mssql_database", &[("id", Built("{server_id}/databases/{name}")), ("name", UniqueWithin(&["server_id"]))]),
    ("azurerm_servicebus_queue azurerm_servicebus_topic",
        &[("id", Built("{namespace_id}/*/{name}")), ("name", UniqueWithin(&["namespace_id"]))]),
    ("azurerm_storage_container", &[
        ("id", DecidedBy(&["name", "storage_account_id", "storage_account_name"])),
        ("name", UniqueWithin(&["storage_account_id", "storage_account_name"])),
    ]),
    // A new object may recover a deleted one, and so get its version back.
    ("azurerm_key_vault_secret azurerm_key_vault_key", &[
        ("id version resource_id", Picked),
        ("versionless_id resource_versionless_id", DecidedBy(&["key_vault_id", "name"])),
        ("name", UniqueWithin(&["key_vault_id"])),
    ]),

    // Addresses and keys
    ("azurerm_storage_account", &[
        ("primary_access_key secondary_access_key primary_connection_string secondary_connection_string", Generated),
        ("primary_blob_endpoint primary_blob_host", DecidedBy(&["name", "dns_endpoint_type", "account_kind"])),
        ("primary_blob_endpoint primary_blob_host", ExceptIf(is_in_picked_zone)),
    ]),
    ("azurerm_key_vault", &[("vault_uri", DecidedBy(&["name"]))]),
    ("azurerm_container_registry", &[("login_server", DecidedBy(&["name"]))]),
    ("azurerm_postgresql_flexible_server azurerm_mysql_flexible_server", &[("fqdn", Built("{name}.*"))]),
    ("azurerm_mssql_server", &[("fully_qualified_domain_name", Built("{name}.*"))]),
    ("azurerm_redis_cache", &[("hostname", Built("{name}.*")), ("primary_access_key secondary_access_key", Generated)]),
    ("azurerm_cosmosdb_account", &[("endpoint", Built("https://{name}.*")), ("primary_key secondary_key", Generated)]),
    ("azurerm_user_assigned_identity", &[("client_id principal_id", Generated), ("tenant_id", Built("*"))]),
    ("azurerm_role_assignment", &[("name", Picked), ("id", DecidedBy(&["scope", "name"])), ("id", ChangesWith(&["scope", "name"]))]),
    ("azurerm_virtual_network", &[("guid", Generated)]),
    ("azurerm_public_ip", &[("ip_address", Picked)]),
    ("azurerm_linux_virtual_machine azurerm_windows_virtual_machine", &[("virtual_machine_id", Generated)]),
    ("azurerm_kubernetes_cluster", &[("fqdn oidc_issuer_url kube_config kube_config_raw", Picked)]),
    ("azurerm_application_insights", &[("app_id instrumentation_key connection_string", Generated)]),

    // Sets, and lists that are often mistaken for them.
    ("azurerm_virtual_network", &[("address_space subnet service_endpoints", Unordered), ("dns_servers", Ordered)]),
    ("azurerm_subnet", &[("service_endpoints actions", Unordered)]),
    ("azurerm_network_security_group", &[("security_rule", Unordered)]),
    ("azurerm_network_security_group azurerm_network_security_rule", &[
        ("source_address_prefixes destination_address_prefixes source_port_ranges destination_port_ranges", Unordered),
    ]),
    ("azurerm_route_table", &[("route", Unordered)]),
    ("azurerm_public_ip azurerm_lb azurerm_application_gateway azurerm_kubernetes_cluster \
      azurerm_kubernetes_cluster_node_pool azurerm_linux_virtual_machine_scale_set", &[("zones", Unordered)]),
    ("azurerm_application_gateway", &[
        ("backend_address_pool backend_http_settings frontend_port http_listener probe", Unordered),
        ("redirect_configuration request_routing_rule ssl_certificate", Unordered),
    ]),
    ("azurerm_dns_a_record azurerm_private_dns_a_record", &[("records", Unordered)]),
    ("azurerm_storage_account azurerm_key_vault", &[("ip_rules virtual_network_subnet_ids", Unordered)]),
    ("azurerm_kubernetes_cluster", &[("authorized_ip_ranges", Unordered)]),
    ("azurerm_linux_virtual_machine azurerm_windows_virtual_machine", &[("network_interface_ids", Ordered)]),
    ("azurerm_monitor_diagnostic_setting", &[("enabled_log enabled_metric metric", Unordered)]),
];

/// From the documentation of Azure and of the provider. No apply has tested these.
#[rustfmt::skip]
pub const RELATIONS: &[FactRow] = &[
    // The provider's setting `prevent_deletion_if_contains_resources` decides which.
    ("azurerm_*", &[("resource_group_name", Inside("azurerm_resource_group", DeletedOrBlocks))]),
    ("azurerm_storage_account azurerm_storage_container azurerm_key_vault azurerm_container_registry azurerm_mssql_server \
      azurerm_postgresql_flexible_server azurerm_mysql_flexible_server azurerm_kubernetes_cluster azurerm_dns_zone \
      azurerm_servicebus_namespace azurerm_eventhub_namespace", &[("id", HoldsContents)]),
    ("azurerm_storage_account azurerm_storage_container azurerm_storage_share azurerm_managed_disk azurerm_mssql_database \
      azurerm_mssql_server azurerm_postgresql_flexible_server azurerm_mysql_flexible_server azurerm_cosmosdb_account \
      azurerm_redis_cache azurerm_container_registry azurerm_servicebus_queue azurerm_key_vault azurerm_key_vault_key \
      azurerm_log_analytics_workspace", &[("id", StoresData(true))]),
    ("azurerm_storage_*", &[("storage_account_name storage_account_id", Inside("azurerm_storage_account", Deleted))]),
    ("azurerm_storage_blob", &[("storage_container_name", InsideIf("azurerm_storage_container", in_same_account))]),
    ("azurerm_key_vault_*", &[("key_vault_id", Inside("azurerm_key_vault", Deleted))]),
    ("azurerm_subnet azurerm_virtual_network_peering", &[("virtual_network_name", InsideIf("azurerm_virtual_network", in_same_group))]),
    ("azurerm_network_security_rule", &[
        ("network_security_group_name", InsideIf("azurerm_network_security_group", in_same_group)),
        ("priority", UniqueWithin(&["resource_group_name", "network_security_group_name", "direction"])),
    ]),
    ("azurerm_route", &[("route_table_name", InsideIf("azurerm_route_table", in_same_group))]),
    ("azurerm_dns_*", &[("zone_name", InsideIf("azurerm_dns_zone", in_same_group))]),
    ("azurerm_private_dns_*", &[("zone_name", InsideIf("azurerm_private_dns_zone", in_same_group))]),
    ("azurerm_network_interface", &[("ip_configuration.subnet_id", Inside("azurerm_subnet", BlocksDelete))]),
    ("azurerm_network_interface", &[("ip_configuration.public_ip_address_id", Inside("azurerm_public_ip", BlocksDelete))]),
    ("azurerm_mssql_database azurerm_mssql_firewall_rule", &[("server_id", Inside("azurerm_mssql_server", Deleted))]),
    ("azurerm_postgresql_flexible_server_*", &[("server_id", Inside("azurerm_postgresql_flexible_server", Deleted))]),
    ("azurerm_kubernetes_cluster_node_pool", &[("kubernetes_cluster_id", Inside("azurerm_kubernetes_cluster", Deleted))]),
    ("azurerm_servicebus_queue azurerm_servicebus_topic", &[("namespace_id", Inside("azurerm_servicebus_namespace", Deleted))]),
    ("azurerm_role_assignment", &[("scope", Inside("azurerm_*", Deleted))]),
    ("azurerm_management_lock", &[("scope", Inside("azurerm_*", BlocksDelete))]),
    // The provider refuses to create what exists, also where Azure would not.
    ("azurerm_*", &[("id", OnDuplicate(Duplicate::Refused))]),
];

fn in_same(family: &Family, argument: &str) -> Option<Fate> {
    let [own, its] = [family.child, family.parent].map(|object| text_of(object.field(argument)));
    own.zip(its).is_none_or(|(own, its)| own.eq_ignore_ascii_case(its)).then_some(Deleted)
}

fn in_same_group(family: &Family) -> Option<Fate> {
    in_same(family, "resource_group_name")
}

fn in_same_account(family: &Family) -> Option<Fate> {
    in_same(family, "storage_account_name")
}

/// Azure picks the DNS zone of such an account anew, and the endpoint holds its number.
fn is_in_picked_zone(account: &Value) -> bool {
    account.field("dns_endpoint_type").same(&"AzureDnsZone".into())
}
