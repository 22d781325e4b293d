//! The JSON of an `aws_iam_policy_document`, from its arguments.
//!
//! The source documents come first, then its own statements, then the overrides. A statement takes
//! the place of an earlier one with the same `Sid`.

use std::collections::BTreeMap;

use crate::address::Str;
use crate::value::convert::convert;
use crate::value::{Encoding, Hole, SequenceKind, Type, Value, json_template};

const STRING_SETS: [(&str, &str); 4] =
    [("actions", "Action"), ("not_actions", "NotAction"), ("resources", "Resource"), ("not_resources", "NotResource")];
const PRINCIPALS: [(&str, &str); 2] = [("principals", "Principal"), ("not_principals", "NotPrincipal")];

#[derive(Default)]
struct Document {
    version: Str,
    id: Value,
    statements: Vec<Value>,
    has_overridden: bool,
}

pub fn json(arguments: &Value) -> Option<Value> {
    let documents = |single, list| -> Option<Vec<Value>> {
        let texts = [arguments.field(single)].into_iter().chain(members(arguments.field(list))?);
        texts.filter(|text| !text.is_empty()).map(decode).collect()
    };
    let statements = members(arguments.field("statement"))?.iter().map(own_statement).collect::<Option<Vec<_>>>()?;
    let own = Value::object([
        ("Version".into(), or_default(arguments.field("version"), "2012-10-17")),
        ("Id".into(), arguments.field("policy_id").clone()),
        ("Statement".into(), Value::tuple(statements)),
    ]);
    let (sources, overrides) = (
        documents("source_json", "source_policy_documents")?,
        documents("override_json", "override_policy_documents")?,
    );

    let mut merged = Document::default();
    sources.iter().chain([&own]).chain(&overrides).try_for_each(|document| merged.merge(document))?;
    // Where statements or documents come from a set with holes, so does their order.
    let is_set =
        |name| matches!(arguments.field(name), Value::Sequence(own) if own.kind == SequenceKind::Set && own.len() > 1);
    let is_unordered = ["statement", "source_policy_documents", "override_policy_documents"].into_iter().any(is_set);
    if is_set("override_policy_documents") && merged.has_overridden {
        return None;
    }
    let statements =
        Value::sequence(if is_unordered { SequenceKind::Set } else { SequenceKind::Tuple }, merged.statements);
    Some(
        Hole::Encoded(
            Encoding::Json,
            without_empty([("Version", Value::String(merged.version)), ("Id", merged.id), ("Statement", statements)]),
        )
        .into(),
    )
}

impl Document {
    fn merge(&mut self, other: &Value) -> Option<()> {
        if !other.field("Version").is_null() {
            self.version = self.version.clone().max(other.field("Version").as_str()?.clone());
        }
        if !other.field("Id").is_empty() {
            self.id = other.field("Id").clone();
        }
        let statements = match other.field("Statement") {
            single @ Value::Object(_) => std::slice::from_ref(single),
            list => members(list)?,
        };
        // An unknown `Sid` could be that of any statement of another document.
        let sids = || self.statements.iter().chain(statements).map(|statement| statement.field("Sid"));
        if !self.statements.is_empty()
            && !statements.is_empty()
            && sids().any(|sid| !sid.is_null() && sid.as_str().is_none())
        {
            return None;
        }
        let earlier = self.statements.iter().enumerate();
        let earlier: BTreeMap<Str, usize> =
            earlier.filter_map(|(at, one)| Some((one.field("Sid").as_str()?.clone(), at))).collect();
        for statement in statements {
            let statement = respelled(statement)?;
            match statement.field("Sid").as_str().and_then(|sid| earlier.get(sid)) {
                Some(position) => (self.statements[*position], self.has_overridden) = (statement, true),
                None => self.statements.push(statement),
            }
        }
        Some(())
    }
}

fn decode(text: &Value) -> Option<Value> {
    let document = match (text, text.as_hole()) {
        (Value::String(text), _) => Value::from_json(text)?,
        (Value::Hole(_), Some(Hole::Encoded(Encoding::Json, document))) => document.clone(),
        _ => return decode(&json_template::parse(text)?),
    };
    matches!(document, Value::Object(_)).then_some(document)
}

fn own_statement(block: &Value) -> Option<Value> {
    let Value::Object(_) = block else { return None };
    let mut entries = vec![("Sid", block.field("sid").clone()), ("Effect", or_default(block.field("effect"), "Allow"))];
    entries.extend(STRING_SETS.map(|(argument, name)| (name, strings(&[block.field(argument)], SequenceKind::Set))));
    for (argument, name) in PRINCIPALS {
        entries.push((name, principals(block.field(argument))));
    }
    entries.push(("Condition", conditions(block.field("condition"))));
    Some(without_empty(entries))
}

