//! The policy documents whose content changes, known or previewed, with what each gains and loses.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Rank, Section, Topic};
use super::inline;
use crate::diff::{self, Diff, Edit, Key, Node, Piece, Side};
use crate::plan::Action;
use crate::redact::{MASK, Redacted};
use crate::report::{Kind, Report};
use crate::value::Encoding;
use crate::wording::counted;

/// The key under which an AWS policy lists its rules, and a Google Cloud policy.
const RULE_KEYS: [&str; 2] = ["Statement", "bindings"];
/// These read better as words. Any other key is text from the plan, and is set as code.
const PLAIN_FIELDS: [&str; 6] = ["Action", "NotAction", "Resource", "NotResource", "Principal", "Effect"];
const NAMED_RULES: usize = 4;
const NAMED_VALUES: usize = 5;

/// In the order in which they matter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Changed,
    New,
    Unknown,
}

pub fn sections(report: &Report) -> [Section; 2] {
    let mut finder = Finder { report, address: "", found: Vec::new() };
    for (_, change) in report.shown_changes().filter(|(_, one)| !one.action.removes() && one.action != Action::Read) {
        finder.address = &change.address;
        finder.visit(&report.diff(change), "", false);
    }
    finder.found.sort_by_key(|(status, _)| *status);
    Section::list(Topic::Policy, Rank::Finding, "Policies", finder.found.into_iter().map(|(_, entry)| entry))
}

struct Finder<'a> {
    report: &'a Report,
    address: &'a str,
    found: Vec<(Status, String)>,
}

impl Finder<'_> {
    /// `name` is the nearest key above `diff`.
    fn visit(&mut self, diff: &Diff, name: &str, in_preview: bool) {
        match &diff.node {
            _ if !diff.edit.alters() => {}
            Node::Encoded(Encoding::Json, document) if is_policy(diff.before, name) || is_policy(diff.after, name) => {
                let rules = rules(document);
                let (status, verdict) = match document.edit {
                    _ if rules.is_empty() => return,
                    Edit::Create => (Status::New, "is new"),
                    Edit::Delete => (Status::Changed, "is removed"),
                    _ => (Status::Changed, "changes"),
                };
                let preview = if in_preview { " (known after apply; previewed from the configuration)" } else { "" };
                self.add(status, name, &format!("{verdict}{preview}{}", nested(&rules)));
            }
            Node::Unknown(pending) => {
                // A provider's own value at most repeats an argument, which has its own entry.
                if pending.id.and_then(|id| self.report.origin(id)).is_some_and(|of| of.kind == Kind::Provider) {
                    return;
                }
                match pending.preview.as_ref().filter(|preview| !matches!(preview.node, Node::Scalar)) {
                    Some(preview) if !matches!(preview.after, Some(Redacted::Hole(_))) => {
                        self.visit(preview, name, true)
                    }
                    _ if is_policy(diff.before, name) => {
                        self.add(Status::Unknown, name, "may change: it is known after apply, and has no preview");
                    }
                    _ => {}
                }
            }
            Node::Swap(sides) => sides.iter().for_each(|side| self.visit(side, name, in_preview)),
            _ => diff.members().iter().for_each(|member| {
                let name = if let Key::Name(key) = member.key { key } else { name };
                self.visit(&member.diff, name, in_preview);
            }),
        }
    }

    fn add(&mut self, status: Status, name: &str, what: &str) {
        self.found.push((status, format!("{}: {} {what}", inline::code(self.address), inline::code(name))));
    }
}

fn is_policy(side: Side, name: &str) -> bool {
    let Some(document) = side.filter(|side| side.encoding() == Some(Encoding::Json)).and_then(Redacted::content) else {
        return false;
    };
    name.contains("policy") || RULE_KEYS.iter().any(|key| diff::entry(document, key).is_some())
}

fn nested(rules: &[String]) -> String {
    let more = rules.len().checked_sub(NAMED_RULES).filter(|more| *more > 0);
    let more = more.map(|more| format!("and {}", counted(more, "more statement")));
    rules.iter().take(NAMED_RULES).chain(&more).map(|rule| format!("\n  - {rule}")).collect()
}

/// A line for each statement that differs, or one for a document that has no list of them.
fn rules(document: &Diff) -> Vec<String> {
    let list = document.members().iter().find(|member| RULE_KEYS.contains(&member.name())).map(|member| &member.diff);
    match list {
        Some(list) if matches!(list.members().first().map(|member| member.key), Some(Key::Index(_))) => {
            list.members().iter().filter_map(|member| rule(&member.diff)).collect()
        }
        _ => Vec::from_iter(rule(list.unwrap_or(document))),
    }
}

