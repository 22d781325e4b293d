//! Reads a `.tf.json` or `.tofu.json` file. Only a provider's schema tells whether a property of a
//! resource is an argument or a block, so one that could be either is lowered as both, and the
//! plan decides later.

use serde_json::value::RawValue;

use super::{FaultKind, LabelledBlock, LineIndex, RawBody, Rejection, expression, parse_template};
use crate::base::address::Str;
use crate::base::value::{Location, Value};
use crate::input::config::limits::{MAX_JSON_DEPTH, MAX_JSON_WORK};
use crate::input::config::{Argument, Expr, SourceSpan};

/// A value, with its members in file order and repeated keys kept.
struct JsonValue {
    location: Location,
    last_line: usize,
    kind: JsonSyntax,
}

enum JsonSyntax {
    Scalar(Expr),
    String(String),
    Array(Vec<JsonValue>),
    Object(Vec<(String, JsonValue)>),
}

pub fn parse(file: &Str, text: &str) -> Result<RawBody, Rejection> {
    let root = root(file, text)?;
    let mut file = RawBody::default();
    for (name, value) in properties(&root) {
        let labels = match name {
            "resource" | "data" | "ephemeral" | "action" => 2,
            "module" | "variable" | "output" | "check" | "provider" => 1,
            "locals" | "terraform" | "import" | "moved" | "removed" => 0,
            _ => continue,
        };
        blocks(name, Vec::new(), labels, value, Some(name), &mut file.blocks)?;
    }
    Ok(file)
}

/// A `.tfvars.json` file, whose strings are not templates.
pub fn parse_values(file: &Str, text: &str) -> Result<RawBody, Rejection> {
    let root = root(file, text)?;
    let arguments = properties(&root).map(|(name, value)| Ok((name.into(), argument(value, false)?)));
    Ok(RawBody { arguments: arguments.collect::<Result<_, _>>()?, blocks: Vec::new() })
}

/// A `terragrunt.hcl.json`, or a file that one includes.
pub fn parse_terragrunt(file: &Str, text: &str) -> Result<RawBody, Rejection> {
    let root = root(file, text)?;
    let mut file = RawBody::default();
    for (name, value) in properties(&root) {
        let labels = match name {
            "include" if properties(value).any(|(_, inner)| matches!(inner.kind, JsonSyntax::String(_))) => 0,
            "include" | "dependency" => 1,
            "locals" | "terraform" | "remote_state" => 0,
            _ => {
                file.arguments.insert(name.into(), argument(value, true)?);
                continue;
            }
        };
        // As in `locals`, all that these blocks hold is read as arguments.
        blocks(name, Vec::new(), labels, value, Some("locals"), &mut file.blocks)?;
    }
    Ok(file)
}

fn root(file: &Str, text: &str) -> Result<JsonValue, Rejection> {
    let raw = serde_json::from_str(text).map_err(|error| (FaultKind::Syntax, error.line().max(1)))?;
    node(raw, text, &LineIndex::new(file, text), 0, &mut 0)
}

fn node(raw: &RawValue, text: &str, lines: &LineIndex, depth: usize, work: &mut usize) -> Result<JsonValue, Rejection> {
    let json = raw.get();
    let start = json.as_ptr() as usize - text.as_ptr() as usize;
    let (location, last_line) = (lines.locate(start), lines.line(start + json.len() - 1));
    *work += depth + json.len() / 64;
    if depth > MAX_JSON_DEPTH || *work > MAX_JSON_WORK {
        return Err((FaultKind::TooComplex, location.line));
    }
    let invalid = (FaultKind::Syntax, location.line);
    let mut child = |raw| node(raw, text, lines, depth + 1, work);
    let kind = match json.as_bytes().first() {
        Some(b'{') => {
            let members = tuple_vec_map::deserialize(&mut serde_json::Deserializer::from_str(json)).or(Err(invalid))?;
            JsonSyntax::Object(members.into_iter().map(|(key, raw)| Ok((key, child(raw)?))).collect::<Result<_, _>>()?)
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(json).or(Err(invalid))?;
            JsonSyntax::Array(items.into_iter().map(child).collect::<Result<_, _>>()?)
        }
        Some(b'"') => JsonSyntax::String(serde_json::from_str(json).or(Err(invalid))?),
        Some(b'n') => JsonSyntax::Scalar(Expr::Literal(Value::NULL)),
        Some(b't' | b'f') => JsonSyntax::Scalar(Expr::Literal(Value::Bool(json == "true"))),
        _ => JsonSyntax::Scalar(expression::number_literal(json).ok_or(invalid)?),
    };
    Ok(JsonValue { location, last_line, kind })
}

