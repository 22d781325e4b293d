//! Reads the rules of security groups, firewalls, cluster endpoints and load-balanced services.

use super::rule::{Door, RuleSource, TrafficRule, members, part, readable};
use crate::base::address::Str;
use crate::base::value::Value;

type RuleReader = fn(&Value) -> Vec<TrafficRule>;

pub(super) fn reader(type_name: &str) -> Option<RuleReader> {
    Some(match type_name {
        "aws_security_group" | "aws_default_security_group" => |group| {
            members(group.field("ingress")).into_iter().flat_map(|block| aws_rule(block, Some("ingress"))).collect()
        },
        "aws_security_group_rule" => {
            |rule| if is(rule.field("type"), "egress") { Vec::new() } else { aws_rule(rule, None) }
        }
        "aws_vpc_security_group_ingress_rule" => |rule| aws_rule(rule, None),
        "aws_eks_cluster" => {
            |cluster| members(cluster.field("vpc_config")).into_iter().flat_map(eks_endpoint).collect()
        }
        "google_compute_firewall" => google_firewall,
        "google_sql_database_instance" => google_sql_networks,
        "azurerm_network_security_group" => |group| {
            members(group.field("security_rule"))
                .into_iter()
                .flat_map(|block| azure_rule(block, "security_rule"))
                .collect()
        },
        "azurerm_network_security_rule" => |rule| azure_rule(rule, "source_address_prefix"),
        "google_compute_firewall_policy_rule"
        | "google_compute_network_firewall_policy_rule"
        | "google_compute_region_network_firewall_policy_rule" => google_policy_rule,
        "google_compute_firewall_policy_with_rules"
        | "google_compute_network_firewall_policy_with_rules"
        | "google_compute_region_network_firewall_policy_with_rules" => |policy| {
            let rules = members(policy.field("rule")).into_iter().flat_map(google_policy_rule);
            rules.map(|rule| TrafficRule { argument: "rule", ..rule }).collect()
        },
        "google_container_cluster" => gke_endpoint,
        "azurerm_cosmosdb_account" => cosmos_db_firewall,
        "google_cloud_run_service" => cloud_run_ingress,
        "azurerm_kubernetes_cluster" => aks_endpoint,
        "kubernetes_ingress" => kubernetes_ingress,
        _ if type_name.starts_with("azurerm_") && type_name.ends_with("_firewall_rule") => azure_database_rule,
        "kubernetes_service" => |service| kubernetes_service(service, ["port", "load_balancer_source_ranges"]),
        "kubernetes_manifest" => |resource| match resource.field("manifest") {
            service if is(service.field("kind"), "Service") => {
                kubernetes_service(service, ["ports", "loadBalancerSourceRanges"])
            }
            ingress if is(ingress.field("kind"), "Ingress") => kubernetes_ingress(ingress),
            _ => Vec::new(),
        },
        _ => return None,
    })
}

/// Whether it is known to be this text. What is not known is taken for the value that lets more in.
fn is(value: &Value, wanted: &str) -> bool {
    readable(value).is_some_and(|text| text.eq_ignore_ascii_case(wanted))
}

fn all_members<'a>(block: &'a Value, arguments: &[&str]) -> Vec<&'a Value> {
    arguments.iter().flat_map(|argument| members(part(block, argument))).collect()
}

fn named(value: &Value) -> RuleSource {
    RuleSource::Named(readable(value).unwrap_or_default())
}

fn aws_rule(rule: &Value, block: Option<&'static str>) -> Vec<TrafficRule> {
    let names = [if rule.get("ip_protocol").is_some() { "ip_protocol" } else { "protocol" }, "from_port", "to_port"];
    let [protocol, first, last] = names.map(|name| part(rule, name));
    let door = Door::read_range(protocol, [first, last]);
    // A reader is told which argument keeps the rule from being judged.
    let is_unread = |name: &&str| matches!(door, Door::UnreadPorts { .. }) && readable(part(rule, name)).is_none();
    let block = block.or(names.into_iter().find(is_unread));
    let mut rules = Vec::new();
    for argument in ["cidr_blocks", "ipv6_cidr_blocks", "cidr_ipv4", "cidr_ipv6"] {
        let ranges = members(part(rule, argument)).into_iter().map(RuleSource::read);
        rules.extend(ranges.map(|source| TrafficRule::allow(block.unwrap_or(argument), door.clone(), source)));
    }
    let groups = all_members(rule, &["security_groups", "source_security_group_id", "referenced_security_group_id"]);
    let lists = all_members(rule, &["prefix_list_ids", "prefix_list_id"]).into_iter();
    let lists = lists.map(|id| if id.has_hole() { RuleSource::NewList } else { named(id) });
    let others = groups.into_iter().map(named).chain(lists);
    rules.extend(others.map(|other| TrafficRule::allow(block.unwrap_or("prefix_list_ids"), door.clone(), other)));
    rules
}

