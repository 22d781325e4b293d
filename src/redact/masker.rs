//! Masks values and keeps their form, for a plan that other programs will read.
//!
//! A secret list stays a list of as many masks, and JSON with a secret in it stays JSON. Whatever is masked keeps its mark,
//! so that the plan's sensitivity masks can be written anew.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foldhash::{HashMap, HashSet};

use super::secrets::{masked, quoted_parts};
use super::{Declared, MASK, Redacted, Secrets, documents};
use crate::base::address::{Quoted, Step, Str};
use crate::base::providers::secret_hints::{holds_a_credential, is_harmless, suggests_a_secret};
use crate::base::value::{Encoding, Hole, Mark, Value};
use crate::input::plan::{Plan, json_text, mark_forgotten, withheld};

/// A shorter text equals a secret by chance.
const MIN_EQUAL_LENGTH: usize = 3;

/// The secrets of the run, with what only a whole plan needs.
pub struct PlanSecrets<'a> {
    pub secrets: &'a Secrets,
    /// Every marked text, however short. The constant that it comes from has no mark.
    marked: HashSet<Str>,
    /// Instance keys that read the same once they are masked get a number each. By their text within quotes.
    numbered_keys: HashMap<String, Str>,
}

/// Each thread has its own, since it remembers the texts that need no mask.
pub struct Masker<'a> {
    pub of: &'a PlanSecrets<'a>,
    without_copies: HashSet<Str>,
    without_credentials: HashSet<Str>,
    /// Whether a key may call its value a secret.
    telling_keys: HashMap<Str, bool>,
    /// Whether a key within a secret may be shown.
    shown_keys: HashMap<Str, bool>,
}

impl<'a> PlanSecrets<'a> {
    /// `written` is what the configuration writes for the sensitive unknown values.
    pub fn new<'v>(
        secrets: &'a Secrets,
        plan: &'v Plan,
        declared: &'v Declared,
        written: impl Iterator<Item = &'v Value>,
    ) -> Self {
        let mut found = MarkedTexts::default();
        let sides = plan.all_changes().flat_map(|change| [&change.before, &change.after]);
        let outputs = plan.outputs.iter().flat_map(|output| [&output.before, &output.after]);
        let others = plan.state.iter().map(|one| &one.values).chain(plan.invocations.iter().map(|one| &one.config));
        sides.chain(outputs).chain(others).for_each(|value| found.add_marked(value));
        let whole = declared.inputs.iter().chain(&declared.constants).chain(&declared.marked).chain(&declared.lines);
        whole.chain(written).for_each(|value| found.add(value));
        let MarkedTexts { texts: mut marked, keys, .. } = found;
        marked.extend(keys.into_iter().filter(|key| !secrets.may_show_key(key)));

        let (mut numbered_keys, mut counts) = (HashMap::default(), HashMap::<Str, usize>::default());
        let instances =
            plan.all_changes().map(|change| &change.instance).chain(plan.state.iter().map(|one| &one.instance));
        let keys = instances.flat_map(|one| one.module.iter().map(|step| &step.key).chain([&one.key]));
        for key in keys.flatten().filter_map(Step::as_key) {
            let label = secrets.label(key).0;
            if label != *key {
                numbered_keys.entry(within_quotes(key)).or_insert_with(|| numbered(label, &mut counts));
            }
        }
        PlanSecrets { secrets, marked, numbered_keys }
    }

    pub fn masker(&'a self) -> Masker<'a> {
        let (without_copies, without_credentials, telling_keys, shown_keys) = Default::default();
        Masker { of: self, without_copies, without_credentials, telling_keys, shown_keys }
    }

    pub fn instance_key(&self, key: &Str) -> Str {
        let numbered = if self.numbered_keys.is_empty() { None } else { self.numbered_keys.get(&within_quotes(key)) };
        numbered.cloned().unwrap_or_else(|| self.secrets.label(key).0)
    }

    /// An address or a reference, with its keys as [`PlanSecrets::instance_key`] gives them.
    pub fn address(&self, address: &str) -> Str {
        let key = |text: &str| match self.numbered_keys.get(text) {
            Some(key) => within_quotes(key).into(),
            None => self.secrets.label(&text.into()).0,
        };
        let parts =
            quoted_parts(address).map(|(is_key, part)| if is_key { key(part) } else { self.secrets.name(part).0 });
        self.secrets.name(&parts.collect::<Vec<Str>>().join("\"")).0
    }

    pub fn has_copies(&self) -> bool {
        self.secrets.has_copies()
    }

    /// Whether `--mask` is given, which may match any name.
    pub fn masks_names(&self) -> bool {
        !self.secrets.patterns().is_empty()
    }
}

