//! The `unknowns` of the JSON view, with their sources and previews.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Serialize, Serializer};

use super::differences::Plain;
use super::shapes::{Each, object};
use crate::base::value::{Encoding, Location, UnknownId};
use crate::explain::forecast::Forecast;
use crate::input::plan::Owner;
use crate::redact::{Attribute, Label, Path, Placeholder, Redacted, Text};
use crate::report::diff::{self, TextPiece};
use crate::report::{OriginKind, Report, Source, SourceRole, Unknown};

pub fn listed(report: &Report) -> impl Iterator<Item = UnknownId> {
    (0..report.unknowns.len()).filter(|at| report.only.admits(&report.unknowns[*at].address)).map(UnknownId)
}

pub fn entry(report: &Report, id: UnknownId) -> impl Serialize {
    JsonUnknown::new(report, id, &report.unknowns[id.0])
}

#[derive(Serialize)]
struct JsonUnknown<'a> {
    address: &'a Label,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed: Option<&'a Label>,
    path: &'a Path,
    kind: &'static str,
    certain: bool,
    sources: Vec<SourceEntry<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    functions: &'a [&'static str],
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped_at: Option<&'a Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<&'a Location<Label>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    preview: Option<JsonPreview<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    preview_is_guess: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    forecast: Option<&'a Forecast>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<JsonExpected<'a>>,
}

#[derive(Serialize)]
struct JsonExpected<'a> {
    preview: JsonPreview<'a>,
    certain: bool,
}

impl<'a> JsonUnknown<'a> {
    fn new(report: &'a Report, id: UnknownId, unknown: &'a Unknown) -> Self {
        let origin = &*unknown.origin;
        let positions = || Positions { sources: &origin.sources, index: OnceCell::new() };
        JsonUnknown {
            address: &unknown.address,
            deposed: match unknown.owner {
                Owner::Change(id) => report.change(id).deposed.as_ref(),
                _ => None,
            },
            path: &unknown.path,
            kind: match origin.kind {
                OriginKind::Reference => "reference",
                OriginKind::Provider => "provider",
                OriginKind::Function => "function",
                OriginKind::Unresolved => "unresolved",
            },
            certain: origin.certain,
            sources: origin.sources.iter().map(SourceEntry).collect(),
            functions: &origin.functions,
            stopped_at: origin.stop.as_ref().map(|stop| &stop.at),
            reason: origin.stop.as_ref().map(|stop| &stop.reason),
            location: origin.location.as_ref(),
            preview: origin.preview.as_ref().map(|value| JsonPreview(value, positions())),
            preview_is_guess: origin.preview_is_guess,
            forecast: report.forecasts.unknowns.get(&id),
            expected: report
                .forecasts
                .expected
                .get(&id)
                .map(|one| JsonExpected { preview: JsonPreview(&one.value, positions()), certain: one.certain }),
        }
    }
}

pub struct SourceEntry<'a>(pub &'a Source);

impl Serialize for SourceEntry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Source { attribute, role, via } = self.0;
        object!(serializer, {
            "address": attribute.address,
            "path": attribute.path,
            "role": match role {
                SourceRole::Value => "value",
                SourceRole::Decides => "decides",
                SourceRole::Branch => "branch",
            },
            "via": Each(|| via.iter().map(|hop| &hop.name)),
            "via_locations": Each(|| via.iter().map(|hop| &hop.location)),
        })
    }
}

/// Finds an attribute among the sources of an entry, of which there may be thousands.
struct Positions<'a> {
    sources: &'a [Source],
    index: OnceCell<HashMap<&'a Attribute, usize>>,
}

impl Positions<'_> {
    fn of(&self, attribute: &Attribute) -> Option<usize> {
        let build = || self.sources.iter().enumerate().map(|(at, source)| (&source.attribute, at)).collect();
        self.index.get_or_init(build).get(attribute).copied()
    }
}

struct JsonPreview<'a>(&'a Redacted, Positions<'a>);

