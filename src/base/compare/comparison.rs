//! Compares a new value, which may hold holes, with an old one.

use std::cell::Cell;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foldhash::HashSet;

use super::limits::{SPARE_BYTES, SPARE_STEPS};
use super::text::{self, is_json, scalar_text};
use super::verdict::Verdict::{self, Different, Open, Same};
use crate::base::address::{Step, Str};
use crate::base::providers::conventions::{holds_policy, is_digest, is_document, may_be_stored_as};
use crate::base::providers::{Knowledge, PolicyPart, Respell};
use crate::base::value::{Encoding, Hole, ObjectKind, SequenceKind, UnknownId, Value, json_template};

/// What becomes of the new value before it stands where the old one did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Nothing, as in an output or an attribute of any type.
    Exact,
    /// It is an argument, which the provider converts, completes and may respell.
    Written,
    /// The provider has planned it so.
    Planned,
    /// It is JSON text, of which only the content counts.
    Document,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    /// Whatever a provider might do leaves the answer open.
    Proof,
    /// Providers are taken to behave as most do.
    Likelihood,
}

#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub storage: Storage,
    pub standard: Standard,
    /// The resource's type, and where in the resource the values stand.
    pub knowledge: &'a Knowledge,
    pub path: &'a [Step],
    /// The old values of the whole resource, on which a respelling may depend.
    pub resource: &'a Value,
    /// What is known of an unknown value without knowing it. `Different` says that it equals no old value.
    pub unknown: &'a dyn Fn(UnknownId) -> Verdict,
}

/// The rules for the part of the value that is being compared.
#[derive(Clone, Copy)]
enum ComparedAs {
    Exact,
    Typed {
        is_ordered: Option<bool>,
        respell: Option<Respell>,
    },
    /// Within JSON text. A provider that we do not know may add to it and reorder it.
    Json {
        is_final: bool,
    },
    Policy(PolicyPart),
}

const JSON: ComparedAs = ComparedAs::Json { is_final: true };

struct ComparisonWalk<'a> {
    rules: Comparison<'a>,
    steps_left: Cell<usize>,
}

/// Compares two parsed JSON documents by their content.
pub fn documents(new: &Value, old: &Value) -> Verdict {
    Comparison::new(Storage::Document, &Knowledge::default(), &[]).walk(new, old).value(new, old, JSON)
}

impl<'a> Comparison<'a> {
    /// By proof, with nothing known of any unknown value.
    pub fn new(storage: Storage, knowledge: &'a Knowledge, path: &'a [Step]) -> Self {
        Comparison { storage, standard: Standard::Proof, knowledge, path, resource: &Value::NULL, unknown: &|_| Open }
    }

    pub fn compare(self, new: &Value, old: &Value) -> Verdict {
        let walk = self.walk(new, old);
        let place = match self.storage {
            _ if self.knowledge.takes_any_type(self.attribute()) => ComparedAs::Exact,
            Storage::Exact => ComparedAs::Exact,
            _ => walk.typed(self.path.iter().rev().find_map(Step::as_key).map_or("", |name| name)),
        };
        walk.value(new, old, place)
    }

    fn walk(self, new: &Value, old: &Value) -> ComparisonWalk<'a> {
        let steps = SPARE_STEPS + 4 * (new.extent().size as usize + old.extent().size as usize);
        ComparisonWalk { rules: self, steps_left: Cell::new(steps) }
    }

    fn attribute(&self) -> &str {
        self.path.first().and_then(Step::as_key).map_or("", |name| name)
    }
}

