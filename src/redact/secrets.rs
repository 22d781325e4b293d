//! Turns values and text into their redacted forms.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use regex::bytes::Regex;

use super::copies::{Copies, pattern_matches};
use super::keys::SecretKeys;
use super::limits::MAX_ENCODINGS;
use super::outline::{OutlineLeaf, leaves};
use super::token::Tokens;
use super::{Encoded, Label, MASK, Path, Redacted, Sensitive, Text, TextPart, Token, collect, documents, yaml};
use crate::base::address::{Step, Str};
use crate::base::names;
use crate::base::paths::PathSet;
use crate::base::stack;
use crate::base::text::all_bytes;
use crate::base::value::{Encoding, Hole, Mark, UnknownId, Value};
use crate::input::plan::{Plan, ResourceChange, mark_forgotten, withheld};

/// The secrets of all plans of a run.
pub struct Secrets {
    /// None if there are none to find.
    copies: Option<Copies>,
    keys: SecretKeys,
    tokens: Tokens,
}

impl Secrets {
    /// `patterns` match what the user calls secret.
    pub fn new<'a>(plans: impl Iterator<Item = (&'a Plan, &'a collect::Declared)>, patterns: &[Regex]) -> Secrets {
        let plans: Vec<_> = plans.collect();
        let strings: Vec<Str> =
            plans.iter().flat_map(|(plan, declared)| collect::secret_strings(plan, declared, patterns)).collect();
        let copies = Copies::new(strings.iter().map(|text| &**text), patterns);
        Secrets { keys: SecretKeys::new(&plans, copies.as_ref()), copies, tokens: Tokens::default() }
    }

    /// Those of `--mask`.
    pub(super) fn patterns(&self) -> &[Regex] {
        self.copies.as_ref().map_or(&[], Copies::patterns)
    }

    /// Whether there is any secret whose copies are masked.
    pub fn has_copies(&self) -> bool {
        self.copies.is_some()
    }

    /// Whether a copy of a secret stands in it, in any encoding.
    pub fn has_copy_in(&self, text: &Str) -> bool {
        self.copies.is_some() && self.label(text).0 != *text
    }

    pub(super) fn may_show_key(&self, key: &str) -> bool {
        self.keys.may_show(key)
    }

    /// One side of a change.
    pub fn value(&self, value: &Value) -> Redacted {
        self.nested(value, MAX_ENCODINGS)
    }

    /// Both sides of a change. The attributes that stay are redacted once, and take memory once.
    pub fn sides(&self, before: &Value, after: &Value) -> (Redacted, Redacted) {
        let old = self.value(before);
        let (Value::Object(attributes), false) = (after, before.is_null()) else { return (old, self.value(after)) };
        let redact = |name: &Str, value: &Value| {
            let stays = before.get(name).is_some_and(|old| !old.has_secret() && !value.has_secret() && old.same(value));
            let kept = if stays && !name.contains(MASK) { names::find(old.entries(), name) } else { None };
            kept.cloned().unwrap_or_else(|| self.value(value))
        };
        let new = Redacted::Object(self.entries(attributes, redact));
        (old, new)
    }

    /// The same as [`Secrets::value`], with each string left as text unless a secret in it has to be masked.
    pub fn undecoded(&self, value: &Value) -> Redacted {
        let decoded = self.value(value);
        if decoded.has_mask() { decoded } else { self.nested(value, 0) }
    }

    pub fn label(&self, text: &Str) -> Label {
        match &self.copies {
            Some(copies) if !copies.is_clean_name(text) => masked(text, copies.stretches(text)),
            _ => Label(text.clone()),
        }
    }

    /// The names in an address are identifiers from the source, so only its keys can be copies of a secret.
    pub fn address(&self, address: &Str) -> Label {
        if self.copies.is_none() {
            return Label(address.clone());
        }
        let has_secret = |(is_key, part): (bool, &str)| is_key && !self.stretches(part).is_empty();
        if !address.contains('"') || !quoted_parts(address).any(has_secret) {
            return masked(address, pattern_matches(address, self.patterns()));
        }
        let part = |(is_key, part): (bool, &str)| if is_key { self.label(&part.into()).0 } else { part.into() };
        let parts: Vec<Str> = quoted_parts(address).map(part).collect();
        self.name(&parts.join("\""))
    }

    pub fn path(&self, path: &Arc<[Step]>) -> Path {
        if self.copies.is_none() || path.iter().filter_map(Step::as_key).all(|key| self.label(key).0 == *key) {
            return Path(path.clone());
        }
        Path(path.iter().map(|step| step.as_key().map_or(step.clone(), |key| Step::Key(self.label(key).0))).collect())
    }

    pub(super) fn text(&self, text: &Str) -> Text {
        self.text_without(text, self.stretches(text))
    }

    /// The same, and without the passwords that a script, YAML or a URL spells out. None if there are none.
    pub(super) fn text_without_settings(&self, text: &Str) -> Option<Text> {
        let may_have_one = !all_bytes(text.as_str(), |byte| (byte != b'\n') & (byte != b'@'))
            && (text.contains('\n') || text.contains("://"));
        let mut stretches =
            Some(text).filter(|_| may_have_one).map(|text| withheld::settings_in(text)).filter(|it| !it.is_empty())?;
        stretches.extend(self.stretches(text));
        stretches.sort_by_key(|stretch| stretch.start);
        stretches.dedup_by(|later, first| {
            let overlaps = later.start <= first.end;
            if overlaps {
                first.end = first.end.max(later.end);
            }
            overlaps
        });
        Some(self.text_without(text, stretches))
    }

    fn text_without(&self, text: &Str, stretches: Vec<Range<usize>>) -> Text {
        if stretches.is_empty() {
            return Text::Plain(Label(text.clone()));
        }
        let literal = |range: Range<usize>| (!range.is_empty()).then(|| TextPart::Literal(Label(text[range].into())));
        let mut parts = Vec::new();
        let mut done = 0;
        for stretch in stretches {
            parts.extend(literal(done..stretch.start));
            done = stretch.end;
            parts.push(TextPart::Masked(self.token(&text[stretch].into())));
        }
        parts.extend(literal(done..text.len()));
        Text::Parts(parts.into())
    }

    pub(super) fn stretches(&self, text: &str) -> Vec<Range<usize>> {
        self.copies.as_ref().map_or_else(Vec::new, |copies| copies.stretches(text))
    }

    fn nested(&self, value: &Value, encodings: usize) -> Redacted {
        match value {
            Value::Null(_) => Redacted::Null,
            Value::Bool(flag) => Redacted::Bool(*flag),
            Value::Number(number) if self.stretches(number.text()).is_empty() => {
                Redacted::Number(Label(number.text().clone()))
            }
            Value::String(text) => self.string(text, encodings),
            Value::Sequence(_) | Value::Object(_) => self.collection(value, encodings),
            Value::Hole(hole) if let Hole::Unknown { id, .. } = hole.core() => Redacted::Unknown(*id),
            Value::Number(_) | Value::Hole(_) | Value::Secret(_) => self.sensitive(value),
        }
    }

    fn collection(&self, value: &Value, encodings: usize) -> Redacted {
        stack::grow_if_low!(self.collection(value, encodings));
        match value {
            Value::Object(object) => Redacted::Object(self.entries(object, |_, child| self.nested(child, encodings))),
            _ => Redacted::List(value.items().iter().map(|item| self.nested(item, encodings)).collect()),
        }
    }

    pub(super) fn entries(
        &self,
        entries: &[(Str, Value)],
        mut redact: impl FnMut(&Str, &Value) -> Redacted,
    ) -> Arc<[(Label, Redacted)]> {
        let redacted: Arc<[_]> = entries.iter().map(|(key, child)| (self.label(key), redact(key, child))).collect();
        if self.copies.is_none() || redacted.is_sorted_by(|a, b| a.0 < b.0) {
            return redacted;
        }
        // Masked keys may have moved, or become equal. Numbering keeps them apart.
        let mut sorted = redacted.to_vec();
        sorted.sort_by(|a, b| a.0.cmp(&b.0));
        for run in sorted.chunk_by_mut(|a, b| a.0 == b.0) {
            for (index, (key, _)) in run.iter_mut().enumerate().skip(1) {
                *key = Label(format!("{key} {}", index + 1).into());
            }
        }
        sorted.sort_by(|a, b| a.0.cmp(&b.0));
        sorted.into()
    }

    /// A string, or the JSON, base64 or YAML in it if `encodings` allows another look inside.
    fn string(&self, raw: &Str, encodings: usize) -> Redacted {
        let text = self.text(raw);
        let is_all_secret = matches!(&text, Text::Parts(parts) if parts.len() == 1);
        let inside = encodings.checked_sub(1);
        let json = inside.filter(|_| !is_all_secret).and_then(|left| self.json(raw, &text, left));
        // The keys of JSON tell its secrets.
        let text =
            if json.is_none() && !is_all_secret { self.text_without_settings(raw).unwrap_or(text) } else { text };
        let encoded = json.or_else(|| self.base64(raw, &text, inside?).or_else(|| self.yaml(raw, &text, inside?)));
        match encoded {
            Some(encoded) => Redacted::Encoded(encoded.into()),
            None if is_all_secret => self.sensitive(&Value::String(raw.clone())),
            None => Redacted::String(text),
        }
    }

    fn json(&self, raw: &Str, text: &Text, encodings: usize) -> Option<Encoded> {
        let document = documents::json(raw)?;
        // A secret may span the document's structure, and then only the text can mask it.
        let is_plain = matches!(text, Text::Plain(_));
        if !is_plain && !self.masks_survive_parsing(raw) {
            return None;
        }
        let content = self.nested(&mark_forgotten(&document), encodings);
        // Terraform shows JSON that starts with white space as text.
        let text = (!raw.starts_with(['{', '[']) && is_plain && !content.has_mask()).then(|| text.clone());
        let spelling = Some(self.token(&Value::String(raw.clone())));
        (is_plain || content.has_mask()).then_some(Encoded { encoding: Encoding::Json, content, text, spelling })
    }

    fn base64(&self, raw: &Str, text: &Text, encodings: usize) -> Option<Encoded> {
        let (encoding, content) = documents::decoded(raw)?;
        if self.copies.as_ref().is_some_and(|copies| copies.has_verbatim(raw)) {
            return None;
        }
        let content = self.string(&content.into(), encodings);
        let text = match (content.has_mask(), text) {
            (true, _) => Text::Parts([TextPart::Masked(self.token(&Value::String(raw.clone())))].into()),
            (false, Text::Plain(_)) => text.clone(),
            (false, Text::Parts(_)) => return None,
        };
        Some(Encoded { encoding, content, text: Some(text), spelling: None })
    }

    /// A secret may span the structure, so only text without one is read as YAML.
    fn yaml(&self, raw: &Str, text: &Text, encodings: usize) -> Option<Encoded> {
        let Text::Plain(_) = text else { return None };
        let content = yaml::content(raw, &|string| self.string(string, encodings)).filter(|it| !it.has_mask())?;
        Some(Encoded { encoding: Encoding::Yaml, content, text: Some(text.clone()), spelling: None })
    }

    /// Whether each secret in a JSON document lies within one of its strings or numbers.
    fn masks_survive_parsing(&self, json: &str) -> bool {
        self.stretches(json)
            .into_iter()
            .all(|stretch| !json[stretch].replace("\\\\", "").replace("\\\"", "").contains(['"', '[']))
    }

    pub(super) fn sensitive(&self, value: &Value) -> Redacted {
        let mut unknowns = Vec::new();
        find_unknowns(value, &mut unknowns);
        let members = match value.unmarked() {
            Value::Sequence(items) => Some(items.iter().map(|item| self.token(item)).collect()),
            _ => None,
        };
        let (token, outline) = (self.token(value), self.outline(value));
        let (marked, is_unknown) = (value.mark() == Some(Mark::Sensitive), value.as_hole().is_some());
        Redacted::Sensitive(Arc::new(Sensitive { token, marked, members, unknowns, outline, is_unknown }))
    }

    /// Empty for a value that has no keys.
    pub(super) fn outline(&self, value: &Value) -> Vec<(Label, Token)> {
        let leaves = leaves(value);
        if leaves.iter().all(|leaf| leaf.keys.is_empty()) {
            return Vec::new();
        }
        let mut by_path: BTreeMap<Label, Vec<Value>> = BTreeMap::new();
        for OutlineLeaf { keys, lists, value } in leaves {
            let shown: Vec<&str> = keys.iter().map(|key| if self.keys.may_show(key) { key } else { MASK }).collect();
            let path = self.label(&shown.join(".").into());
            // Masked keys share a path, so the token must tell them apart.
            let keys = Value::tuple(keys.into_iter().map(Value::String));
            by_path.entry(path).or_default().extend([keys, lists.into(), value]);
        }
        by_path.into_iter().map(|(path, leaves)| (path, self.token(&Value::tuple(leaves)))).collect()
    }

    /// A path that may lead into a sensitive part of one of these values.
    pub fn path_in(&self, values: &[&Value], path: &[Step]) -> Path {
        let is_marked_at =
            |depth: &usize| values.iter().any(|it| it.at(&path[..*depth]).and_then(Value::mark).is_some());
        let hidden_from = (0..path.len()).find(is_marked_at).unwrap_or(path.len());
        let steps = path.iter().enumerate().map(|(depth, step)| match step {
            Step::Key(key) if depth >= hidden_from && !self.keys.may_show(key) => Step::key(MASK),
            _ => step.clone(),
        });
        self.path(&steps.collect())
    }

    pub fn replace_paths(&self, change: &ResourceChange) -> PathSet<Path> {
        change.replace_paths.iter().map(|path| self.path_in(&[&change.before, &change.after], path)).collect()
    }

    pub fn token(&self, value: &Value) -> Token {
        self.tokens.of(value)
    }
}

/// An address cut at its quotes: each part, and whether it stands within them.
pub(super) fn quoted_parts(address: &str) -> impl Iterator<Item = (bool, &str)> {
    let mut is_escaped = false;
    let is_quote = move |c| {
        let follows_backslash = is_escaped;
        is_escaped = c == '\\' && !follows_backslash;
        c == '"' && !follows_backslash
    };
    address.split(is_quote).enumerate().map(|(at, part)| (at % 2 == 1, part))
}

fn find_unknowns(value: &Value, found: &mut Vec<UnknownId>) {
    match value.as_hole() {
        Some(Hole::Unknown { id, .. }) => found.push(*id),
        _ if value.has_hole() => value.unmarked().children().for_each(|child| find_unknowns(child, found)),
        _ => {}
    }
}

pub(super) fn masked(text: &Str, stretches: Vec<Range<usize>>) -> Label {
    if stretches.is_empty() {
        return Label(text.clone());
    }
    let (mut masked, mut done) = (String::new(), 0);
    for stretch in stretches {
        masked.extend([&text[done..stretch.start], MASK]);
        done = stretch.end;
    }
    Label((masked + &text[done..]).into())
}
