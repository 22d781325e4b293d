//! Checks the form of the tables, and their facts against objects that real providers made.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use super::knowledge::TABLES;
use super::{Fact, Knowledge, ValueRule, about_type};
use crate::base::address::Mode;
use crate::base::value::{Encoding, Hole, SequenceKind, TextBounds, Value};

fn knowledge(name: &str) -> Knowledge {
    name.strip_prefix("data.").map_or_else(|| about_type(Mode::Managed, name), |name| about_type(Mode::Data, name))
}

/// Each type, attribute and fact of the tables.
fn rows() -> impl Iterator<Item = (&'static str, &'static str, Fact)> {
    TABLES.iter().copied().flatten().flat_map(|(types, facts)| {
        types.split_whitespace().flat_map(|name| {
            facts
                .iter()
                .flat_map(move |(attributes, fact)| attributes.split_whitespace().map(move |one| (name, one, *fact)))
        })
    })
}

/// The arguments that a fact names.
fn arguments(fact: Fact) -> Vec<&'static str> {
    match fact {
        Fact::Copies(argument) | Fact::Merges(argument) => vec![argument],
        Fact::DecidedBy(arguments)
        | Fact::ChangesWith(arguments)
        | Fact::UniqueWithin(arguments)
        | Fact::HashOf(arguments) => arguments.to_vec(),
        Fact::Built(pattern) => pattern.split(['{', '}']).skip(1).step_by(2).collect(),
        _ => vec![],
    }
}

#[test]
fn rows_are_well_formed_and_do_not_contradict_each_other() {
    let type_name = Regex::new(r"^(data\.)?([a-z0-9_]+\*?|\*)$").unwrap();
    let name = Regex::new(r"^[a-z0-9_.]+$").unwrap();
    let pattern = Regex::new(r"^([^{}\s]|\{\w+\})+$").unwrap();
    let mut seen = BTreeSet::new();
    for (resource, attribute, fact) in rows() {
        let row = format!("{resource} {attribute} {fact:?}");
        assert!(type_name.is_match(resource) && (attribute == "*" || name.is_match(attribute)), "{row}");
        assert!(arguments(fact).iter().all(|argument| name.is_match(argument) && *argument != attribute), "{row}");
        let question = match fact {
            Fact::Built(text) => {
                assert!(pattern.is_match(text) && !text.contains("**"), "{row}");
                "source".into()
            }
            Fact::Setting => {
                assert!(resource.starts_with("data."), "{row}");
                "source".into()
            }
            Fact::Copies(_) | Fact::Merges(_) | Fact::DecidedBy(_) | Fact::Generated | Fact::Picked => "source".into(),
            Fact::Ordered | Fact::Unordered => "order".into(),
            Fact::Inside(parents, _) | Fact::InsideIf(parents, _) | Fact::Outlives(parents) => parents.into(),
            _ => format!("{:?}", std::mem::discriminant(&fact)),
        };
        assert!(seen.insert((resource, attribute, question)), "answered twice: {row}");
    }
}

/// The cases in a directory that were applied, each with its state.
fn recorded(directory: &str) -> Vec<(PathBuf, Value)> {
    let cases = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(directory)).unwrap();
    let read =
        |case: PathBuf| Some((case.clone(), Value::from_json(&fs::read_to_string(case.join("applied.json")).ok()?)?));
    cases.filter_map(|case| read(case.unwrap().path())).collect()
}

fn resources(module: &Value) -> Vec<Value> {
    let own = module.field("resources").items().iter().cloned();
    own.chain(module.field("child_modules").items().iter().flat_map(resources)).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().map_or("", |text| text)
}

fn knowledge_of(resource: &Value) -> Knowledge {
    let mode = if text(resource.field("mode")) == "data" { Mode::Data } else { Mode::Managed };
    about_type(mode, text(resource.field("type")))
}

fn applied(state: &Value) -> Vec<Value> {
    resources(state.field("values").field("root_module"))
}

