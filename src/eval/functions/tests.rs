//! Functions, operators and conversions against results from `terraform console`, and on holes.

mod holes;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{call, json_text};
use crate::base::value::{Gap, Hole, Mark, Number, ObjectKind, Outcome, SequenceKind, Value};
use crate::eval::evaluate_constant;
use crate::input::config::hcl::parse_expression;

const DECLINED: &str = "declined";

fn evaluate(expression: &str) -> Outcome {
    evaluate_constant(&parse_expression(expression).unwrap_or_else(|| panic!("cannot parse {expression}")))
}

/// The result columns of a row, as `refresh.py` writes them.
fn columns(outcome: Outcome) -> String {
    let Ok(value) = outcome else { return "error".into() };
    let (bare, mark) = value.unmarked_deep();
    let Value::String(json) = json_text(&bare) else { return DECLINED.into() };
    let kind = match &bare {
        Value::Sequence(items) if items.kind() == SequenceKind::List => Some("list"),
        Value::Sequence(items) if items.kind() == SequenceKind::Set => Some("set"),
        Value::Object(object) if object.kind() == ObjectKind::Map => Some("map"),
        _ => None,
    };
    let traits: Vec<&str> = kind.into_iter().chain((mark > Some(Mark::CompareOnly)).then_some("sensitive")).collect();
    format!("{json}\t{}", traits.join(" ")).trim_end_matches('\t').into()
}

#[test]
fn results_agree_with_terraform() {
    assert_results(&recorded("table.tsv"));
}

#[test]
fn results_agree_with_opentofu() {
    assert_results(&recorded("tofu.tsv"));
}

/// No release that has these was at hand, so the results follow OpenTofu's description of them.
#[test]
fn an_assumption_gives_its_value_or_fails() {
    assert_results(
        r#"assumenotnull("a")	"a"
assumenotnull(tostring(null))	error
assumestringprefix(12, "1")	"12"
assumestringprefix("vpc-1", "sg-")	error
assumelistlength(["a"], 1, 2)	["a"]	list
assumelistlengthmin(["a"], 2)	error
assumesetlengthmax(["a", "a"], 1)	["a"]	set
assumemaplength({a = 1}, 2, 3)	error
assumeequal(1, 1)	1
assumeequal("a", "b")	error"#,
    );
}

fn recorded(name: &str) -> String {
    std::fs::read_to_string(format!("{}/testdata/functions/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[track_caller]
fn assert_results(table: &str) {
    let rows = table.lines().filter(|row| !row.starts_with('#')).map(|row| row.split_once('\t').unwrap());
    let wrong: Vec<String> = rows
        .filter_map(|(expression, recorded)| {
            let (expression, expected) =
                expression.strip_prefix("? ").map_or((expression, recorded), |rest| (rest, DECLINED));
            let actual = columns(evaluate(expression));
            (actual != expected).then(|| format!("{expression}\tgave {actual}\tnot {expected}"))
        })
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn results_past_the_size_limit_are_gaps() {
    for expression in [
        r#"format("%99999999999999999999999s", "a")"#,
        r#"format("%.999999999f", 1)"#,
        r#"formatlist("%9999999s", range(1000))"#,
        r#"indent(999999999999, "a\nb")"#,
        r#"indent(9999999, "\n\n\n")"#,
        r#"join(format("%999999s", ""), range(1000))"#,
        r#"replace(format("%9999s", ""), " ", format("%9999s", ""))"#,
        r#"replace(format("%9999s", ""), "/ /", format("%9999s", ""))"#,
        "setproduct(range(1000), range(1000), range(1000))",
    ] {
        assert!(matches!(evaluate(expression).unwrap().as_hole(), Some(Hole::Gap(Gap::Budget(_)))), "{expression}");
    }
}

#[test]
fn a_value_that_shares_its_parts_is_not_walked() {
    let huge = (0..60).fold(Value::from("a").marked(Mark::Sensitive), |half, _| Value::tuple([half.clone(), half]));
    for name in ["jsonencode", "yamlencode", "flatten", "toset", "md5", "provider::x::y"] {
        let result = call(name, std::slice::from_ref(&huge)).unwrap();
        assert!(matches!(result.as_hole(), Some(Hole::Gap(Gap::Budget(_)))) && result.has_secret(), "{name}");
    }
    assert!(call("length", &[huge]).unwrap().same(&2_usize.into()));
}

#[test]
fn yaml_aliases_cannot_multiply_without_limit() {
    let levels = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
    let text = format!("a0: &a0 x\n{}", levels.collect::<String>());
    assert!(call("yamldecode", &[text.into()]).unwrap().has_hole());
}

fn argument() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::NULL),
        any::<bool>().prop_map(Value::from),
        "-?[0-9]{1,22}(\\.[0-9]{1,3})?(e-?[0-9]{1,3})?".prop_map(|text| Value::Number(Number::parse(&text).unwrap())),
        (0..4_usize).prop_map(Value::from),
        r#"[a-cé😀 \n,"'/\\\[\]{}()*:%$0-9.-]{0,8}"#.prop_map(Value::from),
        prop::sample::select(&["10.0.0.0/8", "::/0", "2024-02-03T04:05:06Z"][..]).prop_map(Value::from),
        Just(Value::from(Hole::Impure("uuid"))),
        Just(Value::template(["a".into(), Hole::Impure("uuid").into()])),
    ];
    leaf.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::tuple),
            inner.clone().prop_map(|value| Value::object([("a".into(), value)])),
            inner.prop_map(|value| value.marked(Mark::Sensitive)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_format_gives_a_string_or_fails(
        specification in r"([aé%]|%[-+#0 ]{0,2}[0-9]{0,2}(\.[0-9]{0,2})?(\[[0-3]\]?)?[vtbdoxXefgsqé%]?){0,2}",
        values in prop::collection::vec(argument(), 0..3),
    ) {
        if let Ok(text) = call("format", &[vec![specification.into()], values].concat()) {
            prop_assert!(text.unmarked().as_str().is_some() || text.as_hole().is_some());
        }
    }

    #[test]
    fn no_function_panics_or_drops_the_mark_of_its_arguments(values in prop::collection::vec(argument(), 1..4)) {
        let secrets: Vec<Value> = values.iter().map(|value| value.clone().marked(Mark::Sensitive)).collect();
        for name in function_names().filter(|name| *name != "issensitive") {
            let _ = call(name, &values);
            if let Ok(result) = call(name, &secrets) && !values.iter().any(Value::is_null) {
                prop_assert!(result.is_null() || result.mark().is_some(), "{name}");
            }
        }
    }
}

/// The names in the dispatcher's table.
fn function_names() -> impl Iterator<Item = &'static str> {
    static NAMES: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| {
        include_str!("mod.rs").split('"').filter(|name| super::function(name).is_some()).collect()
    });
    NAMES.iter().copied()
}
