use super::Formulas;
use crate::eval::evaluate_constant;
use crate::eval::samples::check;
use crate::input::config::hcl::parse_expression;

/// Each row has two expressions, in which `x`, `y`, `id` and `arn` are unknown.
fn compare_all(table: &str) {
    check(table, |row| {
        let sides = <[&str; 2]>::from(row.split_once(" vs ").unwrap());
        let [one, other] = sides.map(|text| evaluate_constant(&parse_expression(text).unwrap()).unwrap());
        format!("{:?}", Formulas::default().compare(&one, &other))
    });
}

#[test]
fn another_function_operator_or_operand_is_another_formula() {
    compare_all(
        r#"
        upper(x) vs lower(x) => Different
        upper("a${x}") vs "A${lower(x)}" => Different
        x + 1 vs x - 1 => Different
        1 - x vs x - 1 => Different
        x > 4 ? "a" : "b" vs x < 4 ? "a" : "b" => Different
        x ? "a" : "b" vs x ? "b" : "a" => Different
        x ? "a" : {}.missing vs x ? {}.missing : "a" => Different
        !x vs x => Different
        cidrsubnet(x, 8, 1) vs cidrsubnet(x, 8, 2) => Different
        merge(x, {a = 1}) vs merge({a = 1}, x) => Different
        sort([x, y]) vs reverse(sort([x, y])) => Different
        element(sort([x, y]), 0) vs element(sort([x, y]), 1) => Different
        formatlist("%05d", [x]) vs formatlist("%04d", [x]) => Different
        format("a-%05d", x) vs format("a-%04d", x) => Different
        {a = 1, b = 2}[x] vs {b = 1, c = 2}[x] => Different
        lookup(x, "a", 1) vs lookup(x, "a", 2) => Different
        {(x) = 1} vs {(x) = 2} => Different
        try(x.a, "closed") vs try(x.a, "open") => Different
        can(regex("a", x)) vs can(regex("b", x)) => Different
        tonumber(upper(x)) vs upper(x) => Different
        toset(split(",", x)) vs split(",", x) => Different
        tostring(x) vs x => Different
        max(x...) vs max(x) => Different
        x == toset(["a"]) vs x == ["a"] => Different
        bcrypt("a") vs bcrypt("b") => Different
        provider::a::b(1) vs provider::a::b(2) => Different
        "#,
    );
}

#[test]
fn a_loop_over_an_unknown_collection_keeps_its_body() {
    compare_all(
        r#"
        [for one in x : "a-${one}"] vs [for one in x : "b-${one}"] => Different
        [for one in x : 1] vs [for one in x : 2] => Different
        [for key, one in x : key] vs [for key, one in x : one] => Different
        [for one in x : one if one != "a"] vs [for one in x : one if one == "a"] => Different
        [for one in ["a", "b"] : one if x] vs [for one in ["b", "a"] : one if x] => Different
        [for a in x : [for b in x : a]] vs [for a in x : [for b in x : b]] => Different
        [for a in uuid() : [for b in uuid() : a]] vs [for a in uuid() : [for b in uuid() : b]] => Different
        [for a in x : [a, uuid()[*].b]] vs [for b in [uuid()[*].b] : [for a in x : [a, b]]][0] => Same
        {for one in x : one => 1} vs {for one in x : one => 1...} => Different
        [for one in compact([x]) : one] vs [x] => Different
        [for one in toset([x, y]) : "a"] vs [for one in toset([x, y]) : "b"] => Different
        x[*].a vs x[*].b => Different
        "%{for one in x}a${one}%{endfor}" vs "%{for one in x}b${one}%{endfor}" => Different
        "%{if x}on%{else}off%{endif}" vs "%{if x}off%{else}on%{endif}" => Different
        "#,
    );
}

#[test]
fn a_respelling_is_the_same_formula() {
    compare_all(
        r#"
        cidrsubnet(x, 8, 1) vs cidrsubnet(x, 4 + 4, 1) => Same
        [for one in x : "a-${one}"] vs [for item in x : "a-${item}"] => Same
        [for one in x : one] vs [for key, one in x : one if true] => Same
        x.a vs x["a"] => Same
        upper(x).a vs upper(x)["a"] => Same
        "ab${x}" vs "${"a"}${"b${x}"}" => Same
        "${x},${id}" vs join(",", [x, id]) => Same
        "a-${x}" vs format("a-%s", x) => Same
        x + 1 vs 1 + x => Same
        x > 4 vs 4 < x => Same
        tostring(upper(x)) vs upper(x) => Same
        tolist(tolist(x)) vs tolist(x) => Same
        toset([x, y]) vs toset([y, x]) => Same
        true ? x : y vs x => Same
        lookup({a = x, b = 1}, "a") vs x => Same
        (x ? {a = 1, b = 2} : {a = 3, b = 4}).a vs x ? 1 : 3 => Same
        "#,
    );
}

#[test]
fn what_could_not_be_read_is_never_the_same() {
    compare_all(
        r#"
        file("a") vs file("a") => Open
        upper(templatefile("a", {b = x})) vs upper(templatefile("a", {b = x})) => Open
        "${filesha256("a")}${x}" vs "abc${x}" => Open
        templatefile("a", {b = 1}) vs templatefile("a", {b = 2}) => Open
        "#,
    );
}
