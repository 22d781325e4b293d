//! Finds what a text, a list or a map loses where it gains an unmarked secret.
//!
//! If `["--password", "0ld-pa55"]` becomes `["--insecure", "--password", var.db_password]`, nothing in the plan says that
//! `0ld-pa55` was a password. But the list gains a secret, and that text is what it loses.

use std::collections::BTreeSet;
use std::net::IpAddr;

use foldhash::HashSet;

use super::copies::{copied_secrets, masks_in};
use super::possible::UnmaskedText;
use crate::base::address::Str;
use crate::base::providers::conventions::MEMBER_NAMES;
use crate::base::providers::is_a_setting;
use crate::base::providers::secret_hints::{is_harmless, looks_like_a_password};
use crate::base::value::Value;
use crate::explain::trace::limits::MAX_SECRET_PLACES;
use crate::redact::{Redacted, Secrets, Text, TextPart};

/// What stands between a password and its name or its neighbour, as in `user:password@host` and `a=1,b="password"`.
pub const SEPARATORS: [char; 9] = ['=', ':', '@', ',', ';', '"', '\'', '&', '/'];

pub struct LostText {
    pub lines: Vec<Value>,
    /// The words of those lines that have the form of a password.
    pub likely_passwords: Vec<Value>,
    /// The words that stood where a secret now stands.
    pub replaced: Vec<Value>,
}

/// The text next to a secret: `mysql`, `-p` and nothing for `mysql -pSECRET`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SecretPlace<'v> {
    word_before: &'v str,
    start: &'v str,
    end: &'v str,
}

/// Narrows both sides down to where a secret is gained: to one key, to the member of a list that has one name, or to its
/// only member.
pub fn add_losses(key: &str, old: &Value, new: &Value, copies: &Secrets, losses: &mut Vec<LostText>) {
    crate::base::stack::grow_if_low!(add_losses(key, old, new, copies, losses));
    let document = |text: &str| text.starts_with(['{', '[']).then(|| Value::from_json(text)).flatten();
    match (old, new) {
        _ if old.is_null() || old.same(new) => {}
        (Value::String(_), Value::String(text)) if !copies.has_copy_in(text) => {}
        (Value::String(old), Value::String(new)) if let (Some(old), Some(new)) = (document(old), document(new)) => {
            add_losses(key, &old, &new, copies, losses)
        }
        (Value::Object(_), Value::Object(_)) => {
            for (key, child) in new.entries() {
                add_losses(key, old.field(key), child, copies, losses);
            }
            // A provider writes null for an attribute that is not set.
            let only_in = |one: &Value, other: &Value| {
                let is_only_here = |(key, child): &&(Str, Value)| !child.is_null() && other.field(key).is_null();
                Value::object(one.entries().iter().filter(is_only_here).cloned())
            };
            let removed = only_in(old, new);
            if !removed.is_empty() {
                let added = only_in(new, old);
                let keys = |map: &Value| Value::tuple(map.entries().iter().map(|(key, _)| Value::String(key.clone())));
                losses.extend(loss_for_a_secret(key, &removed, &added, copies));
                losses.extend(loss_for_a_secret(key, &keys(&removed), &keys(&added), copies));
            }
        }
        _ if let ([old], [new]) = (old.items(), new.items()) => add_losses(key, old, new, copies, losses),
        _ if let Some((old, new)) = MEMBER_NAMES.iter().find_map(|it| by_name(old, it).zip(by_name(new, it))) => {
            add_losses(key, &old, &new, copies, losses)
        }
        _ => losses.extend(loss_for_a_secret(key, old, new, copies)),
    }
}

/// The members of a list as a map, if each has a text of its own in this field.
fn by_name(list: &Value, field: &str) -> Option<Value> {
    let named = list.items().iter().map(|member| Some((member.get(field)?.as_str()?.clone(), member.clone())));
    let map = Value::object(named.collect::<Option<Vec<_>>>()?);
    (!map.is_empty() && map.entries().len() == list.items().len()).then_some(map)
}

