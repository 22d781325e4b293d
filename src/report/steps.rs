//! What an apply would do, in a form that is the same for two plans that do the same.
//!
//! Stored digests are made from this text, so any change to it needs a new version of the record.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::change::Change;
use super::model::Report;
use crate::address::{Step as PathStep, Traversal};
use crate::diff::{self, Side};
use crate::plan::Action;
use crate::providers::conventions::IDENTITIES;
use crate::redact::{Part, Placeholder, Redacted, Text, Token};
use crate::trace::Kind;

/// The address of the step that says that a plan is not whole.
const WHOLE_PLAN: &str = "(the plan)";

/// The stack, which is empty for a plan that stands alone, and the address.
pub type Name = (String, String);
pub type Steps<'a> = BTreeMap<Name, Step<'a>>;

/// One change, output or provider action.
pub struct Step<'a> {
    pub action: String,
    /// By path: each value that it alters, and those that say which object it is.
    pub values: BTreeMap<String, Alteration<'a>>,
}

pub struct Alteration<'a> {
    pub old: Side<'a>,
    /// For an unknown value, its preview if it has one.
    pub new: Side<'a>,
    /// Both sides as text: with every secret left out, and with a token for each.
    pub public: String,
    pub private: String,
}

/// Without `is_named`, the stack is left out of each name.
pub fn steps(reports: &[Report], is_named: bool) -> Steps<'_> {
    let mut all = Steps::new();
    for report in reports {
        let stack = if is_named { report.name() } else { "" };
        let mut add = |address: String, action: String, values| {
            // Keys that are masked can make two addresses equal.
            let numbered =
                (1..).map(|n| (stack.to_owned(), if n > 1 { format!("{address} #{n}") } else { address.clone() }));
            let name = numbered.into_iter().find(|name| !all.contains_key(name));
            all.extend(name.map(|name| (name, Step { action, values })));
        };
        let recorded = report.drift.iter().filter(|drift| report.refresh_only && drift.change.is_shown());
        let changes = (report.shown_changes().map(|(_, change)| ("", change)))
            .chain(report.deferred.iter().map(|deferred| ("deferred ", &deferred.change)))
            .chain(recorded.map(|drift| ("recorded ", &drift.change)));
        for (kind, change) in changes {
            add(change.object_name(), format!("{kind}{}", action(change)), Walk::of_change(report, change));
        }
        for output in report.changed_outputs() {
            add(output.address(), output.action.steps().into(), Walk::of(report, &output.before, &output.after));
        }
        for invocation in &report.invocations {
            let trigger = invocation.trigger.as_ref().map(|(address, event)| format!(" on {event} of {address}"));
            let values = Walk::of(report, &Redacted::Null, &invocation.config);
            add(invocation.address.to_string(), format!("invoke{}", trigger.unwrap_or_default()), values);
        }
        if report.errored {
            add(WHOLE_PLAN.into(), "failed".into(), BTreeMap::new());
        }
    }
    all
}

/// The root variables of each plan in which one could go unseen into an unknown value.
pub fn unseen_variables(reports: &[Report], is_named: bool) -> BTreeMap<Name, u64> {
    let is_blind = |report: &&Report| {
        report.unknowns.iter().any(|unknown| unknown.origin.kind != Kind::Provider && !unknown.origin.is_fully_shown())
    };
    let of_report = |report: &Report| {
        let stack = if is_named { report.name() } else { "" };
        Vec::from_iter(
            report.variables.iter().map(|(name, token)| ((stack.into(), format!("var.{name}")), token.known)),
        )
    };
    reports.iter().filter(is_blind).flat_map(of_report).collect()
}

fn action(change: &Change) -> String {
    let moved = change.previous_address.as_ref().map(|address| format!("move from {address}"));
    let import =
        change.import.as_ref().map(|import| format!("import {}", import.id.as_deref().unwrap_or("by identity")));
    let own = match change.action {
        Action::NoOp => None,
        Action::DeleteThenCreate => Some("replace".into()),
        Action::CreateThenDelete => Some("replace, creating first".into()),
        _ => Some(change.action.steps().to_owned()),
    };
    [moved, import, own].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

impl Step<'_> {
    pub fn text(&self, with_secrets: bool) -> String {
        let mut text = format!("{}:{}", self.action.len(), self.action);
        for (path, value) in &self.values {
            let _ = write!(text, "{}:{path}{}", path.len(), if with_secrets { &value.private } else { &value.public });
        }
        text
    }
}

