//! Terraform's built-in functions, over values that may hold holes and marks.
//!
//! [`call`] passes holes and marks on by itself. A function that can do better opts in to seeing
//! them, and may still answer [`Stop::Unknown`] wherever it cannot.

mod arguments;
mod lists;
mod maps;
mod selection;
mod sets;
mod types;

use std::ops::RangeInclusive;

use crate::value::convert::{is_too_large, too_large};
use crate::value::{Failure, Hole, Outcome, Value};

/// Why a function has no value to give.
#[derive(Clone, Copy, Debug)]
enum Stop {
    /// Terraform certainly fails.
    Fails,
    /// The result depends on holes in the arguments, in a way that shows nothing of it.
    Unknown,
    /// We cannot be sure what Terraform does.
    Unsure,
    TooLarge,
}

impl From<Failure> for Stop {
    fn from(_: Failure) -> Self {
        Stop::Fails
    }
}

type Answer<T = Value> = Result<T, Stop>;

type Body = fn(&[Value]) -> Answer;

/// What a function is shown of its arguments.
#[derive(Clone, Copy, PartialEq)]
enum Sees {
    /// No null argument, no hole and no mark. The result gets the greatest mark found.
    Known,
    /// Holes, and the marks inside collections. The mark on a whole argument moves to the result.
    Parts,
    /// Everything. The function marks its result itself.
    All,
    /// As `All`, in arguments of any size, since it does not walk them.
    Top,
}

/// Calls any function but those that need the evaluator: `try`, `can`, `file`, `templatefile`
/// and `templatestring`.
pub fn call(name: &str, arguments: &[Value]) -> Outcome {
    let oversized = arguments.iter().any(is_too_large);
    let answer = match function(name) {
        Some((arity, ..)) if !arity.contains(&arguments.len()) => Err(Stop::Fails),
        Some((_, sees, body)) if sees == Sees::Top || !oversized => apply(sees, body, arguments),
        _ => Err(Stop::Unsure),
    };
    match answer {
        Ok(value) => Ok(value),
        Err(Stop::Fails) => Err(Failure),
        Err(Stop::Unknown) if !oversized && arguments.iter().any(Value::has_hole) => Ok(Value::derived(arguments)),
        Err(Stop::Unknown | Stop::Unsure) if !oversized => Ok(Value::unseen(&format!("{name}()"), arguments)),
        Err(_) => Ok(too_large(arguments)),
    }
}

fn apply(sees: Sees, body: Body, arguments: &[Value]) -> Answer {
    let (bare, marks): (Vec<Value>, Vec<_>) = match sees {
        Sees::All | Sees::Top => return body(arguments),
        Sees::Parts => arguments.iter().map(|argument| (argument.unmarked().clone(), argument.mark())).unzip(),
        Sees::Known if arguments.iter().any(Value::is_null) => return Err(Stop::Fails),
        Sees::Known if arguments.iter().any(Value::has_hole) => return Err(Stop::Unknown),
        Sees::Known => arguments.iter().map(Value::unmarked_deep).unzip(),
    };
    Ok(body(&bare)?.marked(marks.into_iter().flatten().max()))
}

fn impure(name: &'static str, arguments: &[Value]) -> Answer {
    let hole = Value::from(Hole::Impure(name));
    Ok(if arguments.is_empty() { hole } else { Value::derived(arguments.iter().chain([&hole])) })
}

/// The number of arguments that a function takes, what it sees of them, and its body.
fn function(name: &str) -> Option<(RangeInclusive<usize>, Sees, Body)> {
    use Sees::{All, Known, Parts, Top};
    const MANY: usize = usize::MAX;
    Some(match name {
        "alltrue" => (1..=1, Parts, selection::alltrue),
        "anytrue" => (1..=1, Parts, selection::anytrue),
        "bcrypt" => (1..=2, All, |arguments| impure("bcrypt", arguments)),
        "chunklist" => (2..=2, Parts, lists::chunklist),
        "coalesce" => (1..=MANY, All, selection::coalesce),
        "coalescelist" => (1..=MANY, Top, selection::coalescelist),
        "compact" => (1..=1, Parts, lists::compact),
        "concat" => (1..=MANY, Parts, lists::concat),
        "contains" => (2..=2, Parts, selection::contains),
        "distinct" => (1..=1, Parts, lists::distinct),
        "element" => (2..=2, Top, selection::element),
        "ephemeralasnull" => (1..=1, All, types::ephemeralasnull),
        "flatten" => (1..=1, Parts, lists::flatten),
        "index" => (2..=2, Parts, selection::index),
        "issensitive" => (1..=1, Top, types::issensitive),
        "keys" => (1..=1, Parts, maps::keys),
        "length" => (1..=1, Top, selection::length),
        "list" | "map" => (0..=MANY, Top, |_| Err(Stop::Fails)),
        "lookup" => (2..=3, Top, selection::lookup),
        "matchkeys" => (3..=3, Parts, lists::matchkeys),
        "merge" => (0..=MANY, Parts, maps::merge),
        "nonsensitive" => (1..=1, Top, types::nonsensitive),
        "one" => (1..=1, Parts, selection::one),
        "reverse" => (1..=1, Parts, lists::reverse),
        "sensitive" => (1..=1, Top, types::sensitive),
        "setintersection" => (1..=MANY, Known, sets::setintersection),
        "setproduct" => (2..=MANY, Parts, sets::setproduct),
        "setsubtract" => (2..=2, Known, sets::setsubtract),
        "setunion" => (1..=MANY, Parts, sets::setunion),
        "slice" => (3..=3, Parts, lists::slice),
        "sort" => (1..=1, Parts, lists::sort),
        "timestamp" => (0..=0, All, |_| impure("timestamp", &[])),
        "tobool" => (1..=1, All, types::tobool),
        "tolist" => (1..=1, All, types::tolist),
        "tomap" => (1..=1, All, types::tomap),
        "tonumber" => (1..=1, All, types::tonumber),
        "toset" => (1..=1, All, types::toset),
        "tostring" => (1..=1, All, types::tostring),
        "transpose" => (1..=1, Known, maps::transpose),
        "uuid" => (0..=0, All, |_| impure("uuid", &[])),
        "values" => (1..=1, Parts, maps::values),
        "zipmap" => (2..=2, Parts, maps::zipmap),
        _ => return None,
    })
}
