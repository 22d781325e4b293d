//! The JSON of an `aws_iam_policy_document`, from its arguments.
//!
//! The source documents come first, then its own statements, then the overrides. A statement takes the place of an
//! earlier one with the same `Sid`. The provider reads other documents loosely and can widen them, so this follows
//! it step by step, and gives None where it cannot.

use std::collections::BTreeMap;

use crate::base::address::Str;
use crate::base::providers::blocks::{
    are_known, blocks, grouped, members, object, or_default, sorted, sorted_list, string_set, strings, unless_empty,
};
use crate::base::providers::go;
use crate::base::value::{Encoding, Hole, SequenceKind, Value, json_template};

const DOCUMENT_FIELDS: [&str; 3] = ["Version", "Id", "Statement"];
const STATEMENT_FIELDS: [&str; 9] =
    ["Sid", "Effect", "Action", "NotAction", "Resource", "NotResource", "Principal", "NotPrincipal", "Condition"];

pub fn json(arguments: &Value) -> Option<Value> {
    text(arguments, true)
}

pub fn minified_json(arguments: &Value) -> Option<Value> {
    text(arguments, false)
}

pub fn id(arguments: &Value) -> Option<Value> {
    let is_known = !arguments.field("statement").has_hole();
    go::hashcode(&is_known.then(|| json(arguments))??)
}

fn text(arguments: &Value, indented: bool) -> Option<Value> {
    let document = document(arguments)?;
    // Releases from before `minified_json` spell it in several ways, such as with `"Sid": ""`.
    Some(match arguments.get("minified_json") {
        Some(_) => go::json(&document, &[&DOCUMENT_FIELDS, &STATEMENT_FIELDS], indented),
        None => Hole::Encoded(Encoding::Json, document).into(),
    })
}

fn document(arguments: &Value) -> Option<Value> {
    let documents = |single, list| -> Option<Vec<PolicyDocument>> {
        let texts = [arguments.field(single)].into_iter().chain(members(arguments.field(list))?);
        texts.filter(|text| !text.is_empty()).map(read_document).collect()
    };
    let own = PolicyDocument {
        version: or_default(arguments.field("version"), "2012-10-17").as_str()?.clone(),
        id: unless_empty(arguments.field("policy_id")),
        statements: blocks(arguments.field("statement"))?.iter().map(own_statement).collect(),
    };
    let sources = documents("source_json", "source_policy_documents")?;
    let overrides = documents("override_json", "override_policy_documents")?;

    // An unknown `Sid` could be that of any other statement. Within the sources or its own, that would be an error.
    let with_sid = |documents: &[PolicyDocument]| {
        let sids = documents.iter().flat_map(|document| &document.statements).map(|statement| statement.field("Sid"));
        sids.filter(|sid| !sid.is_null()).cloned().collect::<Vec<_>>()
    };
    let sids = [with_sid(&sources), with_sid(std::slice::from_ref(&own)), with_sid(&overrides)];
    let may_meet = sids.iter().filter(|sids| !sids.is_empty()).count() > 1 || sids[2].len() > 1;
    if may_meet && !sids.iter().all(|sids| are_known(sids)) {
        return None;
    }

    let all: Vec<PolicyDocument> = sources.into_iter().chain([own]).chain(overrides).collect();
    let written = || all.iter().flat_map(|document| &document.statements);
    let statements = merged(written());
    // Where statements or documents come from a set with holes, so does their order.
    let is_set = |name| arguments.field(name).is_set_of_several();
    if is_set("override_policy_documents") && statements.len() < written().count() {
        return None;
    }
    let is_unordered = ["statement", "source_policy_documents", "override_policy_documents"].into_iter().any(is_set);
    let statements = Value::sequence(if is_unordered { SequenceKind::Set } else { SequenceKind::Tuple }, statements);
    let id = all.iter().map(|document| &document.id).rfind(|id| !id.is_null());
    Some(object([
        ("Version", Value::String(all.iter().map(|document| &document.version).max()?.clone())),
        ("Id", id.cloned().unwrap_or_default()),
        ("Statement", unless_empty(&statements)),
    ]))
}

struct PolicyDocument {
    version: Str,
    id: Value,
    statements: Vec<Value>,
}