struct Walk<'a> {
    report: &'a Report,
    path: Vec<PathStep>,
    found: BTreeMap<String, Alteration<'a>>,
}

impl<'a> Walk<'a> {
    fn of(report: &'a Report, old: &'a Redacted, new: &'a Redacted) -> BTreeMap<String, Alteration<'a>> {
        let mut walk = Walk { report, path: Vec::new(), found: BTreeMap::new() };
        walk.visit(Some(old), Some(new));
        walk.found
    }

    /// Of an object that goes, all that counts is which it is.
    fn of_change(report: &'a Report, change: &'a Change) -> BTreeMap<String, Alteration<'a>> {
        let mut walk = Walk { report, path: Vec::new(), found: BTreeMap::new() };
        if !change.action.removes() {
            walk.visit(Some(&change.before), Some(&change.after));
        }
        for name in IDENTITIES {
            let Some(identity) = diff::entry(&change.before, name) else { continue };
            walk.path = vec![PathStep::key(name)];
            walk.add(Some(identity), diff::entry(&change.after, name));
        }
        walk.found
    }

    fn visit(&mut self, old: Side<'a>, new: Side<'a>) {
        let [old, new] = [old, new].map(|side| side.filter(|value| **value != Redacted::Null));
        // Whether a secret stays is not for a public digest to tell, so it counts either way.
        if old == new && !new.is_some_and(Redacted::has_mask) {
            return;
        }
        let parts: Vec<(PathStep, Side, Side)> = match new {
            Some(Redacted::Unknown(id)) => match self.report.origin(*id).filter(|origin| origin.kind != Kind::Provider)
            {
                Some(origin) if origin.preview.is_some() => return self.visit_preview(old, origin.preview.as_ref()),
                _ => return self.add(None, new),
            },
            Some(Redacted::Encoded(encoded)) => match old.and_then(Redacted::content) {
                Some(content) if *content == encoded.content && !content.has_mask() => Vec::new(),
                content => return self.visit(content.or(old), Some(&encoded.content)),
            },
            Some(Redacted::Object(_) | Redacted::Block(_)) if old.is_none_or(|old| !old.entries().is_empty()) => {
                diff::zip_entries(old, new).map(|(key, old, new)| (PathStep::key(key), old, new)).collect()
            }
            Some(Redacted::List(items) | Redacted::Set(items)) if old.is_none_or(|old| !old.items().is_empty()) => {
                let olds = old.map_or(&[][..], Redacted::items);
                (0..items.len().max(olds.len())).map(|at| (PathStep::Index(at), olds.get(at), items.get(at))).collect()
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
    fn visit_preview(&mut self, old: Side<'a>, preview: Side<'a>) {
        let count = self.found.len();
        self.visit(old, preview);
        if self.found.len() == count {
            self.add(None, preview);
        }
    }

    fn add(&mut self, old: Side<'a>, new: Side<'a>) {
        let [public, private] = [false, true].map(|with_secrets| {
            let mut speller = Speller { report: self.report, with_secrets, text: String::new() };
            [old, new].into_iter().for_each(|side| speller.value(side.unwrap_or(&Redacted::Null)));
            speller.text
        });
        let mut path = Traversal(&self.path).to_string().trim_start_matches('.').to_owned();
        // Masked keys aside, only an identity is added twice.
        if self.path.len() > 1 && self.found.contains_key(&path) {
            let _ = write!(path, " #{}", self.found.len());
        }
        self.found.insert(path, Alteration { old, new, public, private });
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
                Part::Literal(text) => self.literal(text),
                Part::Masked(token) => self.secret(token),
                Part::Hole(hole) => self.hole(hole),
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
                // Where a secret has unknown values is its own business.
                let unknowns = secret.unknowns.iter().filter(|_| self.with_secrets);
                unknowns.collect::<Vec<_>>().into_iter().for_each(|id| self.value(&Redacted::Unknown(*id)));
            }
            Redacted::Unknown(id) => {
                self.part('?', "");
                let Some(origin) = self.report.origin(*id).filter(|origin| origin.kind != Kind::Provider) else {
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