/// What only `old` has, if `new` has an unmarked secret that `old` lacks.
fn loss_for_a_secret(key: &str, unmasked_old: &Value, new: &Value, copies: &Secrets) -> Option<LostText> {
    let new_secrets = Some(copied_secrets(key, new, copies)).filter(|secrets| !secrets.is_empty())?;
    let old = copies.value(unmasked_old);
    let old_masks = Some(masks_in(&old)).filter(|masks| !new_secrets.is_subset(masks))?;
    let new = copies.value(new);
    let [old_lines, new_lines] = [&old, &new].map(shown_lines);
    let [old_words, new_words] = [&old_lines, &new_lines].map(words);
    let lost_words = Vec::from_iter(old_words.difference(&new_words).copied());

    // The password of a line such as `PASSWORD=…` is masked already, but its copies are not.
    let unmasked = UnmaskedText::of([unmasked_old]);
    let lines = old_lines.iter().copied().chain(unmasked.all().flat_map(str::lines));
    let mut replaced = words_in_places(lines, &new, &new_words);
    // A member of a list has no text next to it.
    if lost_words.len() == 1 && new_words.is_subset(&old_words) {
        replaced.extend(&lost_words);
    }
    replaced.retain(|word| !word.starts_with("--") && !is_harmless(word) && !is_a_setting(word));
    replaced.retain(|word| !copies.has_copy_in(&(*word).into()));

    // A mask ends a word, so `a=Name42,b=MASK` shares no word with `a=Name42,b=old`. It does share the part `Name42`.
    let kept_parts = HashSet::from_iter(new_words.iter().flat_map(|word| word.split(SEPARATORS)));
    // Each secret may have its old value already, as a mask or as a word in its place.
    let is_accounted_for = old_masks.len().max(replaced.len()) >= masks_in(&new).len();
    let suspects = lost_words.iter().copied().filter(|_| !is_accounted_for).flat_map(passwords_in);
    let is_no_password = |word: &str| is_flag_or_address(word) && !replaced.contains(word);
    let lines = old_lines.difference(&new_lines).filter(|line| !line.split_whitespace().all(is_no_password));
    Some(LostText {
        lines: lines.map(|line| Value::from(*line)).collect(),
        likely_passwords: suspects.filter(|part| !kept_parts.contains(part)).map(Value::from).collect(),
        replaced: replaced.into_iter().map(Value::from).collect(),
    })
}

/// `--no-auth` or `127.0.0.1`.
fn is_flag_or_address(word: &str) -> bool {
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    word.strip_prefix("--").is_some_and(is_name) || word.parse::<IpAddr>().is_ok()
}

/// What the `old` lines have where `new` has a secret. A word that is `kept` is no such place.
fn words_in_places<'o>(old: impl Iterator<Item = &'o str>, new: &Redacted, kept: &HashSet<&str>) -> HashSet<&'o str> {
    let (mut places, mut found) = (BTreeSet::new(), HashSet::default());
    add_places_of_secrets(new, &mut places);
    for words in old.map(|line| Vec::from_iter([""].into_iter().chain(line.split_whitespace()))) {
        for [before, word] in words.array_windows().filter(|[_, word]| !kept.contains(word)) {
            let places = places.iter().take(MAX_SECRET_PLACES);
            // A quote alone stands before many words.
            let follows = |it: &SecretPlace| !before.is_empty() && it.word_before == *before;
            let fitting = places.filter(|it| it.start.contains(char::is_alphanumeric) || follows(it));
            found.extend(fitting.filter_map(|it| word.strip_prefix(it.start)?.strip_suffix(it.end)));
        }
    }
    found
}

fn add_places_of_secrets<'v>(value: &'v Redacted, places: &mut BTreeSet<SecretPlace<'v>>) {
    let Redacted::String(Text::Parts(parts)) = value else {
        return value.children().for_each(|child| add_places_of_secrets(child, places));
    };
    for at in (0..parts.len()).filter(|at| literal(&parts[*at]).is_none()) {
        let [before, after] =
            [parts[..at].last(), parts.get(at + 1)].map(|it| it.and_then(literal).unwrap_or_default());
        let line = before.rsplit('\n').next().unwrap_or_default();
        let (earlier, start) = line.rsplit_once(char::is_whitespace).unwrap_or(("", line));
        let word_before = earlier.split_whitespace().next_back().unwrap_or_default();
        places.insert(SecretPlace {
            word_before,
            start,
            end: after.split(char::is_whitespace).next().unwrap_or_default(),
        });
    }
}

/// If a word looks like a password: that word, and those of its parts that do too.
pub fn passwords_in(word: &str) -> Vec<&str> {
    let parts = word.split(SEPARATORS).filter(|part| looks_like_a_password(part));
    if looks_like_a_password(word) { parts.chain([word.trim_matches(SEPARATORS)]).collect() } else { Vec::new() }
}

pub fn words<'v>(lines: &HashSet<&'v str>) -> HashSet<&'v str> {
    lines.iter().flat_map(|line| line.split_whitespace()).collect()
}

/// A mask ends a line too.
pub fn shown_lines(value: &Redacted) -> HashSet<&str> {
    let mut lines = HashSet::default();
    add_shown_lines(value, &mut lines);
    lines
}

fn add_shown_lines<'v>(value: &'v Redacted, lines: &mut HashSet<&'v str>) {
    match value {
        Redacted::String(Text::Plain(text)) => lines.extend(text.lines().map(str::trim)),
        Redacted::String(Text::Parts(parts)) => {
            lines.extend(parts.iter().filter_map(literal).flat_map(|text| text.lines().map(str::trim)))
        }
        _ => value.children().for_each(|child| add_shown_lines(child, lines)),
    }
}

fn literal(part: &TextPart) -> Option<&str> {
    if let TextPart::Literal(text) = part { Some(text) } else { None }
}
