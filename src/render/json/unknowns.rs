//! The `unknowns` of the JSON view, with their sources and previews.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io;

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::long_lists::{ListPlace, LongLists};
use super::recent::{PartKind, RecentParts};
use super::writer;
use crate::base::value::{Encoding, Location, UnknownId};
use crate::explain::forecast::Forecast;
use crate::redact::{Attribute, Label, Path, Placeholder, Redacted, Text};
use crate::report::diff::{self, TextPiece};
use crate::report::{Origin, OriginKind, Report, Source, SourceRole};

pub fn listed(report: &Report) -> impl Iterator<Item = UnknownId> {
    (0..report.unknowns.len()).filter(|at| report.only.admits(&report.unknowns[*at].address)).map(UnknownId)
}

#[derive(Serialize, JsonSchema)]
pub struct JsonUnknown<'a> {
    #[serde(flatten)]
    owner: JsonOwner<'a>,
    #[serde(flatten)]
    value: JsonUnknownValue<'a>,
}

#[derive(Clone, Copy, Hash, Serialize, JsonSchema)]
struct JsonOwner<'a> {
    address: &'a Label,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed: Option<&'a Label>,
}

#[derive(Serialize, JsonSchema)]
struct JsonUnknownValue<'a> {
    path: &'a Path,
    kind: OriginKind,
    /// False if the sources are only candidates, or the provider is only the likely origin.
    certain: bool,
    sources: Vec<JsonSource<'a>>,
    /// Only if `sources` is cut short in a very large report: a JSON Pointer to the whole list. `kind` is then `unresolved`.
    #[serde(skip_serializing_if = "Option::is_none")]
    sources_at: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    functions: &'a [&'static str],
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped_at: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<&'a Location<Label>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    preview: Option<JsonPreview<'a>>,
    /// True if the preview is only probable.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    preview_is_guess: bool,
    /// Absent if there was no old value, or it could go either way.
    #[serde(skip_serializing_if = "Option::is_none")]
    forecast: Option<&'a Forecast>,
    /// The preview, with the values that are only expected filled in.
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<JsonExpected<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct JsonExpected<'a> {
    preview: JsonPreview<'a>,
    certain: bool,
}

/// Adds the text of a [`JsonUnknown`]. Of most there is only to say that the provider sets them, and that text is copied.
pub fn append(
    report: &Report,
    id: UnknownId,
    lists: &LongLists,
    recent: &mut RecentParts,
    text: &mut Vec<u8>,
) -> io::Result<()> {
    let (unknown, owner) = (&report.unknowns[id.0], JsonOwner::new(report, id));
    recent.append(PartKind::OwnerOfUnknown, owner, || owner, text)?;
    text.pop();
    let (start, value) = (text.len(), || JsonUnknownValue::new(report, id, lists));
    let forecasts = &report.forecasts;
    match &*unknown.origin {
        Origin {
            kind,
            certain,
            sources,
            functions,
            stop: None,
            location: None,
            preview: None,
            preview_is_guess: false,
        } if sources.is_empty()
            && functions.is_empty()
            && !forecasts.unknowns.contains_key(&id)
            && !forecasts.expected.contains_key(&id) =>
        {
            recent.append(PartKind::Unknown, (&unknown.path, *kind as u8, certain), value, text)?
        }
        _ => writer::append(&value(), text)?,
    }
    // The two objects become one.
    text[start] = b',';
    Ok(())
}

impl<'a> JsonUnknown<'a> {
    pub fn new(report: &'a Report, id: UnknownId, lists: &'a LongLists) -> Self {
        JsonUnknown { owner: JsonOwner::new(report, id), value: JsonUnknownValue::new(report, id, lists) }
    }
}

impl<'a> JsonOwner<'a> {
    fn new(report: &'a Report, id: UnknownId) -> Self {
        let unknown = &report.unknowns[id.0];
        let deposed = unknown.owner.as_change().and_then(|id| report.change(id).deposed.as_ref());
        JsonOwner { address: &unknown.address, deposed }
    }
}

