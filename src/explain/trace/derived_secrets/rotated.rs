//! Finds the old text that an unmarked secret may have replaced. It needs no source.
//!
//! If `["--password", "0ld-pa55"]` becomes `["--insecure", "--password", var.db_password]`, nothing in the plan says that
//! `0ld-pa55` was a password. But the list gains a secret, and that text is what it loses. If the secret moves to another
//! attribute or object as well, the old one is told only by its form.

use foldhash::HashSet;

use super::copies::{copied_secrets, masks_in, unmarked_secrets_in};
use super::possible::{UnmaskedText, all_sides, possible_secrets};
use crate::base::address::Str;
use crate::base::providers::conventions::MEMBER_NAMES;
use crate::base::providers::is_a_setting;
use crate::base::providers::secret_hints::{is_harmless, looks_like_a_password};
use crate::base::threads;
use crate::base::value::Value;
use crate::input::plan::{Action, Owner, Plan, ResourceChange};
use crate::redact::{Declared, Redacted, Secrets, Text, TextPart};

/// What stands between a password and its name or its neighbour, as in `user:password@host` and `a=1,b="password"`.
const SEPARATORS: [char; 9] = ['=', ':', '@', ',', ';', '"', '\'', '&', '/'];

/// Shorter words have the form of a secret by chance too often.
const MIN_TELLING_FORM_LENGTH: usize = 20;

/// What one text, list or map loses where it gains a secret.
struct LostText {
    lines: Vec<Value>,
    /// The words of those lines that have the form of a password.
    likely_passwords: Vec<Value>,
    /// The word that stood where the secret now stands, if nothing else changes.
    replaced_word: Option<Value>,
}

/// Adds the old secrets to `declared`, and says whether there are any. `written` gives what the configuration writes for the
/// unknown values of each object.
pub fn declare_rotated_secrets(
    plan: &Plan,
    copies: &Secrets,
    declared: &mut Declared,
    written: impl FnOnce(&Plan) -> Vec<(Owner, Value)>,
) -> bool {
    if !copies.has_copies() {
        return false;
    }
    let sides = Vec::from_iter(all_sides(plan));
    let edited = Vec::from_iter(sides.iter().copied().filter(|(before, after)| !before.same(after)));
    let of_sides = |&(before, after): &(&Value, &Value)| {
        let mut losses = Vec::new();
        add_losses("", before, after, copies, &mut losses);
        losses
    };
    let (mut lost, mut likely, mut replaced) = (Vec::new(), Vec::new(), HashSet::default());
    for loss in threads::flat_map(&edited, of_sides) {
        lost.extend(loss.lines.into_iter().chain(loss.replaced_word.clone()));
        likely.extend(loss.likely_passwords.into_iter().chain(loss.replaced_word.clone()));
        replaced.extend(loss.replaced_word.and_then(|word| word.as_str().cloned()));
    }

    let mut gained = HashSet::from_iter(threads::flat_map(&edited, |(_, after)| unmarked_secrets_in(after, copies)));
    if !gained.is_empty() {
        let old = threads::flat_map(&sides, |(before, _)| unmarked_secrets_in(before, copies));
        gained = &gained - &HashSet::from_iter(old);
    }
    // The old secret may then stand in any object, but most of what those lose is an ordinary edit.
    if !gained.is_empty() {
        let drifted = plan.drift.iter().flat_map(|it| [&it.before, &it.after]);
        let old = Vec::from_iter(edited.iter().map(|(before, _)| *before).chain(drifted));
        let mut forms = HashSet::default();
        add_forms_of_secrets(&plan.variables, copies, &mut forms);
        lost.extend(threads::flat_map(&old, |old| words_like_passwords(old, &forms, copies)));
        // A destroyed object may be the former self of a new one that has the secret.
        let with_action = |action| plan.changes.iter().filter(move |it| it.action == action);
        let has_gained = |it: &&ResourceChange| !unmarked_secrets_in(&it.after, copies).is_disjoint(&gained);
        let types = HashSet::from_iter(
            with_action(Action::Create).filter(has_gained).map(|it| &it.instance.resource.type_name),
        );
        let renamed = with_action(Action::Delete).filter(|it| types.contains(&it.instance.resource.type_name));
        likely.extend(renamed.flat_map(|it| words_like_passwords(&it.before, &forms, copies)));
    }
    if lost.is_empty() {
        return false;
    }
    let written = if plan.unknowns.is_empty() { Vec::new() } else { written(plan) };
    let written = written.iter().map(|(owner, value)| (plan.sides(*owner).0, value));
    let new = UnmaskedText::of(sides.iter().copied().chain(written.clone()).map(|(_, after)| after));
    let only_old = possible_secrets(&UnmaskedText::of(&lost), &new, &new, Some(copies));
    // That an object keeps a likely password, as one with `ignore_changes` does, does not clear it. That one gains it does.
    if !likely.is_empty() {
        let gains = |(old, new): &(&Value, &Value)| &words_and_parts(new, copies) - &words_and_parts(old, copies);
        let gained = threads::flat_map(&Vec::from_iter(edited.into_iter().chain(written)), gains);
        let gained: HashSet<Str> = HashSet::from_iter(gained);
        likely.retain(|word| word.as_str().is_some_and(|word| !gained.contains(word)));
    }
    let has_any = !only_old.is_empty() || !likely.is_empty();
    // The copies of an input are masked even if it is a plain word. No new value has these, so that hides none.
    declared.inputs.extend(only_old.iter().filter(|it| it.as_str().is_some_and(|it| replaced.contains(it))).cloned());
    declared.lines.extend(only_old);
    declared.marked.extend(likely);
    has_any
}