#[test]
fn applied_objects_fit_their_patterns_and_computations() {
    let (mut built, mut computed) = (0, 0);
    for (case, state) in recorded("testdata").into_iter().chain(recorded("testdata/providers")) {
        for resource in applied(&state) {
            let (knowledge, values) = (knowledge_of(&resource), resource.field("values"));
            for (attribute, value) in values.entries().iter().filter(|(_, value)| !value.is_empty()) {
                let place = format!("{} {}.{attribute}", case.display(), text(resource.field("address")));
                for fact in knowledge.derivations(attribute) {
                    match fact {
                        Fact::Built(pattern) => {
                            assert!(filled(pattern, values).is_match(text(value)), "{place}: {value:?}, {pattern}");
                            built += 1;
                        }
                        Fact::Computed(compute) if let Some(result) = compute(values) => {
                            match result.as_hole() {
                                Some(Hole::Encoded(Encoding::Json, document)) => {
                                    let real = Value::from_json(text(value)).unwrap();
                                    assert!(is_spelling(document, &real), "{place}: {document:?} for {real:?}");
                                }
                                _ => assert_eq!(text(&result), text(value), "{place}"),
                            }
                            computed += 1;
                        }
                        _ => {}
                    }
                }
            }
        }
    }
    assert!(built > 100 && computed > 30, "only {built} patterns and {computed} computations were checked");
}

fn filled(pattern: &str, values: &Value) -> Regex {
    let piece = |(position, piece): (usize, &str)| match values.field(piece) {
        _ if position % 2 == 0 => regex::escape(piece).replace(r"\*", ".+"),
        Value::Number(number) => number.text().to_string(),
        argument => regex::escape(text(argument)),
    };
    Regex::new(&format!("^{}$", pattern.split(['{', '}']).enumerate().map(piece).collect::<String>())).unwrap()
}