/// The node itself if it is an object, or the objects in it if it is an array.
fn objects(node: &JsonValue) -> impl Iterator<Item = &JsonValue> {
    let candidates = match &node.kind {
        JsonSyntax::Array(items) => &items[..],
        _ => std::slice::from_ref(node),
    };
    candidates.iter().filter(|node| matches!(node.kind, JsonSyntax::Object(_)))
}

/// The members of [`objects`], without comments.
fn properties(node: &JsonValue) -> impl Iterator<Item = (&str, &JsonValue)> {
    let members = objects(node).flat_map(|object| match &object.kind {
        JsonSyntax::Object(members) => &members[..],
        _ => &[],
    });
    members.map(|(name, value)| (name.as_str(), value)).filter(|(name, _)| *name != "//")
}

/// Adds the blocks under `node`, which lie `missing` labels further down. `declaration` is their
/// name where they stand at the top of the file.
fn blocks(
    name: &str,
    labels: Vec<Str>,
    missing: usize,
    node: &JsonValue,
    declaration: Option<&str>,
    found: &mut Vec<LabelledBlock>,
) -> Result<(), Rejection> {
    if missing > 0 {
        return properties(node).try_for_each(|(label, inner)| {
            blocks(name, [&labels[..], &[label.into()]].concat(), missing - 1, inner, declaration, found)
        });
    }
    for object in objects(node) {
        let (section, location, last_line) = (section(object, declaration)?, object.location.clone(), object.last_line);
        found.push(LabelledBlock { name: name.into(), labels: labels.clone(), section, location, last_line });
    }
    Ok(())
}

fn section(object: &JsonValue, declaration: Option<&str>) -> Result<RawBody, Rejection> {
    let mut section = RawBody::default();
    for (name, value) in properties(object) {
        // How many labels it has if it can be a block, and whether it can be an argument.
        let (labels, is_argument) = match (declaration, name) {
            // These strings are not templates.
            (Some("variable" | "output"), "description") => continue,
            (Some("variable"), "default") => {
                section.arguments.insert(name.into(), argument(value, false)?);
                continue;
            }
            (Some("locals" | "module" | "variable" | "output"), _) => (None, true),
            (Some("check"), "data") => {
                blocks(name, Vec::new(), 2, value, Some(name), &mut section.blocks)?;
                continue;
            }
            (Some(_), "for_each") => (None, true),
            (Some(_), "lifecycle" | "connection") => (Some(0), false),
            (Some(_), "provisioner") => (Some(1), false),
            (_, "dynamic") if objects(value).next().is_some() => (Some(1), false),
            _ => (Some(0), true),
        };
        if let Some(labels) = labels {
            blocks(name, Vec::new(), labels, value, None, &mut section.blocks)?;
        }
        if is_argument {
            section.arguments.insert(name.into(), argument(value, true)?);
        }
    }
    Ok(section)
}

fn argument(node: &JsonValue, has_templates: bool) -> Result<Argument, Rejection> {
    let span = (node.last_line > node.location.line).then(|| span(node).into());
    Ok(Argument { expr: lower(node, has_templates)?, location: Some(node.location.clone()), span })
}

fn span(node: &JsonValue) -> SourceSpan {
    let parts = match &node.kind {
        JsonSyntax::Array(items) => items.iter().map(span).collect(),
        JsonSyntax::Object(members) => members.iter().map(|(_, value)| span(value)).collect(),
        _ => Vec::new(),
    };
    SourceSpan { first_line: node.location.line, last_line: node.last_line, text: None, parts }
}

fn lower(node: &JsonValue, has_templates: bool) -> Result<Expr, Rejection> {
    let string = |text: &str| {
        let expr = if has_templates { parse_template(text) } else { Some(expression::string_literal(text)) };
        expr.ok_or((FaultKind::Syntax, node.location.line))
    };
    let lower = |inner| lower(inner, has_templates);
    Ok(match &node.kind {
        JsonSyntax::Scalar(literal) => literal.clone(),
        JsonSyntax::String(text) => string(text)?,
        JsonSyntax::Array(items) => Expr::Tuple(items.iter().map(lower).collect::<Result<_, _>>()?),
        JsonSyntax::Object(members) => {
            let entries = members.iter().map(|(key, value)| Ok((string(key)?, lower(value)?)));
            Expr::Object(entries.collect::<Result<_, _>>()?)
        }
    })
}
