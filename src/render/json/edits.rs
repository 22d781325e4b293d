//! The fields that name edits and outside causes.

use schemars::JsonSchema;
use serde::Serialize;

use crate::explain::blame::{Blame, EditedLine, NoEffect, Outside, Share};
use crate::input::config::edits::Side;
use crate::input::plan::Owner;
use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::words;

/// The causes of one change or output.
#[derive(Serialize, JsonSchema)]
pub struct JsonBlame<'a> {
    /// The edited lines behind it.
    edits: Vec<JsonEdit<'a>>,
    /// False if there may be other causes. `not_traced` says why.
    edits_complete: bool,
    not_traced: Option<Sentence>,
    /// Its causes that are not edits.
    outside: Vec<JsonOutside<'a>>,
}

impl<'a> JsonBlame<'a> {
    pub fn new(blame: &'a Blame, owner: Owner) -> Self {
        let edit = |(line, share): (_, &Share)| JsonEdit {
            forces_replacement: Some(share.forces_replacement),
            ..JsonEdit::new(line)
        };
        JsonBlame {
            edits: blame.edits_of(owner).map(edit).collect(),
            edits_complete: blame.is_complete(owner),
            not_traced: blame.doubt(owner).map(words::doubt),
            outside: blame.outside_of(owner).map(JsonOutside::new).collect(),
        }
    }
}

/// What the source was compared with.
#[derive(Serialize, JsonSchema)]
pub struct JsonBase<'a> {
    name: &'a Label,
    commit: Option<&'a Label>,
    /// The edits that have no effect.
    idle_edits: Vec<JsonEdit<'a>>,
    /// The edits that are behind no change, but may have an effect.
    untraced_edits: Vec<JsonEdit<'a>>,
}

impl<'a> JsonBase<'a> {
    pub fn new(blame: &'a Blame) -> Self {
        let idle = |line: &'a EditedLine| {
            Some(JsonEdit { overridden: Some(line.idle? == NoEffect::Overridden), ..JsonEdit::new(line) })
        };
        JsonBase {
            name: &blame.base,
            commit: blame.repository.as_ref().and_then(|repository| repository.base.as_ref()),
            idle_edits: blame.edits.iter().filter_map(idle).collect(),
            untraced_edits: blame.edits.iter().filter(|line| line.is_untraced).map(JsonEdit::new).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct JsonEdit<'a> {
    /// Relative to the root module.
    file: &'a Label,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    /// Where a deleted line stood.
    #[serde(skip_serializing_if = "Option::is_none")]
    base_line: Option<usize>,
    name: Option<&'a Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    forces_replacement: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    overridden: Option<bool>,
}

impl<'a> JsonEdit<'a> {
    fn new(edit: &'a EditedLine) -> Self {
        let [line, base_line] = [Side::Head, Side::Base].map(|side| (edit.side == side).then_some(edit.line));
        let name = Some(&edit.name).filter(|name| !name.is_empty());
        JsonEdit { file: &edit.file, line, base_line, name, forces_replacement: None, overridden: None }
    }
}

#[derive(Serialize, JsonSchema)]
struct JsonOutside<'a> {
    #[schemars(extend("enum" = ["drift", "data", "variable", "requested", "always", "provider", "unapplied"]))]
    kind: &'static str,
    name: Option<&'a Label>,
    certain: bool,
    text: Sentence,
}

impl<'a> JsonOutside<'a> {
    fn new(outside: &'a Outside) -> Self {
        let (kind, name) = match outside {
            Outside::Drift { .. } => ("drift", None),
            Outside::Data { address: name, .. } | Outside::File(name) => ("data", Some(name)),
            Outside::Variable(name) => ("variable", Some(name)),
            Outside::Requested | Outside::Tainted | Outside::DestroyPlan => ("requested", None),
            Outside::Always => ("always", None),
            Outside::Provider => ("provider", None),
            Outside::Unapplied => ("unapplied", None),
        };
        JsonOutside { kind, name, certain: outside.is_certain(), text: words::outside(outside) }
    }
}
