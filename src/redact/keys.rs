//! Decides which keys of a sensitive value may be named.
//!
//! Terraform hides them all. A reviewer needs those that change, but a key may itself be a secret, as in
//! `{ for key in var.api_keys : key => "allow" }`.

use foldhash::{HashMap, HashSet};

use super::collect::{Declared, secret_words};
use super::copies::Copies;
use super::documents::reads_as_name;
use super::limits::MAX_WORDS;
use super::outline::leaves;
use crate::base::address::Str;
use crate::base::value::Value;
use crate::input::plan::Plan;

/// A shorter word may stand in a key by chance.
const MIN_SHARED_LENGTH: usize = 6;

pub(super) struct SecretKeys {
    /// Every string in a secret, however short, and the keys of sensitive inputs. Each is only its
    /// letters and digits, in lower case.
    words: HashSet<String>,
    /// The keys that only old values have, and that may have been made from a secret.
    former: HashSet<Str>,
}

impl SecretKeys {
    pub fn new(plans: &[(&Plan, &Declared)], copies: Option<&Copies>) -> SecretKeys {
        let words =
            plans.iter().flat_map(|(_, declared)| secret_words(declared)).map(|word| simplified(&word)).collect();
        let keys = SecretKeys { words, former: HashSet::default() };
        SecretKeys { former: keys.former_keys(plans, copies), ..keys }
    }

    /// Whether this key could have been made from one of the secrets in this run.
    fn resembles_secret(&self, key: &str) -> bool {
        let simple = simplified(key);
        let overlaps = |word: &String| {
            let (short, long) = if word.len() < simple.len() { (word, &simple) } else { (&simple, word) };
            short.len() >= MIN_SHARED_LENGTH
                && 2 * short.len() >= long.len().min(4 * MIN_SHARED_LENGTH)
                && long.contains(short)
        };
        self.words.contains(&simple) || self.words.len() > MAX_WORDS || self.words.iter().any(overlaps)
    }

    pub fn may_show(&self, key: &str) -> bool {
        reads_as_name(key) && !self.former.contains(key) && !self.resembles_secret(key)
    }

    /// No plan holds the old value of a variable, so we cannot check whether an old key was made from a secret. It is
    /// shown only if it reads as words, and the keys that the new value has in its place are no secrets.
    fn former_keys(&self, plans: &[(&Plan, &Declared)], copies: Option<&Copies>) -> HashSet<Str> {
        let mut search = FormerKeys { keys: self, copies, doubted: HashSet::default(), current: HashSet::default() };
        for (plan, declared) in plans {
            // If a secret collection is empty now, any old key may have been made from a former member of it.
            let has_emptied_secret =
                declared.marked.iter().any(is_empty_collection) || declared.inputs.iter().any(has_empty_collection);
            let changes = plan.changes.iter().chain(plan.deferred.iter().map(|deferred| &deferred.change));
            let outputs = plan.outputs.iter().map(|output| (&output.before, &output.after));
            let mut pairs: Vec<_> = changes.map(|change| (&change.before, &change.after)).chain(outputs).collect();
            // What is destroyed shows no keys.
            pairs.retain(|(_, new)| !new.is_null());
            if !plan.drift.is_empty() {
                // Both sides of a drift are old.
                let planned: HashMap<_, _> = plan.changes.iter().map(|it| (&it.address, &it.after)).collect();
                for drift in &plan.drift {
                    let new = planned.get(&drift.address).copied().unwrap_or(&Value::NULL);
                    pairs.extend([(&drift.before, new), (&drift.after, new)]);
                }
            }
            for (old, new) in pairs {
                search.descend(old, new, has_emptied_secret);
            }
        }
        search.doubted.difference(&search.current).cloned().collect()
    }
}

struct FormerKeys<'a> {
    keys: &'a SecretKeys,
    copies: Option<&'a Copies>,
    doubted: HashSet<Str>,
    /// The keys of the new values. These can be checked against the secrets of this run, so they are not in doubt.
    current: HashSet<Str>,
}

impl FormerKeys<'_> {
    fn descend(&mut self, old: &Value, new: &Value, doubts_all: bool) {
        if !old.has_secret() || new.as_hole().is_some() || old.same(new) {
            return;
        }
        match old {
            Value::Object(entries) => {
                for (key, child) in entries.iter() {
                    self.descend(child, new.unmarked().field(key), doubts_all);
                }
            }
            Value::Sequence(items) => {
                for (at, item) in items.iter().enumerate() {
                    self.descend(item, new.unmarked().items().get(at).unwrap_or(&Value::NULL), doubts_all);
                }
            }
            _ => self.compare(old, new, doubts_all),
        }
    }

    fn compare(&mut self, old: &Value, new: &Value, doubts_all: bool) {
        let (old, new) = (leaves(old), leaves(new));
        let mut siblings: HashMap<&[Str], HashSet<&Str>> = HashMap::default();
        for leaf in &new {
            for (depth, key) in leaf.keys.iter().enumerate() {
                siblings.entry(&leaf.keys[..depth]).or_default().insert(key);
                self.current.insert(key.clone());
            }
        }
        let is_copy = |key: &str| self.copies.is_some_and(|copies| !copies.stretches(key).is_empty());
        let is_secret = |key: &&Str| self.keys.resembles_secret(key) || is_copy(key);
        let mut has_plain_keys: HashMap<&[Str], bool> = HashMap::default();
        for leaf in &old {
            for (depth, key) in leaf.keys.iter().enumerate() {
                let parent = &leaf.keys[..depth];
                let is_among_plain_keys = match siblings.get(parent) {
                    Some(keys) if keys.contains(key) => continue,
                    Some(keys) => *has_plain_keys.entry(parent).or_insert_with(|| !keys.iter().any(is_secret)),
                    None => false,
                };
                if doubts_all || !is_among_plain_keys || !reads_as_words(key) {
                    self.doubted.insert(key.clone());
                }
            }
        }
    }
}

fn is_empty_collection(value: &Value) -> bool {
    matches!(value.unmarked(), collection @ (Value::Sequence(_) | Value::Object(_)) if collection.is_empty())
}

fn has_empty_collection(value: &Value) -> bool {
    is_empty_collection(value) || value.unmarked().children().any(has_empty_collection)
}

fn simplified(word: &str) -> String {
    const MAX_LENGTH: usize = 256;
    word.chars().filter(|c| c.is_alphanumeric()).take(MAX_LENGTH).flat_map(char::to_lowercase).collect()
}

/// Whether it can be pronounced, apart from short abbreviations: `SMTP_HOST`, but not `KEY-XKQVBM`.
fn reads_as_words(key: &str) -> bool {
    const MAX_CONSONANTS: usize = 5;
    let ends_a_run = |c: char| !c.is_ascii_alphabetic() || "aeiouyAEIOUY".contains(c);
    let is_camel_case = key.contains(char::is_lowercase);
    key.split(|c: char| ends_a_run(c) || is_camel_case && c.is_uppercase()).all(|run| run.len() <= MAX_CONSONANTS)
}
