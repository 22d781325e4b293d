//! Tests of the adapter. The expected text of each template is what `terraform console` gives.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::base::address::Traversal;
use crate::base::value::{Type, Value};
use crate::input::config::Expr;
use crate::input::config::references::references;
use crate::input::config::{Accessor, Body, Repetition, Resource, TemplatePart};

/// The tree, with its grouping spelled out.
fn show(expr: &Expr) -> String {
    let list = |exprs: &[Expr]| exprs.iter().map(show).collect::<Vec<_>>().join(" ");
    match expr {
        Expr::Literal(Value::String(text)) => format!("{text:?}"),
        Expr::Literal(Value::Number(number)) => number.to_string(),
        Expr::Literal(other) => format!("{other:?}"),
        Expr::Opaque(_) => unreachable!("source is never opaque"),
        Expr::Name(name) => name.to_string(),
        Expr::Traversal(root, steps) => show(root) + &show_accesses(steps),
        Expr::Template(parts) => {
            let parts = parts.iter().map(|part| match part {
                TemplatePart::Text(text) => format!("{text:?}"),
                TemplatePart::Interpolation(inner) => show(inner),
                TemplatePart::Join(inner) => format!("join{}", show(inner)),
            });
            format!("<{}>", parts.collect::<Vec<_>>().join(" "))
        }
        Expr::Tuple(items) => format!("[{}]", list(items)),
        Expr::Object(entries) => {
            format!("{{{}}}", list(&entries.iter().flat_map(|(k, v)| [k.clone(), v.clone()]).collect::<Vec<_>>()))
        }
        Expr::Call(it) => format!("{}({}{})", it.name, list(&it.arguments), if it.expand { "..." } else { "" }),
        Expr::Not(inner) => format!("(Not {})", show(inner)),
        Expr::Negate(inner) => format!("(Negate {})", show(inner)),
        Expr::Binary(operator, operands) => format!("({operator:?} {})", list(&**operands)),
        Expr::Conditional(parts) => format!("(If {})", list(&**parts)),
        Expr::For(it) => {
            let parts = [&it.collection].into_iter().chain(&it.key).chain([&it.value]).chain(&it.condition);
            let key = it.key_name.as_ref().map(|name| format!("{name},")).unwrap_or_default();
            let group = if it.group { "..." } else { "" };
            format!("(For{group} {key}{} {})", it.value_name, list(&parts.cloned().collect::<Vec<_>>()))
        }
    }
}

fn show_accesses(accesses: &[Accessor]) -> String {
    let show = |access: &Accessor| match access {
        Accessor::Attribute(name) => format!(".{name}"),
        Accessor::Index(key) => format!("[{}]", show(key)),
        Accessor::Splat(each) => format!("*({})", show_accesses(each)),
    };
    accesses.iter().map(show).collect()
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(parse_expression(source).as_ref().map(show).as_deref(), Some(*expected), "{source}");
    }
}

fn parse(files: &[(&str, &str)]) -> ParsedModule {
    parse_module(
        ".",
        files.iter().map(|(name, text)| SourceFile { name: (*name).into(), text: Ok((*text).into()) }).collect(),
    )
}

fn only_resource(files: &[(&str, &str)]) -> Resource {
    let parsed = parse(files);
    assert_eq!((parsed.faults, parsed.module.resources.len()), (vec![], 1));
    parsed.module.resources.into_values().next().unwrap()
}

fn outline(body: &Body) -> String {
    let arguments = body.arguments.iter().map(|(name, argument)| format!("{name}={}", show(&argument.expr)));
    let blocks = body.blocks.iter().map(|block| {
        let dynamic = block.dynamic.as_ref().map(|it| format!("({} in {})", it.iterator, show(&it.for_each)));
        format!("{}{}{{{}}}", block.name, dynamic.unwrap_or_default(), outline(&block.body))
    });
    arguments.chain(blocks).collect::<Vec<_>>().join(" ")
}

fn faults(name: &str, text: String) -> Vec<String> {
    parse(&[(name, &text)]).faults.iter().map(Fault::to_string).collect()
}

