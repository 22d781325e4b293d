//! Terraform's built-in functions, over values that may hold holes and marks. The table here names the file of each.
//!
//! [`call`] passes holes and marks on by itself: `md5(aws_vpc.main.id)` is a hole that depends on the id. A function that
//! can do better opts in to seeing them: `upper("a-${aws_vpc.main.id}")` is `"A-"` and a hole. It may still answer
//! `NoResult::Unknown` wherever it cannot.
//!
//! To add a function, write it in the file for its topic and list it in the table here. Add expressions to
//! `testdata/functions/table.tsv`, or to `tofu.tsv` if only OpenTofu has the function. Then run `refresh.py` beside
//! those files, which asks `terraform console` for the results.

mod arguments;
mod assumptions;
mod dates;
mod encoding;
mod format;
mod json;
mod limits;
mod lists;
mod maps;
mod network;
mod numeric;
mod paths;
mod patterns;
mod rsa;
mod selection;
mod sets;
mod strings;
#[cfg(test)]
mod tests;
mod text;
mod tfvars;
mod types;
mod yaml_decode;
mod yaml_encode;

use std::cmp::Ordering;
use std::ops::RangeInclusive;

pub use arguments::{assumed_lengths, is_blank, is_single};
pub use json::{encoded_holes, json_text};
pub use paths::readable_path;
pub use patterns::translate as translated_pattern;
pub use yaml_decode::is_yaml_string;

use crate::base::value::convert::{is_too_large, too_large};
use crate::base::value::{Failure, Hole, Outcome, Type, Value, normalised};
use arguments::{CallResult, NoResult};
use strings::End;

type Implementation = fn(&[Value]) -> CallResult;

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
    /// As `Parts`, in arguments of any size.
    TopParts,
}

/// Calls any function but those that need the evaluator: `try`, `can`, `file`, `templatefile`
/// and `templatestring`.
pub fn call(name: &str, arguments: &[Value]) -> Outcome {
    let oversized = arguments.iter().any(is_too_large);
    let answer = match function(name) {
        Some((arity, ..)) if !arity.contains(&arguments.len()) => Err(NoResult::Fails),
        Some((_, sees, body)) if matches!(sees, Sees::Top | Sees::TopParts) || !oversized => {
            apply(sees, body, arguments)
        }
        _ => Err(NoResult::Unsure),
    };
    match answer {
        Ok(value) => Ok(value),
        Err(NoResult::Fails) => Err(Failure),
        Err(NoResult::Unknown) if !oversized && arguments.iter().any(Value::has_hole) => Ok(Value::derived(arguments)),
        Err(NoResult::Unknown | NoResult::Unsure) if !oversized => Ok(Value::unseen(&format!("{name}()"), arguments)),
        Err(_) => Ok(too_large(arguments)),
    }
}

fn apply(sees: Sees, body: Implementation, arguments: &[Value]) -> CallResult {
    let (bare, marks): (Vec<Value>, Vec<_>) = match sees {
        Sees::All | Sees::Top => return body(arguments),
        Sees::Parts | Sees::TopParts => {
            arguments.iter().map(|argument| (argument.unmarked().clone(), argument.mark())).unzip()
        }
        Sees::Known if arguments.iter().any(Value::is_null) => return Err(NoResult::Fails),
        Sees::Known if arguments.iter().any(Value::has_hole) => return Err(NoResult::Unknown),
        Sees::Known => arguments.iter().map(Value::unmarked_deep).unzip(),
    };
    let result = match body(&bare)? {
        // Joining or cutting text may bring a letter and an accent together.
        Value::String(text) if !text.is_ascii() => Value::String(normalised(&text)),
        other => other,
    };
    Ok(result.marked(marks.into_iter().flatten().max()))
}

fn impure(name: &'static str, arguments: &[Value]) -> CallResult {
    let hole = Value::from(Hole::Impure(name));
    Ok(if arguments.is_empty() { hole } else { Value::derived(arguments.iter().chain([&hole])) })
}