fn merged<'a>(statements: impl Iterator<Item = &'a Value>) -> Vec<Value> {
    let mut merged: Vec<Value> = Vec::new();
    let mut positions: BTreeMap<&Str, usize> = BTreeMap::new();
    for statement in statements {
        let sid = statement.field("Sid").as_str();
        match sid.map(|sid| *positions.entry(sid).or_insert(merged.len())).and_then(|at| merged.get_mut(at)) {
            Some(earlier) => *earlier = statement.clone(),
            None => merged.push(statement.clone()),
        }
    }
    merged
}

fn own_statement(block: &Value) -> Value {
    let list = |argument, spell: fn(&Value) -> Value| match string_set(block.field(argument)) {
        Some(members) if members.is_empty() => Value::NULL,
        Some(members) => bare_if_single(descending(members).map_children(spell)),
        None => Value::derived([block.field(argument)]),
    };
    let part = |argument, build: fn(&[Value]) -> Option<Value>| {
        let built = blocks(block.field(argument)).and_then(|blocks| build(&distinct(blocks)));
        built.map_or_else(|| Value::derived([block.field(argument)]), |built| unless_empty(&built))
    };
    object([
        ("Sid", unless_empty(block.field("sid"))),
        ("Effect", or_default(block.field("effect"), "Allow")),
        ("Action", list("actions", Value::clone)),
        ("NotAction", list("not_actions", Value::clone)),
        ("Resource", list("resources", with_policy_variables)),
        ("NotResource", list("not_resources", with_policy_variables)),
        ("Principal", part("principals", own_principals)),
        ("NotPrincipal", part("not_principals", own_principals)),
        ("Condition", part("condition", own_conditions)),
    ])
}

/// The blocks of a set. Two that differed only in their holes may have turned out the same.
fn distinct(blocks: &[Value]) -> Vec<Value> {
    let mut blocks = blocks.to_vec();
    blocks.dedup_by(|a, b| a.same(b));
    blocks
}

fn own_principals(blocks: &[Value]) -> Option<Value> {
    let identifiers = |block: &Value| {
        let identifiers = string_set(block.field("identifiers"))?.iter().map(with_policy_variables).collect();
        Some(descending(identifiers))
    };
    let by_type = grouped(blocks, "type")?.into_iter().map(|(kind, blocks)| (kind, joined(&blocks, identifiers)));
    anyone_or(Value::object(by_type))
}

fn own_conditions(blocks: &[Value]) -> Option<Value> {
    let values = |block: &Value| match block.field("values") {
        Value::Sequence(set) if set.kind() == SequenceKind::Set => {
            Some(Value::sequence(set.kind(), strings(block.field("values"))?.iter().map(with_policy_variables)))
        }
        list => Some(Value::tuple(strings(list)?.iter().map(with_policy_variables))),
    };
    let variables = |(test, blocks): (Str, Vec<Value>)| {
        let by_variable = grouped(&blocks, "variable")?.into_iter();
        Some((test, Value::object(by_variable.map(|(variable, blocks)| (variable, joined(&blocks, values))))))
    };
    grouped(blocks, "test")?.into_iter().map(variables).collect::<Option<Vec<_>>>().map(Value::object)
}

/// The lists of several blocks as one. Their order is that of the blocks' hashes, which we do not compute.
fn joined(blocks: &[Value], list: impl Fn(&Value) -> Option<Value>) -> Value {
    let Some(lists) = blocks.iter().map(list).collect::<Option<Vec<_>>>() else { return Value::derived(blocks) };
    bare_if_single(match &lists[..] {
        [only] => only.clone(),
        _ => Value::sequence(SequenceKind::Set, lists.iter().flat_map(Value::items).cloned()),
    })
}

fn descending(strings: Vec<Value>) -> Value {
    let mut strings = sorted(strings);
    if are_known(&strings) {
        strings.reverse();
    }
    sorted_list(strings)
}

fn bare_if_single(list: Value) -> Value {
    if let [only] = list.items() { only.clone() } else { list }
}

/// `{"*": "*"}` is written as `"*"`. None if it depends on a hole whether that is the case.
fn anyone_or(principals: Value) -> Option<Value> {
    match principals.entries() {
        [(kind, who)] if &**kind == "*" && who.has_hole() => None,
        [(kind, who)] if &**kind == "*" && bare_if_single(who.clone()).same(&"*".into()) => Some("*".into()),
        _ => Some(principals),
    }
}

