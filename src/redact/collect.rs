//! Decides which strings to mask wherever they stand.
//!
//! A mark does not prove a secret: an SSM parameter marks whatever it stores, and one sensitive
//! field marks a whole output. Masking every copy of such a value would blank out the plan.

use foldhash::{HashMap, HashSet};
use regex::bytes::Regex;

use super::documents::{self, reads_as_name};
use super::limits::MAX_DOCUMENT_NESTING;
use crate::base::address::{ResourceName, Str};
use crate::base::providers::{self, conventions, is_a_setting, is_range_or_image, names_a_secret};
use crate::base::value::{Mark, Value};
use crate::input::plan::{Plan, mark_forgotten, withheld};

/// Shorter strings turn up by chance.
const MIN_LENGTH: usize = 8;
/// For a sensitive variable that mixes letters and digits.
const MIN_INPUT_LENGTH: usize = 6;
/// Up to here, a run of plain letters is more likely `postgres` or `production` than a password.
const MAX_WORD_LENGTH: usize = 11;

/// A longer random value is masked only where it is a secret as a whole.
const MAX_RANDOM_LENGTH: usize = 256;

/// How strongly a string is known to be a secret.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SecretEvidence {
    /// Part of a collection or JSON document that is marked as a whole.
    Within,
    Marked,
    /// Given to a sensitive variable from outside.
    Input,
}

#[derive(Default)]
struct SecretCandidates(HashMap<Str, SecretEvidence>);

/// The values that the configuration calls sensitive or ephemeral.
#[derive(Default)]
pub struct Declared {
    /// What the root variables were given: secrets that come from outside.
    pub inputs: Vec<Value>,
    /// Defaults and the arguments of module calls, whether or not they are used.
    pub constants: Vec<Value>,
    /// Marked on the way, by a variable, an output or `sensitive()`. Some are merely identifiers.
    pub marked: Vec<Value>,
    /// Texts that may have a secret in them. Each is masked only as a whole, since its parts may be plain settings.
    pub lines: Vec<Value>,
    /// The plan holds a new state, of which the apply has printed every `id`.
    pub ids_are_printed: bool,
}

/// The strings to mask. `patterns` are those of `--mask`.
pub fn secret_strings(plan: &Plan, declared: &Declared, patterns: &[Regex]) -> Vec<Str> {
    let mut candidates = SecretCandidates::default();
    let mut resources = Vec::new();
    for change in plan.all_changes() {
        resources.extend([&change.before, &change.after].map(|values| (&change.instance.resource, values)));
    }
    resources.extend(plan.state.iter().map(|resource| (&resource.instance.resource, &resource.values)));

    for (resource, values) in &resources {
        if values.has_secret() && !providers::about(resource).marks_plain_text(values) {
            candidates.add_marked(values);
        }
    }
    let outputs = plan.outputs.iter().flat_map(|output| [&output.before, &output.after]);
    outputs.chain(plan.invocations.iter().map(|one| &one.config)).for_each(|value| candidates.add_marked(value));
    declared.inputs.iter().chain(&declared.constants).for_each(|value| candidates.add(value, SecretEvidence::Input));
    declared.marked.iter().for_each(|value| candidates.add(value, SecretEvidence::Marked));
    declared.lines.iter().for_each(|line| candidates.add_within(line, SecretEvidence::Marked, 0));
    // A variable that is named like a secret may also reach a preview through a resource that does not change.
    candidates.add_marked(&mark_forgotten(&withheld::nested(&plan.variables)));

    if candidates.0.is_empty() && patterns.is_empty() {
        return Vec::new();
    }
    let mut public = public_evidence(&resources, &candidates);
    if declared.ids_are_printed {
        // A suffix that names objects is no secret just because a sensitive document has it too.
        for (word, _) in words_in_ids(&resources).filter_map(|word| candidates.0.get_key_value(word)) {
            public.entry(word.clone()).or_insert(SecretEvidence::Within);
        }
    }
    let is_secret =
        |text: &Str, evidence: &SecretEvidence| public.get(text).is_none_or(|outweighed| evidence > outweighed);
    candidates.0.retain(|text, evidence| is_secret(text, evidence));
    let random = random_sources(&resources, &candidates, patterns);
    candidates.0.into_keys().chain(random).collect()
}

/// `logs` and `3f9a` for an object with the id `logs-3f9a`, unless the object has a secret or its id may be one.
fn words_in_ids<'a>(resources: &'a [(&ResourceName, &Value)]) -> impl Iterator<Item = &'a str> {
    let id = conventions::IDENTITIES[0];
    resources
        .iter()
        .filter(move |(resource, values)| !values.has_secret() && !providers::about(resource).may_be_secret(id))
        .filter_map(move |(_, values)| values.field(id).as_str())
        .flat_map(|id| id.split(|c: char| !c.is_alphanumeric()))
}

