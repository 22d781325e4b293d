use super::{Comparison, PartAction, Standard, Storage, Verdict, differing_parts, documents, members_not_in};
use crate::base::address::{Mode, Step, Traversal};
use crate::base::providers::about_type;
use crate::base::value::UnknownId;
use crate::eval::samples::{check, two};

/// Each row is `new vs old`. The hole `id` is one that no object had before.
#[track_caller]
fn verdicts(storage: Storage, standard: Standard, attribute: &str, table: &str) {
    let (knowledge, path) = (about_type(Mode::Managed, "example_thing"), [Step::key(attribute)]);
    let unknown = |id| if id == UnknownId(0) { Verdict::Different } else { Verdict::Open };
    check(table, |row| {
        let [new, old] = two(row);
        let comparison = Comparison { standard, unknown: &unknown, ..Comparison::new(storage, &knowledge, &path) };
        format!("{:?}", comparison.compare(&new, &old))
    });
}

#[test]
fn a_hole_is_never_the_same() {
    let table = r#"
        x vs "a" => Open
        id vs "a" => Different
        format("role/%s", x) vs "role/worker" => Open
        format("role/%s", x) vs "user/worker" => Different
        format("role/%s", id) vs "role/worker" => Different
        format("%s --port", x) vs "run --port --tls" => Different
        {a = x, b = 1} vs {a = "a", b = 1} => Open
        {a = x, b = 1} vs {a = "a", b = 2} => Different
        [x] vs ["a", "--tls"] => Different
        jsonencode({a = x}) vs "{\"a\":1}" => Open
        jsonencode({a = x}) vs "{\"a\":1,\"b\":2}" => Different
        base64encode(format("a%s", x)) vs base64encode("b") => Different
    "#;
    verdicts(Storage::Exact, Standard::Proof, "value", table);
}

#[test]
fn a_list_is_ordered_and_a_set_is_not() {
    let table = r#"
        ["a", "b"] vs ["a", "b"] => Same
        ["b", "a"] vs ["a", "b"] => Different
        toset(["b", "a"]) vs ["b", "a"] => Same
        toset(["b", "c"]) vs ["a", "b"] => Different
        sensitive(["a"]) vs ["a"] => Same
        [] vs null => Different
    "#;
    verdicts(Storage::Exact, Standard::Proof, "value", table);
}

#[test]
fn what_a_provider_may_rewrite_is_open() {
    let table = r#"
        80 vs "80" => Same
        [] vs null => Same
        "Example.COM" vs "example.com" => Open
        ["b", "a"] vs ["a", "b"] => Open
        ["b", "c"] vs ["a", "b"] => Different
        null vs false => Open
        {a = "1"} vs {a = "1", b = "2"} => Open
        "{\"a\": 1}" vs "{\"a\":1}" => Open
        "{\"a\": 2}" vs "{\"a\":1}" => Different
    "#;
    verdicts(Storage::Written, Standard::Proof, "settings", table);
    let table = r#"
        null vs false => Same
        {a = "1"} vs {a = "1", b = "2"} => Different
    "#;
    verdicts(Storage::Written, Standard::Likelihood, "settings", table);
}

#[test]
fn order_counts_in_a_policy_only_where_it_has_a_meaning() {
    let table = r#"
        {Statement = [{Effect = "Allow", Action = ["a", "b"]}]} vs {Statement = [{Effect = "Allow", Action = ["b", "a"]}]} => Same
        {Statement = [{Effect = "Allow", Action = "a"}, {Effect = "Allow", Action = "b"}]} vs {Statement = [{Effect = "Allow", Action = ["b"]}, {Effect = "Allow", Action = "a"}]} => Same
        {Statement = [{Action = "a", Effect = x}]} vs {Statement = [{Action = "a", Effect = "Deny"}]} => Open
        {Statement = [{Effect = "Allow", Action = ["a", "c"]}]} vs {Statement = [{Effect = "Allow", Action = "a"}]} => Different
        {Statement = [{Effect = "Allow", Action = {If = ["c", 1, 2]}}]} vs {Statement = [{Effect = "Allow", Action = {If = ["c", 2, 1]}}]} => Different
        {Steps = ["a", "b"]} vs {Steps = ["b", "a"]} => Different
    "#;
    check(table, |row| {
        let [new, old] = two(row);
        format!("{:?}", documents(&new, &old))
    });
}

#[test]
fn differing_parts_are_found_in_the_order_of_their_keys() {
    let table = r#"
        {a = 1, b = [1, 2]} vs {a = 1, b = [1, 3]} => .b[1]
        {b = 1, c = 1} vs {a = 1, c = 2} => .a.b.c
        {a = [1]} vs {a = [1, 2]} => .a
        {a = sensitive({b = 1})} vs {a = sensitive({b = 2})} => .a
    "#;
    check(table, |row| {
        let values = two(row);
        let parts = differing_parts(values.each_ref(), |at| match at.values() {
            [one, other] if one.same(other) => PartAction::Skip,
            _ if at.have_same_shape() => PartAction::Descend,
            _ => PartAction::Report,
        });
        parts.iter().map(|part| Traversal(&part.path).to_string()).collect()
    });
}

#[test]
fn a_member_is_found_whatever_its_marks_and_kinds() {
    let table = r#"
        ["a", "b", 1] vs ["b", "1"] => 2
        [{a = sensitive("s")}, [1]] vs [tolist([1]), tomap({a = "s"})] => 0
    "#;
    check(table, |row| {
        let [all, others] = two(row);
        members_not_in(&all, &others).len().to_string()
    });
}
