//! Reads the values of one object as terms, with what is foreseen for those that are known only after apply.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::following::Following;
use super::holder::ReadingNotes;
use super::term::Term;
use crate::base::providers::access_hints::only_describes;
use crate::base::value::UnknownId;
use crate::explain::access::Access;
use crate::explain::trace::{OriginKind, SourceRole};
use crate::input::plan::Owner;
use crate::redact::{Attribute, MASK, Placeholder, Redacted, Text};
use crate::report::diff::{self, HoleFilling, PreviewLookup, TextPiece};
use crate::report::model::Report;

/// What is put in the place of an unknown value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Foresight {
    /// What it is expected to be, as the diff shows it.
    Shown,
    /// The same, but the new identifier of a replaced object is compared as its old one.
    Likely,
    /// Only what is certain of that.
    Certain,
}

/// Most arguments have so few members that these need no allocation.
pub type FewValues<'a> = SmallVec<[&'a Redacted; 4]>;

pub struct ValueReader<'a> {
    pub report: &'a Report,
    pub access: &'a Access,
    pub following: &'a Following,
    pub foresight: Foresight,
    pub notes: RefCell<ReadingNotes>,
}

impl<'a> ValueReader<'a> {
    pub fn is_left_to_provider(&self, value: &Redacted) -> bool {
        let Redacted::Unknown(id) = value else { return false };
        let is_top_level = || self.report.unknowns[id.0].path.len() == 1;
        self.report.origin(*id).is_some_and(|of| of.kind == OriginKind::Provider && (of.certain || is_top_level()))
    }

    /// Whether it is an unknown value with neither a preview nor an expected value.
    pub fn has_no_preview(&self, value: &Redacted) -> bool {
        let Redacted::Unknown(id) = value else { return false };
        self.report.preview(*id, HoleFilling::Expected).is_none()
    }

