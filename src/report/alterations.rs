//! The values that one step alters, by path, to tell a reader what differs between two plans.
//!
//! This only describes. Whether two steps differ is decided by their effects.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::change::Change;
use super::model::Report;
use crate::base::address::{Step, Str, Traversal};
use crate::base::providers::conventions::IDENTITIES;
use crate::explain::trace::OriginKind;
use crate::input::plan::Owner;
use crate::redact::{Placeholder, Redacted, Text, TextPart, Token};
use crate::report::diff::{self, DiffSide};

pub struct Alteration<'a> {
    /// The first key on its path.
    pub attribute: Str,
    pub old: DiffSide<'a>,
    /// For an unknown value, its preview if it has one.
    pub new: DiffSide<'a>,
    /// Both sides as text: with every secret left out, and with a token for each.
    pub public: String,
    pub private: String,
}

/// By path: each value that the step alters, and those that say which object it is.
pub fn alterations(report: &Report, owner: Owner) -> BTreeMap<String, Alteration<'_>> {
    match owner {
        Owner::Change(id) => AlterationWalk::of_change(report, report.change(id)),
        Owner::Deferred(at) => AlterationWalk::of_change(report, &report.deferred[at].change),
        Owner::Drift(at) => AlterationWalk::of_change(report, &report.drift[at].change),
        Owner::Output(at) => AlterationWalk::of(report, &report.outputs[at].before, &report.outputs[at].after),
        Owner::Invocation(at) => AlterationWalk::of(report, &Redacted::Null, &report.invocations[at].config),
    }
}

struct AlterationWalk<'a> {
    report: &'a Report,
    path: Vec<Step>,
    found: BTreeMap<String, Alteration<'a>>,
}

impl<'a> AlterationWalk<'a> {
    fn of(report: &'a Report, old: &'a Redacted, new: &'a Redacted) -> BTreeMap<String, Alteration<'a>> {
        let mut walk = AlterationWalk { report, path: Vec::new(), found: BTreeMap::new() };
        walk.visit(Some(old), Some(new));
        walk.found
    }

    /// For an object that is destroyed, only its id is compared.
    fn of_change(report: &'a Report, change: &'a Change) -> BTreeMap<String, Alteration<'a>> {
        let mut walk = AlterationWalk { report, path: Vec::new(), found: BTreeMap::new() };
        if !change.action.removes() {
            walk.visit(Some(&change.before), Some(&change.after));
        }
        for name in IDENTITIES {
            let Some(identity) = diff::entry(&change.before, name) else { continue };
            walk.path = vec![Step::key(name)];
            walk.add(Some(identity), diff::entry(&change.after, name));
        }
        walk.found
    }

    fn visit(&mut self, old: DiffSide<'a>, new: DiffSide<'a>) {
        let [old, new] = [old, new].map(|side| side.filter(|value| **value != Redacted::Null));
        if old == new {
            return;
        }
        let parts: Vec<(Step, DiffSide, DiffSide)> = match new {
            Some(Redacted::Unknown(id)) => {
                match self.report.origin(*id).filter(|origin| origin.kind != OriginKind::Provider) {
                    Some(origin) if origin.preview.is_some() => {
                        return self.visit_preview(old, origin.preview.as_ref());
                    }
                    _ => return self.add(None, new),
                }
            }
            Some(Redacted::Encoded(encoded)) => match old.and_then(Redacted::content) {
                Some(content) if *content == encoded.content && !content.has_mask() => Vec::new(),
                content => return self.visit(content.or(old), Some(&encoded.content)),
            },
            Some(Redacted::Object(_) | Redacted::Block(_)) if old.is_none_or(|old| !old.entries().is_empty()) => {
                diff::zip_entries(old, new).map(|(key, old, new)| (Step::key(key), old, new)).collect()
            }
            Some(Redacted::List(items) | Redacted::Set(items)) if old.is_none_or(|old| !old.items().is_empty()) => {
                let olds = old.map_or(&[][..], Redacted::items);
                (0..items.len().max(olds.len())).map(|at| (Step::Index(at), olds.get(at), items.get(at))).collect()
            }
            _ => Vec::new(),
        };
        if parts.is_empty() {
            self.add(old, new);
        }
        for (step, old, new) in parts {
            self.path.push(step);
            self.visit(old, new);
            self.path.pop();
        }
    }

