use super::*;
use crate::eval::Inventory;
use crate::explain::samples::SamplePlan;

/// Compares all arguments. An altered object has its other arguments, and a hole for its `id`.
struct AllArguments;

impl TrialRules for AllArguments {
    type Aspect = ();
    type Measurement = Value;
    type Details = ();

    fn measure(trial: &Trial<Self>, evaluator: &mut Evaluator, subject: &Subject) -> Value {
        trial.value(evaluator, subject).unwrap()
    }

    fn inputs(trial: &Trial<Self>, evaluator: &mut Evaluator, id: ObjectId) -> Option<ObjectInputs<()>> {
        let written = evaluator.arguments(id.instance(evaluator.context().inventory.plan))?;
        Some(ObjectInputs { fingerprint: trial.fingerprint(&written), written, details: () })
    }

    fn referenced(_: &Trial<Self>, _: ObjectId, planned: Option<Value>) -> Referenced {
        Referenced::UnlessAltered(planned)
    }

    fn altered(
        _: &Trial<Self>,
        _: ObjectId,
        _: Option<Value>,
        _: &ObjectInputs<()>,
        now: &ObjectInputs<()>,
    ) -> Option<Value> {
        Some(Value::object(now.written.entries().iter().cloned().chain([("id".into(), now.fingerprint.hole())])))
    }

    fn follows_repetitions(&self) -> bool {
        false
    }
}

/// The text of each output in a trial with these overrides, in the order of their names. A hole is `?`.
fn outputs(sample: &SamplePlan, overrides: &TrialOverrides) -> Vec<String> {
    let analysis = sample.analysis();
    let inventory = Inventory::new(&analysis.plan, &analysis.instances);
    let context = analysis.configuration.context(&inventory);
    let subjects = Vec::from_iter((0..analysis.plan.outputs.len()).map(Subject::Output));
    let planned = run(context, AllArguments, &TrialOverrides::default(), None, &subjects);
    let trial = run(context, AllArguments, overrides, Some(&planned.baseline), &subjects);
    trial.measurements.iter().map(|value| value.unmarked().as_str().map_or("?".into(), Str::to_string)).collect()
}

fn declaration(calls: &[&str], name: &str) -> DeclarationId {
    DeclarationId { calls: calls.iter().copied().map(Str::from).collect(), name: name.into() }
}

#[test]
fn an_override_travels_down_a_chain_of_references_and_alters_no_other_object() {
    let sample = SamplePlan::new(
        r#"variable "env" { type = string }
           resource "thing" "first" { name = var.env }
           resource "thing" "second" { name = "${thing.first.name}-2" }
           resource "thing" "other" { name = "other" }
           output "a" { value = thing.second.name }
           output "b" { value = thing.second.id }
           output "c" { value = thing.other.id }"#,
        r#"variable env "dev"
           no-op thing.first { id = "1", name = "dev" }
           no-op thing.second { id = "2", name = "dev-2" }
           no-op thing.other { id = "3", name = "other" }
           output a "dev-2"
           output b "2"
           output c "3""#,
    );
    let with_env = |env: &str| TrialOverrides {
        variables: [("env".into(), env.into())].into_iter().collect(),
        ..TrialOverrides::default()
    };
    assert_eq!(outputs(&sample, &with_env("prod")), ["prod-2", "?", "3"]);
    assert_eq!(outputs(&sample, &with_env("dev")), ["dev-2", "2", "3"]);
}

#[test]
fn a_read_is_overridden_by_its_position_in_the_state() {
    let sample = SamplePlan::new(
        r#"data "thing" "one" {}
           data "thing" "two" {}
           output "a" { value = data.thing.one.value }
           output "b" { value = data.thing.two.value }"#,
        r#"state data.thing.one { value = "same" }
           state data.thing.two { value = "same" }
           output a "same"
           output b "same""#,
    );
    let reads = [(1, Value::object([("value".into(), "new".into())]))].into_iter().collect();
    assert_eq!(outputs(&sample, &TrialOverrides { reads, ..TrialOverrides::default() }), ["same", "new"]);
}

#[test]
fn a_local_or_a_variable_is_unknown_only_in_the_call_that_its_id_names() {
    let sample = SamplePlan::new(
        r#"module "one" { source = "./m" }
           module "two" { source = "./m" }
           output "a" { value = module.one.name }
           output "b" { value = module.two.name }"#,
        "output a \"x\"\noutput b \"x\"",
    )
    .file(
        "m/main.tf",
        "variable \"name\" { default = \"x\" }\nlocals { name = var.name }\noutput \"name\" { value = local.name }",
    );
    let unknown_locals = [declaration(&["two"], "name")].into_iter().collect();
    assert_eq!(outputs(&sample, &TrialOverrides { unknown_locals, ..TrialOverrides::default() }), ["x", "?"]);
    let unknown_variables = [declaration(&["one"], "name")].into_iter().collect();
    assert_eq!(outputs(&sample, &TrialOverrides { unknown_variables, ..TrialOverrides::default() }), ["?", "x"]);
}

#[test]
fn an_only_object_is_found_whether_or_not_the_source_has_its_count() {
    let sample = SamplePlan::new(
        r#"resource "thing" "counted" { count = 1 }
           resource "thing" "single" {}
           output "a" { value = thing.counted[0].id }
           output "b" { value = thing.single.id }"#,
        r#"no-op thing.counted { id = "1" }
           no-op thing.single[0] { id = "2" }
           output a "1"
           output b "2""#,
    );
    assert_eq!(outputs(&sample, &TrialOverrides::default()), ["1", "2"]);
}