    /// The value itself, or what is foreseen for it. The old value stands for one that the provider sets.
    pub fn open(&self, value: &'a Redacted) -> &'a Redacted {
        let id = match value {
            Redacted::Unknown(id) => *id,
            Redacted::Sensitive(secret) if let (true, [id]) = (secret.is_unknown, &secret.unknowns[..]) => *id,
            _ => return value,
        };
        self.notes.borrow_mut().has_unknown = true;
        let Some(origin) = self.report.origin(id) else { return value };
        let old = || self.own_attribute(id).and_then(|own| self.report.former(&own));
        if self.is_left_to_provider(value) {
            return old().filter(|old| !diff::is_default(old) || !self.is_created(id)).unwrap_or(value);
        } else if self.source_to_follow(value).is_some() {
            return value;
        } else if self.stays(id)
            && let Some(old) = old()
        {
            return old;
        } else if let Redacted::Sensitive(_) = value {
            return value;
        }
        let plain = || origin.preview.as_ref().filter(|_| self.accepts(!origin.preview_is_guess));
        let expected = || self.report.forecasts.expected.get(&id).filter(|one| self.accepts(one.certain));
        let preview = match &origin.preview {
            Some(preview) if self.has_hole_to_follow(preview) => plain(),
            _ => expected().map(|one| &one.value).or_else(plain),
        };
        self.notes.borrow_mut().is_previewed |= preview.is_some();
        preview.unwrap_or(value)
    }

    /// The members of a list, or else the value itself. Null has none.
    pub fn members(&self, value: &'a Redacted) -> FewValues<'a> {
        let opened = self.open(value);
        let all = if is_list(opened) { opened.items() } else { std::slice::from_ref(value) };
        all.iter().filter(|one| !matches!(self.open(one), Redacted::Null)).collect()
    }

    pub fn term(&self, value: &'a Redacted) -> Term {
        let around = |open, parts: Vec<Term>, close| {
            Term::joined(&[Term::plain(open), Term::joined(&parts, ", "), Term::plain(close)], "")
        };
        let value = self.open(value);
        match value {
            Redacted::Null => Term::plain("null"),
            Redacted::Bool(flag) => Term::plain(flag.to_string()),
            Redacted::Number(digits) => Term::plain(digits),
            Redacted::Sensitive(secret) => Term::opaque(MASK, secret.token),
            Redacted::Hole(hole) => self.hole(hole),
            Redacted::Unknown(id) => self.unknown(*id, value),
            Redacted::List(items) | Redacted::Set(items) => {
                around("[", items.iter().map(|it| self.term(it)).collect(), "]")
            }
            Redacted::Object(entries) | Redacted::Block(entries) => {
                let set =
                    entries.iter().filter(|(key, child)| !diff::is_default(self.open(child)) && !only_describes(key));
                around(
                    "{",
                    set.map(|(key, child)| Term::joined(&[Term::plain(key), self.term(child)], " = ")).collect(),
                    "}",
                )
            }
            Redacted::String(_) if diff::is_default(value) => Term::plain("\"\""),
            Redacted::String(Text::Plain(text)) => Term::plain(text),
            _ if let Some(text) = diff::as_text(value) => {
                let piece = |piece| match piece {
                    TextPiece::Literal(text) => Term::plain(text),
                    TextPiece::Masked(token) => Term::opaque(MASK, token),
                    TextPiece::Hole(hole) => self.hole(hole),
                };
                let mut pieces: Vec<Term> = diff::pieces(text).map(piece).collect();
                if pieces.len() == 1 { pieces.remove(0) } else { Term::joined(&pieces, "") }
            }
            // The term of an object leaves out what is false or only describes, and a document may rest on that.
            _ => {
                let content = value.content().unwrap_or(&Redacted::Null);
                Term::opaque(self.term(content).text(), content)
            }
        }
    }

    /// The attribute of which an unknown value is a copy, as far as this foresight may assume.
    pub fn copied(&self, value: &'a Redacted) -> Option<&'a Attribute> {
        self.source(value).filter(|(_, certain)| self.accepts(*certain)).map(|(source, _)| source)
    }

    /// With whether it is certain that nothing stands between the two.
    fn source(&self, value: &'a Redacted) -> Option<(&'a Attribute, bool)> {
        match value {
            Redacted::Hole(hole) if hole.verbatim => Some((hole.sources.first()?, hole.certain)),
            Redacted::Unknown(id) => self.source_of(*id),
            _ => None,
        }
    }

    fn source_of(&self, id: UnknownId) -> Option<(&'a Attribute, bool)> {
        let origin = self.report.origin(id)?;
        let [source] = &*origin.sources else { return None };
        let is_copy = origin.kind == OriginKind::Reference
            && source.role == SourceRole::Value
            && origin.functions.is_empty()
            && origin.preview.is_none();
        let certain = origin.certain && source.via.is_empty() && self.access.references.contains(&id);
        is_copy.then_some((&source.attribute, certain))
    }

    fn source_to_follow(&self, value: &'a Redacted) -> Option<&'a Attribute> {
        let (source, certain) = self.source(value).filter(|(source, _)| self.may_follow(source))?;
        self.accepts(certain).then_some(source)
    }

    /// Also through one argument that only passes the identifier on, as the policy of a topic does with the topic's.
    fn may_follow(&self, source: &Attribute) -> bool {
        let is_followed = |one| self.following.may_follow(self.report, self.access, one);
        let passes_on = |(first, certain)| {
            is_followed(first) && self.report.former(first) == self.report.former(source) && self.accepts(certain)
        };
        self.foresight != Foresight::Shown
            && (is_followed(source) || source.unknown.and_then(|id| self.source_of(id)).is_some_and(passes_on))
    }

    fn has_hole_to_follow(&self, preview: &Redacted) -> bool {
        let is_followed = |hole: &Placeholder| hole.verbatim && hole.sources.iter().any(|one| self.may_follow(one));
        match (preview, diff::as_text(preview)) {
            _ if self.foresight == Foresight::Shown || self.access.successors.is_empty() => false,
            (Redacted::Hole(hole), _) => is_followed(hole),
            (_, Some(text)) => {
                diff::pieces(text).any(|piece| matches!(piece, TextPiece::Hole(hole) if is_followed(hole)))
            }
            _ => preview.children().any(|child| self.has_hole_to_follow(child)),
        }
    }

    fn hole(&self, hole: &Placeholder) -> Term {
        match hole.sources.first().filter(|_| hole.verbatim && self.accepts(hole.certain)) {
            Some(source) => self.copy_of(source),
            None => Term::opaque(hole.to_string(), hole),
        }
    }

    fn unknown(&self, id: UnknownId, value: &'a Redacted) -> Term {
        if let Some(source) = self.copied(value) {
            return self.copy_of(source);
        }
        match (self.report.origin(id), self.own_attribute(id)) {
            (_, Some(own)) if self.is_left_to_provider(value) => {
                Term::opaque(format!("${{{own}}}"), (own.change, &own.path))
            }
            (Some(origin), _) if !origin.sources.is_empty() => {
                let sources = origin.sources.iter().map(|source| source.attribute.clone()).collect();
                let hole = Placeholder { sources, others: Vec::new(), verbatim: false, certain: origin.certain };
                Term::opaque(hole.to_string(), id)
            }
            _ => Term::opaque("(known after apply)", id),
        }
    }

    fn copy_of(&self, source: &Attribute) -> Term {
        let shown = format!("${{{source}}}");
        match self.report.former(source) {
            Some(old) if self.may_follow(source) => {
                self.notes.borrow_mut().followed = Some(source.change);
                self.term(old).shown_as(&shown)
            }
            Some(old) if source.unknown.is_some_and(|id| self.stays(id)) => self.term(old),
            _ => Term::opaque(&shown, (source.change, &source.path)),
        }
    }

    fn stays(&self, id: UnknownId) -> bool {
        self.report
            .forecasts
            .unknowns
            .get(&id)
            .is_some_and(|forecast| forecast.is_same() && self.accepts(forecast.certain))
    }

    fn accepts(&self, certain: bool) -> bool {
        self.notes.borrow_mut().is_assumed |= !certain;
        certain || self.foresight != Foresight::Certain
    }

    fn own_attribute(&self, id: UnknownId) -> Option<Attribute> {
        let unknown = self.report.unknowns.get(id.0)?;
        let Owner::Change(change) = unknown.owner else { return None };
        Some(Attribute { address: unknown.address.clone(), path: unknown.path.clone(), change, unknown: Some(id) })
    }

    fn is_created(&self, id: UnknownId) -> bool {
        matches!(self.report.unknowns[id.0].owner, Owner::Change(change) if self.report.change(change).action.creates())
    }
}

pub fn is_list(value: &Redacted) -> bool {
    matches!(value, Redacted::List(_) | Redacted::Set(_))
}