/// One node of a preview, as the contract has it.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum JsonPreviewNode<'a> {
    Known(JsonKnown<'a>),
    Unknown(Unknowable<'a>),
    Sensitive(bool),
    Template(Vec<JsonPreviewNode<'a>>),
    Json(Box<JsonPreviewNode<'a>>),
    List(Vec<JsonPreviewNode<'a>>),
    Set(Vec<JsonPreviewNode<'a>>),
    Object(BTreeMap<&'a Label, JsonPreviewNode<'a>>),
}

#[derive(Serialize)]
#[serde(untagged)]
enum JsonKnown<'a> {
    Value(Plain<'a>),
    Text(&'a str),
}

/// What the contract has no node for counts as unknown, with what we know of it inside.
#[derive(Serialize)]
#[serde(untagged)]
enum Unknowable<'a> {
    Hole { sources: Vec<usize>, from: Vec<String> },
    Base64 { base64: Box<JsonPreviewNode<'a>> },
    Gzip { base64gzip: Box<JsonPreviewNode<'a>> },
    Block { arguments: Box<JsonPreviewNode<'a>> },
}

impl Serialize for JsonPreview<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        node(self.0, &self.1).serialize(serializer)
    }
}

fn node<'a>(value: &'a Redacted, positions: &Positions) -> JsonPreviewNode<'a> {
    let items = || value.items().iter().map(|item| node(item, positions)).collect();
    let object =
        || JsonPreviewNode::Object(value.entries().iter().map(|(key, child)| (key, node(child, positions))).collect());
    match value {
        _ if is_known(value) => JsonPreviewNode::Known(JsonKnown::Value(Plain(value))),
        Redacted::String(text) => {
            JsonPreviewNode::Template(diff::pieces(text).map(|piece| part(piece, positions)).collect())
        }
        Redacted::Encoded(encoded) => {
            let content = Box::new(node(&encoded.content, positions));
            match encoded.encoding {
                Encoding::Json => JsonPreviewNode::Json(content),
                Encoding::Gzip => JsonPreviewNode::Unknown(Unknowable::Gzip { base64gzip: content }),
                _ => JsonPreviewNode::Unknown(Unknowable::Base64 { base64: content }),
            }
        }
        Redacted::List(_) => JsonPreviewNode::List(items()),
        Redacted::Set(_) => JsonPreviewNode::Set(items()),
        Redacted::Object(_) => object(),
        Redacted::Block(_) => JsonPreviewNode::Unknown(Unknowable::Block { arguments: Box::new(object()) }),
        Redacted::Sensitive(_) => JsonPreviewNode::Sensitive(true),
        Redacted::Hole(placeholder) => hole(placeholder, positions),
        _ => JsonPreviewNode::Unknown(Unknowable::Hole { sources: Vec::new(), from: Vec::new() }),
    }
}

fn part<'a>(piece: TextPiece<'a>, positions: &Positions) -> JsonPreviewNode<'a> {
    match piece {
        TextPiece::Literal(text) => JsonPreviewNode::Known(JsonKnown::Text(text)),
        TextPiece::Masked(_) => JsonPreviewNode::Sensitive(true),
        TextPiece::Hole(placeholder) => hole(placeholder, positions),
    }
}

fn hole(hole: &Placeholder, positions: &Positions) -> JsonPreviewNode<'static> {
    JsonPreviewNode::Unknown(Unknowable::Hole {
        sources: hole.sources.iter().filter_map(|source| positions.of(source)).collect(),
        from: hole.sources.iter().map(Attribute::to_string).chain(hole.others.iter().map(Label::to_string)).collect(),
    })
}

/// Whether plain JSON says exactly what the value will be.
fn is_known(value: &Redacted) -> bool {
    match value {
        Redacted::Null | Redacted::Bool(_) | Redacted::Number(_) => true,
        Redacted::List(items) => items.iter().all(is_known),
        Redacted::Object(entries) => entries.iter().all(|(_, child)| is_known(child)),
        _ => matches!(diff::as_text(value), Some(Text::Plain(_))),
    }
}
