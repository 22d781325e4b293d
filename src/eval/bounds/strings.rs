//! The bounds of what a string function gives, from the bounds of its arguments.

use crate::base::providers::{ANY_TIME, UTC_TIME, UUID};
use crate::base::value::{Alphabet, CharacterRun, TextBounds, UNLIMITED, Value};
use crate::eval::functions;

/// For a function whose arguments tell nothing more of its result.
pub fn of_any_call(function: &str) -> Option<TextBounds> {
    Some(TextBounds::parse(match function.strip_prefix("file").unwrap_or(function) {
        "timestamp" | "plantimestamp" => UTC_TIME,
        "uuid" | "uuidv5" => UUID,
        "md5" => "[0-9a-f]{32}",
        "sha1" => "[0-9a-f]{40}",
        "sha256" => "[0-9a-f]{64}",
        "sha512" => "[0-9a-f]{128}",
        "base64sha256" => "[A-Za-z0-9+/]{43}=",
        "base64sha512" => "[A-Za-z0-9+/]{86}==",
        "base64gzip" => "H4sI[A-Za-z0-9+/=]{1,}",
        "bcrypt" => "$2a$[./0-9A-Za-z$]{56}",
        "cidrsubnet" => "[0-9a-f.:]{2,39}/[0-9]{1,3}",
        "cidrhost" => "[0-9a-f.:]{2,39}",
        _ => return None,
    }))
}

/// `text` gives the first argument, and `rest` are the others.
pub fn of_call(function: &str, text: impl FnOnce() -> TextBounds, rest: &[Value]) -> Option<TextBounds> {
    let string = |at: usize| rest.get(at)?.unmarked().as_str();
    let integer = |at: usize| if let Value::Number(number) = rest.get(at)?.unmarked() { number.as_i64() } else { None };
    Some(match function {
        "lower" => text().in_case(false),
        "upper" => text().in_case(true),
        "title" => {
            let whole = text().as_run();
            CharacterRun { alphabet: whole.alphabet.with(whole.alphabet.in_case(true)), ..whole }.into()
        }
        "strrev" => text().as_run().into(),
        "substr" => substring(&text(), integer(0)?, integer(1)?)?,
        "replace" => replaced(&text(), string(0)?, string(1)?)?,
        "trimspace" => trimmed(&text(), Alphabet::parse("^!-~")),
        "chomp" => trimmed(&text(), Alphabet::of("\r\n")),
        "trim" => trimmed(&text(), Alphabet::of(string(0)?)),
        "trimprefix" => without_affix(&text(), string(0)?, |affix| [affix, TextBounds::any()]),
        "trimsuffix" => without_affix(&text(), string(0)?, |affix| [TextBounds::any(), affix]),
        "timeadd" => TextBounds::parse(if text() == TextBounds::parse(UTC_TIME) { UTC_TIME } else { ANY_TIME }),
        "base64encode" => {
            let whole = text().as_run();
            let encoded = |bytes: usize| bytes.div_ceil(3).saturating_mul(4);
            let most = if whole.alphabet.has_others { UNLIMITED } else { encoded(whole.most) };
            TextBounds::run(Alphabet::parse("A-Za-z0-9+/="), encoded(whole.least), most)
        }
        _ => return None,
    })
}

fn substring(text: &TextBounds, offset: i64, length: i64) -> Option<TextBounds> {
    // From a negative offset, Terraform takes a length of zero to mean the rest.
    let length = usize::try_from(length).ok().filter(|length| *length > 0 || offset >= 0).unwrap_or(UNLIMITED);
    let (whole, distance) = (text.as_run(), usize::try_from(offset.unsigned_abs()).ok()?);
    match offset {
        0 if whole.most <= length => Some(text.clone()),
        0.. => Some(text.slice(distance, length)),
        _ if whole.alphabet.has_others => None,
        _ if whole.least == whole.most => Some(text.slice(whole.least.saturating_sub(distance), length)),
        _ => Some(TextBounds::run(whole.alphabet, whole.least.min(distance).min(length), distance.min(length))),
    }
}

fn replaced(text: &TextBounds, old: &str, new: &str) -> Option<TextBounds> {
    let pattern = old.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
    let is_one_character = match pattern {
        Some(pattern) => is_one_class(pattern) && !new.contains('$'),
        None => old.chars().count() == 1,
    };
    if !is_one_character {
        let is_absent = pattern.is_none() && old.chars().any(|one| !text.as_run().alphabet.contains(one));
        return is_absent.then(|| text.clone());
    }
    let replace =
        |text: &str| functions::call("replace", &[text.into(), old.into(), new.into()]).ok()?.as_str().cloned();
    let all_ascii: String = (0..128_u8).map(char::from).collect();
    let kept = functions::call("replace", &[all_ascii.into(), old.into(), "".into()]).ok()?;
    let gone = Alphabet::ANY.without(Alphabet::of(kept.as_str()?));
    let known = |text: &str| replace(text).map_or_else(TextBounds::any, TextBounds::known);
    Some(text.map(known, |run| {
        if !run.alphabet.overlaps(gone) {
            return run;
        }
        CharacterRun {
            alphabet: run.alphabet.without(gone).with(Alphabet::of(new)),
            least: if new.is_empty() { 0 } else { run.least },
            most: run.most.saturating_mul(new.chars().count().max(1)),
        }
    }))
}

