//! Turns values and text into their redacted forms.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foldhash::HashSet;

use super::{Encoded, Label, MASK, Part, Path, Redacted, Sensitive, Text, Token, collect};
use crate::address::{Step, Str};
use crate::plan::Plan;
use crate::value::{Encoding, Hole, Mark, UnknownId, Value};

/// How often to look for JSON or base64 inside a string that was itself found in one.
const MAX_ENCODINGS: usize = 4;

/// The secrets of all plans of a run.
pub struct Secrets {
    /// Finds their verbatim copies. None if there are none to find.
    copies: Option<AhoCorasick>,
    /// Every string in a secret, however short, and the keys of sensitive inputs.
    words: HashSet<Str>,
    hasher: RandomState,
}

impl Secrets {
    pub fn new<'a>(plans: impl Iterator<Item = (&'a Plan, &'a collect::Declared)>) -> Secrets {
        let (mut strings, mut words) = (Vec::new(), HashSet::default());
        for (plan, declared) in plans {
            strings.extend(collect::secret_strings(plan, declared));
            words.extend(collect::secret_words(declared));
        }
        let spellings: Vec<String> = strings.iter().flat_map(spellings).collect();
        // This kind builds in linear time and has room for more than the largest input that we read.
        let build = || AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(&spellings);
        let copies = (!spellings.is_empty()).then(|| build().expect("the input limit keeps the automaton small"));
        Secrets { copies, words, hasher: RandomState::new() }
    }

    /// Whether a key inside a sensitive value may itself be the secret.
    pub fn is_secret_word(&self, key: &str) -> bool {
        self.words.contains(key)
    }

    /// One side of a change.
    pub fn value(&self, value: &Value) -> Redacted {
        self.nested(value, MAX_ENCODINGS)
    }

    pub fn label(&self, text: &Str) -> Label {
        if self.copies.is_none() {
            return Label(text.clone());
        }
        let stretches = self.stretches(text);
        if stretches.is_empty() {
            return Label(text.clone());
        }
        let mut masked = text.to_string();
        stretches.into_iter().rev().for_each(|stretch| masked.replace_range(stretch, MASK));
        Label(masked.into())
    }

    /// The names in an address are identifiers from the source, so only its keys can be secret.
    pub fn address(&self, address: &Str) -> Label {
        if self.copies.is_some() && address.contains('"') { self.label(address) } else { Label(address.clone()) }
    }

    pub fn path(&self, path: &Arc<[Step]>) -> Path {
        if self.copies.is_none() {
            return Path(path.clone());
        }
        Path(path.iter().map(|step| step.as_key().map_or(step.clone(), |key| Step::Key(self.label(key).0))).collect())
    }

    pub(super) fn text(&self, text: &Str) -> Text {
        let stretches = self.stretches(text);
        if stretches.is_empty() {
            return Text::Plain(Label(text.clone()));
        }
        let literal = |range: Range<usize>| (!range.is_empty()).then(|| Part::Literal(Label(text[range].into())));
        let mut parts = Vec::new();
        let mut done = 0;
        for stretch in stretches {
            parts.extend(literal(done..stretch.start));
            done = stretch.end;
            parts.push(Part::Masked(self.token(&text[stretch].into())));
        }
        parts.extend(literal(done..text.len()));
        Text::Parts(parts.into())
    }

    /// Where secrets stand in `text`, in order. Overlapping ones make one stretch.
    fn stretches(&self, text: &str) -> Vec<Range<usize>> {
        let mut stretches: Vec<Range<usize>> = Vec::new();
        let copies = self.copies.iter().filter(|copies| text.len() >= copies.min_pattern_len());
        for found in copies.flat_map(|copies| copies.find_overlapping_iter(text)) {
            let mut start = found.start();
            while let Some(earlier) = stretches.pop_if(|earlier| earlier.end >= start) {
                start = start.min(earlier.start);
            }
            stretches.push(start..found.end());
        }
        stretches
    }

    fn nested(&self, value: &Value, encodings: usize) -> Redacted {
        match value {
            Value::Null(_) => Redacted::Null,
            Value::Bool(flag) => Redacted::Bool(*flag),
            Value::Number(number) if self.stretches(number.text()).is_empty() => {
                Redacted::Number(Label(number.text().clone()))
            }
            Value::String(text) => self.string(text, encodings),
            Value::Sequence(items) => Redacted::List(items.iter().map(|item| self.nested(item, encodings)).collect()),
            Value::Object(object) => Redacted::Object(self.entries(object, |child| self.nested(child, encodings))),
            Value::Hole(hole) if let Hole::Unknown { id, .. } = hole.core() => Redacted::Unknown(*id),
            Value::Number(_) | Value::Hole(_) | Value::Secret(_) => self.sensitive(value),
        }
    }

    pub(super) fn entries(
        &self,
        entries: &[(Str, Value)],
        mut redact: impl FnMut(&Value) -> Redacted,
    ) -> Arc<[(Label, Redacted)]> {
        let redacted: Arc<[_]> = entries.iter().map(|(key, child)| (self.label(key), redact(child))).collect();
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

    fn string(&self, raw: &Str, encodings: usize) -> Redacted {
        let text = self.text(raw);
        if matches!(&text, Text::Parts(parts) if parts.len() == 1) {
            return self.sensitive(&Value::String(raw.clone()));
        }
        let Some(encodings) = encodings.checked_sub(1) else { return Redacted::String(text) };
        if let Some(document) = raw.trim_start().starts_with(['{', '[']).then(|| Value::from_json(raw)).flatten() {
            let content = self.nested(&document, encodings);
            // A secret may span the document's structure, and then only the text can mask it.
            if matches!(text, Text::Plain(_)) || self.masks_survive_parsing(raw) {
                let spelling = Some(Token(self.hasher.hash_one(raw)));
                // Terraform shows JSON that starts with white space as text.
                let text = Some(text).filter(|_| !raw.starts_with(['{', '[']) && !content.has_mask());
                return Redacted::Encoded(Arc::new(Encoded { encoding: Encoding::Json, content, text, spelling }));
            }
        } else if let Some(decoded) = decode_base64_text(raw).filter(|_| matches!(text, Text::Plain(_))) {
            let content = self.string(&decoded.into(), encodings);
            let masked = || Text::Parts([Part::Masked(self.token(&Value::String(raw.clone())))].into());
            let text = Some(if content.has_mask() { masked() } else { text });
            return Redacted::Encoded(Arc::new(Encoded { encoding: Encoding::Base64, content, text, spelling: None }));
        }
        Redacted::String(text)
    }

    /// Whether each secret in a JSON document lies within one of its strings or numbers.
    fn masks_survive_parsing(&self, json: &str) -> bool {
        self.stretches(json).into_iter().all(|stretch| !json[stretch].replace("\\\"", "").contains(['"', '[']))
    }

    pub(super) fn sensitive(&self, value: &Value) -> Redacted {
        let mut unknowns = Vec::new();
        find_unknowns(value, &mut unknowns);
        let members = match value.unmarked() {
            Value::Sequence(items) => Some(items.iter().map(|item| self.token(item)).collect()),
            _ => None,
        };
        let marked = value.mark() == Some(Mark::Sensitive);
        Redacted::Sensitive(Arc::new(Sensitive {
            token: self.token(value),
            marked,
            members,
            unknowns,
            is_unknown: value.as_hole().is_some(),
        }))
    }

    pub(super) fn token(&self, value: &Value) -> Token {
        fn feed(value: &Value, hasher: &mut impl Hasher) {
            let value = value.unmarked();
            std::mem::discriminant(value).hash(hasher);
            match value {
                Value::Bool(flag) => flag.hash(hasher),
                Value::Number(number) => number.text().hash(hasher),
                Value::String(text) => text.hash(hasher),
                Value::Hole(hole) => std::ptr::hash(hole.core(), hasher),
                _ => (value.items().len(), value.entries().len()).hash(hasher),
            }
            value.entries().iter().for_each(|(key, _)| key.hash(hasher));
            value.children().for_each(|child| feed(child, hasher));
        }
        let mut hasher = self.hasher.build_hasher();
        feed(value, &mut hasher);
        Token(hasher.finish())
    }
}

fn find_unknowns(value: &Value, found: &mut Vec<UnknownId>) {
    match value.as_hole() {
        Some(Hole::Unknown { id, .. }) => found.push(*id),
        _ if value.has_hole() => value.unmarked().children().for_each(|child| find_unknowns(child, found)),
        _ => {}
    }
}

/// The forms in which a secret is commonly copied: as it is, inside a JSON string, and in base64.
fn spellings(secret: &Str) -> Vec<String> {
    let quoted = serde_json::Value::from(&**secret).to_string();
    let escaped = &quoted[1..quoted.len() - 1];
    let as_terraform_escapes = escaped.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
    let mut forms =
        vec![secret.to_string(), escaped.to_string(), as_terraform_escapes, BASE64_STANDARD.encode(&**secret)];
    forms.dedup();
    forms
}

fn decode_base64_text(text: &str) -> Option<String> {
    // Short words decode by chance.
    if text.len() < 16 || !text.len().is_multiple_of(4) {
        return None;
    }
    let decoded = String::from_utf8(BASE64_STANDARD.decode(text).ok()?).ok()?;
    decoded.chars().all(|c| !c.is_control() || c.is_ascii_whitespace()).then_some(decoded)
}