impl<'a> JsonUnknownValue<'a> {
    fn new(report: &'a Report, id: UnknownId, lists: &'a LongLists) -> Self {
        let unknown = &report.unknowns[id.0];
        let origin = &*unknown.origin;
        let (sources, sources_at) = lists.written(ListPlace::Sources(id), &origin.sources);
        let positions = Positions { sources, index: OnceCell::new() };
        // The kind `reference` promises every source.
        let cut = sources_at.map(|_| ("a long list of sources", "`sources_at` points to all of it"));
        let (stopped_at, reason) = origin.stop.as_ref().map(|stop| (&*stop.at, &*stop.reason)).or(cut).unzip();
        JsonUnknownValue {
            path: &unknown.path,
            kind: if cut.is_some() { OriginKind::Unresolved } else { origin.kind },
            certain: origin.certain && cut.is_none(),
            sources: sources.iter().map(JsonSource::new).collect(),
            sources_at,
            functions: &origin.functions,
            stopped_at,
            reason,
            location: origin.location.as_ref(),
            preview: origin.preview.as_ref().map(|value| node(value, &positions)),
            preview_is_guess: origin.preview_is_guess,
            forecast: report.forecasts.unknowns.get(&id),
            expected: report
                .forecasts
                .expected
                .get(&id)
                .map(|one| JsonExpected { preview: node(&one.value, &positions), certain: one.certain }),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct JsonSource<'a> {
    address: &'a Label,
    /// Empty if the attribute is not known.
    path: &'a Path,
    role: SourceRole,
    /// The variables, locals and module outputs on the way.
    via: Vec<&'a Label>,
    via_locations: Vec<&'a Option<Location<Label>>>,
}

impl<'a> JsonSource<'a> {
    pub fn new(Source { attribute, role, via }: &'a Source) -> Self {
        let (via, via_locations) = via.iter().map(|step| (&step.name, &step.location)).unzip();
        JsonSource { address: &attribute.address, path: &attribute.path, role: *role, via, via_locations }
    }
}

/// Finds an attribute among the sources of an entry, of which there may be thousands.
struct Positions<'a> {
    sources: &'a [Source],
    index: OnceCell<HashMap<&'a Attribute, usize>>,
}

impl Positions<'_> {
    fn of(&self, attribute: &Attribute) -> Option<usize> {
        if let [only] = self.sources {
            return (only.attribute == *attribute).then_some(0);
        }
        let build = || self.sources.iter().enumerate().map(|(at, source)| (&source.attribute, at)).collect();
        self.index.get_or_init(build).get(attribute).copied()
    }
}

/// One node of a preview.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum JsonPreview<'a> {
    Known(JsonKnown<'a>),
    Unknown(JsonHole<'a>),
    Sensitive(bool),
    Template(Vec<JsonPreview<'a>>),
    Json(Box<JsonPreview<'a>>),
    List(Vec<JsonPreview<'a>>),
    Set(Vec<JsonPreview<'a>>),
    Object(BTreeMap<&'a Label, JsonPreview<'a>>),
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum JsonKnown<'a> {
    Value(&'a Redacted),
    Text(&'a str),
}

/// A part that is not known. What we know of an encoded text or of a block stands inside it.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum JsonHole<'a> {
    Hole { sources: Vec<usize>, from: Vec<String> },
    Base64 { base64: Box<JsonPreview<'a>> },
    Gzip { base64gzip: Box<JsonPreview<'a>> },
    Block { arguments: Box<JsonPreview<'a>> },
}

fn node<'a>(value: &'a Redacted, positions: &Positions) -> JsonPreview<'a> {
    let items = || value.items().iter().map(|item| node(item, positions)).collect();
    let object =
        || JsonPreview::Object(value.entries().iter().map(|(key, child)| (key, node(child, positions))).collect());
    match value {
        _ if is_known(value) => JsonPreview::Known(JsonKnown::Value(value)),
        Redacted::String(text) => {
            JsonPreview::Template(diff::pieces(text).map(|piece| part(piece, positions)).collect())
        }
        Redacted::Encoded(encoded) => {
            let content = Box::new(node(&encoded.content, positions));
            match encoded.encoding {
                Encoding::Json => JsonPreview::Json(content),
                Encoding::Gzip => JsonPreview::Unknown(JsonHole::Gzip { base64gzip: content }),
                _ => JsonPreview::Unknown(JsonHole::Base64 { base64: content }),
            }
        }
        Redacted::List(_) => JsonPreview::List(items()),
        Redacted::Set(_) => JsonPreview::Set(items()),
        Redacted::Object(_) => object(),
        Redacted::Block(_) => JsonPreview::Unknown(JsonHole::Block { arguments: Box::new(object()) }),
        Redacted::Sensitive(_) => JsonPreview::Sensitive(true),
        Redacted::Hole(placeholder) => hole(placeholder, positions),
        _ => JsonPreview::Unknown(JsonHole::Hole { sources: Vec::new(), from: Vec::new() }),
    }
}

fn part<'a>(piece: TextPiece<'a>, positions: &Positions) -> JsonPreview<'a> {
    match piece {
        TextPiece::Literal(text) => JsonPreview::Known(JsonKnown::Text(text)),
        TextPiece::Masked(_) => JsonPreview::Sensitive(true),
        TextPiece::Hole(placeholder) => hole(placeholder, positions),
    }
}

fn hole(hole: &Placeholder, positions: &Positions) -> JsonPreview<'static> {
    JsonPreview::Unknown(JsonHole::Hole {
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