/// Whether both are the same, but for the order of what `document` holds as a set.
fn is_spelling(document: &Value, real: &Value) -> bool {
    match (document, real) {
        (Value::Sequence(set), Value::Sequence(list)) if set.kind() == SequenceKind::Set => {
            set.len() == list.len() && list.iter().all(|member| set.iter().any(|ours| is_spelling(ours, member)))
        }
        (Value::Sequence(a), Value::Sequence(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_spelling(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && is_spelling(&a.1, &b.1))
        }
        _ => document.same(real),
    }
}

#[test]
fn applied_values_look_as_their_rows_say_and_break_no_rule() {
    let (mut generated, mut accepted, mut wrong) = (0, 0, Vec::new());
    for (case, state) in recorded("testdata").into_iter().chain(recorded("testdata/providers")) {
        for resource in applied(&state) {
            let (knowledge, values) = (knowledge_of(&resource), resource.field("values"));
            for (attribute, value) in values.entries().iter().filter(|(_, value)| !text(value).is_empty()) {
                let place = format!("{} {}.{attribute}: {value:?}", case.display(), text(resource.field("address")));
                let real = TextBounds::known(text(value));
                // A state does not show which names were given, nor which ids were imported.
                if let Some(bounds) = knowledge.text_of(attribute, || values.clone())
                    && values.get(&format!("{attribute}_prefix")).is_none_or(|prefix| !prefix.is_empty())
                    && (text(resource.field("type")) != "terraform_data" || text(value).len() > 30)
                {
                    if bounds.excludes(&real) {
                        wrong.push(place.clone());
                    }
                    generated += 1;
                }
                if let Some(ValueRule::Text(rule)) = knowledge.rule_for(&[attribute]) {
                    let has_its_ends = real.first().overlaps(rule.first) && real.last().overlaps(rule.last);
                    if !has_its_ends || TextBounds::run(rule.alphabet, rule.least, rule.most).excludes(&real) {
                        wrong.push(place);
                    }
                    accepted += 1;
                }
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
    assert!(generated > 200 && accepted > 50, "only {generated} generated and {accepted} accepted values were checked");
}

#[test]
fn replaced_objects_got_new_generated_values() {
    let mut checked = 0;
    for (case, state) in recorded("testdata") {
        let (plan, applied) =
            (Value::from_json(&fs::read_to_string(case.join("plan.json")).unwrap()).unwrap(), applied(&state));
        for resource in plan.field("resource_changes").items() {
            let (address, change) = (resource.field("address"), resource.field("change"));
            let new = applied.iter().find(|new| new.field("address").same(address));
            let Some(new) = new.filter(|_| change.field("actions").items().len() == 2) else { continue };
            for (attribute, old) in change.field("before").entries().iter().filter(|(_, old)| !old.is_empty()) {
                let is_generated =
                    knowledge_of(resource).derivations(attribute).any(|fact| matches!(fact, Fact::Generated));
                // An unknown name may be the configuration's own.
                if is_generated
                    && change.field("after_unknown").field(attribute).same(&true.into())
                    && &**attribute != "name"
                    && &**attribute != "bucket"
                {
                    assert!(
                        !old.same(new.field("values").field(attribute)),
                        "{} {address:?} {attribute}",
                        case.display()
                    );
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 20, "only {checked} values were checked");
}

fn definitions(network_mode: &str, json: &str) -> Value {
    let task = Value::object([("network_mode".into(), network_mode.into())]);
    let respell = knowledge("aws_ecs_task_definition").respelling(&task, "container_definitions").unwrap();
    respell(&Value::from_json(json).unwrap())
}

#[test]
fn container_definitions_are_the_same_as_written_and_as_stored() {
    let written = r#"[{"name": "web", "Image": "a", "cpu": 0, "user": null, "healthCheck": {"command": ["ok"]},
        "portMappings": [{"containerPort": 80}], "environment": [{"name": "B", "value": ""}, {"name": "A", "value": "1"}]},
        {"name": "log", "essential": false}]"#;
    let stored = r#"[{"name": "log", "essential": false, "environment": [], "mountPoints": []},
        {"name": "web", "image": "a", "essential": true, "volumesFrom": [],
        "healthCheck": {"command": ["ok"], "interval": 30, "retries": 3, "timeout": 5},
        "portMappings": [{"containerPort": 80, "hostPort": 80, "protocol": "tcp"}],
        "environment": [{"name": "A", "value": "1"}, {"name": "B", "value": ""}]}]"#;
    assert!(definitions("awsvpc", written).same(&definitions("awsvpc", stored)));
    assert!(!definitions("bridge", written).same(&definitions("bridge", stored)));
}

#[test]
fn different_container_definitions_stay_different() {
    let (one, two) = (r#"{"name": "A", "value": "1"}"#, r#"{"name": "A", "value": "2"}"#);
    for (a, b) in [
        (r#""command": ["a", "b"]"#.to_string(), r#""command": ["b", "a"]"#.to_string()),
        (r#""dockerLabels": {"Team": "a"}"#.into(), r#""dockerLabels": {"team": "a"}"#.into()),
        (r#""essential": false"#.into(), r#""essential": null"#.into()),
        (r#""user": """#.into(), r#""user": "root""#.into()),
        (format!(r#""environment": [{one}, {two}]"#), format!(r#""environment": [{two}, {one}]"#)),
    ] {
        let [a, b] = [a, b].map(|entry| definitions("awsvpc", &format!("[{{{entry}}}]")));
        assert!(!is_spelling(&a, &b), "{a:?}");
    }
}

#[test]
fn a_quantity_may_be_stored_with_another_suffix() {
    use super::conventions::may_be_stored_as;
    assert!(may_be_stored_as("0.5", "500m") && may_be_stored_as("1024Mi", "1Gi") && may_be_stored_as("1.0", "1"));
    assert!(!may_be_stored_as("0.5", "250m") && !may_be_stored_as("1G", "1Gi"));
}