/// The random values that a secret is made of, in all their spellings. If a password is the `hex` of a `random_id`, its
/// `dec` gives it away. A mere part of a secret is more likely the suffix of a name in it if it is less than half of the
/// secret, or if the id of an object has it too.
fn random_sources(resources: &[(&ResourceName, &Value)], secrets: &SecretCandidates, patterns: &[Regex]) -> Vec<Str> {
    let spellings = |(resource, values): &(&ResourceName, &'_ Value)| {
        let knowledge = providers::about(resource);
        let is_random = |name: &str| knowledge.may_be_secret(name) && knowledge.is_random(name);
        let entries = if knowledge.lives_in_state() { values.entries() } else { &[] };
        let texts = entries.iter().filter(|(name, _)| is_random(name)).filter_map(|(_, it)| it.unmarked().as_str());
        Vec::from_iter(texts.filter(|text| (MIN_LENGTH..=MAX_RANDOM_LENGTH).contains(&text.len())).cloned())
    };
    let objects: Vec<Vec<Str>> = resources.iter().map(spellings).filter(|texts| !texts.is_empty()).collect();
    let lengths: HashSet<usize> = objects.iter().flatten().map(|text| text.len()).collect();
    let mut parts_of_secrets: HashSet<&[u8]> = HashSet::default();
    for (secret, _) in secrets.0.iter().filter(|(_, evidence)| **evidence > SecretEvidence::Within) {
        let long_enough = lengths.iter().filter(|length| 2 * **length >= secret.len());
        parts_of_secrets.extend(long_enough.flat_map(|length| secret.as_bytes().windows(*length)));
    }
    let is_masked =
        |text: &Str| patterns.iter().any(|it| it.find(text.as_bytes()).is_some_and(|found| found.len() == text.len()));
    let is_source =
        |texts: &Vec<Str>| texts.iter().any(|text| parts_of_secrets.contains(text.as_bytes()) || is_masked(text));
    let mut sources: Vec<Vec<Str>> = objects.into_iter().filter(is_source).collect();
    if !sources.is_empty() {
        let in_ids: HashSet<&str> = words_in_ids(resources).collect();
        let is_whole_secret = |text: &Str| secrets.0.contains_key(text) || is_masked(text);
        sources.retain(|texts| texts.iter().any(is_whole_secret) || !texts.iter().any(|text| in_ids.contains(&**text)));
    }
    sources.concat()
}

/// The strings that the configuration calls sensitive: single ones, and all in its sensitive
/// inputs, with their keys but for those that merely say what they hold.
pub fn secret_words(declared: &Declared) -> HashSet<Str> {
    fn add(value: &Value, words: &mut HashSet<Str>) {
        words.extend(value.as_str().cloned());
        words.extend(value.entries().iter().map(|(key, _)| key.clone()).filter(|key| !names_a_secret(key)));
        value.children().for_each(|child| add(child, words));
    }
    let mut words =
        declared.marked.iter().chain(&declared.lines).filter_map(|value| value.unmarked().as_str().cloned()).collect();
    declared.inputs.iter().chain(&declared.constants).for_each(|value| add(value, &mut words));
    words
}

/// The candidates that some resource has as a plain attribute. Each is no secret unless its own evidence is stronger
/// than what stands here.
fn public_evidence(
    resources: &[(&ResourceName, &Value)],
    candidates: &SecretCandidates,
) -> HashMap<Str, SecretEvidence> {
    let mut public = HashMap::default();
    for (resource, values) in resources {
        let mut own: Option<HashSet<Str>> = None;
        for (name, value) in values.entries() {
            // An example's `client_secret = "client_secret"` must not mask the attribute's name.
            if candidates.0.contains_key(name) {
                public.insert(name.clone(), SecretEvidence::Input);
            }
            let Some(text) = value.as_str().filter(|text| candidates.0.contains_key(*text)) else { continue };
            // If the same resource also has it marked, this attribute is a copy of that secret.
            if own.get_or_insert_with(|| marked_strings(values)).contains(text)
                || providers::about(resource).may_be_secret(name)
            {
                continue;
            }
            let outweighed = public.entry(text.clone()).or_insert(SecretEvidence::Within);
            if conventions::is_identifier(name) {
                *outweighed = SecretEvidence::Marked.max(*outweighed);
            }
        }
    }
    public
}

fn marked_strings(values: &Value) -> HashSet<Str> {
    let mut own = SecretCandidates::default();
    own.add_marked(values);
    own.0.into_keys().collect()
}

impl SecretCandidates {
    fn add_marked(&mut self, value: &Value) {
        match value {
            Value::Secret(secret) if secret.mark() > Mark::CompareOnly => {
                self.add(secret.reveal(), SecretEvidence::Marked)
            }
            Value::Secret(secret) => self.add(secret.reveal(), SecretEvidence::Within),
            _ if value.has_secret() => value.children().for_each(|child| self.add_marked(child)),
            _ => {}
        }
    }

