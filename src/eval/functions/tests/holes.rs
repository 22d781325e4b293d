//! What functions, operators and conversions make of holes and marks.

use crate::base::value::convert::{convert, unify};
use crate::base::value::{AttributeType, Encoding, Hole, Type, Value};
use crate::eval::operators::binary;
use crate::eval::samples::{self, HOLES, value};
use crate::input::config::Operator;

fn show(value: &Value) -> String {
    let list = |values: &[Value]| values.iter().map(show).collect::<Vec<_>>().join(", ");
    match value {
        Value::Null(_) => "null".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => format!("'{text}'"),
        Value::Sequence(items) => format!("[{}]", list(items)),
        Value::Object(object) => {
            let entries: Vec<String> = object.iter().map(|(key, value)| format!("{key}: {}", show(value))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        Value::Secret(secret) => format!("{:?}({})", secret.mark(), show(secret.reveal())),
        Value::Hole(hole) => match &**hole {
            Hole::Converted(inner, _) => show(inner),
            Hole::Unknown { id, .. } => HOLES[id.0].into(),
            Hole::Computed(_, inner) | Hole::Beside(_, inner) => show(&Value::Hole(inner.clone())),
            Hole::Routed(hop, inner) => format!("{}({})", hop.name, show(&Value::Hole(inner.clone()))),
            Hole::Part(whole, step) => format!("{}[{}]", show(whole), show(&step.into())),
            Hole::Derived(inputs) => format!("from({})", leaves(inputs).join(", ")),
            Hole::Keyed(parts) => format!("keyed({}: {})", show(&parts[0]), show(&parts[1])),
            Hole::Choice { decider, candidates } => format!("choice({}: {})", show(decider), list(candidates)),
            Hole::Template(parts) => format!("<{}>", list(parts)),
            Hole::Encoded(Encoding::Json, inner) => format!("json({})", show(inner)),
            Hole::Encoded(Encoding::Base64, inner) => format!("base64({})", show(inner)),
            Hole::Unordered(members) => format!("unordered({})", list(members)),
            other => format!("{other:?}"),
        },
    }
}

/// The holes that a derived hole comes from.
fn leaves(values: &[Value]) -> Vec<String> {
    let of = |value: &Value| match value.as_hole() {
        Some(Hole::Derived(inputs) | Hole::Template(inputs) | Hole::Unordered(inputs)) => leaves(inputs),
        Some(_) => vec![show(value.unmarked())],
        None => leaves(&value.unmarked().children().cloned().collect::<Vec<_>>()),
    };
    values.iter().flat_map(of).collect()
}

/// Each line is an expression, `=>` and its result. A line break in the result is written `¶`.
fn check(table: &str) {
    samples::check(table, |expression| show(&value(expression)).replace('\n', "¶"));
}

#[test]
fn other_functions_depend_on_all_their_arguments() {
    check(
        r#"
        cidrsubnet(x, 8, y) => from(x, y)
        md5(sensitive(x)) => Sensitive(from(x))
        substr(x, null, 1) => 'fails'
        abspath(x) => from(x)
        provider::terraform::encode_tfvars({a = x, b = y}) => from(x, y)
        provider::example::other(x) => from(x, Gap(Unevaluated("provider::example::other()")))
        timestamp() => Impure("timestamp")
        bcrypt(sensitive(x)) => Sensitive(from(x, Impure("bcrypt")))
        "#,
    );
}

#[test]
fn what_is_assumed_or_compressed_is_still_the_same_hole() {
    check(
        r#"
        assumenotnull(x) => x
        assumeequal(x, "a") => 'a'
        length(assumelistlength(x, 2, 2)) => 2
        base64gunzip(base64gzip(x)) => x
        "#,
    );
}

#[test]
fn selection_ignores_the_holes_beside_it() {
    check(
        r#"
        element([x, y], 3) => y
        element([1, x], y) => choice(y: 1, x)
        element(x, 0) => x[0]
        element(x, 1) => from(x)
        element(sort([id, arn]), 1) => choice(null: id, arn)
        lookup({ a = x, b = 1 }, "b", y) => 1
        lookup({ a = x }, "b", y) => y
        lookup({ a = 1 }, x, y) => choice(x: 1, y)
        lookup(x, "a", y) => from(x['a'], y)
        lookup(via(choice(x, { a = id, b = y }, {})), "a", 1) => via(choice(x: id, 1))
        length([x, y]) => 2
        length(toset([x])) => 1
        length(toset([x, "a"])) => from(x)
        length(choice(x, [y], [])) => choice(x: 1, 0)
        one([x]) => x
        one(compact([x])) => from(x)
        contains([x, "a"], "a") => true
        contains([x, "a", [y]], "b") => from(x)
        index(["a", x], "a") => 0
        index([x, "a", y], "a") => from(x)
        alltrue([x, false]) => false
        anytrue([x, false, y]) => from(x, y)
        "#,
    );
}

#[test]
fn an_id_is_never_empty() {
    check(
        r#"
        coalesce(null, via(id), x) => via(id)
        coalesce(format("a%s", x), y) => <'a', x>
        coalesce(x, "", "a", y) => choice(x: x, 'a')
        coalesce(x, y, "a") => choice(from(x, y): x, y, 'a')
        coalescelist([], [x], y) => [x]
        coalescelist(x, [y]) => choice(x: x, [y])
        compact([id, "", arn]) => [id, arn]
        compact([id, null, x]) => unordered(id, x)
        "#,
    );
}

#[test]
fn reshaping_keeps_each_part() {
    check(
        r#"
        merge({ a = x, b = y }, { b = 1 }) => {a: x, b: 1}
        merge({ a = id, b = y }, x, { b = 1 }) => keyed(from(x): from(x, id))
        keys(merge({ a = id }, x)) => from(x)
        concat([x], [1, y]) => [x, 1, y]
        concat([id], x) => from(id, x)
        concat(via(sort([id, arn])), ["a"]) => unordered(via(id), via(arn), 'a')
        flatten([[id], [[{ a = x }]]]) => [id, {a: x}]
        flatten([[id], x]) => from(id, x)
        flatten([toset([id, arn]), "a"]) => unordered(id, arn, 'a')
        slice([x, y], 1, 2) => [y]
        reverse([x, 1]) => [1, x]
        keys({ a = x }) => ['a']
        values({ b = x, a = y }) => [y, x]
        zipmap(["a"], [x]) => {a: x}
        zipmap([x], [y]) => keyed(from(x): from(y))
        chunklist([x, y, "a"], 2) => [[x, y], ['a']]
        setproduct([x], ["a", y]) => [[x, 'a'], [x, y]]
        matchkeys([x, y], ["a", "b"], ["b"]) => [y]
        toset([x, "b", "a", x]) => ['a', 'b', x]
        tolist(toset([x, "a"])) => unordered('a', x)
        setunion([x], ["a"]) => ['a', x]
        distinct([x, via(x)]) => [x]
        distinct([x, "a", "a"]) => unordered(x, 'a')
        sort([x]) => [x]
        tomap({ a = 1, b = id }) => {a: '1', b: id}
        tomap({ a = 1, b = x }) => {a: from(Gap(Unevaluated("a type conversion"))), b: x}
        tostring(element(tolist([1, x]), 0)) => '1'
        element(tolist([1, tostring(x)]), 0) => '1'
        element(tolist([1, tonumber(x)]), 0) => 1
        "#,
    );
}

#[test]
fn text_keeps_its_literals() {
    check(
        r#"
        format("%s/%03d-%d", x, 7, y) => <x, '/007-', from(y)>
        format("a=%q", x) => <'a=', <'"', from(x), '"'>>
        format("%v", [x, 1]) => <<'[', from(x), ',1]'>>
        formatlist("%s:%s", ["a", x], id) => [<'a:', id>, <x, ':', id>]
        formatlist("%s/*", x) => from(x)
        formatlist("%s/*", sort([id, arn])) => unordered(<id, '/*'>, <arn, '/*'>)
        join(",", [x, 1]) => <x, ',1'>
        join(",", toset([x, y])) => from(x, y)
        tostring(x) => <x>
        lower(format("A%s", id)) => <'a', from(id)>
        indent(1, format("a\n%s%s", id, x)) => <'a¶ ', id, from(x)>
        replace(format("a.%s", x), ".", "-") => <'a-', from(x)>
        replace(format("a.%s", x), ".b", "-") => from(x)
        trimspace(via(format(" a%sb\n", x))) => <'a', via(x), 'b'>
        trimspace(format("a %s\n", x)) => <'a', from(x)>
        chomp(format("a %s\n", id)) => <'a ', id>
        trimprefix(format("ab%s", x), "a") => <'b', x>
        trimprefix(format("ab%s", x), "c") => <'ab', x>
        trimsuffix(format("%sb", x), "ab") => from(x)
        startswith(format("ab%s", x), "a") => true
        "#,
    );
}

#[test]
fn encodings_can_be_looked_into() {
    check(
        r#"
        jsonencode({ a = x }) => json({a: x})
        jsondecode(via(jsonencode({ a = x, b = toset([id, arn]) }))) => {a: via(x), b: via(unordered(id, arn))}
        base64encode(format("a%s", x)) => base64(<'a', x>)
        base64decode(base64encode(x)) => x
        json_text({ a = x, b = format("<%s", y) }) => <'{"a":', x, ',"b":"\u003c', y, '"}'>
        json_text([jsonencode({ a = "\n", b = x })]) => <'["{\"a\":\"\\n\",\"b\":', x, '}"]'>
        yamlencode({ a = x, b = [id, 1] }) => <'"a":', from(x), '¶"b":¶- ', from(id), '¶- 1¶'>
        yamlencode([format("%s/*", arn), format("a %s", arn)]) => <'- "', arn, '/*"¶- ', from(arn), '¶'>
        yamlencode(x) => from(x)
        "#,
    );
}

#[test]
fn marks_follow_the_data() {
    check(
        r#"
        nonsensitive(sensitive("a")) => CompareOnly('a')
        merge({ a = sensitive(1) }, { b = x }) => {a: Sensitive(1), b: x}
        merge({ a = sensitive(1) }, x) => Sensitive(keyed(from(x): Sensitive(from(x))))
        sort([sensitive("a"), x]) => Sensitive(unordered(Sensitive('a'), x))
        format("%s%s", sensitive("a"), x) => Sensitive(<Sensitive('a'), x>)
        format("%s=%s", file("a"), x) => <CompareOnly('a'), '=', x>
        format(file("a%s"), x) => CompareOnly(<'a', x>)
        upper(format("%s%s", file("a"), x)) => <CompareOnly('A'), from(x)>
        trimspace(format("%s%s", file(" a"), id)) => <CompareOnly('a'), id>
        join(",", file(["a", x])) => <CompareOnly('a,'), CompareOnly(x)>
        jsonencode([sensitive(1), x]) => Sensitive(json([Sensitive(1), x]))
        jsonencode([file("a"), x]) => json([CompareOnly('a'), x])
        jsonencode([file("a")]) => CompareOnly('["a"]')
        json_text([file({ a = 1 }), x]) => <'[', CompareOnly('{"a":1}'), ',', x, ']'>
        yamlencode([file("a"), x]) => <'-', CompareOnly(' "a"'), '¶-', from(x), '¶'>
        base64encode(file("a")) => CompareOnly('YQ==')
        "#,
    );
}

#[test]
fn operators_are_known_where_holes_cannot_matter() {
    check(
        r#"
        false && x => false
        x || true => true
        true && x => from(x)
        x + sensitive(1) => Sensitive(from(x))
        id == null => from(id)
        id != "" => from(id)
        format("a%s", x) == null => false
        tostring(x) == null => from(x)
        [x] != null => true
        [x, 1] == [y, 2] => false
        [x, 1] == [2, 1] => from(x)
        toset([x, y]) == toset(["a"]) => from(x, y)
        "#,
    );
    let planned = Value::from_json("[1]").unwrap();
    let equals = |other| binary(Operator::Equal, &planned, &value(other)).unwrap();
    assert!(equals("[1]").has_hole(), "plan JSON does not tell a list from a tuple");
    assert_eq!(show(&equals("[2]")), "false");
}

fn rule_type() -> Type {
    let attribute = |name: &str, constraint, default| AttributeType { name: name.into(), constraint, default };
    let inner = Type::Object(vec![attribute("on", Type::Bool, Some(true.into()))]);
    Type::Object(vec![
        attribute("port", Type::String, None),
        attribute("note", Type::String, Some(Value::NULL)),
        attribute("log", inner, Some(Value::object([]))),
    ])
}

#[test]
fn conversion_fills_defaults_from_the_top_down() {
    let converted = |expression| convert(&value(expression), &rule_type()).map(|value| show(&value));
    assert_eq!(converted("{ port = 1, extra = x }").unwrap(), "{log: {on: true}, note: null, port: '1'}");
    assert_eq!(
        converted("{ port = x, note = sensitive(1), log = null }").unwrap(),
        "{log: {on: true}, note: Sensitive('1'), port: x}"
    );
    assert_eq!(
        converted("via(choice(x, { port = 1 }, y))").unwrap(),
        "via(choice(x: {log: {on: true}, note: null, port: '1'}, y))"
    );
    assert!(converted("{ note = x }").is_err());
}

#[test]
fn a_conversion_that_changes_nothing_copies_nothing() {
    let constraint = Type::List(rule_type().into());
    let once = convert(&value("[{ port = x }, { port = sensitive(2) }]"), &constraint).unwrap();
    for again in [convert(&once, &constraint).unwrap(), unify(&once, &Value::tuple([]))] {
        assert!(matches!((&once, &again), (Value::Sequence(a), Value::Sequence(b)) if a.is_clone_of(b)));
    }
}