    /// It counts as unknown even if its preview is the old value.
    fn visit_preview(&mut self, old: DiffSide<'a>, preview: DiffSide<'a>) {
        let count = self.found.len();
        self.visit(old, preview);
        if self.found.len() == count {
            self.add(None, preview);
        }
    }

    fn add(&mut self, old: DiffSide<'a>, new: DiffSide<'a>) {
        let [public, private] = [false, true].map(|with_secrets| {
            let mut speller = Speller { report: self.report, with_secrets, text: String::new() };
            [old, new].into_iter().for_each(|side| speller.value(side.unwrap_or(&Redacted::Null)));
            speller.text
        });
        let mut path = Traversal(&self.path).to_string().trim_start_matches('.').to_owned();
        // A path comes twice only for an id that also changes, or if keys are masked.
        if self.path.len() > 1 && self.found.contains_key(&path) {
            let _ = write!(path, " #{}", self.found.len());
        }
        let attribute = self.path.first().and_then(Step::as_key).cloned().unwrap_or_default();
        self.found.insert(path, Alteration { attribute, old, new, public, private });
    }
}

struct Speller<'a> {
    report: &'a Report,
    with_secrets: bool,
    text: String,
}

impl Speller<'_> {
    fn part(&mut self, tag: char, text: &str) {
        let _ = write!(self.text, "{tag}{}:{text}", text.len());
    }

    fn value(&mut self, value: &Redacted) {
        match value {
            Redacted::Null => self.part('n', ""),
            Redacted::Bool(flag) => self.part('b', &flag.to_string()),
            Redacted::Number(digits) => self.part('#', digits),
            Redacted::String(Text::Plain(text)) => self.literal(text),
            Redacted::String(Text::Parts(parts)) => parts.iter().for_each(|part| match part {
                TextPart::Literal(text) => self.literal(text),
                TextPart::Masked(token) => self.secret(token),
                TextPart::Hole(hole) => self.hole(hole),
            }),
            Redacted::Encoded(encoded) => self.value(&encoded.content),
            Redacted::List(_) | Redacted::Set(_) | Redacted::Object(_) | Redacted::Block(_) => {
                self.part('(', if matches!(value, Redacted::List(_) | Redacted::Set(_)) { "[" } else { "{" });
                value.items().iter().for_each(|item| self.value(item));
                for (key, child) in value.entries() {
                    self.part('k', key);
                    self.value(child);
                }
                self.part(')', "");
            }
            Redacted::Sensitive(secret) => {
                self.secret(&secret.token);
                // Which parts of a secret are unknown is a secret too.
                if self.with_secrets {
                    secret.unknowns.iter().for_each(|id| self.value(&Redacted::Unknown(*id)));
                }
            }
            Redacted::Unknown(id) => {
                self.part('?', "");
                let Some(origin) = self.report.origin(*id).filter(|origin| origin.kind != OriginKind::Provider) else {
                    return;
                };
                origin.sources.iter().for_each(|source| self.part('<', &source.attribute.to_string()));
                origin.functions.iter().for_each(|name| self.part('<', name));
                origin.preview.iter().for_each(|preview| self.value(preview));
            }
            Redacted::Hole(hole) => self.hole(hole),
        }
    }

    /// `plantimestamp()` gives every plan another value.
    fn literal(&mut self, text: &str) {
        match self.report.timestamp.as_deref().filter(|time| !time.is_empty() && text.contains(time)) {
            Some(time) => self.part('t', &text.replace(time, "")),
            None => self.part('s', text),
        }
    }

    fn secret(&mut self, token: &Token) {
        self.part('*', &if self.with_secrets { format!("{:x}", token.known) } else { String::new() });
    }

    fn hole(&mut self, hole: &Placeholder) {
        self.part('?', "");
        hole.sources.iter().for_each(|source| self.part('<', &source.to_string()));
        hole.others.iter().for_each(|name| self.part('<', name));
    }
}