/// Whether a regular expression matches exactly one character, as `[^a-z]` and `\W` do.
fn is_one_class(pattern: &str) -> bool {
    let members = pattern.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    members.is_some_and(|members| !members.contains(['[', ']']))
        || [r"\d", r"\D", r"\w", r"\W", r"\s", r"\S"].contains(&pattern)
}

fn trimmed(text: &TextBounds, unwanted: Alphabet) -> TextBounds {
    if !text.first().overlaps(unwanted) && !text.last().overlaps(unwanted) {
        return text.clone();
    }
    let staying = text.runs().filter(|run| !run.alphabet.overlaps(unwanted));
    CharacterRun { least: staying.map(|run| run.least).fold(0, usize::saturating_add), ..text.as_run() }.into()
}

/// `with_affix` gives the bounds of all strings that have the affix.
fn without_affix(text: &TextBounds, affix: &str, with_affix: fn(TextBounds) -> [TextBounds; 2]) -> TextBounds {
    if text.excludes(&with_affix(TextBounds::known(affix)).into_iter().collect()) {
        return text.clone();
    }
    let whole = text.as_run();
    CharacterRun { least: whole.least.saturating_sub(affix.chars().count()), ..whole }.into()
}

/// The result of `formatdate`.
pub fn formatted_date(specification: &str) -> Option<TextBounds> {
    let (mut rest, mut parts) = (specification, Vec::new());
    while let Some(first) = rest.chars().next() {
        if let Some(quoted) = rest.strip_prefix('\'') {
            let text;
            // Two quotes in a row stand for one, which is not worth following.
            (text, rest) =
                quoted.split_once('\'').filter(|(text, rest)| !text.is_empty() && !rest.starts_with('\''))?;
            parts.push(TextBounds::known(text));
            continue;
        }
        let run;
        (run, rest) = rest.split_at(rest.find(|character| character != first).unwrap_or(rest.len()));
        parts.push(match run {
            _ if !first.is_ascii_alphabetic() => TextBounds::known(run),
            "YYYY" => TextBounds::parse("[0-9]{4}"),
            "YY" | "MM" | "DD" | "hh" | "HH" | "mm" | "ss" => TextBounds::parse("[0-9]{2}"),
            "M" | "D" | "h" | "H" | "m" | "s" => TextBounds::parse("[0-9]{1,2}"),
            "MMM" | "EEE" => TextBounds::parse("[A-Z][a-z]{2}"),
            "MMMM" | "EEEE" => TextBounds::parse("[A-Z][a-z]{2,8}"),
            "AA" => TextBounds::parse("[AP]M"),
            "aa" => TextBounds::parse("[ap]m"),
            "Z" => TextBounds::parse("[0-9:Z+-]{1,6}"),
            "ZZZ" => TextBounds::parse("[0-9UTC+-]{3,5}"),
            "ZZZZ" => TextBounds::parse("[+-][0-9]{4}"),
            "ZZZZZ" => TextBounds::parse("[+-][0-9]{2}:[0-9]{2}"),
            _ => return None,
        });
    }
    Some(parts.into_iter().collect())
}

/// The result of `format`, if it has only verbs such as `%s`, `%d`, `%04d` and `%.8s`.
pub fn formatted(specification: &str, mut arguments: impl Iterator<Item = Option<TextBounds>>) -> Option<TextBounds> {
    let (mut rest, mut parts) = (specification, Vec::new());
    while let Some((text, verb)) = rest.split_once('%') {
        let (options, after) = verb.split_at(verb.find(|one: char| !one.is_ascii_digit() && one != '.')?);
        let letter;
        (letter, rest) = after.split_at_checked(1)?;
        parts.push(TextBounds::known(text));
        if letter == "%" {
            parts.push(TextBounds::known("%"));
            continue;
        } else if !letter.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            return None;
        }
        let argument = arguments.next()?.unwrap_or_else(TextBounds::any);
        let CharacterRun { alphabet, least, most } = argument.as_run();
        // Text such as `007` becomes a number first, and loses its zeros.
        let is_whole_number = alphabet.without(Alphabet::DIGITS).is_empty();
        parts.push(match (letter, options) {
            ("s", "") => argument,
            // `%v` may write a number with an exponent.
            ("v", "") if !is_whole_number => argument,
            ("s", _) if let Some(length) = options.strip_prefix('.') => {
                argument.slice(0, length.parse().ok().filter(|length| *length > 0)?)
            }
            ("d", _) if is_whole_number && least > 0 && (options.is_empty() || options.starts_with('0')) => {
                let width = if options.is_empty() { 1 } else { options.parse::<u16>().ok()?.max(1).into() };
                TextBounds::run(Alphabet::DIGITS, width, most.max(width))
            }
            _ => TextBounds::any(),
        });
    }
    parts.push(TextBounds::known(rest));
    Some(parts.into_iter().collect())
}