impl Masker<'_> {
    /// A value without what is marked, and without copies of secrets. None if it has neither.
    pub fn masked(&mut self, value: &Value) -> Option<Value> {
        crate::base::stack::grow_if_low!(self.masked(value));
        match value {
            Value::Secret(_) => Some(self.blank(value)),
            Value::String(text) => self.text(text).map(Value::String),
            Value::Number(number) => (!self.of.secrets.stretches(number.text()).is_empty()).then(|| MASK.into()),
            Value::Object(entries) if entries.iter().any(|(key, _)| self.text(key).is_some()) => {
                let mut counts = HashMap::default();
                let entry = |(key, child): &(Str, Value)| {
                    let key = self.text(key).map_or_else(|| key.clone(), |key| numbered(key, &mut counts));
                    (key, self.masked(child).unwrap_or_else(|| child.clone()))
                };
                Some(Value::keyed(entries.kind(), entries.iter().map(entry)))
            }
            _ => value.with_changed_children(|_, child| self.masked(child)),
        }
    }

    /// The same for an object that Terraform does not print, in which names and forms must give the secrets away too.
    pub fn masked_unprinted(&mut self, value: &Value) -> Option<Value> {
        let withheld = self.withheld(value, false);
        self.masked(withheld.as_ref().unwrap_or(value)).or(withheld)
    }

    /// The same for what has no marks at all, such as a variable or a constant that goes by this name.
    pub fn masked_constant(&mut self, name: &str, value: &Value) -> Value {
        let named = withheld::named(name, mark_forgotten(value));
        let withheld = self.withheld(&named, true).unwrap_or(named);
        self.masked(&withheld).unwrap_or(withheld)
    }

    /// A value that is secret as a whole. What is empty stays so, since a mask would claim that something is set.
    pub fn blank(&mut self, value: &Value) -> Value {
        crate::base::stack::grow_if_low!(self.blank(value));
        let blank = match value.unmarked() {
            bare if bare.is_empty() || bare.as_hole().is_some() => bare.clone(),
            list @ Value::Sequence(_) => list.map_children(|item| self.blank(item).unmarked().clone()),
            Value::Object(entries) => {
                let mut counts = HashMap::default();
                let entry = |(key, child): &(Str, Value)| match self.may_show(key) {
                    true => (key.clone(), self.blank(child).unmarked().clone()),
                    false => {
                        (numbered(MASK.into(), &mut counts), if child.has_hole() { child.clone() } else { MASK.into() })
                    }
                };
                let entries: Vec<_> = entries.iter().map(entry).collect();
                // What is partly unknown under a hidden key is unknown as a whole.
                let whole = |(key, child): (Str, Value)| match child.has_hole() && key.starts_with(MASK) {
                    true => (key, Value::derived([])),
                    false => (key, child),
                };
                Value::object(entries.into_iter().map(whole))
            }
            _ => MASK.into(),
        };
        blank.marked(value.mark().unwrap_or(Mark::Inferred))
    }

    fn may_show(&mut self, key: &Str) -> bool {
        let secrets = self.of.secrets;
        let may_show = || secrets.may_show_key(key) && secrets.stretches(key).is_empty();
        *self.shown_keys.entry(key.clone()).or_insert_with(may_show)
    }

    fn text(&mut self, text: &Str) -> Option<Str> {
        let secrets = self.of.secrets;
        // Only a document can hold a secret that is no copy.
        let may_be_document = text.len() >= documents::MIN_ENCODED_LENGTH || text.starts_with(['{', '[']);
        if !may_be_document && !secrets.has_copies() && !text.contains(['\n', '@'])
            || self.without_copies.contains(text)
        {
            return None;
        }
        let is_suspect = !secrets.stretches(text).is_empty()
            || may_be_document && may_name_a_secret(text)
            || secrets.text_without_settings(text).is_some();
        let redacted = is_suspect.then(|| secrets.value(&Value::String(text.clone()))).filter(Redacted::has_mask);
        if redacted.is_none() {
            self.without_copies.insert(text.clone());
        }
        spelled(&redacted?).as_str().cloned()
    }

    /// Marks what is named or formed like a secret. With `by_equality`, also what equals a marked text.
    fn withheld(&mut self, value: &Value, by_equality: bool) -> Option<Value> {
        let is_marked = |text: &Str| by_equality && self.of.marked.contains(text);
        match value {
            Value::String(text) if is_marked(text) => Some(value.clone().marked(Mark::Inferred)),
            Value::Number(number) if is_marked(number.text()) => Some(value.clone().marked(Mark::Inferred)),
            Value::String(text) if !self.without_credentials.contains(text) => {
                // A copy is found first: it may reach beyond the setting, and would no longer be recognised.
                let whole = self.text(text).unwrap_or_else(|| text.clone());
                let settings =
                    withheld::settings_in(&whole).into_iter().filter(|at| !whole[at.start..].starts_with(MASK));
                let rest = masked(&whole, settings.collect()).0;
                if holds_a_credential(&rest) {
                    return Some(value.clone().marked(Mark::CompareOnly));
                }
                if rest == *text {
                    self.without_credentials.insert(rest);
                    return None;
                }
                Some(Value::String(rest))
            }
            Value::Object(entries) if entries.iter().any(|(key, _)| is_marked(key)) => {
                Some(value.clone().marked(Mark::Inferred))
            }
            _ => value.with_changed_children(|key, child| {
                let key = key.filter(|key| !child.is_empty() && self.is_telling(key));
                let named = key.map(|key| withheld::part_of(value, key, child.clone())).filter(Value::has_secret);
                self.withheld(named.as_ref().unwrap_or(child), by_equality).or(named)
            }),
        }
    }

    fn is_telling(&mut self, key: &Str) -> bool {
        let is_telling =
            || suggests_a_secret(key) || ["key", "value"].iter().any(|end| key.to_lowercase().ends_with(end));
        *self.telling_keys.entry(key.clone()).or_insert_with(is_telling)
    }
}