impl ComparisonWalk<'_> {
    fn typed(&self, name: &str) -> ComparedAs {
        let knowledge = self.rules.knowledge;
        ComparedAs::Typed {
            is_ordered: knowledge.is_ordered(name),
            respell: knowledge.respelling(self.rules.resource, name),
        }
    }

    /// For what providers usually do, but not always.
    fn usually(&self, verdict: Verdict) -> Verdict {
        if self.rules.standard == Standard::Likelihood { verdict } else { Open }
    }

    /// Whether a provider is yet to see the new value.
    fn may_rewrite(&self, place: ComparedAs) -> bool {
        matches!(place, ComparedAs::Typed { .. }) && self.rules.storage == Storage::Written
    }

    fn value(&self, new: &Value, old: &Value, place: ComparedAs) -> Verdict {
        crate::base::stack::grow_if_low!(self.value(new, old, place));
        let Some(steps_left) = self.steps_left.get().checked_sub(1) else { return Open };
        self.steps_left.set(steps_left);
        let (new, old) = (new.unmarked(), old.unmarked());
        let is_typed = matches!(place, ComparedAs::Typed { .. });
        match (new, old) {
            (_, Value::Hole(_)) => Open,
            (Value::Hole(hole), _) => self.hole(hole.core(), old, place),
            (Value::Null(_), Value::Null(_)) => Same,
            _ if (is_typed || matches!(place, ComparedAs::Policy(_))) && new.is_empty() && old.is_empty() => Same,
            // Providers on the legacy SDK store `false` or 0 for what is not set.
            (Value::Null(_), _) if is_typed && is_zero(old) => self.usually(Same),
            (_, Value::Null(_)) if is_typed && is_zero(new) => Open,
            (Value::Null(_), _) if self.may_rewrite(place) => Open,
            (Value::Null(_), _) if matches!(place, ComparedAs::Json { is_final: false }) => self.completed(old),
            (Value::Sequence(_), Value::Sequence(_)) => self.sequence(new, old, place),
            (Value::Object(_), Value::Object(_)) => self.object(new, old, place),
            (Value::Sequence(_), _) | (_, Value::Sequence(_)) => match place {
                // A policy may write a set of one as its member, and a plan writes a single block so.
                ComparedAs::Typed { .. } => self.sequence(new, old, place),
                ComparedAs::Policy(part) if part.is_set() => self.sequence(new, old, place),
                ComparedAs::Json { is_final: false } => self.sequence(new, old, place).unless_same(),
                _ => Different,
            },
            _ => self.scalar(new, old, place),
        }
    }

    /// For an entry of the old JSON that the new one lacks, and that the provider may add again.
    fn completed(&self, old: &Value) -> Verdict {
        if old.is_empty() || is_zero(old) { Open } else { self.usually(Different) }
    }

    fn scalar(&self, new: &Value, old: &Value, place: ComparedAs) -> Verdict {
        let Some((new_text, old_text)) = scalar_text(new).zip(scalar_text(old)) else { return Different };
        match (new, place) {
            (Value::Number(number), _) if !number.is_exact() => Open,
            _ if new.same(old) => Same,
            (_, ComparedAs::Typed { .. } | ComparedAs::Policy(PolicyPart::Values)) if new_text == old_text => Same,
            // Whether 80 has become "80" depends on types that plan JSON does not show.
            _ if new_text == old_text => Open,
            _ if is_json(&new_text)
                && is_json(&old_text)
                && let Some(document) = Value::from_recurring_json(&new_text) =>
            {
                self.document(&document, &old_text, place)
            }
            _ if !self.may_rewrite(place) => Different,
            _ if may_be_stored_as(&new_text, &old_text) => Open,
            _ if is_document(&new_text) && is_document(&old_text) => self.usually(Different),
            _ => Different,
        }
    }

    /// JSON text that is spelled differently, or whose spelling is not known.
    fn document(&self, new: &Value, old: &str, place: ComparedAs) -> Verdict {
        let Some(old) = Value::from_recurring_json(old) else {
            return if self.may_rewrite(place) && (is_digest(old) || is_document(old)) { Open } else { Different };
        };
        match place {
            ComparedAs::Typed { respell: Some(respell), .. } => self.value(&respell(new), &respell(&old), JSON),
            ComparedAs::Typed { .. } if self.rules.storage == Storage::Document => self.value(new, &old, JSON),
            ComparedAs::Typed { .. } if holds_policy(self.rules.attribute()) => self.value(new, &old, JSON),
            _ => self.value(new, &old, ComparedAs::Json { is_final: !self.may_rewrite(place) }).unless_same(),
        }
    }

    fn hole(&self, hole: &Hole, old: &Value, place: ComparedAs) -> Verdict {
        match (hole, old.as_str()) {
            (Hole::Unknown { id, .. }, _) => (self.rules.unknown)(*id),
            (Hole::Converted(inner, _), _) if self.is_new(inner) => Different,
            (Hole::Template(parts), _) => self.template(parts, old, place),
            (Hole::Encoded(Encoding::Json, document), Some(old)) => self.document(document, old, place),
            (Hole::Encoded(Encoding::Base64, content), Some(old)) => {
                let old = BASE64_STANDARD.decode(&**old).ok().and_then(|bytes| String::from_utf8(bytes).ok());
                old.map_or(Open, |old| self.value(content, &old.into(), ComparedAs::Exact).unless_same())
            }
            // Another release of Terraform may compress the same text otherwise.
            (Hole::Encoded(Encoding::Gzip, content), Some(old)) => {
                match text::gunzipped(old).map_or(Open, |old| self.value(content, &old.into(), ComparedAs::Exact)) {
                    Same => self.usually(Same),
                    verdict => verdict,
                }
            }
            (Hole::Block(arguments), _) => self.value(arguments, old, place).unless_same(),
            (Hole::Unordered(members), _) if matches!(old, Value::Sequence(_)) => {
                // What makes such a list, as `compact` and `flatten` do, may drop any member.
                let kept = |member: &&Value| !member.has_hole() && !member.is_empty() || self.is_new(member);
                let is_absent =
                    |member: &Value| old.items().iter().all(|old| self.member(member, old, place) == Different);
                if members.iter().filter(kept).any(is_absent) { Different } else { Open }
            }
            _ => Open,
        }
    }

    fn is_new(&self, value: &Value) -> bool {
        crate::base::stack::grow_if_low!(self.is_new(value));
        match value.as_hole() {
            Some(Hole::Unknown { id, .. }) => (self.rules.unknown)(*id) == Different,
            Some(Hole::Converted(inner, _)) => self.is_new(inner),
            _ => false,
        }
    }

    fn template(&self, parts: &[Value], old: &Value, place: ComparedAs) -> Verdict {
        let Some(old_text) = scalar_text(old) else { return Open };
        // Text that is much longer than the old one cannot give it, whatever follows. JSON may be spelled in other ways.
        let max_bytes = if is_json(&old_text) { usize::MAX } else { SPARE_BYTES + 4 * old_text.len() };
        let Some(pieces) = text::pieces(parts, max_bytes) else { return Open };
        let literals = text::literals(&pieces);
        if pieces.iter().any(|piece| self.is_new(piece)) {
            return Different;
        }
        if text::can_give(&literals, &old_text) {
            return Open;
        }
        if is_json(&literals[0]) && is_json(&old_text) {
            let document = json_template::parse(&Hole::Template(pieces.into()).into());
            return document.map_or(Open, |document| self.value(&document, old, place));
        }
        match &*old_text {
            _ if !self.may_rewrite(place) => Different,
            old if is_digest(old) || text::can_be_stored_as(&literals, old) => Open,
            old if is_document(old) => self.usually(Different),
            _ => Different,
        }
    }

    fn object(&self, new: &Value, old: &Value, place: ComparedAs) -> Verdict {
        let entry = |(key, child): &(Str, Value)| match old.get(key) {
            None if matches!(place, ComparedAs::Exact) => self.added_or_removed_key(child),
            None if child.is_empty() && self.is_map(old, place) => Open,
            old => self.value(child, old.unwrap_or(&Value::NULL), self.field(key, child, place)),
        };
        let lost = old.entries().iter().filter(|(key, _)| new.get(key).is_none()).map(|(key, child)| match place {
            ComparedAs::Exact => self.added_or_removed_key(child),
            _ if child.is_empty() && self.is_map(old, place) => Open,
            // Providers add defaults to a block, but seldom entries to a map.
            _ if self.may_rewrite(place) && (self.is_map(old, place) || has_kind(new, ObjectKind::Map)) => {
                self.usually(Different)
            }
            _ => self.value(&Value::NULL, child, self.field(key, child, place)),
        });
        Verdict::all(new.entries().iter().map(entry).chain(lost))
    }

    /// For a key that comes or goes. Most of what reads a value takes a null entry for none.
    fn added_or_removed_key(&self, entry: &Value) -> Verdict {
        if entry.is_null() { self.usually(Different) } else { Different }
    }

    /// Whether the keys of an object may be free, so that an empty entry still counts.
    fn is_map(&self, object: &Value, place: ComparedAs) -> bool {
        match place {
            ComparedAs::Typed { .. } => object.children().all(|child| child.unmarked().as_str().is_some()),
            ComparedAs::Policy(part) => !matches!(part, PolicyPart::Statements | PolicyPart::Statement),
            _ => true,
        }
    }

    fn field(&self, key: &str, value: &Value, place: ComparedAs) -> ComparedAs {
        let has_key = |key: &str| members(value.unmarked()).iter().any(|one| one.unmarked().get(key).is_some());
        match place {
            ComparedAs::Exact => place,
            ComparedAs::Typed { .. } => self.typed(key),
            ComparedAs::Policy(part) => part.field(key).map_or(JSON, ComparedAs::Policy),
            ComparedAs::Json { .. } if PolicyPart::starts_at(key, has_key) => {
                ComparedAs::Policy(PolicyPart::Statements)
            }
            ComparedAs::Json { .. } => place,
        }
    }

    fn member(&self, new: &Value, old: &Value, place: ComparedAs) -> Verdict {
        let is_scalar = scalar_text(old).is_some();
        let inner = match place {
            ComparedAs::Typed { respell, .. } => ComparedAs::Typed { is_ordered: None, respell },
            ComparedAs::Policy(PolicyPart::Values) if is_scalar => place,
            ComparedAs::Policy(part) => part.member().map_or(JSON, ComparedAs::Policy),
            _ => place,
        };
        self.value(new, old, inner)
    }

    fn sequence(&self, new: &Value, old: &Value, place: ComparedAs) -> Verdict {
        let kind = if let Value::Sequence(items) = new { items.kind() } else { SequenceKind::Tuple };
        let is_ordered = match place {
            ComparedAs::Typed { is_ordered: Some(is_ordered), .. } => Some(is_ordered),
            ComparedAs::Policy(part) => Some(!part.is_set()),
            _ if kind == SequenceKind::Set && !self.may_rewrite(place) => Some(false),
            // A plan writes a set with unknown members in another order than the apply will.
            _ if kind == SequenceKind::Untyped && new.has_hole() && !matches!(place, ComparedAs::Json { .. }) => None,
            ComparedAs::Json { is_final: false } => None,
            _ if self.may_rewrite(place) => None,
            _ => Some(true),
        };
        let (news, olds) = (members(new), members(old));
        let in_order = match news.len() == olds.len() {
            true => Verdict::all(news.iter().zip(olds).map(|(new, old)| self.member(new, old, place))),
            false => Different,
        };
        match is_ordered {
            _ if in_order == Same => Same,
            Some(true) => in_order,
            Some(false) if news.len() == olds.len() || matches!(place, ComparedAs::Policy(_)) => {
                self.set(news, olds, place)
            }
            _ => self.set(news, olds, place).unless_same(),
        }
    }

    /// In any order, and with duplicates counted once.
    fn set(&self, news: &[Value], olds: &[Value], place: ComparedAs) -> Verdict {
        let texts = |members: &[Value]| -> HashSet<_> {
            members.iter().filter_map(|member| member.unmarked().as_str().cloned()).collect()
        };
        let (new_texts, old_texts) = (texts(news), texts(olds));
        let is_among =
            |member: &Value, texts: &HashSet<_>| member.unmarked().as_str().is_some_and(|own| texts.contains(own));
        let mut is_kept: Vec<bool> = olds.iter().map(|old| is_among(old, &new_texts)).collect();
        let mut may_be_kept = is_kept.clone();
        let mut open_members = 0;
        for new in news.iter().filter(|new| !is_among(new, &old_texts)) {
            if self.steps_left.get() == 0 {
                return Open;
            }
            let verdicts: Vec<Verdict> = olds.iter().map(|old| self.member(new, old, place)).collect();
            let has_twin = verdicts.contains(&Same);
            // A provider drops a member that is null or empty.
            let may_vanish = !matches!(place, ComparedAs::Exact) && (new.is_empty() || self.may_be_empty(new));
            if !has_twin && !verdicts.contains(&Open) && !may_vanish {
                return Different;
            }
            open_members += usize::from(!has_twin);
            for (at, verdict) in verdicts.into_iter().enumerate() {
                is_kept[at] |= verdict == Same;
                may_be_kept[at] |= verdict != Different;
            }
        }
        // Each open member can become one of the old ones at most.
        let missing: Vec<&Value> =
            olds.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept).map(|(old, _)| old).collect();
        let has_duplicates =
            || missing.iter().enumerate().any(|(at, one)| missing[..at].iter().any(|other| one.same(other)));
        match missing.len() {
            _ if may_be_kept.contains(&false) => Different,
            0 if open_members == 0 => Same,
            count if count > open_members && count * count < self.steps_left.get() && !has_duplicates() => Different,
            _ => Open,
        }
    }

    fn may_be_empty(&self, member: &Value) -> bool {
        member.as_hole().is_some_and(|hole| !matches!(hole, Hole::Template(_) | Hole::Encoded(..)))
            && !self.is_new(member)
    }
}

fn is_zero(value: &Value) -> bool {
    match value.unmarked() {
        Value::Number(number) => number.is_zero(),
        other => matches!(other, Value::Bool(false)),
    }
}

fn has_kind(value: &Value, kind: ObjectKind) -> bool {
    matches!(value, Value::Object(object) if object.kind() == kind)
}

/// Anything but a sequence or null counts as its own only member.
fn members(value: &Value) -> &[Value] {
    if matches!(value, Value::Sequence(_) | Value::Null(_)) { value.items() } else { std::slice::from_ref(value) }
}