/// The endpoint is public by default, and then open to every address unless some are listed.
fn eks_endpoint(config: &Value) -> Vec<TrafficRule> {
    if is(part(config, "endpoint_public_access"), "false") {
        return Vec::new();
    }
    let door = Door::Ports(Some("tcp".into()), 443..=443);
    let sources = or_anywhere(members(part(config, "public_access_cidrs")));
    sources.into_iter().map(|source| TrafficRule::allow("vpc_config", door.clone(), source)).collect()
}

fn or_anywhere(ranges: Vec<&Value>) -> Vec<RuleSource> {
    let all = Value::from("0.0.0.0/0");
    if ranges.is_empty() { vec![RuleSource::read(&all)] } else { ranges.into_iter().map(RuleSource::read).collect() }
}

/// One rule for each way to pick a door, a source and a scope.
fn combined(model: &TrafficRule, doors: &[Door], sources: &[RuleSource], scopes: &[Option<Str>]) -> Vec<TrafficRule> {
    let mut rules = Vec::new();
    for door in doors {
        for source in sources {
            let (door, source) = (door.clone(), source.clone());
            let rule = TrafficRule { door, source, ..model.clone() };
            rules.extend(scopes.iter().map(|scope| TrafficRule { scope: scope.clone(), ..rule.clone() }));
        }
    }
    rules
}

/// A scope that cannot be read is taken to be everything for a rule that allows, and nothing known for one that denies.
fn scopes(values: Vec<&Value>, denies: bool) -> Vec<Option<Str>> {
    let scope = |value: &Value| match readable(value) {
        Some(text) => (text != "*").then_some(text),
        None => denies.then(|| "\0".into()),
    };
    if values.is_empty() { vec![None] } else { values.into_iter().map(scope).collect() }
}

/// One scope for two that must both match: `web at 10.0.0.0/24`. `web at *` covers that.
fn both(first: &Option<Str>, link: &str, second: &Option<Str>) -> Option<Str> {
    match (first, second) {
        (_, Some(second)) => Some(format!("{} {link} {second}", first.as_deref().unwrap_or("*")).into()),
        (Some(first), None) => Some(format!("{first} {link} *").into()),
        (None, None) => None,
    }
}

/// A priority that cannot be read is likewise taken for the one that lets more in.
fn with_priority(argument: &'static str, priority: &Value, denies: bool) -> TrafficRule {
    let priority = match readable(priority) {
        Some(text) => text.parse().unwrap_or(1000),
        None if denies => u32::MAX,
        None => 0,
    };
    TrafficRule { denies, priority, ..TrafficRule::allow(argument, Door::UNKNOWN_PORTS, RuleSource::anywhere()) }
}

fn google_firewall(firewall: &Value) -> Vec<TrafficRule> {
    if is(firewall.field("direction"), "EGRESS") || is(firewall.field("disabled"), "true") {
        return Vec::new();
    }
    let (ranges, tags) =
        (members(firewall.field("source_ranges")), all_members(firewall, &["source_tags", "source_service_accounts"]));
    let mut sources: Vec<RuleSource> = tags.iter().copied().map(named).collect();
    if tags.is_empty() || !ranges.is_empty() {
        sources.extend(or_anywhere(ranges));
    }
    let mut rules = Vec::new();
    for (argument, denies) in [("allow", false), ("deny", true)] {
        let doors = members(firewall.field(argument))
            .into_iter()
            .flat_map(|block| doors(part(block, "protocol"), members(part(block, "ports"))));
        let targets = scopes(all_members(firewall, &["target_tags", "target_service_accounts"]), denies);
        let destinations = scopes(members(firewall.field("destination_ranges")), denies);
        let scopes: Vec<_> =
            targets.iter().flat_map(|target| destinations.iter().map(move |it| both(target, "at", it))).collect();
        let model = with_priority(argument, firewall.field("priority"), denies);
        rules.extend(combined(&model, &doors.collect::<Vec<_>>(), &sources, &scopes));
    }
    rules
}