/// `&{aws:username}` is how one writes `${aws:username}` past Terraform's own templates.
fn with_policy_variables(text: &Value) -> Value {
    match (text.unmarked(), text.as_hole()) {
        (Value::String(known), _) if known.contains("&{") => Value::from(known.replace("&{", "${")).marked(text.mark()),
        (_, Some(Hole::Template(parts))) if text.mark().is_none() => {
            Hole::Template(parts.iter().map(with_policy_variables).collect()).into()
        }
        _ => text.clone(),
    }
}

fn read_document(text: &Value) -> Option<PolicyDocument> {
    let document = match (text, text.as_hole()) {
        (Value::String(text), _) => Value::from_recurring_json(text)?,
        (Value::Hole(_), Some(Hole::Encoded(Encoding::Json, document))) => document.clone(),
        _ => return read_document(&json_template::parse(text)?),
    };
    let [version, id, statements] = fields(&document, DOCUMENT_FIELDS)?;
    let statements = match statements {
        Value::Object(_) => std::slice::from_ref(statements),
        Value::Sequence(set) if set.kind() == SequenceKind::Set && set.len() > 1 && statements.has_hole() => {
            return None;
        }
        list => members(list)?,
    };
    Some(PolicyDocument {
        version: or_default(version, "").as_str()?.clone(),
        id: unless_empty(id),
        statements: statements.iter().map(read_statement).collect::<Option<_>>()?,
    })
}

/// Go matches keys in any case, and drops those that it does not expect. None if two keys match one name.
fn fields<'a, const N: usize>(object: &'a Value, names: [&str; N]) -> Option<[&'a Value; N]> {
    let Value::Object(entries) = object else { return None };
    let mut found = [None; N];
    for (key, value) in entries.iter() {
        let position = names.iter().position(|name| name.eq_ignore_ascii_case(key));
        if !key.is_ascii() || position.is_some_and(|at| found[at].replace(value).is_some()) {
            return None;
        }
    }
    Some(found.map(|value| value.unwrap_or(&Value::NULL)))
}

fn read_statement(statement: &Value) -> Option<Value> {
    let [sid, effect, action, not_action, resource, not_resource, principal, not_principal, condition] =
        fields(statement, STATEMENT_FIELDS)?;
    let part = |written: &Value, read: fn(&Value) -> Option<Value>| match read(written) {
        Some(read) => Some(unless_empty(&read)),
        None => (written.has_hole() || written.has_secret()).then(|| Value::derived([written])),
    };
    let values = [
        unless_empty(sid),
        unless_empty(effect),
        action.clone(),
        not_action.clone(),
        resource.clone(),
        not_resource.clone(),
        part(principal, read_principals)?,
        part(not_principal, read_principals)?,
        part(condition, read_conditions)?,
    ];
    Some(object(STATEMENT_FIELDS.into_iter().zip(values)))
}

/// Any bare string, even one role's ARN, becomes "anyone".
fn read_principals(principals: &Value) -> Option<Value> {
    match principals {
        Value::Null(_) => Some(Value::NULL),
        Value::Object(_) => anyone_or(principals.map_children(|identifiers| match identifiers {
            Value::Sequence(list) => descending(list.to_vec()),
            single => single.clone(),
        })),
        _ => is_string(principals).then(|| "*".into()),
    }
}

/// A condition on a number is dropped, so one on a hole of unknown type may be.
fn read_conditions(conditions: &Value) -> Option<Value> {
    let is_object = |value: &Value| matches!(value, Value::Null(_) | Value::Object(_));
    if !is_object(conditions) || !conditions.children().all(is_object) {
        return None;
    }
    let mut tests = Vec::new();
    for (test, variables) in conditions.entries() {
        let mut kept = Vec::new();
        for (variable, values) in variables.entries() {
            let values = match values {
                Value::Null(_) | Value::Number(_) | Value::Object(_) => continue,
                Value::Bool(flag) => flag.to_string().into(),
                Value::Sequence(_) => bare_if_single(values.clone()),
                _ => is_string(values).then(|| values.clone())?,
            };
            kept.push((variable.clone(), values));
        }
        if !kept.is_empty() {
            tests.push((test.clone(), Value::object(kept)));
        }
    }
    Some(Value::object(tests))
}

fn is_string(value: &Value) -> bool {
    value.unmarked().as_str().is_some()
        || matches!(value.as_hole(), Some(Hole::Template(_) | Hole::Encoded(..) | Hole::Unknown { present: true, .. }))
}
