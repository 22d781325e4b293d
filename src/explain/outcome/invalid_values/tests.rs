use super::{OutcomeInputs, ValueProblem, find};
use crate::eval::Inventory;
use crate::explain::forecast::Forecasts;
use crate::explain::samples::SamplePlan;
use crate::redact::Secrets;

const SOURCES: &str = r#"
    resource "random_id" "a" { byte_length = 4 }
    resource "example_thing" "a" {}
    resource "aws_iam_role" "a" { name = "deploy" }
    resource "aws_sns_topic" "a" { name = "news" }
"#;
const PLANNED_SOURCES: &str = r#"
    create random_id.a { byte_length = 4, prefix = null, hex = unknown, dec = unknown }
    create example_thing.a { id = unknown, text = unknown }
    create aws_iam_role.a { name = "deploy", path = "/", id = unknown, arn = unknown }
    create aws_sns_topic.a { name = "news", id = unknown, arn = unknown }
"#;

fn sample(source: &str, plan: &str) -> SamplePlan {
    SamplePlan::new(&format!("{SOURCES}\n{source}"), &format!("{PLANNED_SOURCES}\n{plan}"))
}

/// Each claim as its address, its flaw or its kind of condition, and `?` unless it is certain.
fn claims(sample: &SamplePlan, trusts_source: bool) -> Vec<String> {
    let analysis = sample.analysis();
    let inventory = Inventory::new(&analysis.plan, &analysis.instances);
    let secrets = Secrets::new([(&analysis.plan, &analysis.declared)].into_iter(), &[]);
    let (context, assignments) = (analysis.configuration.context(&inventory), &analysis.assignments);
    let inputs =
        OutcomeInputs { context, assignments, forecasts: &Forecasts::default(), secrets: &secrets, trusts_source };
    let found = find(&inputs).into_iter().map(|value| {
        let problem = match value.problem {
            ValueProblem::Argument { flaw, .. } => format!("{flaw:?}"),
            ValueProblem::Condition(kind) => format!("{kind:?}").split('(').next().unwrap().into(),
        };
        format!("{} {problem}{}", analysis.plan.change(value.change).address, if value.certain { "" } else { "?" })
    });
    found.collect()
}

/// What is claimed of a new resource with one unknown argument.
fn of_argument(type_name: &str, argument: &str, expression: &str) -> String {
    let source = format!("resource \"{type_name}\" \"x\" {{\n{argument} = {expression}\n}}");
    let found = claims(&sample(&source, &format!("create {type_name}.x {{ {argument} = unknown }}")), true);
    found.concat().replace(&format!("{type_name}.x "), "")
}

