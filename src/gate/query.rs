//! A JSONPath query (RFC 9535) of the JSON report.

mod check;
mod excerpt;
mod reach;
#[cfg(test)]
mod tests;

use std::str::FromStr;
use std::{fmt, io};

use jsonpath_rust::parser::model::JpQuery;
use jsonpath_rust::query::{JsonPathEvalContext, QueryRef};
use serde::Serialize;
use serde_json::Value;

use crate::redact::Label;
use crate::render;
use crate::report::Report;
use check::QueryError;
use excerpt::excerpt;
use reach::QueryReach;

/// How much memory one query of one report may take, by estimate.
const MAX_MEMORY_BYTES: usize = 1 << 30;

#[derive(Clone)]
pub struct Query {
    text: String,
    parsed: JpQuery,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the query reads too much of this report to run in {} MiB. Name the fields that it needs, as in \
     `$.changes[*].address`, or pass the output of --format json to another tool",
    MAX_MEMORY_BYTES >> 20
)]
pub struct TooLarge;

#[derive(Serialize)]
struct Labelled<'a> {
    label: &'a Option<Label>,
    value: &'a Value,
}

impl Query {
    /// Where each match is. A query that is too large to run must not pass a gate, so the reason stands as a match.
    pub fn culprits(&self, report: &Report) -> Vec<String> {
        let document = render::document(report);
        let paths = match self.paths(&document, MAX_MEMORY_BYTES) {
            Ok(paths) if paths.is_empty() => return paths,
            Ok(paths) => paths,
            Err(reason) => return vec![reason.to_string()],
        };
        let addresses = check::parse("$.*[*].address", &[]).expect("this query is valid");
        let addresses = excerpt(&document, &[&QueryReach::of_query(&addresses.segments)], MAX_MEMORY_BYTES);
        let addresses = addresses.unwrap_or_default();
        paths.iter().map(|path| locate(&addresses, path)).collect()
    }

    /// Prints each match as a line of JSON, escaped as the JSON view is.
    pub fn print(
        &self,
        report: &Report,
        with_label: bool,
        mut out: impl io::Write,
    ) -> Result<io::Result<()>, TooLarge> {
        let document = self.with_whole_matches(&render::document(report), MAX_MEMORY_BYTES)?;
        Ok(self.run(&document).iter().try_for_each(|found| match with_label {
            true => render::json_line(&Labelled { label: &report.label, value: found.val }, &mut out),
            false => render::json_line(found.val, &mut out),
        }))
    }

    fn paths(&self, document: &impl Serialize, max_bytes: usize) -> Result<Vec<String>, TooLarge> {
        let part = excerpt(document, &[&QueryReach::of_query(&self.parsed.segments)], max_bytes).ok_or(TooLarge)?;
        Ok(self.run(&part).into_iter().map(QueryRef::path).collect())
    }

    /// As much of `document` as gives the same matches. They are found first, so that only they are built in full.
    fn with_whole_matches(&self, document: &impl Serialize, max_bytes: usize) -> Result<Value, TooLarge> {
        let to_find = QueryReach::of_query(&self.parsed.segments);
        let part = excerpt(document, &[&to_find], max_bytes).ok_or(TooLarge)?;
        let mut hollow: Vec<&Value> = self.run(&part).into_iter().map(QueryRef::val).collect();
        hollow.retain(|value| value.is_array() || value.is_object());
        if hollow.is_empty() {
            return Ok(part);
        }
        let to_fill = QueryReach::of_values(&part, hollow.into_iter());
        drop(part);
        excerpt(document, &[&to_find, &to_fill], max_bytes).ok_or(TooLarge)
    }

    fn run<'a>(&self, document: &'a Value) -> Vec<QueryRef<'a, Value>> {
        let found = self.parsed.execute_with_context(document, &mut JsonPathEvalContext::with_regex_cache());
        found.expect("only a function yields a bare value, and none stands outside a filter")
    }
}

/// The path of a match, after the address of the entry that it lies in.
fn locate(document: &Value, path: &str) -> String {
    let entry = || {
        let (list, rest) = path.strip_prefix("$['")?.split_once("'][")?;
        document[list][rest.split_once(']')?.0.parse::<usize>().ok()?]["address"].as_str()
    };
    entry().map_or_else(|| path.to_owned(), |address| format!("{address} at {path}"))
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl FromStr for Query {
    type Err = QueryError;

    fn from_str(text: &str) -> Result<Query, QueryError> {
        let empty = excerpt(&render::document(&Report::default()), &[&QueryReach::whole()], MAX_MEMORY_BYTES);
        let fields: Vec<String> = empty.iter().filter_map(Value::as_object).flat_map(|it| it.keys().cloned()).collect();
        let text = text.trim();
        Ok(Query { text: text.into(), parsed: check::parse(text, &fields)? })
    }
}
