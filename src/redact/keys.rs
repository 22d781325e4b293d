//! Decides which keys of a sensitive value may be named.
//!
//! Terraform hides them all. A reviewer needs those that change, but a key may itself be a secret, as in
//! `{ for key in var.api_keys : key => "allow" }`.

use foldhash::{HashMap, HashSet};

use super::collect::{Declared, secret_words};
use super::outline::leaves;
use super::{MASK, Path, Secrets};
use crate::base::address::{Step, Str};
use crate::base::value::Value;
use crate::input::plan::{Plan, ResourceChange};

/// A key is compared with no more secrets than this. With more, none is shown.
const MAX_WORDS: usize = 5_000;
/// A shorter word may stand in a key by chance.
const MIN_SHARED_LENGTH: usize = 6;

pub(super) struct SecretKeys {
    /// Every string in a secret, however short, and the keys of sensitive inputs. Each is only its
    /// letters and digits, in lower case.
    words: HashSet<String>,
    /// The keys that only old values have, and that may have been made from a secret.
    pub former: HashSet<Str>,
}

impl SecretKeys {
    pub fn new<'a>(declared: impl Iterator<Item = &'a Declared>) -> SecretKeys {
        let words = declared.flat_map(secret_words).map(|word| simplified(&word)).collect();
        SecretKeys { words, former: HashSet::default() }
    }

    /// Whether a secret of today could have been turned into this key.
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
}

impl Secrets {
    pub(super) fn may_show_key(&self, key: &str) -> bool {
        reads_as_name(key) && !self.keys.former.contains(key) && !self.keys.resembles_secret(key)
    }

    /// A path that may lead into a sensitive part of one of these values.
    pub fn path_in(&self, values: &[&Value], path: &[Step]) -> Path {
        let is_marked_at =
            |depth: &usize| values.iter().any(|it| it.at(&path[..*depth]).and_then(Value::mark).is_some());
        let hidden_from = (0..path.len()).find(is_marked_at).unwrap_or(path.len());
        let steps = path.iter().enumerate().map(|(depth, step)| match step {
            Step::Key(key) if depth >= hidden_from && !self.may_show_key(key) => Step::key(MASK),
            _ => step.clone(),
        });
        self.path(&steps.collect())
    }

    pub fn replace_paths(&self, change: &ResourceChange) -> Vec<Path> {
        change.replace_paths.iter().map(|path| self.path_in(&[&change.before, &change.after], path)).collect()
    }

    /// No plan holds the old value of a variable, so an old key cannot be compared with it. What stands in its
    /// place now must show that it is a plain name.
    pub(super) fn former_keys(&self, plans: &[(&Plan, &Declared)]) -> HashSet<Str> {
        let mut search = FormerKeys { secrets: self, doubted: HashSet::default(), current: HashSet::default() };
        for (plan, declared) in plans {
            // The last of its members may have been a key, and has left no trace among the new ones.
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
    secrets: &'a Secrets,
    doubted: HashSet<Str>,
    /// The keys of the new values, which have been compared with the secrets of today.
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
        let is_secret = |key: &&Str| self.secrets.keys.resembles_secret(key) || !self.secrets.stretches(key).is_empty();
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

/// `db_host`, `DB_HOST` or `dbHost`, but not the mix of cases and digits that keys and tokens have.
pub(super) fn reads_as_name(key: &str) -> bool {
    let count = |test: fn(&char) -> bool| key.chars().filter(test).count();
    let (lower, upper) = (count(char::is_ascii_lowercase), count(char::is_ascii_uppercase));
    let is_camel_case = lower + upper == key.len() && 3 * upper <= key.len();
    key.len() <= 64 && count(char::is_ascii_digit) <= 2 && (lower == 0 || upper == 0 || is_camel_case)
}

/// Whether it can be pronounced, apart from short abbreviations: `SMTP_HOST`, but not `KEY-XKQVBM`.
fn reads_as_words(key: &str) -> bool {
    const MAX_CONSONANTS: usize = 5;
    let ends_a_run = |c: char| !c.is_ascii_alphabetic() || "aeiouyAEIOUY".contains(c);
    let is_camel_case = key.contains(char::is_lowercase);
    key.split(|c: char| ends_a_run(c) || is_camel_case && c.is_uppercase()).all(|run| run.len() <= MAX_CONSONANTS)
}
