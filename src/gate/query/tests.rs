//! A query gives the same answer on an excerpt as on the whole document, and in less memory.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;

const SEGMENTS: [&str; 26] = [
    ".a",
    ".b",
    ".*",
    "[0]",
    "[-1]",
    "[1:]",
    "['a','b']",
    "[0,*]",
    "..a",
    "..[1]",
    "..*",
    "[?@.a]",
    "[?!@.b.*]",
    "[?@ == 1]",
    "[?@ == null]",
    "[?@.a == @.b]",
    "[?@[-1] != $.b]",
    "[?$.a.b]",
    "[?@.a < 2 || (@.b && @.c == 'x')]",
    "[?length(@) > 1]",
    "[?length(value(@.*)) == 1]",
    "[?count(@..b) == 1]",
    "[?value(@..a) == @.b]",
    "[?match(@.a, 'x')]",
    "[?search(@.a, @.b)]",
    "..[?@[?@.c]]",
];

fn query(text: &str) -> Result<Query, QueryError> {
    Ok(Query { text: text.into(), parsed: check::parse(text)? })
}

fn documents() -> impl Strategy<Value = Value> {
    let scalar = prop::sample::select(vec![json!(null), json!(1), json!(2.5), json!("x"), json!("xy"), json!(true)]);
    let value = scalar.prop_recursive(4, 60, 4, |inner| {
        let fields = prop::collection::vec((prop::sample::select(vec!["a", "b", "c"]), inner.clone()), 0..4);
        prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::Array), fields.prop_map(Value::from_iter)]
    });
    (value.clone(), value).prop_map(|(a, b)| json!({ "a": a, "b": b }))
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_excerpt_has_the_same_matches(
        document in documents(),
        segments in prop::collection::vec(prop::sample::select(&SEGMENTS[..]), 0..4),
    ) {
        let query = query(&format!("${}", segments.concat()));
        prop_assume!(!matches!(query, Err(QueryError::TooCostly)));
        let query = query.unwrap();
        let expected = query.run(&document);
        let paths: Vec<String> = expected.iter().map(|found| found.path.clone()).collect();
        prop_assert_eq!(query.paths(&document, usize::MAX).unwrap(), paths);
        let part = query.with_whole_matches(&document, usize::MAX).unwrap();
        prop_assert_eq!(query.run(&part), expected);
    }
}

#[test]
fn every_shape_of_data_is_built_as_serde_json_builds_it() {
    #[derive(Serialize)]
    enum Shape {
        Unit,
        One(Option<u8>),
        Two(char, f64),
        Named { exact: serde_json::Number },
    }
    let exact = "123456789012345678901234567890.5".parse().unwrap();
    let shapes = [Shape::Unit, Shape::One(None), Shape::Two('a', 0.5), Shape::Named { exact }];
    let data = (shapes, std::collections::BTreeMap::from([(7, ())]));
    assert_eq!(excerpt(&data, &[&QueryReach::whole()], usize::MAX), serde_json::to_value(&data).ok());
}

#[test]
fn only_what_is_read_counts_toward_the_limit() {
    const LIMIT: usize = 200_000;
    let entries: Value = (0..100).map(|id| json!({ "id": id, "roots": vec!["root"; 100] })).collect();
    let document = json!({ "a": entries });
    for (text, count) in [("$.a[?@.id < 60]", 60), ("$..id", 100), ("$.a[?@.roots]", 100)] {
        assert_eq!(query(text).unwrap().paths(&document, LIMIT).unwrap().len(), count, "{text}");
    }
    let one = query("$.a[?@.id == 7]").unwrap();
    assert_eq!(one.run(&one.with_whole_matches(&document, LIMIT).unwrap())[0].val, &document["a"][7]);

    assert!(query("$.a[?@.roots[?@ == 'x']]").unwrap().paths(&document, LIMIT).is_err());
    assert!(query("$.a").unwrap().with_whole_matches(&document, LIMIT).is_err());
}

#[test]
fn a_long_key_counts_once_for_each_path_that_it_is_in() {
    let document = json!({ "a": { "k".repeat(10_000): vec![1; 1000] } });
    assert!(query("$.a.*").unwrap().paths(&document, 1 << 20).is_ok());
    assert!(query("$.a.*.*").unwrap().paths(&document, 1 << 20).is_err());
}
