use super::pending_writes::PendingWrites;
use super::unchanged_files::UnchangedFiles;
use super::{Forecast, ForecastReason, Forecasts};
use crate::base::address::Mode;
use crate::base::compare::Verdict;
use crate::base::providers::about_type;
use crate::base::value::{ChangeId, UnknownId, Value};
use crate::eval::{FileContent, Files, Inventory};
use crate::explain::samples::{MemoryFiles, SamplePlan};
use crate::redact::Redacted;

fn words(forecast: &Forecast) -> String {
    format!("{} {:?}", if forecast.certain { "certainly" } else { "likely" }, forecast.outcome)
}

/// The forecast of the last unknown value in the plan.
fn last(sample: SamplePlan) -> Option<(String, ForecastReason)> {
    let id = UnknownId(sample.plan().unknowns.len() - 1);
    sample.report().forecasts.unknowns.get(&id).map(|forecast| (words(forecast), forecast.reason))
}

/// `b` is replaced because it takes one entry of the output of `a`, of which only `size` is edited.
fn replaced_for(entry: &str, old: &str) -> Forecasts {
    let source = format!(
        r#"resource "terraform_data" "a" {{ input = {{ name = "web", size = "2" }} }}
           resource "terraform_data" "b" {{ triggers_replace = terraform_data.a.output.{entry} }}"#
    );
    let plan = format!(
        r#"update terraform_data.a {{
               input = {{ name = "web", size = "1" -> "2" }}, output = {{ name = "web", size = "1" }} -> unknown
           }}
           replace terraform_data.b {{ triggers_replace = forces("{old}" -> unknown) }}"#
    );
    SamplePlan::new(&source, &plan).report().forecasts
}

#[test]
fn a_replacement_is_needless_if_what_forces_it_stays() {
    let forecasts = replaced_for("name", "web");
    assert_eq!(words(&forecasts.unknowns[&UnknownId(1)]), "certainly Same");
    assert_eq!(forecasts.needless.get(&ChangeId(1)), Some(&true));
}

#[test]
fn a_replacement_is_needed_if_what_forces_it_changes() {
    let forecasts = replaced_for("size", "1");
    assert_eq!(words(&forecasts.unknowns[&UnknownId(1)]), "certainly Different");
    assert!(forecasts.needless.is_empty());
}

