//! A JSONPath query (RFC 9535) of the JSON report.

mod check;
mod doubt;
mod excerpt;
mod fields;
mod reach;
#[cfg(test)]
mod tests;

use std::str::FromStr;
use std::sync::LazyLock;
use std::{fmt, io};

use foldhash::HashSet;
use jsonpath_rust::parser::model::JpQuery;
use jsonpath_rust::query::{JsonPathEvalContext, QueryRef};
use serde::Serialize;
use serde_json::Value;

use super::blind_spots;
use super::culprit::GateCulprit;
use super::limits::MAX_MEMORY_BYTES;
use crate::redact::Label;
use crate::render::{self, JsonOutputKind};
use crate::report::Report;
use check::QueryError;
use doubt::Doubt;
use excerpt::excerpt;
use reach::QueryReach;

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let mut text = Vec::new();
    render::json_schema(JsonOutputKind::Report, &mut text).expect("writing to memory does not fail");
    serde_json::from_slice(&text).expect("a schema is JSON")
});

/// That of the document which a rule of the file reads.
static SCHEMA_FOR_RULES: LazyLock<Value> = LazyLock::new(|| {
    let mut schema = SCHEMA.clone();
    for side in ["before", "after"] {
        schema["$defs"]["JsonChange"]["properties"][side] = true.into();
    }
    schema
});

#[derive(Clone, PartialEq)]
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
    /// The query of a named rule, which can also read the `before` and `after` of a change.
    pub fn of_rule(text: &str) -> Result<Query, QueryError> {
        Query::checked(text, &SCHEMA_FOR_RULES)
    }

    fn checked(text: &str, schema: &Value) -> Result<Query, QueryError> {
        let (text, parsed) = (text.trim().into(), check::parse(text.trim())?);
        fields::check(&parsed.segments, schema)?;
        Ok(Query { text, parsed })
    }

    /// Where each match is. A query that is too large to run must not pass a gate, so the reason stands as a match.
    pub fn culprits(&self, report: &Report) -> Vec<GateCulprit> {
        let document = render::document(report);
        let paths = match self.paths(&document, MAX_MEMORY_BYTES) {
            Ok(paths) => paths,
            Err(reason) => return vec![GateCulprit::unchecked(reason.to_string())],
        };
        let culprit = |(address, path): (Option<String>, &String)| match address {
            Some(address) => GateCulprit::at(Some(&address), format!("{address} at {path}")),
            None => GateCulprit::at(None, path),
        };
        addresses(&document, &paths).into_iter().zip(&paths).map(culprit).collect()
    }

    /// The same for a named rule, with each address once. What may match, for all that can be seen, counts too.
    pub fn culprits_of_rule(&self, report: &Report) -> Vec<GateCulprit> {
        let (document, segments) = (render::document_for_rules(report), &self.parsed.segments);
        let sure = doubt::resolved(segments, Doubt::DoesNotMatch);
        let queries: Vec<JpQuery> = std::iter::once(sure).chain(doubt::possible(segments)).map(JpQuery::new).collect();
        let reaches: Vec<QueryReach> = queries.iter().map(|query| QueryReach::of_query(&query.segments)).collect();
        let Some(part) = excerpt(&document, &Vec::from_iter(&reaches), MAX_MEMORY_BYTES) else {
            return vec![GateCulprit::unchecked(TooLarge.to_string())];
        };
        let mut paths: Vec<String> = run(&queries[0], &part).into_iter().map(QueryRef::path).collect();
        let sure_matches = paths.len();
        paths.extend(queries[1..].iter().flat_map(|query| run(query, &part)).map(QueryRef::path));

        let (mut culprits, mut seen) = (Vec::new(), HashSet::default());
        for (at, (address, path)) in addresses(&document, &paths).into_iter().zip(&paths).enumerate() {
            let name = address.as_ref().unwrap_or(path);
            let doubt = " (cannot tell: the rule reads a value that is unknown or sensitive, or searches JSON as text)";
            if seen.insert(name.clone()) {
                culprits.push(GateCulprit::at(
                    address.as_deref(),
                    name.clone() + if at < sure_matches { "" } else { doubt },
                ));
            }
        }
        // These two fields look into previews.
        if ["differences", "preview"].iter().any(|field| self.text.contains(field)) {
            culprits.extend(blind_spots::changes_without_source(report));
        }
        culprits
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
        run(&self.parsed, document)
    }
}

fn run<'a>(query: &JpQuery, document: &'a Value) -> Vec<QueryRef<'a, Value>> {
    let found = query.execute_with_context(document, &mut JsonPathEvalContext::with_regex_cache());
    found.expect("only a function yields a bare value, and none stands outside a filter")
}

/// For the path of each match, the address of the entry that it lies in.
fn addresses(document: &impl Serialize, paths: &[String]) -> Vec<Option<String>> {
    if paths.is_empty() {
        return Vec::new();
    }
    let all = check::parse("$.*[*].address").expect("this query is valid");
    let entries = excerpt(document, &[&QueryReach::of_query(&all.segments)], MAX_MEMORY_BYTES).unwrap_or_default();
    let address = |path: &String| {
        let (list, rest) = path.strip_prefix("$['")?.split_once("'][")?;
        entries[list][rest.split_once(']')?.0.parse::<usize>().ok()?]["address"].as_str().map(String::from)
    };
    paths.iter().map(address).collect()
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl FromStr for Query {
    type Err = QueryError;

    fn from_str(text: &str) -> Result<Query, QueryError> {
        let needs_rule = |error| if Query::of_rule(text).is_ok() { QueryError::NeedsRule } else { error };
        Query::checked(text, &SCHEMA).map_err(needs_rule)
    }
}