fn words_and_parts(value: &Value, copies: &Secrets) -> HashSet<Str> {
    let shown = Vec::from_iter(UnmaskedText::of([value]).all().map(|text| copies.label(&text.into())));
    let words = shown.iter().flat_map(|text| text.split_whitespace());
    words.flat_map(|word| word.split(SEPARATORS).chain([word])).map(Str::from).collect()
}

/// A text with `x` for each letter and digit. All UUIDs have one form, and so have most tokens of one service.
fn form(text: &str) -> String {
    text.replace(char::is_alphanumeric, "x")
}

fn add_forms_of_secrets(value: &Value, copies: &Secrets, forms: &mut HashSet<String>) {
    let secret = value.as_str().filter(|text| text.len() >= MIN_TELLING_FORM_LENGTH && copies.has_copy_in(text));
    forms.extend(secret.map(|text| form(text)));
    value.children().for_each(|child| add_forms_of_secrets(child, copies, forms));
}

/// `forms` are those of the secrets that the plan was given.
fn words_like_passwords(value: &Value, forms: &HashSet<String>, copies: &Secrets) -> Vec<Value> {
    let shown = copies.value(value);
    let has_such_form = |word: &&str| word.len() >= MIN_TELLING_FORM_LENGTH && forms.contains(&form(word));
    let of_word = |word| passwords_in(word).into_iter().chain(word.split(SEPARATORS).filter(has_such_form));
    words(&shown_lines(&shown)).into_iter().flat_map(of_word).map(Value::from).collect()
}

/// The parts of a word that look like a password, or else the whole word if it does.
fn passwords_in(word: &str) -> Vec<&str> {
    let parts = Vec::from_iter(word.split(SEPARATORS).filter(|part| looks_like_a_password(part)));
    match looks_like_a_password(word) {
        true if parts.is_empty() => vec![word],
        true => parts,
        false => Vec::new(),
    }
}

/// Narrows both sides down to where a secret is gained: to one key, to the member of a list that has one name, or to its
/// only member.
fn add_losses(key: &str, old: &Value, new: &Value, copies: &Secrets, losses: &mut Vec<LostText>) {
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
fn loss_for_a_secret(key: &str, old: &Value, new: &Value, copies: &Secrets) -> Option<LostText> {
    let new_secrets = Some(copied_secrets(key, new, copies)).filter(|secrets| !secrets.is_empty())?;
    let old = Some(copies.value(old)).filter(|old| !new_secrets.is_subset(&masks_in(old)))?;
    let new = copies.value(new);
    let [old_lines, new_lines] = [&old, &new].map(shown_lines);
    let [old_words, new_words] = [&old_lines, &new_lines].map(words);
    let lost_words = Vec::from_iter(old_words.difference(&new_words).copied());
    let replaced_word = match lost_words[..] {
        [word] => part_in_place_of_secret(word, Vec::from_iter(new_words.difference(&old_words).copied())),
        _ => None,
    };
    // A mask ends a word, so `a=Name42,b=MASK` shares no word with `a=Name42,b=old`. It does share the part `Name42`.
    let kept_parts = HashSet::from_iter(new_words.iter().flat_map(|word| word.split(SEPARATORS)));
    // If it had as many secrets before, as in a line `PASSWORD=…`, the old one is among those.
    let lacks_a_mask = masks_in(&old).len() < masks_in(&new).len();
    let suspects = lost_words.iter().copied().filter(|_| lacks_a_mask).flat_map(passwords_in);
    let likely_passwords = suspects.filter(|part| !kept_parts.contains(part));
    Some(LostText {
        lines: old_lines.difference(&new_lines).map(|line| Value::from(*line)).collect(),
        likely_passwords: likely_passwords.map(Value::from).collect(),
        replaced_word: replaced_word.map(Value::from),
    })
}

/// `old` of `--password=old`, if the new words are only what stands before and after the secret: here `--password=`.
fn part_in_place_of_secret<'w>(lost_word: &'w str, new_words: Vec<&str>) -> Option<&'w str> {
    let strip = |start: &str, end: &str| lost_word.strip_prefix(start)?.strip_suffix(end);
    let part = match new_words[..] {
        [] => Some(lost_word),
        [one] => strip(one, "").into_iter().chain(strip("", one)).min(),
        [one, other] => strip(one, other).into_iter().chain(strip(other, one)).min(),
        _ => None,
    };
    part.filter(|part| !part.starts_with("--") && !is_harmless(part) && !is_a_setting(part))
}

fn words<'v>(lines: &HashSet<&'v str>) -> HashSet<&'v str> {
    lines.iter().flat_map(|line| line.split_whitespace()).collect()
}

fn shown_lines(value: &Redacted) -> HashSet<&str> {
    let mut lines = HashSet::default();
    add_shown_lines(value, &mut lines);
    lines
}

/// A mask ends a line too.
fn add_shown_lines<'v>(value: &'v Redacted, lines: &mut HashSet<&'v str>) {
    match value {
        Redacted::String(Text::Plain(text)) => lines.extend(text.lines().map(str::trim)),
        Redacted::String(Text::Parts(parts)) => {
            let literals =
                parts.iter().filter_map(|it| if let TextPart::Literal(text) = it { Some(text) } else { None });
            lines.extend(literals.flat_map(|text| text.lines().map(str::trim)))
        }
        _ => value.children().for_each(|child| add_shown_lines(child, lines)),
    }
}