#[test]
fn a_branch_that_is_not_taken_can_turn_a_number_into_a_string() {
    let forecast = |other_input: &str, planned_input: &str, expression: &str| {
        let source = format!(
            r#"resource "terraform_data" "a" {{ input = {{ v = 5, z = 2 }} }}
               resource "terraform_data" "b" {{ input = {other_input} }}
               resource "terraform_data" "c" {{ triggers_replace = {expression} }}"#
        );
        let plan = format!(
            r#"update terraform_data.a {{ input = {{ v = 5, z = 1 -> 2 }}, output = {{ v = 5, z = 1 }} -> unknown }}
               update terraform_data.b {{ input = 1 -> {planned_input}, output = 1 -> unknown }}
               replace terraform_data.c {{ triggers_replace = forces(5 -> unknown) }}"#
        );
        last(SamplePlan::new(&source, &plan)).map(|(words, _)| words)
    };
    for expression in [
        "true ? terraform_data.a.output.v : terraform_data.b.output",
        "tolist([terraform_data.a.output.v, terraform_data.b.output])[0]",
    ] {
        assert_eq!(forecast("2", "2", expression).as_deref(), Some("certainly Same"));
        assert_eq!(forecast(r#""x""#, r#""x""#, expression), None);
        assert_eq!(forecast("jsondecode(uuid())", "unknown", expression), None);
    }
}

#[test]
fn a_number_from_an_unknown_value_is_previewed_with_the_type_that_its_neighbour_gives_it() {
    let preview = |expression: &str| {
        let source = format!(
            r#"resource "terraform_data" "a" {{ input = {{ v = 5, l = [3, 1] }} }}
               resource "terraform_data" "b" {{ input = jsondecode(uuid()) }}
               output "c" {{ value = {} }}"#,
            expression.replace('A', "terraform_data.a.output").replace('B', "terraform_data.b.output")
        );
        let plan = "create terraform_data.a { input = { v = 5, l = [3, 1] }, output = unknown }
                    create terraform_data.b { input = unknown, output = unknown }
                    output c null -> unknown";
        let report = SamplePlan::new(&source, plan).report();
        serde_json::to_string(&report.unknowns.last().unwrap().origin.preview).unwrap()
    };
    assert_eq!(preview("true ? A.v : 6"), "5");
    assert_eq!(preview(r#"true ? A.v : "none""#), r#""5""#);
    assert_eq!(preview(r#"(true ? A : { v = "none", l = [] }).v"#), r#""5""#);
    assert_eq!(preview(r#"true ? tonumber(A.v) : "none""#), r#""5""#);
    assert_eq!(preview("true ? A.v : B"), "null");
    assert_eq!(preview("true ? A.v : path.cwd"), "null");
    assert_eq!(preview("true ? A.l : toset([9])"), "null");
    assert_eq!(preview("tolist([A.v, B])[0]"), "null");
    assert_eq!(preview("[A.v, tomap({ a = 1, b = lower(B) }).a]"), r#"[5,"1"]"#);
    assert_eq!(preview("[A.v, tomap({ a = 1, b = length(B) }).a]"), "[5,1]");
    assert!(preview("[A.v, true ? 5 : 6]").starts_with("[5,5"));
    for beside_any_type in ["true ? 7 : path.cwd", "true ? [7] : B", "tolist([{ n = 7 }, B])[0]"] {
        assert!(!preview(&format!("[B, {beside_any_type}]")).contains('7'), "{beside_any_type}");
    }
}

#[test]
fn the_members_of_a_tuple_beside_an_unknown_value_do_not_get_one_type() {
    let source = r#"resource "terraform_data" "a" { input = [1, "a"] }
                    resource "terraform_data" "b" { input = jsondecode(uuid()) }
                    output "c" { value = [terraform_data.b.id, true ? terraform_data.a.input : terraform_data.b.output] }"#;
    let plan = r#"create terraform_data.a { input = [1, "a"] }
                  create terraform_data.b { id = unknown, input = unknown, output = unknown }
                  output c null -> unknown"#;
    let report = SamplePlan::new(source, plan).report();
    let preview = report.unknowns.last().unwrap().origin.preview.as_ref().unwrap();
    assert!(matches!(preview.items()[1].items(), [Redacted::Hole(_), Redacted::String(_)]), "{preview:?}");
}

#[test]
fn json_with_holes_inside_a_string_of_json_is_not_previewed_as_a_member() {
    let shows_member = |quote: &str| {
        let source = format!(
            r#"resource "terraform_data" "b" {{ input = jsondecode(uuid()) }}
               output "c" {{ value = "{{\"member\": {quote}${{jsonencode([terraform_data.b.output])}}{quote}}}" }}"#
        );
        let plan = "create terraform_data.b { input = unknown, output = unknown }
                    output c null -> unknown";
        let report = SamplePlan::new(&source, plan).report();
        serde_json::to_string(&report.unknowns.last().unwrap().origin.preview).unwrap().contains(r#""member""#)
    };
    assert!(shows_member(""));
    assert!(!shows_member(r#"\""#));
}

#[test]
fn a_generated_id_of_a_new_object_differs() {
    let source = r#"resource "terraform_data" "a" { triggers_replace = 2 }
                    output "id" { value = "id-${terraform_data.a.id}" }"#;
    let plan = r#"replace terraform_data.a { id = "1f" -> unknown, triggers_replace = forces(1 -> 2) }
                  output id "id-1f" -> unknown"#;
    assert_eq!(last(SamplePlan::new(source, plan)), Some(("certainly Different".into(), ForecastReason::NewObject)));
}

#[test]
fn the_id_of_a_type_that_the_tables_lack_is_guessed_from_its_old_one() {
    let forecast = |id: &str| {
        let plan = format!(
            r#"replace example_queue.a {{ name = "jobs", fifo = forces(false -> true), id = "{id}" -> unknown }}"#
        );
        last(SamplePlan::new("resource \"example_queue\" \"a\" {\n name = \"jobs\"\n fifo = true\n}", &plan))
    };
    assert_eq!(forecast("queues/jobs"), Some(("likely Same".into(), ForecastReason::Built)));
    assert_eq!(forecast("q-0a1b2c3d4e"), Some(("likely Different".into(), ForecastReason::NewObject)));
    assert_eq!(forecast("something"), None);
}

#[test]
fn an_identifier_in_another_region_than_the_providers_is_not_forecast_to_stay() {
    let forecast = |region: &str| {
        let source = format!(
            r#"provider "aws" {{ region = "{region}" }}
               resource "aws_sns_topic" "a" {{ name = "jobs" }}"#
        );
        let plan = r#"replace aws_sns_topic.a action_reason=replace_by_request {
            name = "jobs", arn = "arn:aws:sns:eu-west-1:1:jobs" -> unknown
        }"#;
        last(SamplePlan::new(&source, plan)).map(|(words, _)| words)
    };
    assert_eq!(forecast("eu-west-1").as_deref(), Some("certainly Same"));
    assert_eq!(forecast("us-east-1"), None);
}

#[test]
fn every_object_of_a_provider_counts_as_evidence_of_its_account() {
    let forecast = |last_account: u8| {
        let account = |at| if at == 99 { last_account } else { 1 };
        let others = (0..100)
            .map(|at| format!("no-op aws_iam_role.r[{at}] {{ arn = \"arn:aws:iam::{}:role/r\" }}\n", account(at)));
        let plan = String::from_iter(others)
            + r#"drift delete aws_iam_role.a { name = "a", path = "/", arn = "arn:aws:iam::1:role/a" }
                 create aws_iam_role.a { name = "a", path = "/", arn = unknown }
                 output arn "arn:aws:iam::1:role/a" -> unknown"#;
        let source = r#"resource "aws_iam_role" "r" { count = 100 }
                        resource "aws_iam_role" "a" { name = "a" }
                        output "arn" { value = aws_iam_role.a.arn }"#;
        last(SamplePlan::new(source, &plan)).map(|(words, _)| words)
    };
    assert_eq!(forecast(1).as_deref(), Some("likely Same"));
    assert_eq!(forecast(2), None);
}

/// Whether the program `tools/run.py` is shown to be as it was.
fn program_verdict(head: &dyn Files, base: &dyn Files) -> Verdict {
    let arguments = Value::from_json(r#"{"program": ["python3", "tools/run.py"]}"#).unwrap();
    UnchangedFiles::new(Some(head), Some(base)).verdict(&about_type(Mode::Data, "external"), &arguments, &Value::NULL)
}

#[test]
fn a_program_is_as_it_was_only_if_the_files_of_its_kind_beside_it_are() {
    let files =
        |helper, notes| MemoryFiles::new(&[("tools/run.py", ""), ("tools/lib.py", helper), ("tools/a.md", notes)]);
    assert_eq!(program_verdict(&files("1", "1"), &files("1", "2")), Verdict::Same);
    assert_eq!(program_verdict(&files("1", "1"), &files("2", "1")), Verdict::Open);
}

#[test]
fn a_directory_that_cannot_be_listed_is_not_taken_for_empty() {
    struct TooManyTools(MemoryFiles);
    impl Files for TooManyTools {
        fn read(&self, path: &str, module_dir: &str) -> Option<FileContent> {
            self.0.read(path, module_dir)
        }
        fn list(&self, dir: &str, pattern: &str, module_dir: &str) -> Option<Vec<String>> {
            if dir == "tools" { None } else { self.0.list(dir, pattern, module_dir) }
        }
        fn modified(&self, path: &str, module_dir: &str) -> Option<i64> {
            self.0.modified(path, module_dir)
        }
    }
    let files = |helper| TooManyTools(MemoryFiles::new(&[("tools/run.py", ""), ("tools/lib.py", helper)]));
    assert_eq!(program_verdict(&files("1"), &files("2")), Verdict::Open);
}

#[test]
fn a_read_of_a_folder_may_list_a_new_object_in_it() {
    let may_write = |folder: &str| {
        let source = "resource \"store_secret\" \"a\" {}\ndata \"store_listing\" \"a\" {}";
        let plan = format!(
            "create store_secret.a {{ name = \"app/new\" }}\nread data.store_listing.a {{ name = {folder:?} }}"
        );
        let analysis = SamplePlan::new(source, &plan).analysis();
        let (inventory, read) =
            (Inventory::new(&analysis.plan, &analysis.instances), analysis.plan.change(ChangeId(1)));
        PendingWrites::new(analysis.configuration.context(&inventory)).may_write(read, &read.after)
    };
    assert_eq!(["app", "app/", "other"].map(may_write), [true, true, false]);
}
