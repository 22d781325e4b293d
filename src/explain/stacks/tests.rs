use std::ops::Range;

use super::{Home, Tool};
use crate::eval::terragrunt::TreeOnDisk;
use crate::explain::samples::{MemoryFiles, SamplePlan};
use crate::report::{Options, Report, Run, words};
use crate::review::{self, RunMember};

/// The reports of a run, in which each stack is in the directory of its name.
fn run(stacks: &[(&str, &SamplePlan)]) -> Vec<Report> {
    run_with(stacks, || Tool::Terraform)
}

fn run_with(stacks: &[(&str, &SamplePlan)], tool: impl Fn() -> Tool) -> Vec<Report> {
    let member = |(name, sample): &(&str, &SamplePlan)| RunMember {
        label: Some(name.to_string()),
        is_named: true,
        shares_directory: false,
        home: Home { dir: Some(format!("/live/{name}").into()), tool: tool() },
        plan: Ok(sample.analysis()),
    };
    let options = Options { explain: true, ..Options::default() };
    let [reports] = review::reports([stacks.iter().map(member).collect()], &options);
    reports
}

/// A stack that has read these `outputs` of `upstream`. In its source, `UP` stands for them.
fn reader(upstream: &str, outputs: &str, source: &str, plan: &str) -> SamplePlan {
    let config = format!("config = {{ path = \"../{upstream}/terraform.tfstate\" }}");
    let source = source.replace("UP", "data.terraform_remote_state.up.outputs");
    SamplePlan::new(
        &format!("data \"terraform_remote_state\" \"up\" {{\nbackend = \"local\"\n{config}\n}}\n{source}"),
        &format!(
            "state data.terraform_remote_state.up {{ backend = \"local\", {config}, outputs = {outputs} }}\n{plan}"
        ),
    )
}

/// Each stale input as `UPSTREAM.OUTPUT CERTAINTY [reaches] [may reach] [outputs]`.
fn stale(report: &Report) -> Vec<String> {
    let line = |it: &super::StaleInput| {
        let lists =
            [&it.reaches, &it.may_reach, &it.outputs].map(|list| Vec::from_iter(list.iter().map(|it| &**it)).join(" "));
        format!("{}.{} {:?} [{}]", it.upstream, it.output, it.certainty, lists.join("] ["))
    };
    report.stale_inputs.iter().map(line).collect()
}

/// Its plan changes `cidr` and `unused`, and keeps `zone`.
fn network() -> SamplePlan {
    SamplePlan::new(
        "output \"cidr\" { value = \"new\" }\noutput \"unused\" { value = \"new\" }\noutput \"zone\" { value = \"a\" }",
        "output cidr \"old\" -> \"new\"\noutput unused \"old\" -> \"new\"\noutput zone \"a\"",
    )
}