/// The values that come or go, by the keys that lead to them.
type Values = BTreeMap<String, BTreeSet<String>>;

fn rule(diff: &Diff) -> Option<String> {
    let (mut gained, mut lost) = (Values::new(), Values::new());
    collect(diff, "", &mut gained, &mut lost);
    // A lone value that becomes a list is on both sides.
    for (field, gained) in &mut gained {
        if let Some(lost) = lost.get_mut(field) {
            gained.retain(|value| value == MASK || !lost.remove(value));
        }
    }
    // An action that a Deny gains is no new permission, so the effect is always said.
    let field = |key| Some(spell(diff::entry(diff.after.or(diff.before)?, key)?));
    let subject = match (field("Effect"), field("Sid").or_else(|| field("role")).filter(|name| !name.is_empty())) {
        (Some(effect), name) if matches!(&*effect, "Allow" | "Deny") => {
            format!("{effect} statement{}", name.map(|name| format!(" {}", inline::code(&name))).unwrap_or_default())
        }
        (_, Some(name)) => format!("entry {}", inline::code(&name)),
        (_, None) => "content".into(),
    };
    let is_whole = matches!(diff.edit, Edit::Create | Edit::Delete);
    for values in [&mut gained, &mut lost] {
        let is_said = |field: &str| field == "Sid" || field == "Effect" && is_whole;
        values.retain(|field, values| !values.is_empty() && !is_said(field));
    }
    match (diff.edit, describe(&gained), describe(&lost)) {
        (_, None, None) => None,
        (Edit::Create, Some(gained), _) => Some(format!("**New** {subject}: {gained}")),
        (Edit::Delete, _, Some(lost)) => Some(format!("**Removed** {subject}: {lost}")),
        (_, gained, lost) => {
            let parts = [gained.map(|text| format!("**gains** {text}")), lost.map(|text| format!("**loses** {text}"))];
            Some(format!("The {subject} {}", parts.into_iter().flatten().collect::<Vec<_>>().join("; ")))
        }
    }
}

fn collect(diff: &Diff, field: &str, gained: &mut Values, lost: &mut Values) {
    match &diff.node {
        _ if !diff.edit.alters() => {}
        Node::Swap(sides) => sides.iter().for_each(|side| collect(side, field, gained, lost)),
        Node::Encoded(_, inner) => collect(inner, field, gained, lost),
        Node::Collection(collection) => {
            for member in &collection.members {
                let dot = if field.is_empty() || member.name().is_empty() { "" } else { "." };
                collect(&member.diff, &format!("{field}{dot}{}", member.name()), gained, lost);
            }
        }
        node => {
            // One sensitive side hides the other too.
            let spell = |value| if matches!(node, Node::Sensitive(_)) { MASK.into() } else { spell(value) };
            gained.entry(field.into()).or_default().extend(diff.after.map(spell));
            lost.entry(field.into()).or_default().extend(diff.before.map(spell));
        }
    }
}

/// Each field with its values. Wildcards come first, so that they are not among those that are only counted.
fn describe(values: &Values) -> Option<String> {
    let fields = values.iter().map(|(field, values)| {
        let (wild, plain): (Vec<_>, Vec<_>) = values.iter().partition(|value| value.contains('*'));
        let values = wild.into_iter().chain(plain).map(|value| inline::code(value));
        let field = if PLAIN_FIELDS.contains(&field.as_str()) { field.clone() } else { inline::code(field) };
        format!("{field} {}", some_of(values))
    });
    (!values.is_empty()).then(|| some_of(fields))
}

fn some_of(mut items: impl Iterator<Item = String>) -> String {
    let named = items.by_ref().take(NAMED_VALUES).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

fn spell(value: &Redacted) -> String {
    let piece = |piece| match piece {
        Piece::Literal(text) => text.to_owned(),
        Piece::Masked(_) => MASK.to_owned(),
        Piece::Hole(hole) => hole.to_string(),
    };
    match value {
        Redacted::Null => "null".into(),
        Redacted::Bool(flag) => flag.to_string(),
        Redacted::Number(number) => number.to_string(),
        Redacted::Hole(hole) => hole.to_string(),
        Redacted::Sensitive(_) => MASK.into(),
        _ => diff::as_text(value).map_or_else(|| "...".into(), |text| diff::pieces(text).map(piece).collect()),
    }
}