fn principals(blocks: &Value) -> Value {
    let Some(types) = members(blocks).and_then(|blocks| grouped(blocks, "type")) else {
        return Value::derived([blocks]);
    };
    let by_type = types.into_iter().map(|(name, blocks)| {
        (name, strings(&blocks.iter().map(|block| block.field("identifiers")).collect::<Vec<_>>(), SequenceKind::Set))
    });
    Value::object(by_type)
}

fn conditions(blocks: &Value) -> Value {
    let by_test = members(blocks).and_then(|blocks| grouped(blocks, "test")).and_then(|tests| {
        let variables = |(test, blocks): (Str, Vec<Value>)| {
            let by_variable = grouped(&blocks, "variable")?.into_iter().map(|(variable, blocks)| {
                let kind = if blocks.len() == 1 { SequenceKind::Tuple } else { SequenceKind::Set };
                (variable, strings(&blocks.iter().map(|block| block.field("values")).collect::<Vec<_>>(), kind))
            });
            Some((test, Value::object(by_variable)))
        };
        tests.into_iter().map(variables).collect::<Option<Vec<_>>>()
    });
    by_test.map_or_else(|| Value::derived([blocks]), Value::object)
}

/// Blocks by the value of one argument. None if one of those is not known.
fn grouped(blocks: &[Value], argument: &str) -> Option<BTreeMap<Str, Vec<Value>>> {
    let mut groups: BTreeMap<Str, Vec<Value>> = BTreeMap::new();
    for block in blocks {
        groups.entry(block.field(argument).as_str()?.clone()).or_default().push(block.clone());
    }
    Some(groups)
}

/// The strings of several lists as one. A single string stands bare.
fn strings(lists: &[&Value], kind: SequenceKind) -> Value {
    let Some(known) = lists.iter().map(|list| members(list)).collect::<Option<Vec<_>>>() else {
        return if let [only] = lists { (*only).clone() } else { Value::derived(lists.iter().copied()) };
    };
    let is_unordered =
        lists.iter().any(|list| matches!(list, Value::Sequence(items) if items.kind == SequenceKind::Set));
    let all: Vec<Value> = known.into_iter().flatten().filter(|one| !one.is_null()).map(with_policy_variables).collect();
    match &all[..] {
        [only] => only.clone(),
        _ => Value::sequence(if is_unordered { SequenceKind::Set } else { kind }, all),
    }
}

/// `&{aws:username}` is how one writes `${aws:username}` past Terraform's own templates.
fn with_policy_variables(text: &Value) -> Value {
    match (text, text.as_hole()) {
        (Value::String(text), _) => text.replace("&{", "${").into(),
        (Value::Hole(_), Some(Hole::Template(parts))) => {
            Hole::Template(parts.iter().map(with_policy_variables).collect()).into()
        }
        _ => convert(text, &Type::String).unwrap_or_else(|_| text.clone()),
    }
}

/// A statement as the provider writes it after reading it: it sorts principals, and writes
/// conditions as strings and without a list of one.
fn respelled(statement: &Value) -> Option<Value> {
    let Value::Object(_) = statement else { return None };
    let mut entries: Vec<_> = ["Sid", "Effect"]
        .into_iter()
        .chain(STRING_SETS.map(|(_, name)| name))
        .map(|name| (name, statement.field(name).clone()))
        .collect();
    for (_, name) in PRINCIPALS {
        let principal = statement.field(name);
        let is_anyone = matches!(principal.entries(), [(kind, who)] if &**kind == "*" && who.same(&"*".into()));
        let unordered = |list: &Value| match list {
            Value::Sequence(items) => Value::sequence(SequenceKind::Set, items.iter().cloned()),
            single => single.clone(),
        };
        entries.push((name, if is_anyone { "*".into() } else { principal.map_children(unordered) }));
    }
    let condition_values = |values: &Value| match (values, values.items()) {
        (_, [only]) => only.clone(),
        (Value::Bool(flag), _) => flag.to_string().into(),
        _ => values.clone(),
    };
    entries.push(("Condition", statement.field("Condition").map_children(|test| test.map_children(condition_values))));
    Some(without_empty(entries))
}

/// None where it is a hole or a secret.
fn members(list: &Value) -> Option<&[Value]> {
    matches!(list, Value::Null | Value::Sequence(_)).then(|| list.items())
}

fn or_default(value: &Value, default: &str) -> Value {
    if value.is_empty() { default.into() } else { value.clone() }
}

fn without_empty<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::object(entries.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| (name.into(), value)))
}
