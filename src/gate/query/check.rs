//! Parses a query, and refuses one that may cost more than some passes over the report.
//!
//! The JSONPath library sets no bound on its work, and takes a pattern that is no regular expression for one that does not match.

use std::collections::BTreeSet;

use jsonpath_rust::parser::model::{
    Comparable, Filter, FilterAtom, FnArg, JpQuery, Literal, Segment, Selector, SingularQuery, Test, TestFunction,
};

use super::fields::FieldError;

const MAX_BYTES: usize = 4096;
/// The parser backtracks, and takes several times longer for each call within a call.
const MAX_NESTED_CALLS: usize = 4;
/// How often `..` is taken to reach one value: once from each level above it.
const DESCENT_REPEATS: usize = 8;
const MAX_REPEATS: usize = 64;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum QueryError {
    #[error("it is not JSONPath as in RFC 9535. Write it like \"$.changes[?@.action == 'delete'].address\"")]
    Syntax,
    #[error("it has more than {MAX_BYTES} bytes or nests more than {MAX_NESTED_CALLS} function calls. Split it up")]
    TooLarge,
    #[error("it reaches the same values too many times. Use `..` at most twice, and `||` in the place of a union")]
    TooCostly,
    #[error("within a filter, `$` may only name one value, to compare with a literal or with `@`. Start from `@`")]
    RootInFilter,
    #[error("a pattern in match() or search() is no regular expression. For a literal `*`, write '[*]'")]
    BadPattern,
    #[error("the only functions are length, count, value, match and search")]
    UnknownFunction,
    #[error(
        "a change has `before` and `after` only for a [[rule]] of .tfplan-explain.toml. Write one, or use `differences`"
    )]
    NeedsRule,
    #[error(transparent)]
    Field(#[from] FieldError),
}

pub fn parse(text: &str) -> Result<JpQuery, QueryError> {
    if text.len() > MAX_BYTES || nested_calls(text) > MAX_NESTED_CALLS {
        return Err(QueryError::TooLarge);
    }
    let parsed = jsonpath_rust::parser::parse_json_path(text).or(Err(QueryError::Syntax))?;
    check_segments(&parsed.segments, 1)?;
    Ok(parsed)
}

/// The most function calls that are open at once.
fn nested_calls(text: &str) -> usize {
    let (mut open, mut most) = (Vec::new(), 0);
    let (mut quote, mut previous) = (None, ' ');
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(_), '\\') => drop(chars.next()),
            (Some(_), _) => quote = quote.filter(|quote| *quote != c),
            (None, '\'' | '"') => quote = Some(c),
            (None, '(') => open.push(previous.is_ascii_alphabetic()),
            (None, ')') => drop(open.pop()),
            _ => {}
        }
        most = most.max(open.iter().filter(|is_call| **is_call).count());
        previous = if c.is_whitespace() { previous } else { c };
    }
    most
}

/// `repeats` is how many times a value may have been reached before these segments.
fn check_segments(segments: &[Segment], mut repeats: usize) -> Result<(), QueryError> {
    for mut segment in segments {
        while let Segment::Descendant(inner) = segment {
            (segment, repeats) = (inner, repeats * DESCENT_REPEATS);
        }
        let selectors = match segment {
            Segment::Selector(one) => std::slice::from_ref(one),
            Segment::Selectors(several) => several,
            Segment::Descendant(_) => &[],
        };
        let distinct: BTreeSet<String> =
            selectors.iter().filter(|one| is_singular(one)).map(|one| one.to_string()).collect();
        repeats *= if distinct.len() == selectors.len() { 1 } else { selectors.len() };
        if repeats > MAX_REPEATS {
            return Err(QueryError::TooCostly);
        }
        for selector in selectors {
            if let Selector::Filter(filter) = selector {
                check_filter(filter, repeats)?;
            }
        }
    }
    Ok(())
}

fn is_singular(selector: &Selector) -> bool {
    matches!(selector, Selector::Name(_) | Selector::Index(0..))
}

fn check_filter(filter: &Filter, repeats: usize) -> Result<(), QueryError> {
    match filter {
        Filter::Or(parts) | Filter::And(parts) => parts.iter().try_for_each(|part| check_filter(part, repeats)),
        Filter::Atom(FilterAtom::Filter { expr, .. }) => check_filter(expr, repeats),
        Filter::Atom(FilterAtom::Test { expr, .. }) => check_test(expr, repeats),
        Filter::Atom(FilterAtom::Comparison(comparison)) => {
            let sides: [&Comparable; 2] = comparison.vals().into();
            if sides.iter().all(|side| starts_at_root(side)) {
                return Err(QueryError::RootInFilter);
            }
            sides.iter().try_for_each(|side| match side {
                Comparable::Function(function) => check_function(function, repeats),
                _ => Ok(()),
            })
        }
    }
}

fn starts_at_root(side: &Comparable) -> bool {
    match side {
        Comparable::SingularQuery(SingularQuery::Root(_)) => true,
        Comparable::Function(TestFunction::Value(FnArg::Test(test))) => !matches!(**test, Test::RelQuery(_)),
        _ => false,
    }
}

fn check_test(test: &Test, repeats: usize) -> Result<(), QueryError> {
    let names_one = |segment: &Segment| matches!(segment, Segment::Selector(selector) if is_singular(selector));
    match test {
        Test::RelQuery(segments) => check_segments(segments, repeats),
        Test::AbsQuery(query) if query.segments.iter().all(names_one) => Ok(()),
        Test::AbsQuery(_) => Err(QueryError::RootInFilter),
        Test::Function(function) => check_function(function, repeats),
    }
}

fn check_function(function: &TestFunction, repeats: usize) -> Result<(), QueryError> {
    let check = |argument: &FnArg| match argument {
        FnArg::Literal(_) => Ok(()),
        FnArg::Test(test) => check_test(test, repeats),
        FnArg::Filter(filter) => check_filter(filter, repeats),
    };
    match function {
        TestFunction::Custom(..) => Err(QueryError::UnknownFunction),
        TestFunction::Length(argument) => check(argument),
        TestFunction::Value(argument) | TestFunction::Count(argument) => check(argument),
        TestFunction::Search(text, pattern) | TestFunction::Match(text, pattern) => match pattern {
            FnArg::Literal(Literal::String(pattern)) if regex::Regex::new(pattern).is_err() => {
                Err(QueryError::BadPattern)
            }
            _ => check(text).and(check(pattern)),
        },
    }
}