/// Whether a document has a word that a secret's name ends in. Parsing every document to find out would be slow.
fn may_name_a_secret(text: &str) -> bool {
    if text.trim_start().starts_with(['{', '[']) {
        let lower = text.to_ascii_lowercase();
        // JSON may hold base64, which then starts with a brace or is gzipped.
        return ["pass", "token", "key", "secret", "eyj", "h4si", "ewo"].iter().any(|word| lower.contains(word));
    }
    documents::decoded(text).is_some_and(|(_, content)| may_name_a_secret(&content))
}

/// Redacted text as a string again, in the encodings that it had.
fn spelled(redacted: &Redacted) -> Value {
    match redacted {
        Redacted::String(text) => text.to_string().into(),
        Redacted::Encoded(encoded) => match (encoded.encoding, &encoded.text) {
            (_, Some(text)) if !encoded.content.has_mask() => text.to_string().into(),
            (Encoding::Json, _) => json_text(&spelled(&encoded.content)).into(),
            (Encoding::Base64, _) if let Value::String(text) = spelled(&encoded.content) => {
                BASE64_STANDARD.encode(text.as_bytes()).into()
            }
            _ => MASK.into(),
        },
        Redacted::List(items) => Value::tuple(items.iter().map(spelled)),
        Redacted::Object(entries) => Value::object(entries.iter().map(|(key, child)| (key.0.clone(), spelled(child)))),
        Redacted::Null | Redacted::Bool(_) | Redacted::Number(_) => redacted.comparable(),
        _ => MASK.into(),
    }
}

/// The first of several equal texts stays as it is.
fn numbered(text: Str, counts: &mut HashMap<Str, usize>) -> Str {
    let count = counts.entry(text.clone()).or_default();
    *count += 1;
    if *count == 1 { text } else { format!("{text} {count}").into() }
}

fn within_quotes(key: &str) -> String {
    let quoted = Quoted(key).to_string();
    quoted[1..quoted.len() - 1].into()
}

#[derive(Default)]
struct MarkedTexts {
    texts: HashSet<Str>,
    keys: HashSet<Str>,
    /// Values share their parts, so each is read once.
    seen: HashSet<crate::base::value::CacheKey>,
}

impl MarkedTexts {
    fn add_marked(&mut self, value: &Value) {
        match value {
            Value::Secret(_) => self.add(value),
            _ if value.has_secret() => value.children().for_each(|child| self.add_marked(child)),
            _ => {}
        }
    }

    fn add(&mut self, value: &Value) {
        crate::base::stack::grow_if_low!(self.add(value));
        let text = match value.unmarked() {
            Value::String(text) => text,
            Value::Number(number) => number.text(),
            other if other.cache_key().is_some_and(|key| !self.seen.insert(key)) => return,
            other => {
                self.keys.extend(other.entries().iter().map(|(key, _)| key.clone()));
                let inner = match (other.formula(), other.as_hole()) {
                    (Some(formula), _) => &formula.operands[..],
                    (_, Some(Hole::Template(parts) | Hole::Replaced(parts))) => parts,
                    (_, Some(Hole::Encoded(_, content))) => std::slice::from_ref(content),
                    _ => &[],
                };
                return other.children().chain(inner).for_each(|child| self.add(child));
            }
        };
        if text.len() >= MIN_EQUAL_LENGTH && !is_harmless(text) {
            self.texts.insert(text.clone());
        }
    }
}
