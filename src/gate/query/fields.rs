//! Checks the fields and values that a query names against the report's JSON Schema.
//!
//! `$.changes[?@.actoin == 'replace']` and `$.changes[?@.action == 'destroy']` match nothing, and so would pass every plan.
//! The query is followed through the schema as it would be through a report. Where a report holds a plan's own values,
//! the schema allows anything, and so does this check.

use std::collections::BTreeSet;

use jsonpath_rust::parser::model::{
    Comparable, Comparison, Filter, FilterAtom, FnArg, Literal, Segment, Selector, SingularQuery, SingularQuerySegment,
    Test, TestFunction,
};
use regex::Regex;
use serde_json::Value;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum FieldError {
    #[error("queries read the report of --format json, not the plan. Start with one of its fields: {0}")]
    NotOfReport(String),
    #[error("the report has no field `{name}` there. Use one of these: {fields}")]
    UnknownField { name: String, fields: String },
    #[error("it looks into {0}, which has no such part. `tfplan-explain schema report` describes the report")]
    NoSuchPart(String),
    #[error("no action is called `destroy`. Write 'delete', and 'replace' for a replacement")]
    Destroy,
    #[error("that field is never `{value}`. Use one of these: {values}")]
    UnknownValue { value: String, values: String },
    #[error(
        "it compares {field} with {literal}, which never matches. To test a list, write it like `@.actions[?@ == 'delete']`"
    )]
    WrongType { field: String, literal: &'static str },
}

pub fn check(segments: &[Segment], schema: &Value) -> Result<(), FieldError> {
    let root = SchemaPlace::of(schema, [schema]);
    if let Some(Segment::Selector(Selector::Name(name))) = segments.first()
        && root.field(name).is_err()
    {
        return Err(FieldError::NotOfReport(listed(root.field_names())));
    }
    root.follow(segments).map(drop)
}

/// All that may stand at one place of a report.
#[derive(Clone)]
struct SchemaPlace<'s> {
    root: &'s Value,
    /// With references and alternatives resolved.
    options: Vec<&'s Value>,
    is_anything: bool,
}