#[test]
fn a_name_is_refused_only_if_every_outcome_breaks_the_rule() {
    let name = |length: usize, suffix: &str| {
        of_argument("aws_lb", "name", &format!("\"{}${{{suffix}}}\"", "a".repeat(length)))
    };
    assert_eq!(name(24, "random_id.a.hex"), "");
    assert_eq!(name(25, "random_id.a.hex"), "TooLong { length: 33, is_exact: true, limit: 32 }");
    assert_eq!(name(31, "random_id.a.dec"), "");
    assert_eq!(name(32, "example_thing.a.text"), "");
    assert_eq!(name(33, "example_thing.a.text"), "TooLong { length: 33, is_exact: false, limit: 32 }");
    assert_eq!(name(27, "aws_iam_role.a.id"), "TooLong { length: 33, is_exact: true, limit: 32 }");
    assert_eq!(name(1, "timestamp()"), "Character(Some(':'))");
    assert_eq!(of_argument("aws_lb", "name", r#""${example_thing.a.text}-""#), "LastCharacter(Some('-'))");
    assert_eq!(of_argument("aws_lb", "name", r#""-${example_thing.a.text}""#), "FirstCharacter(Some('-'))");
    assert_eq!(of_argument("aws_lb", "name", r#"example_thing.a.text == "" ? null : "a_${random_id.a.hex}""#), "");
    assert_eq!(of_argument("example_lb", "name", r#""-_:${random_id.a.hex}""#), "");
}

#[test]
fn a_secret_shows_neither_its_length_nor_a_character() {
    assert_eq!(of_argument("aws_lb", "name", r#""${sensitive("a_b")}${random_id.a.hex}""#), "Withheld");
    assert_eq!(of_argument("aws_lb", "name", r#""${nonsensitive(sensitive("a_b"))}${random_id.a.hex}""#), "Withheld");
}

#[test]
fn nothing_is_certain_from_source_that_is_in_doubt() {
    let sample =
        sample(r#"resource "aws_lb" "x" { name = "a_${random_id.a.hex}" }"#, "create aws_lb.x { name = unknown }");
    assert_eq!(claims(&sample, false), ["aws_lb.x Character(Some('_'))?"]);
    assert_eq!(claims(&sample.without_source(), true), [""; 0]);
}

#[test]
fn a_known_name_is_checked_only_where_planning_does_not_and_if_it_is_new() {
    let source = r#"resource "aws_s3_bucket" "x" { bucket = "a_b" }
                    resource "aws_s3_bucket" "y" { bucket = "c_d" }
                    resource "aws_lb" "x" { name = "a_b" }"#;
    let plan = r#"create aws_s3_bucket.x { bucket = "a_b" }
                  update aws_s3_bucket.y { bucket = "c_d", acl = "a" -> "b" }
                  create aws_lb.x { name = "a_b" }"#;
    assert_eq!(claims(&sample(source, plan), true), ["aws_s3_bucket.x Character(Some('_'))"]);
}

#[test]
fn an_id_is_no_arn_unless_its_type_says_so() {
    assert_eq!(of_argument("example_job", "role_arn", "aws_iam_role.a.id"), r#"NotIdentifier("an ARN")?"#);
    assert_eq!(of_argument("aws_lambda_function", "role", "aws_iam_role.a.id"), r#"NotIdentifier("an ARN")"#);
    assert_eq!(of_argument("example_job", "role_arns", "[aws_iam_role.a.id]"), r#"NotIdentifier("an ARN")?"#);
    for quiet in ["aws_iam_role.a.arn", "aws_sns_topic.a.id", "example_thing.a.id", r#""${aws_iam_role.a.arn}/x""#] {
        assert_eq!(of_argument("example_job", "role_arn", quiet), "", "{quiet}");
    }
    assert_eq!(of_argument("example_job", "tags", "{ role_arn = aws_iam_role.a.id }"), "");
}

#[test]
fn an_existing_object_shows_whether_the_ids_of_its_type_are_arns() {
    let source = r#"resource "example_thing" "old" {}
                    resource "example_job" "x" { role_arn = example_thing.a.id }"#;
    let with =
        |id| format!("no-op example_thing.old {{ id = \"{id}\" }}\ncreate example_job.x {{ role_arn = unknown }}");
    assert_eq!(claims(&sample(source, &with("t-1")), true), [r#"example_job.x NotIdentifier("an ARN")?"#]);
    assert_eq!(claims(&sample(source, &with("arn:aws:t:::1")), true), [""; 0]);
}

#[test]
fn json_is_refused_only_if_no_hole_can_mend_it() {
    let cases = [
        (r#"{"a": ["ARN",]}"#, "NotJson(TrailingComma)"),
        (r#"{"a": "ANY",}"#, "NotJson(TrailingComma)?"),
        (r#"{"a": ANY, "b": 1,}"#, "NotJson(TrailingComma)?"),
        (r#"{"a": ARN}"#, "NotJson(Unquoted)"),
        (r#"{"a": ${uuid()}}"#, "NotJson(Unquoted)"),
        (r#"{"a": "ARN" "b": 1}"#, "NotJson(MissingComma)"),
        (r#"{"a": "${jsonencode([aws_iam_role.a.arn])}"}"#, "NotJson(QuotedTwice)?"),
        (r#"{"a": ["ARN"}"#, "NotJson(Other)"),
        (r#"{"a": "ARN""#, "NotJson(Other)"),
        (r#"{"a": ["ARN", "\"ANY"], "b": {"c": [], "d": null, "e": -1.5e3}}"#, ""),
        (r#"{"a": ${random_id.a.dec}, "b": ${random_id.a.hex}, "c": 1ANY}"#, ""),
        (r#"{"a": [ANY], ANY "b": {"c": 1 ANY}, "d": ANY"e"}"#, ""),
        (r#"{"a": ${jsonencode([aws_iam_role.a.arn])}, "ARN": 1}"#, ""),
        (r#"{"a": [%{ for x in example_thing.a.text }"${x}",%{ endfor } "b"]}"#, ""),
    ];
    for (text, expected) in cases {
        let text = text.replace("ARN", "${aws_iam_role.a.arn}").replace("ANY", "${example_thing.a.text}");
        assert_eq!(of_argument("aws_iam_policy", "policy", &format!("<<E\n{text}\nE")), expected, "{text}");
    }
    let broken = r#""{\"a\": \"${random_id.a.hex}\",}""#;
    assert_eq!(of_argument("example_job", "config_json", broken), "NotJson(TrailingComma)?");
    assert_eq!(of_argument("example_job", "content", broken), "");
    assert_eq!(of_argument("example_job", "policy", r#""path \"${random_id.a.hex}\" {}""#), "");
}

#[test]
fn a_block_that_may_not_be_there_breaks_no_rule() {
    let with = |for_each| {
        let block =
            format!("dynamic \"target\" {{\nfor_each = {for_each}\ncontent {{ role_arn = aws_iam_role.a.id }}\n}}");
        let source = format!("resource \"example_job\" \"x\" {{\n{block}\n}}");
        claims(&sample(&source, "create example_job.x { target = [{ role_arn = unknown }] }"), true)
    };
    assert_eq!(with("[1]"), [r#"example_job.x NotIdentifier("an ARN")?"#]);
    assert_eq!(with("example_thing.a.text"), [""; 0]);
}

#[test]
fn each_statement_needs_an_action() {
    let policy = |action| {
        let statement = format!(r#"{{ Effect = "Allow", {action} Resource = aws_sns_topic.a.arn }}"#);
        of_argument("aws_iam_policy", "policy", &format!("jsonencode({{ Statement = [{statement}] }})"))
    };
    assert_eq!(policy(""), "NoAction");
    assert_eq!(policy("Action = [],"), "NoAction");
    assert_eq!(policy(r#"NotAction = "iam:*","#), "");
    assert_eq!(policy("Action = example_thing.a.text,"), "");
}

#[test]
fn a_validation_stops_what_reads_the_variable_in_that_instance() {
    let call = r#"module "m" {
        source   = "./m"
        for_each = { a = "a-", b = "b_" }
        name     = "${each.value}${random_id.a.hex}"
    }"#;
    let module = r#"variable "name" {
        validation { condition = !strcontains(var.name, "_") }
    }
    resource "example_thing" "reader" { text = var.name }
    resource "example_thing" "later" { text = example_thing.reader.id }
    resource "example_thing" "other" {}"#;
    let plan = ["a", "b"].map(|key| {
        let names = ["reader", "later", "other"];
        names
            .map(|name| format!("create module.m[\"{key}\"].example_thing.{name} {{ id = unknown, text = unknown }}\n"))
    });
    let sample = sample(call, &plan.concat().concat()).file("m/main.tf", module);
    assert_eq!(claims(&sample, true), [r#"module.m["b"].example_thing.reader Validation"#]);
}

#[test]
fn a_module_without_resources_stops_what_reads_its_output() {
    let source = r#"module "m" {
        source = "./m"
        name   = random_id.a.hex
    }
    resource "example_thing" "x" { text = module.m.name }"#;
    let module = r#"variable "name" {}
    output "name" {
        value = var.name
        precondition { condition = length(var.name) > 8 }
    }"#;
    let sample = sample(source, "create example_thing.x { text = unknown }").file("m/main.tf", module);
    assert_eq!(claims(&sample, true), ["example_thing.x OutputPrecondition"]);
}
