//! Values with holes and marks for unit tests, written as expressions.

use triomphe::Arc;

use super::functions::{call, json_text};
use super::operators::binary;
use crate::base::value::{Hole, Hop, Mark, UnknownId, Value};
use crate::input::config::Expr;
use crate::input::config::hcl::parse_expression;

/// The first two are like an `id`: neither null nor empty.
pub const HOLES: [&str; 4] = ["id", "arn", "x", "y"];

/// Evaluates calls and operators, with holes for the names in [`HOLES`]. `file(text)` marks its
/// argument, `via(value)` routes it and `choice(decider, ...)` makes a choice.
fn evaluate(expr: &Expr) -> Value {
    match expr {
        Expr::Literal(value) => value.clone(),
        Expr::Name(name) => {
            let id = HOLES.iter().position(|hole| *hole == &**name).unwrap();
            Hole::Unknown { id: UnknownId(id), present: id < 2, scalar: id < 2 }.into()
        }
        Expr::Tuple(items) => Value::tuple(items.iter().map(evaluate)),
        Expr::Object(entries) => {
            Value::object(entries.iter().map(|(key, value)| (evaluate(key).as_str().unwrap().clone(), evaluate(value))))
        }
        Expr::Binary(operator, operands) => {
            binary(*operator, &evaluate(&operands[0]), &evaluate(&operands[1])).unwrap()
        }
        Expr::Call(function) => {
            let arguments: Vec<Value> = function.arguments.iter().map(evaluate).collect();
            match &*function.name {
                "file" => arguments[0].clone().marked(Mark::CompareOnly),
                "via" => arguments[0].routed(&Arc::new(Hop { name: "via".into(), location: None })),
                "choice" => Value::choice(arguments[0].clone(), arguments[1..].to_vec()),
                "json_text" => json_text(&arguments[0]),
                name => call(name, &arguments).unwrap_or_else(|_| "fails".into()),
            }
        }
        other => panic!("{other:?}"),
    }
}

pub fn value(expression: &str) -> Value {
    evaluate(&parse_expression(expression).unwrap())
}

/// Runs each line of `table`, which has the form `input => result`, and lists all that give another result.
#[track_caller]
pub fn check(table: &str, run: impl Fn(&str) -> String) {
    let rows: Vec<_> = table.lines().map(str::trim).filter(|row| !row.is_empty()).collect();
    let wrong = rows.iter().filter_map(|row| {
        let (input, expected) = row.rsplit_once(" => ").unwrap();
        let actual = run(input);
        (actual != expected).then(|| format!("{input} => {actual}"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(!rows.is_empty() && wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// The values of `first vs second`.
pub fn two(input: &str) -> [Value; 2] {
    <[&str; 2]>::from(input.split_once(" vs ").unwrap()).map(value)
}