    fn add(&mut self, value: &Value, evidence: SecretEvidence) {
        self.add_within(value, evidence, MAX_DOCUMENT_NESTING);
    }

    fn add_within(&mut self, value: &Value, evidence: SecretEvidence, nesting: usize) {
        // An object may carry identifiers beside its password, so its parts count for less.
        let for_parts = if evidence == SecretEvidence::Input { SecretEvidence::Marked } else { SecretEvidence::Within };
        let evidence_of = |part: &Value, key: &str| {
            let is_named = names_a_secret(key)
                || conventions::member_name(value).is_some_and(|(own, name)| own != key && names_a_secret(name));
            if is_named {
                evidence.max(SecretEvidence::Marked)
            } else if part.mark() > Some(Mark::CompareOnly) {
                SecretEvidence::Marked
            } else {
                for_parts
            }
        };
        match value.unmarked() {
            Value::String(text) => self.add_text(text, evidence, nesting),
            Value::Number(number) => self.add_text(number.text(), evidence, 0),
            collection => {
                collection.items().iter().for_each(|item| self.add_within(item, evidence_of(item, ""), nesting));
                for (key, child) in collection.entries() {
                    let evidence = evidence_of(child, key);
                    if evidence > SecretEvidence::Within || !is_name_of_setting(collection, key) {
                        self.add_within(child, evidence, nesting);
                    }
                }
            }
        }
    }

    /// The secrets in a document are its leaves, not only its whole text.
    fn add_text(&mut self, text: &Str, evidence: SecretEvidence, nesting: usize) {
        let trimmed = text.trim();
        let is_known = self.0.get(trimmed).is_some_and(|known| *known >= evidence);
        if is_known || trimmed.len() < MIN_INPUT_LENGTH {
            return;
        }
        if is_distinctive(trimmed, evidence) {
            self.0.insert(if trimmed.len() == text.len() { text.clone() } else { trimmed.into() }, evidence);
        }
        let Some(nesting) = nesting.checked_sub(1) else { return };
        if evidence == SecretEvidence::Input && trimmed.contains(char::is_numeric) {
            // An old value may be made from it by an expression that the source no longer has.
            let password = trimmed.split_once(':').map(|(_, rest)| rest).filter(|rest| !rest.contains([':', '/', ' ']));
            for form in [trimmed.to_uppercase(), trimmed.to_lowercase()].into_iter().chain(password.map(String::from)) {
                self.add_text(&form.into(), SecretEvidence::Marked, 0);
            }
        }
        if let Some(document) = documents::parsed(text) {
            self.add_within(&document, SecretEvidence::Within, nesting);
        } else if let Some((_, decoded)) = documents::decoded(trimmed) {
            self.add_text(&decoded.into(), evidence.min(SecretEvidence::Marked), nesting);
        } else {
            // A key in PEM is copied line by line into YAML.
            let lines = trimmed.lines().map(str::trim).filter(|line| line.len() < trimmed.len() && !line.contains(' '));
            lines.for_each(|line| self.add_text(&line.into(), SecretEvidence::Within, 0));
        }
        for (_, value) in documents::settings(trimmed).filter(|(name, _)| names_a_secret(name)) {
            let decoded = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
            [value, &decoded].into_iter().for_each(|value| self.add_text(&value.into(), SecretEvidence::Marked, 0));
        }
    }
}

/// Whether `key` holds the name in a pair such as `{name = "MAPS_V2_URL", value = "..."}`.
fn is_name_of_setting(pair: &Value, key: &str) -> bool {
    conventions::setting_name(pair).is_some_and(|(own, name)| own == key && reads_as_name(name))
}

fn is_distinctive(text: &str, evidence: SecretEvidence) -> bool {
    let is_word = text.len() <= MAX_WORD_LENGTH && text.chars().skip(1).all(|c| c.is_ascii_lowercase());
    let mixes_letters_and_digits = text.contains(char::is_alphabetic) && text.contains(char::is_numeric);
    match evidence {
        _ if matches!(text, "0.0.0.0/0" | "::/0") => false,
        SecretEvidence::Marked | SecretEvidence::Within if is_range_or_image(text) => false,
        SecretEvidence::Input => text.len() >= MIN_LENGTH || text.len() >= MIN_INPUT_LENGTH && mixes_letters_and_digits,
        SecretEvidence::Marked => text.len() >= MIN_LENGTH && !is_word,
        // Beside a password stand settings such as `fixed-response` and `10.0.0.0/16`.
        SecretEvidence::Within => {
            let mixes_cases = text.contains(char::is_lowercase) && text.contains(char::is_uppercase);
            text.len() >= MIN_LENGTH && !is_word && (mixes_letters_and_digits || mixes_cases) && !is_a_setting(text)
        }
    }
}