fn reader_of_network(source: &str, plan: &str) -> SamplePlan {
    reader("network", r#"{ cidr = "old", unused = "old", zone = "a" }"#, source, plan)
}

#[test]
fn only_an_output_that_changes_and_is_used_is_stale() {
    let app = reader_of_network(
        r#"resource "firewall" "a" { allow = UP.cidr }
           resource "server" "a" { zone = UP.zone }
           resource "record" "a" { target = firewall.a.id }"#,
        r#"no-op firewall.a { id = "1", allow = "old" }
           no-op server.a { id = "2", zone = "a" }
           no-op record.a { id = "3", target = "1" }"#,
    );
    let reports = run(&[("app", &app), ("network", &network())]);
    assert_eq!(stale(&reports[0]), ["network.cidr Certain [firewall.a] [record.a] []"]);
    assert_eq!(stale(&reports[1]), [""; 0]);
}

#[test]
fn a_change_goes_on_through_an_output_that_its_plan_calls_unchanged() {
    let middle = reader_of_network(r#"output "net" { value = UP.cidr }"#, r#"output net "old""#);
    let last = reader(
        "middle",
        r#"{ net = "old" }"#,
        r#"resource "firewall" "a" { allow = UP.net }"#,
        r#"no-op firewall.a { allow = "old" }"#,
    );
    let reports = run(&[("last", &last), ("middle", &middle), ("network", &network())]);
    assert_eq!(stale(&reports[1]), ["network.cidr Certain [] [] [net]"]);
    assert_eq!(stale(&reports[0]), ["middle.net Certain [firewall.a] [] []"]);
}

#[test]
fn an_output_reaches_a_count_and_no_argument_that_is_ignored() {
    let app = reader_of_network(
        r#"resource "server" "new" { count = UP.cidr == "new" ? 1 : 0 }
           resource "firewall" "a" {
             allow = UP.cidr
             lifecycle { ignore_changes = [allow] }
           }"#,
        r#"no-op firewall.a { allow = "old" }"#,
    );
    assert_eq!(stale(&run(&[("app", &app), ("network", &network())])[0]), ["network.cidr Certain [server.new] [] []"]);
}

#[test]
fn each_of_many_outputs_reaches_its_own_resource() {
    let each = |text: &str| String::from_iter((10..40).map(|number| text.replace('N', &number.to_string())));
    let hub = SamplePlan::new(&each("output \"oN\" { value = \"new\" }\n"), &each("output oN \"old\" -> \"new\"\n"));
    let app = reader(
        "hub",
        &format!("{{ {} }}", each("oN = \"old\", ")),
        &each("resource \"thing\" \"rN\" { name = UP.oN }\n"),
        &each("no-op thing.rN { name = \"old\" }\n"),
    );
    assert_eq!(
        stale(&run(&[("app", &app), ("hub", &hub)])[0]).join("\n") + "\n",
        each("hub.oN Certain [thing.rN] [] []\n")
    );
}

#[test]
fn among_many_outputs_two_that_cancel_each_other_are_both_stale() {
    let each = |text: &str| String::from_iter((10..40).map(|number| text.replace('N', &number.to_string())));
    let hub = SamplePlan::new(&each("output \"oN\" { value = 2 }\n"), &each("output oN 1 -> 2\n"));
    let sums = (10..38).map(|at| {
        format!("resource \"thing\" \"r{at}\" {{ size = UP.o{at} - UP.o{} + 5 * UP.o{} }}\n", at + 1, at + 2)
    });
    let plan = String::from_iter((10..38).map(|at| format!("no-op thing.r{at} {{ size = 5 }}\n")));
    let app = reader("hub", &format!("{{ {} }}", each("oN = 1, ")), &String::from_iter(sums), &plan);
    let reports = run(&[("app", &app), ("hub", &hub)]);
    assert_eq!(reports[0].stale_inputs.iter().map(|input| input.reaches.len()).sum::<usize>(), 3 * 28);
}

/// `text` once for each number, which takes the place of `N`.
fn for_each_number(numbers: Range<usize>, text: &str) -> String {
    String::from_iter(numbers.map(|number| text.replace('N', &number.to_string())))
}

/// The stale inputs of a unit that reads the changing `id` of the unit `uN` for each number. `IDS` in `input` is the list
/// of those, `variable` is what was planned for it, and its one resource has the `name` that `read` gives.
fn stale_with_dependencies(
    numbers: Range<usize>,
    [input, variable]: [&str; 2],
    [read, name]: [&str; 2],
) -> Vec<String> {
    let names = Vec::from_iter(numbers.clone().map(|number| format!("u{number}")));
    let upstream = SamplePlan::new(r#"output "id" { value = "new-id" }"#, r#"output id "old" -> "new-id""#);
    let blocks = for_each_number(numbers.clone(), "dependency \"uN\" { config_path = \"../uN\" }\n");
    let ids = format!("[{}]", for_each_number(numbers, "dependency.uN.outputs.id, "));
    let unit = format!("{blocks}inputs = {{ ids = {} }}", input.replace("IDS", &ids));
    let paths = Vec::from_iter(names.iter().map(|name| format!("{name}/terragrunt.hcl")));
    let files = Vec::from_iter(paths.iter().map(|path| (&**path, "")).chain([("app/terragrunt.hcl", &*unit)]));
    let app = SamplePlan::new(
        &format!("variable \"ids\" {{}}\nresource \"thing\" \"a\" {{ name = {read} }}"),
        &format!("variable ids {variable}\nno-op thing.a {{ name = {name} }}"),
    );
    let stacks = Vec::from_iter([("app", &app)].into_iter().chain(names.iter().map(|name| (&**name, &upstream))));
    let tree = || <TreeOnDisk>::new(Box::new(MemoryFiles::new(&files)), "/live".into(), None);
    stale(&run_with(&stacks, || Tool::Terragrunt(Some(tree())))[0])
}

#[test]
fn past_the_limit_on_one_input_an_output_may_reach_what_reads_it() {
    let (list, text) = (format!("[{}]", "\"old\", ".repeat(120)), format!("\"{}\"", "old".repeat(120)));
    let certain = for_each_number(100..200, "uN.id Certain [thing.a] [] []\n");
    let expected = certain + &for_each_number(200..220, "uN.id Possible [] [thing.a] []\n");
    let joined_in_unit = stale_with_dependencies(100..220, ["join(\"\", IDS)", &text], ["var.ids", &text]);
    assert_eq!(joined_in_unit.join("\n") + "\n", expected);
    let of_list = |read, name| stale_with_dependencies(100..220, ["IDS", &list], [read, name]);
    assert_eq!(of_list("join(\"\", var.ids)", &text).join("\n") + "\n", expected);
    assert!(of_list("var.ids[110]", "\"old\"").contains(&"u210.id Possible [] [thing.a] []".into()));
    assert_eq!(of_list("var.ids[3]", "\"old\""), ["u103.id Certain [thing.a] [] []"]);
}

#[test]
fn many_dependencies_in_one_input_each_reach_what_reads_their_member() {
    let each = |text: &str| for_each_number(10..50, text);
    let stale_with = |first: &str, count: usize, read: &str, planned: &str| {
        let (input, variable) = (format!("concat({first}, IDS)"), format!("[{}]", "\"old\", ".repeat(count + 40)));
        stale_with_dependencies(10..50, [&input, &variable], [read, planned]).join("\n") + "\n"
    };
    let (fixed, growing) = (r#"["old"]"#, r#"split("-", dependency.u39.outputs.id)"#);
    assert_eq!(stale_with(fixed, 1, "var.ids[3]", r#""old""#), "u12.id Certain [thing.a] [] []\n");
    assert_eq!(stale_with(fixed, 1, "length(var.ids)", "41"), "\n");
    assert_eq!(stale_with(growing, 1, "length(var.ids)", "41"), "u39.id Certain [thing.a] [] []\n");
    // One list grows and another shrinks, so together they leave the length and most members as they are.
    let shifting =
        r#"concat(split("-", dependency.u20.outputs.id), dependency.u30.outputs.id == "old" ? ["old"] : [])"#;
    assert_eq!(
        stale_with(shifting, 2, "var.ids[41]", r#""old""#)
            .lines()
            .filter(|it| it.starts_with("u49.id Certain"))
            .count(),
        1
    );
    assert_eq!(stale_with(fixed, 1, "length(join(\"\", var.ids))", "123"), each("uN.id Certain [thing.a] [] []\n"));
}

#[test]
fn a_circle_that_is_not_followed_to_its_end_gets_a_notice() {
    // Output `oN` of each stack takes the output before it from the other stack. Only `o0` of `a` is planned to change.
    let stack = |other: &str, first: &str, length: usize| {
        let source = (1..length).map(|at| format!("output \"o{at}\" {{ value = UP.o{} }}\n", at - 1));
        let plan = (1..length).map(|at| format!("output o{at} \"old\"\n"));
        let read = Vec::from_iter((0..length).map(|at| format!("o{at} = \"old\""))).join(", ");
        let source = format!("output \"o0\" {{ value = \"{first}\" }}\n{}", String::from_iter(source));
        reader(
            other,
            &format!("{{ {read} }}"),
            &source,
            &format!("output o0 \"old\" -> \"{first}\"\n{}", String::from_iter(plan)),
        )
    };
    let has_notice = |length| {
        let reports = run(&[("a", &stack("b", "new", length)), ("b", &stack("a", "old", length))]);
        reports.iter().any(|report| format!("{:?}", report.notices).contains("in a circle"))
    };
    assert!(!has_notice(3));
    assert!(has_notice(12));
}

/// The table of stacks, with a line for each row.
fn table(reports: &[Report]) -> Vec<String> {
    let run = Run::new(reports, false);
    let line = |row| words::row(&run, row).in_columns().map(|cell| cell.to_string()).join(" | ");
    run.rows.iter().map(line).collect()
}

#[test]
fn a_stale_input_says_what_it_replaces_destroys_or_adds() {
    let then = |source: &str, plan: &str| {
        let reports = run(&[("app", &reader_of_network(source, plan)), ("network", &network())]);
        let row = table(&reports).remove(0);
        row.split_once("is applied: cidr ").unwrap().1.to_owned()
    };
    let data = |arguments: &str| format!("resource \"terraform_data\" \"a\" {{\n{arguments}\n}}");
    assert_eq!(
        then(&data("input = UP.cidr"), r#"no-op terraform_data.a { input = "old" }"#),
        "reaches terraform_data.a"
    );
    let triggered = data("triggers_replace = UP.cidr");
    assert_eq!(
        then(&triggered, r#"no-op terraform_data.a { triggers_replace = "old" }"#),
        "will replace terraform_data.a"
    );
    assert_eq!(then(&triggered, r#"create terraform_data.a { triggers_replace = "old" }"#), "reaches terraform_data.a");
    let old = r#"no-op terraform_data.a["old"] { triggers_replace = "old" }"#;
    assert_eq!(
        then(&data("for_each = toset([UP.cidr])\ntriggers_replace = each.value"), old),
        "will destroy instances of terraform_data.a"
    );
    assert_eq!(
        then(&data("for_each = toset([UP.cidr, \"old\"])\ntriggers_replace = each.value"), old),
        "will add instances to terraform_data.a"
    );
    assert_eq!(
        then(
            &data("count = UP.cidr == \"old\" ? 1 : 0\ntriggers_replace = UP.cidr"),
            r#"no-op terraform_data.a[0] { triggers_replace = "old" }"#
        ),
        "will destroy instances of terraform_data.a, and reaches terraform_data.a[0]"
    );
}

#[test]
fn stacks_are_ranked_by_their_worst_finding_which_their_row_names() {
    let reading = |argument: &str| {
        reader_of_network(
            &format!("resource \"terraform_data\" \"a\" {{ {argument} = UP.cidr }}"),
            &format!("no-op terraform_data.a {{ {argument} = \"old\" }}"),
        )
    };
    let opening = SamplePlan::new(
        "resource \"aws_security_group_rule\" \"ssh\" {}",
        r#"create aws_security_group_rule.ssh {
             type = "ingress", protocol = "tcp", from_port = 22, to_port = 22, cidr_blocks = ["0.0.0.0/0"]
           }"#,
    );
    let granting = SamplePlan::new(
        "resource \"aws_iam_policy\" \"ci\" {}",
        r#"create aws_iam_policy.ci { policy = "{\"Statement\":[{\"Effect\":\"Allow\",\"Action\":\"iam:*\",\"Resource\":\"*\"}]}" }"#,
    );
    let rows = table(&run(&[
        ("network", &network()),
        ("updated", &reading("input")),
        ("granting", &granting),
        ("opening", &opening),
        ("replaced", &reading("triggers_replace")),
    ]));
    let names = Vec::from_iter(rows.iter().filter_map(|row| row.split(' ').next()));
    assert_eq!(names, ["replaced", "opening", "granting", "updated", "network"]);
    assert!(rows[1].contains("aws_security_group_rule.ssh opens tcp/22 to the internet"), "{}", rows[1]);
    assert!(rows[2].contains("aws_iam_policy.ci") && rows[2].contains("iam:*"), "{}", rows[2]);
}