/// The number of arguments that a function takes, what it sees of them, and its body.
fn function(name: &str) -> Option<(RangeInclusive<usize>, Sees, Implementation)> {
    use Sees::{All, Known, Parts, Top, TopParts};
    use assumptions::assume_length;
    const MANY: usize = usize::MAX;
    Some(match name {
        "abs" => (1..=1, Known, numeric::abs),
        "abspath" => (1..=1, Parts, paths::abspath),
        "alltrue" => (1..=1, Parts, selection::alltrue),
        "anytrue" => (1..=1, Parts, selection::anytrue),
        "assumeequal" => (2..=2, Parts, assumptions::assumeequal),
        "assumelistlength" => (3..=3, Parts, |all| assume_length("assumelistlength", all)),
        "assumelistlengthmax" => (2..=2, Parts, |all| assume_length("assumelistlengthmax", all)),
        "assumelistlengthmin" => (2..=2, Parts, |all| assume_length("assumelistlengthmin", all)),
        "assumemaplength" => (3..=3, Parts, |all| assume_length("assumemaplength", all)),
        "assumemaplengthmax" => (2..=2, Parts, |all| assume_length("assumemaplengthmax", all)),
        "assumemaplengthmin" => (2..=2, Parts, |all| assume_length("assumemaplengthmin", all)),
        "assumesetlength" => (3..=3, Parts, |all| assume_length("assumesetlength", all)),
        "assumesetlengthmax" => (2..=2, Parts, |all| assume_length("assumesetlengthmax", all)),
        "assumesetlengthmin" => (2..=2, Parts, |all| assume_length("assumesetlengthmin", all)),
        "assumenotnull" => (1..=1, Parts, assumptions::assumenotnull),
        "assumestringprefix" => (2..=2, Parts, assumptions::assumestringprefix),
        "base64decode" => (1..=1, Parts, encoding::base64decode),
        "base64encode" => (1..=1, All, encoding::base64encode),
        "base64gunzip" => (1..=1, Parts, encoding::base64gunzip),
        "base64gzip" => (1..=1, All, encoding::base64gzip),
        "base64sha256" => (1..=1, Known, encoding::base64_digest::<sha2::Sha256>),
        "base64sha512" => (1..=1, Known, encoding::base64_digest::<sha2::Sha512>),
        "basename" => (1..=1, Parts, paths::basename),
        "bcrypt" => (1..=2, All, |arguments| impure("bcrypt", arguments)),
        "ceil" => (1..=1, Known, numeric::ceil),
        "chomp" => (1..=1, All, strings::chomp),
        "chunklist" => (2..=2, Parts, lists::chunklist),
        "cidrcontains" => (2..=2, Known, network::cidrcontains),
        "cidrhost" => (2..=2, Known, network::cidrhost),
        "cidrnetmask" => (1..=1, Known, network::cidrnetmask),
        "cidrsubnet" => (3..=3, Known, network::cidrsubnet),
        "cidrsubnets" => (1..=MANY, Known, network::cidrsubnets),
        "coalesce" => (1..=MANY, All, selection::coalesce),
        "coalescelist" => (1..=MANY, Top, selection::coalescelist),
        "compact" => (1..=1, Parts, lists::compact),
        "concat" => (1..=MANY, TopParts, lists::concat),
        "contains" => (2..=2, Parts, selection::contains),
        "csvdecode" => (1..=1, Known, encoding::csvdecode),
        "dirname" => (1..=1, Known, paths::dirname),
        "distinct" => (1..=1, Parts, lists::distinct),
        "element" => (2..=2, Top, selection::element),
        "endswith" => (2..=2, Parts, |all| strings::has_affix(all, End::Finish)),
        "ephemeralasnull" => (1..=1, All, types::ephemeralasnull),
        "flatten" => (1..=1, Parts, lists::flatten),
        "floor" => (1..=1, Known, numeric::floor),
        "format" => (1..=MANY, All, format::format),
        "formatdate" => (2..=2, Known, dates::formatdate),
        "formatlist" => (1..=MANY, Parts, format::formatlist),
        "indent" => (2..=2, Parts, strings::indent),
        "index" => (2..=2, Parts, selection::index),
        "issensitive" => (1..=1, Top, types::issensitive),
        "join" => (2..=MANY, All, strings::join),
        "jsondecode" => (1..=1, Parts, json::jsondecode),
        "jsonencode" => (1..=1, All, json::jsonencode),
        "keys" => (1..=1, TopParts, maps::keys),
        "length" => (1..=1, Top, selection::length),
        "list" | "map" => (0..=MANY, Top, |_| Err(NoResult::Fails)),
        "log" => (2..=2, Known, numeric::log),
        "lookup" => (2..=3, Top, selection::lookup),
        "lower" => (1..=1, Parts, strings::lower),
        "matchkeys" => (3..=3, Parts, lists::matchkeys),
        "max" => (1..=MANY, Known, |all| numeric::extreme(all, Ordering::Greater)),
        "md5" => (1..=1, Known, encoding::hex_digest::<md5::Md5>),
        "merge" => (0..=MANY, TopParts, maps::merge),
        "min" => (1..=MANY, Known, |all| numeric::extreme(all, Ordering::Less)),
        "nonsensitive" => (1..=1, Top, types::nonsensitive),
        "one" => (1..=1, TopParts, selection::one),
        "parseint" => (2..=2, Known, numeric::parseint),
        "pathexpand" => (1..=1, Known, paths::pathexpand),
        "pow" => (2..=2, Known, numeric::pow),
        "provider::terraform::decode_tfvars" => (1..=1, Known, tfvars::decode_tfvars),
        "provider::terraform::encode_expr" => (1..=1, Parts, tfvars::encode_expr),
        "provider::terraform::encode_tfvars" => (1..=1, Known, tfvars::encode_tfvars),
        "range" => (1..=3, Known, numeric::range),
        "regex" => (2..=2, Known, patterns::regex),
        "regexall" => (2..=2, Known, patterns::regexall),
        "replace" => (3..=3, Parts, strings::replace),
        "reverse" => (1..=1, Parts, lists::reverse),
        "rsadecrypt" => (2..=2, Known, rsa::rsadecrypt),
        "sensitive" => (1..=1, Top, types::sensitive),
        "setintersection" => (1..=MANY, Known, sets::setintersection),
        "setproduct" => (2..=MANY, Parts, sets::setproduct),
        "setsubtract" => (2..=2, Known, sets::setsubtract),
        "setunion" => (1..=MANY, Parts, sets::setunion),
        "sha1" => (1..=1, Known, encoding::hex_digest::<sha1::Sha1>),
        "sha256" => (1..=1, Known, encoding::hex_digest::<sha2::Sha256>),
        "sha512" => (1..=1, Known, encoding::hex_digest::<sha2::Sha512>),
        "signum" => (1..=1, Known, numeric::signum),
        "slice" => (3..=3, TopParts, lists::slice),
        "sort" => (1..=1, Parts, lists::sort),
        "split" => (2..=2, Known, strings::split),
        "startswith" => (2..=2, Parts, |all| strings::has_affix(all, End::Start)),
        "strcontains" => (2..=2, Known, strings::strcontains),
        "strrev" => (1..=1, Known, strings::strrev),
        "substr" => (3..=3, Known, strings::substr),
        "sum" => (1..=1, Known, numeric::sum),
        "textdecodebase64" => (2..=2, Known, encoding::textdecodebase64),
        "textencodebase64" => (2..=2, Known, encoding::textencodebase64),
        "timeadd" => (2..=2, Known, dates::timeadd),
        "timecmp" => (2..=2, Known, dates::timecmp),
        "timestamp" => (0..=0, All, |_| impure("timestamp", &[])),
        "title" => (1..=1, Known, strings::title),
        "tobool" => (1..=1, All, |all| types::to_type(&all[0], Type::Bool)),
        "tolist" => (1..=1, All, |all| types::to_type(&all[0], Type::List(Box::default()))),
        "tomap" => (1..=1, All, |all| types::to_type(&all[0], Type::Map(Box::default()))),
        "tonumber" => (1..=1, All, |all| types::to_type(&all[0], Type::Number)),
        "toset" => (1..=1, All, |all| types::to_type(&all[0], Type::Set(Box::default()))),
        "tostring" => (1..=1, All, types::tostring),
        "transpose" => (1..=1, Known, maps::transpose),
        "trim" => (2..=2, Known, strings::trim),
        "trimprefix" => (2..=2, Parts, |all| strings::without_affix(all, End::Start)),
        "trimspace" => (1..=1, All, strings::trimspace),
        "trimsuffix" => (2..=2, Parts, |all| strings::without_affix(all, End::Finish)),
        "upper" => (1..=1, Parts, strings::upper),
        "urldecode" => (1..=1, Known, encoding::urldecode),
        "urlencode" => (1..=1, Known, encoding::urlencode),
        "uuid" => (0..=0, All, |_| impure("uuid", &[])),
        "uuidv5" => (2..=2, Known, encoding::uuidv5),
        "values" => (1..=1, TopParts, maps::values),
        "yamldecode" => (1..=1, Known, yaml_decode::yamldecode),
        "yamlencode" => (1..=1, All, yaml_encode::yamlencode),
        "zipmap" => (2..=2, TopParts, maps::zipmap),
        _ => return None,
    })
}