fn google_policy_rule(rule: &Value) -> Vec<TrafficRule> {
    let action = rule.field("action");
    if is(rule.field("direction"), "EGRESS") || is(rule.field("disabled"), "true") || is(action, "goto_next") {
        return Vec::new();
    }
    let (denies, mut rules) = (is(action, "deny"), Vec::new());
    for matcher in members(part(rule, "match")) {
        let configs = all_members(matcher, &["layer4_configs", "layer4_config"]).into_iter();
        let doors = Vec::from_iter(configs.flat_map(|it| doors(part(it, "ip_protocol"), members(part(it, "ports")))));
        let sources = Vec::from_iter(members(part(matcher, "src_ip_ranges")).into_iter().map(RuleSource::read));
        let targets = all_members(rule, &["target_resources", "target_service_accounts", "target_secure_tags"]);
        rules.extend(combined(
            &with_priority("match", rule.field("priority"), denies),
            &doors,
            &sources,
            &scopes(targets, denies),
        ));
    }
    rules
}

fn doors(protocol: &Value, ports: Vec<&Value>) -> Vec<Door> {
    if ports.is_empty() {
        vec![Door::read(protocol, &[])]
    } else {
        ports.into_iter().map(|port| Door::read(protocol, &[port])).collect()
    }
}

/// A new cluster is open by default, so only a change of an existing one is news.
fn gke_endpoint(cluster: &Value) -> Vec<TrafficRule> {
    let argument = "master_authorized_networks_config";
    let configs = members(cluster.field(argument));
    let ranges =
        configs.iter().flat_map(|config| members(part(config, "cidr_blocks"))).map(|block| part(block, "cidr_block"));
    let sources = if configs.is_empty() { or_anywhere(Vec::new()) } else { ranges.map(RuleSource::read).collect() };
    reopened(argument, sources)
}

fn aks_endpoint(cluster: &Value) -> Vec<TrafficRule> {
    let argument = "api_server_access_profile";
    let ranges = members(cluster.field(argument)).into_iter().flat_map(|it| members(part(it, "authorized_ip_ranges")));
    let is_private = is(cluster.field("private_cluster_enabled"), "true");
    reopened(argument, if is_private { Vec::new() } else { or_anywhere(ranges.collect()) })
}

/// With no range and no virtual network to filter by, every address is let in.
fn cosmos_db_firewall(account: &Value) -> Vec<TrafficRule> {
    let argument = "ip_range_filter";
    let mut sources = Vec::from_iter(members(account.field(argument)).into_iter().flat_map(comma_separated_ranges));
    if sources.is_empty() && !is(account.field("is_virtual_network_filter_enabled"), "true") {
        sources = or_anywhere(Vec::new());
    }
    reopened(argument, if is(account.field("public_network_access_enabled"), "false") { Vec::new() } else { sources })
}

fn comma_separated_ranges(listed: &Value) -> Vec<RuleSource> {
    let Some(text) = readable(listed) else { return vec![RuleSource::read(listed)] };
    let ranges = text.split(',').map(str::trim).filter(|range| !range.is_empty());
    ranges.map(|range| RuleSource::read(&range.into())).collect()
}

fn cloud_run_ingress(service: &Value) -> Vec<TrafficRule> {
    let is_internal = annotations(service)
        .any(|(key, value)| key == "run.googleapis.com/ingress" && readable(value).is_some_and(|it| it != "all"));
    reopened("metadata", if is_internal { Vec::new() } else { vec![RuleSource::anywhere()] })
}

fn reopened(argument: &'static str, sources: Vec<RuleSource>) -> Vec<TrafficRule> {
    sources
        .into_iter()
        .map(|source| TrafficRule::allow(argument, Door::Reopened(argument, Str::default()), source))
        .collect()
}

fn google_sql_networks(instance: &Value) -> Vec<TrafficRule> {
    let configurations =
        members(instance.field("settings")).into_iter().flat_map(|it| members(part(it, "ip_configuration")));
    let public = configurations.filter(|configuration| !is(part(configuration, "ipv4_enabled"), "false"));
    let networks = public.flat_map(|configuration| members(part(configuration, "authorized_networks")));
    let door = || Door::Public("authorized_networks", Str::default());
    networks.map(|network| TrafficRule::allow("settings", door(), RuleSource::read(part(network, "value")))).collect()
}

fn azure_rule(rule: &Value, argument: &'static str) -> Vec<TrafficRule> {
    if is(part(rule, "direction"), "Outbound") {
        return Vec::new();
    }
    let denies = is(part(rule, "access"), "Deny");
    let doors =
        doors(part(rule, "protocol"), all_members(rule, &["destination_port_range", "destination_port_ranges"]));
    let ranges =
        all_members(rule, &["source_address_prefix", "source_address_prefixes"]).into_iter().map(RuleSource::read);
    let sources: Vec<_> =
        ranges.chain(members(part(rule, "source_application_security_group_ids")).into_iter().map(named)).collect();
    let destinations =
        ["destination_address_prefix", "destination_address_prefixes", "destination_application_security_group_ids"];
    let scopes = scopes(all_members(rule, &destinations), denies);
    // A rule for some source ports covers no rule for others, just as with destinations.
    let ports = self::scopes(all_members(rule, &["source_port_range", "source_port_ranges"]), denies);
    let scopes: Vec<_> =
        scopes.iter().flat_map(|scope| ports.iter().map(move |it| both(scope, "from port", it))).collect();
    combined(&with_priority(argument, part(rule, "priority"), denies), &doors, &sources, &scopes)
}

