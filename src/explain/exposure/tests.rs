use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::explain::samples::SamplePlan;
use crate::report::{FindingKind, words};

fn told(source: &str, plan: &str) -> Vec<String> {
    let report = SamplePlan::new(source, plan).report();
    let exposures = report.findings.iter().filter(|finding| finding.may_be(FindingKind::Exposure));
    let entries = exposures.map(|finding| words::finding(&report, finding));
    entries.flat_map(|entry| [entry.headline].into_iter().chain(entry.details)).map(|line| line.to_string()).collect()
}

/// For a plan in which no value is worked out from the source.
fn told_of(plan: &str) -> Vec<String> {
    let declaration = |line: &str| {
        let (type_name, name) = line.split_whitespace().nth(1)?.split_once('.')?;
        (!line.trim_start().starts_with("delete")).then(|| format!("resource {type_name:?} {name:?} {{}}\n"))
    };
    told(&plan.lines().filter_map(declaration).collect::<String>(), plan)
}

#[test]
fn a_move_to_rule_resources_opens_only_what_is_new() {
    let rule = |name, port| {
        format!(
            r#"create aws_vpc_security_group_ingress_rule.{name} {{ security_group_id = "sg-1", ip_protocol = "tcp", from_port = {port}, to_port = {port}, cidr_ipv4 = "0.0.0.0/0" }}"#
        )
    };
    let inline =
        |port| format!(r#"{{ protocol = "6", from_port = {port}, to_port = {port}, cidr_blocks = ["0.0.0.0/0"] }}"#);
    let group =
        format!(r#"update aws_security_group.a {{ id = "sg-1", ingress = [{}, {}] -> [] }}"#, inline(80), inline(443));
    let moved = [group, rule("http", 80), rule("https", 443)].join("\n");
    assert_eq!(told_of(&moved), [""; 0]);
    assert_eq!(
        told_of(&format!("{moved}\n{}", rule("redis", 6379))),
        [
            "aws_vpc_security_group_ingress_rule.redis opens tcp/6379 of aws_security_group.a to the internet, from 0.0.0.0/0.",
            "Rules move between resources: 2 rules stay, 1 is new."
        ]
    );
}

#[test]
fn icmp_is_opened_by_its_type_and_its_code() {
    let told = |kind: &str, code: &str| {
        told_of(&format!(
            r#"update aws_vpc_security_group_ingress_rule.a {{ security_group_id = "sg-1", ip_protocol = "icmp", from_port = {kind}, to_port = {code}, cidr_ipv4 = "0.0.0.0/0" }}"#
        ))
    };
    let opens = |what| [format!("aws_vpc_security_group_ingress_rule.a opens {what} to the internet, from 0.0.0.0/0.")];
    assert_eq!(told("8 -> -1", "-1"), opens("icmp"));
    assert_eq!(told("8 -> 13", "-1"), opens("icmp type 13"));
    assert_eq!(told("3", "4 -> 1"), opens("icmp type 3 code 1"));
    assert_eq!(told("-1 -> 8", "-1"), [""; 0]);
    assert_eq!(told("8", "-1 -> 0"), [""; 0]);
}

#[test]
fn unread_ports_open_nothing_if_all_ports_of_their_protocol_were_open() {
    let judged = |protocol: &str, old_ports: [i32; 2], range: &str| {
        let [first, last] = old_ports;
        let source = r#"resource "counter" "a" {}
                        resource "aws_vpc_security_group_ingress_rule" "a" { to_port = counter.a.next }"#;
        let plan = format!(
            r#"create counter.a {{ next = unknown }}
               update aws_vpc_security_group_ingress_rule.a {{ security_group_id = "sg-1", ip_protocol = {protocol}, from_port = {first} -> 8, to_port = {last} -> unknown, cidr_ipv4 = {range} }}"#
        );
        told(source, &plan)
    };
    let (icmp, anywhere) = (r#""icmp""#, r#""0.0.0.0/0""#);
    assert_eq!(judged(icmp, [-1, -1], anywhere), [""; 0]);
    assert_eq!(judged(r#""-1" -> "tcp""#, [0, 0], anywhere), [""; 0]);
    let doubt = "Cannot tell whether aws_vpc_security_group_ingress_rule.a opens something to the internet: part of to_port is known only after apply, or is sensitive.";
    assert_eq!(judged(icmp, [3, -1], anywhere), [doubt]);
    assert_eq!(judged(r#""icmp" -> "tcp""#, [-1, -1], anywhere), [doubt]);
    assert_eq!(judged(icmp, [-1, -1], r#""0.0.0.0/1" -> "0.0.0.0/0""#), [doubt]);
}

#[test]
fn a_condition_keeps_the_public_out_only_by_its_operator_and_all_its_keys() {
    let is_public = |allow_if: &str, deny_if: Option<&str>| {
        let statement = |effect, condition| {
            format!(
                r#"{{"Effect":"{effect}","Action":"s3:*","Resource":"*","Principal":"*","Condition":{{{condition}}}}}"#
            )
        };
        let statements =
            Vec::from_iter([statement("Allow", allow_if)].into_iter().chain(deny_if.map(|it| statement("Deny", it))));
        let policy = format!(r#"{{"Statement":[{}]}}"#, statements.join(","));
        !told_of(&format!(r#"create aws_s3_bucket_policy.a {{ bucket = "a", policy = {policy:?} }}"#)).is_empty()
    };
    for open in [
        r#""StringEqualsIfExists":{"aws:SourceVpce":"vpce-1"}"#,
        r#""ForAllValues:StringLike":{"aws:PrincipalOrgPaths":"o-1/*"}"#,
        r#""Null":{"aws:SourceVpce":"true"}"#,
        r#""ArnLike":{"aws:PrincipalArn":"arn:aws:iam::*:role/*"}"#,
        r#""StringEquals":{"aws:PrincipalType":"Anonymous"}"#,
        r#""StringLike":{"aws:SourceVpc":"vpc-*"}"#,
        r#""StringLike":{"aws:userid":"*:deploy"}"#,
        r#""Bool":{"aws:PrincipalIsAWSService":false}"#,
    ] {
        assert!(is_public(open, None), "{open}");
    }
    assert!(!is_public(r#""ArnLike":{"aws:PrincipalArn":"arn:aws:iam::1:role/*"}"#, None));
    assert!(!is_public(r#""StringLike":{"aws:userid":"AROAEXAMPLEROLEID:*"}"#, None));
    assert!(!is_public("", Some(r#""StringNotEquals":{"aws:SourceVpce":"vpce-1"}"#)));
    assert!(is_public("", Some(r#""StringNotEquals":{"aws:SourceVpce":"vpce-1","aws:UserAgent":"a"}"#)));
}

#[test]
fn a_destroy_opens_what_it_guarded() {
    let block = |action, name| {
        format!(r#"{action} aws_s3_bucket_public_access_block.{name} {{ bucket = "a", block_public_acls = true }}"#)
    };
    assert_eq!(told_of(&[block("delete", "old"), block("no-op", "twin")].join("\n")).len(), 1);
    let rules = r#"delete azurerm_storage_account_network_rules.a { storage_account_id = "/accounts/a", default_action = "Deny" }"#;
    assert!(told_of(rules).concat().contains("default_action = Allow"));
    assert_eq!(told_of(&format!("{rules}\ndelete azurerm_storage_account.a {{ name = \"a\" }}")), [""; 0]);
}

#[test]
fn a_block_is_lost_if_another_overwrites_it_or_if_it_moves_to_another_bucket() {
    let second = |setting| {
        format!(
            r#"no-op aws_s3_bucket_public_access_block.a {{ bucket = "a", block_public_acls = true }}
               create aws_s3_bucket_public_access_block.b {{ bucket = "a", block_public_acls = {setting} }}"#
        )
    };
    assert!(told_of(&second(false)).concat().contains("block_public_acls"));
    assert_eq!(told_of(&second(true)), [""; 0]);
    let moved =
        r#"replace aws_s3_bucket_public_access_block.a { bucket = forces("a" -> "b"), block_public_acls = true }"#;
    assert!(told_of(moved).concat().contains("block_public_acls"));
}

#[test]
fn a_method_that_another_resource_makes_again_is_not_new() {
    let renamed = |old| {
        let method = r#"rest_api_id = "1", resource_id = "2", http_method = "GET""#;
        told_of(&format!(
            r#"delete aws_api_gateway_method.a {{ {method}, authorization = "{old}" }}
               create aws_api_gateway_method.b {{ {method}, authorization = "NONE" }}"#
        ))
    };
    assert!(renamed("AWS_IAM").concat().contains("authorization = NONE"));
    assert_eq!(renamed("NONE"), [""; 0]);
}

#[test]
fn ranges_count_wherever_they_are_listed() {
    let service = r#"update kubernetes_service_v1.a { spec = [{ type = "LoadBalancer", port = [{ protocol = "TCP", port = 443 }] }], metadata = [{ annotations = { _ } }] }"#;
    let ranges = service.replace("{ _ }", r#"{ "service.beta.kubernetes.io/load-balancer-source-ranges" = _ }"#);
    for plan in [
        &ranges,
        "update azurerm_kubernetes_cluster.a { api_server_access_profile = [{ authorized_ip_ranges = [_] }] }",
        "update azurerm_key_vault.a { network_acls = [{ ip_rules = [_] }] }",
        r#"update google_compute_network_firewall_policy_rule.a { action = "allow", match = [{ src_ip_ranges = [_], layer4_configs = [{ ip_protocol = "tcp" }] }] }"#,
    ] {
        let told =
            |range: &str| told_of(&plan.replace("[_]", &format!("[{range}]")).replace("= _", &format!("= {range}")));
        assert!(told(r#""10.0.0.0/8" -> "0.0.0.0/0""#).concat().contains("to the internet"), "{plan}");
        assert_eq!(told(r#""0.0.0.0/0" -> "10.0.0.0/8""#), [""; 0], "{plan}");
    }
    let scheme =
        r#"{ "a/aws-load-balancer-type" = "external", "a/aws-load-balancer-scheme" = null -> "internet-facing" }"#;
    assert!(told_of(&service.replace("{ _ }", scheme)).concat().contains("opens tcp/443"));
}

#[test]
fn only_wide_public_ranges_are_the_internet() {
    let opens = |range: &str| {
        let rule =
            format!(r#"type = "ingress", protocol = "tcp", from_port = 22, to_port = 22, cidr_blocks = [{range}]"#);
        told_of(&format!("create aws_security_group_rule.a {{ {rule} }}")).concat()
    };
    for range in [r#""10.0.0.0/8""#, r#""172.16.0.0/12""#, r#""203.0.113.0/24""#, r#""fd00::/8""#] {
        assert_eq!(opens(range), "", "{range}");
    }
    assert!(opens(r#""128.0.0.0/1""#).ends_with("opens tcp/22 to the internet, from 128.0.0.0/1."));
    assert!(opens(r#""::/0""#).ends_with("opens tcp/22 to the internet, from ::/0."));
    // The answer would tell what the secret is.
    assert_eq!(opens(r#"sensitive("0.0.0.0/0")"#), opens(r#"sensitive("10.0.0.0/8")"#));
    assert!(opens(r#"sensitive("0.0.0.0/0")"#).starts_with("Cannot tell"));
}

#[test]
fn each_kind_of_public_object_is_found_and_its_private_twin_is_not() {
    let policy = |principal| {
        format!(
            r#""{{\"Statement\":[{{\"Effect\":\"Allow\",\"Action\":\"s3:GetObject\",\"Principal\":\"{principal}\"}}]}}""#
        )
    };
    let (public_policy, private_policy) = (policy("*"), policy("arn:aws:iam::1:root"));
    let cases = [
        ("update aws_db_instance.a { publicly_accessible = _ }", "false -> true", "true -> false"),
        (r#"create aws_s3_bucket_acl.a { bucket = "a", acl = _ }"#, r#""public-read""#, r#""private""#),
        (r#"create aws_s3_bucket_policy.a { bucket = "a", policy = _ }"#, &public_policy, &private_policy),
        (
            r#"update aws_s3_bucket_public_access_block.a { bucket = "a", block_public_acls = _ }"#,
            "true -> false",
            "false -> true",
        ),
        (r#"delete aws_s3_bucket_public_access_block.a { bucket = "a", block_public_acls = _ }"#, "true", "false"),
        ("create aws_lambda_function_url.a { authorization_type = _ }", r#""NONE""#, r#""AWS_IAM""#),
        ("create aws_eks_cluster.a { vpc_config = [{ endpoint_public_access = _ }] }", "true", "false"),
        (
            r#"create google_cloud_run_v2_service_iam_member.a { role = "r", member = _ }"#,
            r#""allUsers""#,
            r#""user:a""#,
        ),
        (r#"create google_compute_firewall.a { allow = [{ protocol = "tcp" }], source_tags = _ }"#, "[]", r#"["web"]"#),
        (
            r#"create kubernetes_service_v1.a { spec = [{ type = _, port = [{ port = 80 }] }] }"#,
            r#""LoadBalancer""#,
            r#""ClusterIP""#,
        ),
        ("_ azurerm_key_vault.a { public_network_access_enabled = false -> true }", "update", "create"),
        (
            r#"create azurerm_mssql_firewall_rule.a { start_ip_address = "0.0.0.0", end_ip_address = _ }"#,
            r#""255.255.255.255""#,
            r#""0.0.0.9""#,
        ),
    ];
    for (plan, public, private) in cases {
        let with = |value: &str| match plan.strip_prefix('_') {
            Some(rest) => told_of(&format!("{value}{rest}")),
            None => told_of(&plan.replace("= _", &format!("= {value}"))),
        };
        assert_eq!((with(public).len(), with(private).len()), (1, 0), "{plan}: {:?}", with(public));
    }
}

#[test]
fn a_bucket_that_goes_with_its_block_is_not_opened() {
    let plan = r#"delete aws_s3_bucket.a { id = "a", bucket = "a" }
        delete aws_s3_bucket_public_access_block.a { bucket = "a", block_public_acls = true }"#;
    assert_eq!(told_of(plan), [""; 0]);
}

#[test]
fn a_range_that_is_known_only_after_apply_is_not_checked_unless_it_is_surely_small() {
    let with = |range: &str| {
        let source = format!(
            r#"resource "example_address" "a" {{}}
            resource "aws_vpc_security_group_ingress_rule" "a" {{ cidr_ipv4 = {range} }}"#
        );
        let plan = r#"create example_address.a { ip = unknown }
            create aws_vpc_security_group_ingress_rule.a { ip_protocol = "-1", cidr_ipv4 = unknown }"#;
        told(&source, plan).concat()
    };
    assert!(with("example_address.a.ip").starts_with("Cannot tell whether"));
    assert_eq!(with(r#""${example_address.a.ip}/32""#), "");
}

/// Whether it denies, its priority, and positions in the lists below.
type RandomRule = (bool, u32, usize, usize, usize);

const PROTOCOLS: [&str; 3] = ["Tcp", "Udp", "*"];
const PORTS: [(u32, u32); 4] = [(22, 22), (80, 80), (20, 90), (0, 65_535)];
/// Each with the first bytes that it has.
const RANGES: [(&str, (u32, u32)); 4] =
    [("0.0.0.0/0", (0, 255)), ("0.0.0.0/1", (0, 127)), ("128.0.0.0/1", (128, 255)), ("10.0.0.0/8", (10, 10))];

fn lets_in(rules: &[Option<RandomRule>], (protocol, port, address): (&str, u32, u32)) -> bool {
    let within = |(first, last), number| (first..=last).contains(&number);
    let matching = rules.iter().flatten().filter(|(_, _, own, ports, range)| {
        [protocol, "*"].contains(&PROTOCOLS[*own]) && within(PORTS[*ports], port) && within(RANGES[*range].1, address)
    });
    matching.min_by_key(|(denies, priority, ..)| (*priority, !denies)).is_some_and(|(denies, ..)| !denies)
}

fn entry(at: usize, old: Option<RandomRule>, new: Option<RandomRule>) -> Option<String> {
    let arguments = |(denies, priority, protocol, ports, range): RandomRule| {
        [
            ("access", format!("{:?}", if denies { "Deny" } else { "Allow" })),
            ("priority", priority.to_string()),
            ("protocol", format!("{:?}", PROTOCOLS[protocol])),
            ("destination_port_range", format!("\"{}-{}\"", PORTS[ports].0, PORTS[ports].1)),
            ("source_address_prefix", format!("{:?}", RANGES[range].0)),
        ]
    };
    let action = match (old, new) {
        (None, _) => "create",
        (_, None) => "delete",
        _ if old == new => "no-op",
        _ => "update",
    };
    let sides = arguments(old.or(new)?).into_iter().zip(arguments(new.or(old)?));
    let values: Vec<_> = sides.map(|((name, old), (_, new))| format!("{name} = {old} -> {new}")).collect();
    Some(format!(
        r#"{action} azurerm_network_security_rule.r{at} {{ network_security_group_name = "a", {} }}"#,
        values.join(", ")
    ))
}

#[test]
fn random_rules_are_called_opened_exactly_where_some_request_newly_gets_in() {
    let rule = || proptest::option::of((any::<bool>(), 100..104_u32, 0..3_usize, 0..4_usize, 0..4_usize));
    let resources = proptest::collection::vec((rule(), rule(), any::<bool>()), 1..5);
    let config = Config { cases: 400, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let judge = |resources: Vec<(Option<RandomRule>, Option<RandomRule>, bool)>| {
        let (before, after): (Vec<_>, Vec<_>) =
            resources.iter().map(|(old, new, stays)| (*old, if *stays { *old } else { *new })).unzip();
        let requests = ["Tcp", "Udp", "Icmp"].into_iter().flat_map(|protocol| {
            [5, 21, 22, 50, 80, 85, 100]
                .into_iter()
                .flat_map(move |port| [64, 200].map(|address| (protocol, port, address)))
        });
        let widens = requests.into_iter().any(|request| lets_in(&after, request) && !lets_in(&before, request));
        let plan: Vec<String> = (0..before.len()).filter_map(|at| entry(at, before[at], after[at])).collect();
        prop_assert_eq!(!told_of(&plan.join("\n")).is_empty(), widens, "{:#?}", plan);
        Ok(())
    };
    runner.run(&resources, judge).unwrap();
}

#[test]
fn a_public_grant_that_widens_or_moves_is_an_opening_and_one_that_narrows_is_not() {
    let policy = |statements: &str| format!("{:?}", format!(r#"{{"Statement": [{statements}]}}"#));
    let allow = |resource: &str, rest: &str| {
        format!(r#"{{"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "{resource}"{rest}}}"#)
    };
    let deny = r#"{"Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "b/*", "Condition": {"NotIpAddress": {"aws:SourceIp": "203.0.113.0/24"}}}"#;
    let in_vpc = r#", "Condition": {"StringEquals": {"aws:SourceVpc": "vpc-1"}}"#;
    let over_tls = r#", "Condition": {"Bool": {"aws:SecureTransport": "true"}}"#;
    let bucket = r#"update aws_s3_bucket_policy.a { bucket = "b", policy = _ }"#;
    let firewall = r#"update google_compute_firewall.a { allow = [{ protocol = "tcp" }], target_tags = ["web"], destination_ranges = _ }"#;
    let listed = r#"no-op aws_security_group.a { ingress = [{ protocol = "-1", prefix_list_ids = ["pl-1"] }] }
        update aws_ec2_managed_prefix_list.a { id = "pl-1", entry = [{ cidr = _ }] }"#;
    let cases = [
        (bucket, policy(&allow("b/public/*", "")), policy(&allow("b/*", ""))),
        (bucket, policy(&format!("{}, {deny}", allow("b/*", ""))), policy(&allow("b/*", ""))),
        (bucket, policy(&allow("b/*", in_vpc)), policy(&allow("b/*", over_tls))),
        (firewall, r#"["10.0.0.0/24"]"#.into(), "[]".into()),
        (listed, r#""203.0.113.4/32""#.into(), r#""0.0.0.0/0""#.into()),
    ];
    for (plan, narrow, wide) in cases {
        let with = |old: &str, new: &str| told_of(&plan.replace("= _", &format!("= {old} -> {new}"))).len();
        assert_eq!((with(&narrow, &wide), with(&wide, &narrow)), (1, 0), "{plan}: {wide}");
    }
    for moved in [
        r#"replace google_storage_bucket_iam_member.a { role = "r", member = "allUsers", bucket = "assets" -> "payroll" }"#,
        r#"replace aws_lambda_function_url.a { authorization_type = "NONE", function_name = "hello" -> "admin" }"#,
    ] {
        assert_eq!(told_of(moved).len(), 1, "{moved}");
    }
}

#[test]
fn a_block_that_follows_its_bucket_to_a_new_name_opens_nothing() {
    let source = r#"resource "random_id" "a" {}
        resource "aws_s3_bucket" "a" { bucket = "logs-${random_id.a.hex}" }
        resource "aws_s3_bucket_public_access_block" "a" { bucket = aws_s3_bucket.a.bucket }"#;
    let plan = r#"replace random_id.a { hex = "1" -> unknown }
        replace aws_s3_bucket.a { bucket = forces("logs-1" -> unknown) }
        replace aws_s3_bucket_public_access_block.a { bucket = forces("logs-1" -> unknown), block_public_acls = false }"#;
    assert_eq!(told(source, plan), [""; 0]);
}

#[test]
fn a_rule_that_names_a_new_list_opens_the_ranges_of_that_list() {
    let source = r#"resource "aws_ec2_managed_prefix_list" "a" {}
        resource "aws_vpc_security_group_ingress_rule" "a" { prefix_list_id = aws_ec2_managed_prefix_list.a.id }"#;
    let plan = r#"create aws_ec2_managed_prefix_list.a { id = unknown, entry = [{ cidr = "0.0.0.0/1" }] }
        create aws_vpc_security_group_ingress_rule.a { prefix_list_id = unknown, ip_protocol = "tcp", from_port = 22, to_port = 22 }"#;
    assert_eq!(
        told(source, plan),
        ["aws_vpc_security_group_ingress_rule.a opens tcp/22 to the internet, from 0.0.0.0/1."]
    );
    assert_eq!(told(source, &plan.replace("0.0.0.0/1", "10.0.0.0/8")), [""; 0]);
}

#[test]
fn an_ingress_whose_scheme_cannot_be_read_is_not_checked() {
    let source = r#"resource "example" "a" {}
        resource "kubernetes_ingress_v1" "a" {
          metadata { annotations = example.a.map }
        }"#;
    let plan =
        "create example.a { map = unknown }\ncreate kubernetes_ingress_v1.a { metadata = [{ annotations = unknown }] }";
    assert!(told(source, plan)[0].starts_with("Cannot tell whether"));
    let with = |annotations| {
        told_of(&format!("create kubernetes_ingress_v1.a {{ metadata = [{{ annotations = {annotations} }}] }}"))
    };
    assert!(
        with(r#"sensitive({ "alb.ingress.kubernetes.io/scheme" = "internet-facing" })"#)[0].starts_with("Cannot tell")
    );
    assert_eq!(with(r#"{ "alb.ingress.kubernetes.io/scheme" = "internal", token = sensitive("x") }"#), [""; 0]);
}

#[test]
fn inline_rules_and_nested_firewalls_are_read() {
    let all_users = r#"[{ uri = "http://acs.amazonaws.com/groups/global/AllUsers" }]"#;
    let any_traffic = r#"[{ action = "allow", match = [{ src_ip_ranges = ["0.0.0.0/0"], layer4_config = [{ ip_protocol = "all" }] }] }]"#;
    for (plan, closed, open) in [
        ("aws_s3_bucket.a { grant = _ }", "[]", all_users),
        ("google_compute_network_firewall_policy_with_rules.a { rule = _ }", "[]", any_traffic),
        (
            "google_container_cluster.a { master_authorized_networks_config = [{ gcp_public_cidrs_access_enabled = _ }] }",
            "false",
            "true",
        ),
        ("azurerm_servicebus_namespace.a { network_rule_set = [{ default_action = _ }] }", r#""Deny""#, r#""Allow""#),
        ("azurerm_cosmosdb_account.a { ip_range_filter = _ }", r#"["203.0.113.4/32"]"#, "[]"),
        ("azurerm_cosmosdb_account.a { ip_range_filter = _ }", r#""203.0.113.4""#, r#""203.0.113.4,0.0.0.0/0""#),
    ] {
        let with = |old: &str, new: &str| {
            told_of(&format!("update {}", plan.replace("= _", &format!("= {old} -> {new}")))).len()
        };
        assert_eq!((with(closed, open), with(open, closed)), (1, 0), "{plan}");
    }
}