#[test]
fn operators_group_as_in_terraform() {
    check(&[
        ("a || b && c == d < e + f * g", "(Or a (And b (Equal c (Less d (Add e (Multiply f g))))))"),
        ("a * b + c < d == e && f || g", "(Or (And (Equal (Less (Add (Multiply a b) c) d) e) f) g)"),
        ("a - b - c % d / e", "(Subtract (Subtract a b) (Divide (Modulo c d) e))"),
        ("!a.b == -c[0] -1", "(Equal (Not a.b) (Subtract (Negate c[0]) 1))"),
        ("a || b ? c : d ? e : f + 1", "(If (Or a b) c (If d e (Add f 1)))"),
        ("provider::aws::f(a, b...)", "provider::aws::f(a b...)"),
    ]);
}

#[test]
fn splats_have_their_scope() {
    check(&[
        ("a[*].b[0].c", "a*(.b[0].c)"),
        ("a.*.b[0].c", "a*(.b)[0].c"),
        ("a.*.b.0", "a*(.b[0])"),
        ("a[*].b[*].c", "a*(.b*(.c))"),
        ("a.0.1.b", "a[0][1].b"),
    ]);
}

#[test]
fn numbers_keep_their_digits() {
    check(&[
        ("123456789012345678901234567891", "123456789012345678901234567891"),
        ("- 0.12345678901234567890123456788", "-0.12345678901234567890123456788"),
        ("1.5e+400", r#"(Multiply "1.5e+400" 1)"#),
    ]);
}

#[test]
fn object_keys_may_repeat_and_may_be_keywords() {
    check(&[
        (r#"{ a = 1, a = 2, "b" = 3, "b" = 4, a = 5 }"#, r#"{"a" 1 "a" 2 "b" 3 "b" 4 "a" 5}"#),
        ("{ (a) = 1, (a) = 2, null = 3, true = 4 }", r#"{a 1 a 2 "null" 3 "true" 4}"#),
    ]);
}

#[test]
fn line_ends_do_not_count_inside_brackets() {
    check(&[
        ("[for x in y :\n  x # why\n  ? 1\n  : 2\n]", "(For x y (If x 1 2))"),
        (
            "{\r\n  for\r\n  k, v in y : k =>\r\n v\r\n + 1... if v\r\n && k\r\n}",
            "(For... k,v y k (Add v 1) (And v k))",
        ),
        ("(a /\n b)", "(Divide a b)"),
        ("{ for_ = a.for\n b = 1 }", r#"{"for_" a.for "b" 1}"#),
        ("[a\n  .b, {\n c = 1\n d = 2\n}]", r#"[a.b {"c" 1 "d" 2}]"#),
    ]);
}

#[test]
fn quoted_templates() {
    check(&[
        (r#""${a}""#, "a"),
        (r#"["e\u0301", "e\u0301${a}"]"#, r#"["é" <"é" a>]"#),
        (r#""${a}${b}""#, "<a b>"),
        (r#""$${a} %%{b} \u00e9\\n # (""#, r#""${a} %{b} é\\n # (""#),
        (r#""a \n ${~ b ~} \n c""#, r#"<"a" b "c">"#),
        (r#""%{ if a }\"x\"\n%{ else }$${y}%{ endif }""#, r#"<(If a "\"x\"\n" "${y}")>"#),
        (r#""%{ for k, v in a ~} ${v}%{ endfor }""#, "<join(For k,v a <v>)>"),
    ]);
}

#[test]
fn heredocs() {
    check(&[
        ("<<E\n  a\\n ${b}\n  E", r#"<"  a\\n " b "\n">"#),
        ("<<-E\n    a\n \n\n      b\n  E", r#""a\n \n\n  b\n""#),
        ("<<-E\r\n    a\r\n\r\n      b\r\n  E", r#""a\r\n\r\n  b\r\n""#),
        ("<<-E\n  a\n${b}\n  E", r#"<"  a\n" b "\n">"#),
        ("<<-E\n  %{ if a }\n    b\n  %{ endif }\n  E", r#"<(If a "\n  b\n" "") "\n">"#),
        ("<<-E\n  %{ for x in a ~}\n    ${x}\n  %{ endfor ~}\n  E", r#"<join(For x a <"    " x "\n">)>"#),
        ("<<E\nE a\nE)\nE", r#""E a\nE)\n""#),
        ("[<<E\nE\n, <<E\na\nE\n]", r#"["" "a\n"]"#),
    ]);
}

#[test]
fn a_strip_marker_in_a_template_file_reaches_one_line() {
    assert_eq!(show(&parse_template("a\n  ${~ b ~}  \n  c\\n").unwrap()), r#"<"a\n" b "  c\\n">"#);
    assert!(parse_template("${a").is_none());
}

#[test]
fn references_are_listed_as_in_a_plan() {
    let expr = parse_expression(
        r#"[t.a[0].x[var.k].y, (t.b).x, t.c[*].x, t.d[(0)].x, [for t in resource.u.v : t.x], { a = 1 }]"#,
    );
    let found: Vec<String> = references(&expr.unwrap()).iter().map(|steps| Traversal(steps).to_string()).collect();
    assert_eq!(found, [".t.a[0].x", ".var.k", ".t.b", ".t.c", ".t.d", ".u.v"]);
}

#[test]
fn a_resource_is_split_from_its_meta_arguments() {
    let text = r#"
        resource t n {
          provider   = p.alias
          depends_on = [t.other]
          for        = "5m"
          dynamic "rule" {
            for_each = var.rules
            iterator = it
            content {
              dynamic "port" {
                for_each = it.value
                content { number = port.value }
              }
            }
          }
          _ { count = 1 }
          provisioner "local-exec" { command = t.script.id }
          lifecycle {
            enabled               = var.on
            create_before_destroy = true
            ignore_changes        = [tags["a"], "name"]
            replace_triggered_by  = [t.other[each.key]]
          }
        }"#;
    let resource = only_resource(&[("main.tofu", &format!("\u{feff}{}", text.replace('\n', "\r\n")))]);
    let expected = r#"count=1 for="5m" rule(it in var.rules){port(port in it.value){number=port.value}}"#;
    assert_eq!(outline(&resource.body), expected);
    assert_eq!(resource.body.blocks[0].location.as_ref().unwrap().to_string(), "main.tofu:6");
    assert!(matches!(resource.repetition, Some(Repetition::Enabled(_))));
    let spell = |paths: &[Vec<_>]| paths.iter().map(|path| Traversal(path).to_string()).collect::<String>();
    assert_eq!(spell(&resource.depends_on.references) + &spell(&resource.other_references), ".t.other.t.script.id");
    let lifecycle = resource.lifecycle.unwrap();
    assert!(lifecycle.create_before_destroy);
    assert_eq!(spell(&lifecycle.ignore_changes), ".tags.a.name");
    assert_eq!(show(&lifecycle.replace_triggered_by[0].expr), "t.other[each.key]");
}

#[test]
fn overrides_replace_arguments_and_block_types_and_merge_lifecycle() {
    let base = "resource t n {\n a = 1\n b = 2\n x { c = 3 }\n y {}\n lifecycle { create_before_destroy = true }\n}";
    let changes = r#"{"resource": {"t": {"n": {"b": "${v.w}", "lifecycle": {"ignore_changes": "all"},
        "dynamic": {"x": {"for_each": "${v.z}", "content": {"c": 4}}}}}}}"#;
    let resource = only_resource(&[("a_override.tf.json", changes), ("main.tf", base)]);
    assert_eq!(outline(&resource.body), "a=1 b=v.w y{} x(x in v.z){c=4}");
    let lifecycle = resource.lifecycle.unwrap();
    assert!(lifecycle.create_before_destroy && lifecycle.ignore_changes == [[]]);
}

#[test]
fn variables_have_types_defaults_and_flags() {
    let text = "variable v {\n type = list(object({ a = string, b = optional(set(number), [1]), c = optional(any) }))\n \
                nullable = false\n ephemeral = true\n}\nvariable w {}";
    let variables = parse(&[("main.tf", text)]).module.variables;
    assert!(variables["v"].rejects_null && variables["v"].sensitive && !variables["w"].sensitive);
    assert!(matches!(variables["w"].constraint, Some(Type::Any)));
    let Some(Type::List(element)) = &variables["v"].constraint else { panic!("not a list") };
    let Type::Object(attributes) = &**element else { panic!("not an object") };
    let defaults = attributes.iter().map(|it| it.default.as_ref().map(|default| default.items().len()));
    assert_eq!(defaults.collect::<Vec<_>>(), [None, Some(1), Some(0)]);
}

#[test]
fn data_in_checks_and_ephemeral_resources_are_declared() {
    let module = parse(&[("main.tf", "check c {\n data t d {}\n}\nephemeral t e {}")]).module;
    assert_eq!(module.resources.keys().map(ToString::to_string).collect::<Vec<_>>(), ["data.t.d", "ephemeral.t.e"]);
}

#[test]
fn tofu_files_hide_their_twins_for_opentofu_only() {
    let names = || ["a.tofu", "a.tf", "a.tf.json", "b.tofu.json", ".c.tf", "d.tf~", "e.tfvars"].map(String::from);
    assert_eq!(module_files(names(), true), ["a.tf.json", "a.tofu", "b.tofu.json"]);
    assert_eq!(module_files(names(), false), ["a.tf", "a.tf.json"]);
}

#[test]
fn a_fault_gives_its_line_and_costs_only_its_file() {
    let parsed = parse(&[
        ("a.tf", "locals {\n a = [\n 1,\n ]\n b = \"CANARY\" c\n}"),
        ("b.tf", "locals {\n kept = 1\n twice = 1\n}"),
        ("c.tf", "locals { twice = 2 }"),
    ]);
    let faults: Vec<String> = parsed.faults.iter().map(Fault::to_string).collect();
    assert_eq!(faults, ["a.tf:5 does not parse", "c.tf:1 repeats a declaration"]);
    assert_eq!(parsed.module.locals.keys().map(|name| &**name).collect::<Vec<_>>(), ["kept"]);
}

#[test]
fn what_would_overflow_or_run_for_long_is_refused() {
    let chains = ["[", "!", "\"${", "a?b:", "1+1+(", "1-1-(", "1+"].map(|opening| opening.repeat(100_000) + "1");
    let others = ["1+1+(".repeat(60), format!("a{}", "[*]".repeat(100_000))];
    for expression in chains.into_iter().chain(others) {
        assert_eq!(faults("x.tf", format!("a = {expression}")), ["x.tf:1 is too complex to parse"], "{expression:.9}");
    }
    let json = "[".repeat(200_000) + &"]".repeat(200_000);
    assert_eq!(faults("x.tf.json", json), ["x.tf.json:1 is too complex to parse"]);
}

const TOKENS: &[&str] = &[
    "a",
    "é",
    "1",
    "1e999",
    "0.",
    " ",
    "\n",
    "\r\n",
    "\"",
    "\\",
    "\\\"",
    "${",
    "%{",
    "$$",
    "~",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ",",
    ".",
    "*",
    "=",
    ":",
    "?",
    "+",
    "-",
    "!",
    "#",
    "/*",
    "*/",
    "<<-E\n",
    "\nE\n",
    "for a in ",
    "if ",
    "else",
    "endif",
    "endfor",
    "=>",
    "...",
    "::",
    "a = ",
    "null",
    "\"a\"",
    "{a=1,a=1}",
];

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_yields_a_local_or_a_fault(tokens in prop::collection::vec(prop::sample::select(TOKENS), 0..12)) {
        let text = tokens.concat();
        let json = serde_json::json!({ "locals": { "x": text } }).to_string();
        let heredoc = format!("locals {{\n x = <<-T\n{text}\nT\n}}");
        for file in [("a.tf", &format!("locals {{\n x = {text}\n}}")), ("a.tf", &heredoc), ("a.tf.json", &json)] {
            let parsed = parse(&[(file.0, file.1)]);
            prop_assert_eq!(parsed.module.locals.contains_key("x"), parsed.faults.is_empty());
        }
    }
}

#[test]
fn a_large_object_keeps_its_entries_their_order_and_their_lines() {
    // The last key repeats the one before it, which takes a second attempt.
    let keys = || (0..1_000).chain([999]);
    let body = |separator: &str| keys().map(|at| format!("k{at} = {at}{separator}")).collect::<String>();
    let text = format!("locals {{\n m = {{\n{}}}\n}}", body("\n"));
    let file = parse_file(&"a.tf".into(), &text).ok().unwrap();
    let argument = &file.blocks[0].section.arguments["m"];
    let expected = format!("{{{}}}", keys().map(|at| format!("\"k{at}\" {at}")).collect::<Vec<_>>().join(" "));
    assert!(show(&argument.expr) == expected);
    assert!(show(&parse_expression(&format!("{{{}}}", body(", "))).unwrap()) == expected);
    let span = argument.span.as_ref().unwrap();
    assert!(span.parts.iter().map(|part| part.first_line).eq(3..1_004));
    assert!(!span.text.as_ref().unwrap().0.contains("&&"));
}