fn azure_database_rule(rule: &Value) -> Vec<TrafficRule> {
    let texts = [["start_ip_address", "start_ip"], ["end_ip_address", "end_ip"]]
        .map(|[usual, short]| readable(rule.get(usual).unwrap_or(rule.field(short))));
    let source = match &texts {
        [Some(first), Some(last)] => match (first.parse(), last.parse()) {
            // Azure reads this as "allow Azure's services".
            _ if first == "0.0.0.0" && last == "0.0.0.0" => RuleSource::all_of_azure("all of Azure".into()),
            (Ok(start), Ok(end)) => RuleSource::between(start, end, Some(format!("{first} to {last}").into())),
            _ => return Vec::new(),
        },
        _ => RuleSource::Unread(None),
    };
    vec![TrafficRule::allow("start_ip_address", Door::Public("start_ip_address", Str::default()), source)]
}

/// A manifest spells two arguments in another way than the resource for a service does.
fn kubernetes_service(service: &Value, [ports, ranges]: [&str; 2]) -> Vec<TrafficRule> {
    if annotations(service).any(|(key, value)| asks_for_internal_balancer(key, value)) && !faces_internet(service) {
        return Vec::new();
    }
    let mut rules = Vec::new();
    for spec in members(service.field("spec")) {
        let doors: Vec<Door> = match readable(part(spec, "type")) {
            Some(kind) if kind != "LoadBalancer" => continue,
            Some(_) => members(part(spec, ports))
                .into_iter()
                .map(|it| Door::read(part(it, "protocol"), &[part(it, "port")]))
                .collect(),
            None => vec![Door::UNKNOWN_PORTS],
        };
        let model = TrafficRule::allow("spec", Door::UNKNOWN_PORTS, RuleSource::anywhere());
        let sources = match members(part(spec, ranges)) {
            listed if listed.is_empty() => annotated_sources(service, "/load-balancer-source-ranges"),
            listed => or_anywhere(listed),
        };
        rules.extend(combined(&model, &doors, &sources, &[None]));
    }
    rules
}

/// Only AWS's controller says in an ingress whether its load balancer is public.
fn kubernetes_ingress(ingress: &Value) -> Vec<TrafficRule> {
    let whole = members(ingress.field("metadata")).into_iter().map(|metadata| part(metadata, "annotations"));
    let schemes = annotations(ingress).filter(|(key, _)| key.ends_with("/scheme")).map(|(_, scheme)| scheme);
    let unread = whole.filter(|it| !matches!(it, Value::Object(_))).chain(schemes).filter(|it| readable(it).is_none());
    let mut sources = Vec::from_iter(unread.map(RuleSource::read));
    if faces_internet(ingress) {
        sources.extend(annotated_sources(ingress, "/inbound-cidrs"));
    }
    let allow = |source| TrafficRule::allow("metadata", Door::Public("metadata", Str::default()), source);
    sources.into_iter().map(allow).collect()
}

fn annotations(object: &Value) -> impl Iterator<Item = &(Str, Value)> {
    members(object.field("metadata")).into_iter().flat_map(|metadata| metadata.field("annotations").entries())
}

fn faces_internet(object: &Value) -> bool {
    annotations(object).any(|(_, value)| is(value, "internet-facing"))
}

/// The ranges that an annotation lists with commas, or else all addresses.
fn annotated_sources(object: &Value, key_ending: &str) -> Vec<RuleSource> {
    let listed = annotations(object).find(|(key, _)| key.ends_with(key_ending));
    let sources = listed.map(|(_, listed)| comma_separated_ranges(listed)).unwrap_or_default();
    if sources.is_empty() { or_anywhere(Vec::new()) } else { sources }
}

/// Each cloud has its own annotation for this, such as `networking.gke.io/load-balancer-type: Internal`.
fn asks_for_internal_balancer(key: &str, value: &Value) -> bool {
    let is_flag = key.ends_with("load-balancer-internal") || key.ends_with("internal-load-balancer");
    is_flag && readable(value).is_some_and(|text| text != "false")
        || key.contains("load-balancer") && is(value, "internal")
// This hands the service to AWS's controller, whose load balancers are internal by default.
|| key.ends_with("/aws-load-balancer-type") && (is(value, "external") || is(value, "nlb-ip"))
}