impl<'s> SchemaPlace<'s> {
    fn of(root: &'s Value, schemas: impl IntoIterator<Item = &'s Value>) -> Self {
        let mut place = SchemaPlace { root, options: Vec::new(), is_anything: false };
        let (mut pending, mut references) = (Vec::from_iter(schemas), BTreeSet::new());
        while let Some(schema) = pending.pop() {
            let alternatives = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array());
            let alternatives: Vec<&Value> = alternatives.flatten().collect();
            match schema["$ref"].as_str() {
                Some(reference) if references.insert(reference) => {
                    pending.extend(root.pointer(reference.trim_start_matches('#')))
                }
                Some(_) => {}
                None => place.is_anything |= alternatives.is_empty() && schema["type"].is_null() && *schema != false,
            }
            pending.extend(alternatives);
            if !schema["type"].is_null() && !place.options.contains(&schema) {
                place.options.push(schema);
            }
        }
        place
    }

    /// What `parts` finds in each option. It is an error if that is nothing.
    fn inside(&self, parts: impl Fn(&'s Value) -> Vec<&'s Value>) -> Result<Self, FieldError> {
        let mut place = SchemaPlace::of(self.root, self.options.iter().flat_map(|option| parts(option)));
        place.is_anything |= self.is_anything;
        match place.is_anything || !place.options.is_empty() {
            true => Ok(place),
            false => Err(FieldError::NoSuchPart(self.description())),
        }
    }

    fn field(&self, name: &str) -> Result<Self, FieldError> {
        let found = self.inside(|it| Vec::from_iter(it["properties"].get(name).or(it.get("additionalProperties"))));
        found.map_err(|error| match listed(self.field_names()) {
            fields if fields.is_empty() => error,
            fields => FieldError::UnknownField { name: name.into(), fields },
        })
    }

    fn items(&self) -> Result<Self, FieldError> {
        self.inside(|option| Vec::from_iter(option.get("items")))
    }

    fn children(&self) -> Result<Self, FieldError> {
        self.inside(parts_of)
    }

    /// This place and all below it.
    fn descendants(&self) -> Self {
        let mut all = self.clone();
        loop {
            let known = all.options.iter().flat_map(|option| parts_of(option)).chain(all.options.iter().copied());
            let more = SchemaPlace::of(self.root, known);
            if more.options.len() == all.options.len() {
                return SchemaPlace { is_anything: more.is_anything || all.is_anything, ..more };
            }
            all = SchemaPlace { is_anything: more.is_anything || all.is_anything, ..more };
        }
    }

    fn follow(&self, segments: &[Segment]) -> Result<Self, FieldError> {
        segments.iter().try_fold(self.clone(), |place, segment| place.segment(segment))
    }

    fn segment(&self, segment: &Segment) -> Result<Self, FieldError> {
        match segment {
            Segment::Descendant(inner) => self.descendants().segment(inner),
            Segment::Selector(selector) => self.selector(selector),
            Segment::Selectors(selectors) => {
                let places = selectors.iter().map(|it| self.selector(it)).collect::<Result<Vec<_>, _>>()?;
                let all = SchemaPlace::of(self.root, places.iter().flat_map(|place| place.options.iter().copied()));
                Ok(SchemaPlace { is_anything: places.iter().any(|place| place.is_anything), ..all })
            }
        }
    }

    fn selector(&self, selector: &Selector) -> Result<Self, FieldError> {
        match selector {
            Selector::Name(name) => self.field(name),
            Selector::Index(_) | Selector::Slice(..) => self.items(),
            Selector::Wildcard => self.children(),
            Selector::Filter(filter) => {
                let children = self.children()?;
                children.filter(filter).map(|()| children)
            }
        }
    }

    fn filter(&self, filter: &Filter) -> Result<(), FieldError> {
        match filter {
            Filter::Or(parts) | Filter::And(parts) => parts.iter().try_for_each(|part| self.filter(part)),
            Filter::Atom(FilterAtom::Filter { expr, .. }) => self.filter(expr),
            Filter::Atom(FilterAtom::Test { expr, .. }) => self.test(expr).map(drop),
            Filter::Atom(FilterAtom::Comparison(comparison)) => {
                let (left, right) = comparison.vals();
                for (one, other) in [(left, right), (right, left)] {
                    if let (Some(place), Comparable::Literal(literal)) = (self.comparable(one)?, other) {
                        place.compare(comparison, literal)?;
                    }
                }
                Ok(())
            }
        }
    }

    /// None for a value that is no part of the report, such as a literal or a count.
    fn comparable(&self, side: &Comparable) -> Result<Option<Self>, FieldError> {
        let (start, steps) = match side {
            Comparable::Literal(_) => return Ok(None),
            Comparable::Function(function) => return self.function(function),
            Comparable::SingularQuery(SingularQuery::Current(steps)) => (self.clone(), steps),
            Comparable::SingularQuery(SingularQuery::Root(steps)) => (SchemaPlace::of(self.root, [self.root]), steps),
        };
        let step = |place: Self, step: &SingularQuerySegment| match step {
            SingularQuerySegment::Name(name) => place.field(name),
            SingularQuerySegment::Index(_) => place.items(),
        };
        steps.iter().try_fold(start, step).map(Some)
    }

    fn test(&self, test: &Test) -> Result<Option<Self>, FieldError> {
        match test {
            Test::RelQuery(segments) => self.follow(segments).map(Some),
            Test::AbsQuery(query) => SchemaPlace::of(self.root, [self.root]).follow(&query.segments).map(Some),
            Test::Function(function) => self.function(function),
        }
    }

    fn function(&self, function: &TestFunction) -> Result<Option<Self>, FieldError> {
        let argument = |argument: &FnArg| match argument {
            FnArg::Literal(_) => Ok(None),
            FnArg::Test(test) => self.test(test),
            FnArg::Filter(filter) => self.filter(filter).map(|()| None),
        };
        match function {
            TestFunction::Value(nodes) => return argument(nodes),
            TestFunction::Length(value) => drop(argument(value)?),
            TestFunction::Count(nodes) => drop(argument(nodes)?),
            TestFunction::Search(text, pattern) | TestFunction::Match(text, pattern) => {
                argument(pattern)?;
                if let (Some(place), FnArg::Literal(Literal::String(pattern))) = (argument(text)?, pattern) {
                    place.expect_type("string", "a pattern")?;
                    place.expect_match(pattern, matches!(function, TestFunction::Match(..)))?;
                }
            }
            TestFunction::Custom(..) => {}
        }
        Ok(None)
    }

    fn compare(&self, comparison: &Comparison, literal: &Literal) -> Result<(), FieldError> {
        match literal {
            Literal::String(text) => {
                self.expect_type("string", "a string")?;
                match comparison {
                    Comparison::Eq(..) | Comparison::Ne(..) => self.expect_value(text, |value| value == text),
                    _ => Ok(()),
                }
            }
            Literal::Int(_) | Literal::Float(_) => {
                self.expect_type("integer", "a number").or_else(|_| self.expect_type("number", "a number"))
            }
            Literal::Bool(_) => self.expect_type("boolean", "true or false"),
            Literal::Null if matches!(comparison, Comparison::Eq(..)) => self.expect_type("null", "null"),
            Literal::Null => Ok(()),
        }
    }

    fn expect_type(&self, name: &str, literal: &'static str) -> Result<(), FieldError> {
        match self.is_anything || self.options.iter().flat_map(|option| types_of(option)).any(|own| own == name) {
            true => Ok(()),
            false => Err(FieldError::WrongType { field: self.description(), literal }),
        }
    }

    /// In a pattern that only lists words, as `(delete|replace)` does, each must be of use.
    fn expect_match(&self, pattern: &str, is_whole: bool) -> Result<(), FieldError> {
        let words = pattern.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(pattern);
        let lists_words = words.chars().all(|c| c.is_ascii_alphanumeric() || "_-|".contains(c));
        let parts = if lists_words { words.split('|').collect() } else { vec![pattern] };
        parts.into_iter().try_for_each(|part| {
            let regex = Regex::new(&if is_whole { format!("^(?:{part})$") } else { part.into() });
            regex.map_or(Ok(()), |regex| self.expect_value(part, |value| regex.is_match(value)))
        })
    }

    /// A list that Terraform may add to, as that of the actions, is given in the schema as `examples`.
    fn expect_value(&self, written: &str, fits: impl Fn(&str) -> bool) -> Result<(), FieldError> {
        let mut values = BTreeSet::new();
        for option in self.options.iter().filter(|option| types_of(option).any(|name| name == "string")) {
            let lists = ["enum", "examples"].into_iter().filter_map(|key| option[key].as_array());
            let own: Vec<&str> = lists.flatten().chain([&option["const"]]).filter_map(Value::as_str).collect();
            if own.is_empty() {
                return Ok(());
            }
            values.extend(own);
        }
        match self.is_anything || values.iter().any(|value| fits(value)) {
            true => Ok(()),
            false if written == "destroy" && values.contains("delete") => Err(FieldError::Destroy),
            false => Err(FieldError::UnknownValue { value: written.into(), values: listed(values) }),
        }
    }

    fn field_names(&self) -> BTreeSet<&'s str> {
        let fields = self.options.iter().filter_map(|option| option["properties"].as_object());
        fields.flat_map(|fields| fields.keys().map(String::as_str)).collect()
    }

    /// `a list`, or `a number or a string`.
    fn description(&self) -> String {
        let words = self.options.iter().flat_map(|option| types_of(option)).filter_map(|name| match name {
            "array" => Some("a list"),
            "object" => Some("an object"),
            "string" => Some("a string"),
            "boolean" => Some("a boolean"),
            "integer" | "number" => Some("a number"),
            _ => None,
        });
        Vec::from_iter(BTreeSet::from_iter(words)).join(" or ")
    }
}

fn parts_of(schema: &Value) -> Vec<&Value> {
    let fields = schema["properties"].as_object().into_iter().flat_map(|fields| fields.values());
    fields.chain(schema.get("items")).chain(schema.get("additionalProperties")).collect()
}

fn types_of(schema: &Value) -> impl Iterator<Item = &str> {
    schema["type"].as_array().into_iter().flatten().chain([&schema["type"]]).filter_map(Value::as_str)
}

fn listed(names: BTreeSet<&str>) -> String {
    Vec::from_iter(names).join(", ")
}
