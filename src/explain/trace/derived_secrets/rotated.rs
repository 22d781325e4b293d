//! Finds the old text that an unmarked secret may have replaced, and leaves out what the new values show to be no secret.
//!
//! Most of it stood where the secret now stands (`lost_text`). If the secret moves to another attribute or object as it is
//! rotated, the old one is told only by its form. None of this needs the source.

use std::cell::LazyCell;

use aho_corasick::AhoCorasick;
use foldhash::HashSet;

use super::copies::{copied_secrets, masks_in, unmarked_secrets_in};
use super::lost_text::{SEPARATORS, add_losses, passwords_in, shown_lines, words};
use super::possible::{UnmaskedText, all_sides, possible_secrets};
use crate::base::providers::secret_hints::looks_like_a_password;
use crate::base::threads;
use crate::base::value::Value;
use crate::input::plan::{Action, Owner, Plan};
use crate::redact::{Declared, Secrets};

/// Shorter words have the form of a secret by chance too often.
const MIN_TELLING_FORM_LENGTH: usize = 20;

/// An old value and a new one.
type OldAndNew<'v> = (&'v Value, &'v Value);

/// Adds the old secrets to `declared`, and says whether there are any. `named` has the root variables that are only named
/// like a secret. `written` gives what the configuration writes for the unknown values of each object.
pub fn declare_rotated_secrets(
    plan: &Plan,
    named: &Value,
    copies: &Secrets,
    declared: &mut Declared,
    written: impl FnOnce(&Plan) -> Vec<(Owner, Value)>,
) -> bool {
    if !copies.has_copies() {
        return false;
    }
    let edited = Vec::from_iter(all_sides(plan).filter(|(before, after)| !before.same(after)));
    if edited.is_empty() || plan.drift.is_empty() && edited.iter().all(|(before, _)| before.is_null()) {
        return false;
    }
    let written = LazyCell::new(|| if plan.unknowns.is_empty() { Vec::new() } else { written(plan) });
    let of_sides = |&(before, after): &OldAndNew| {
        let mut losses = Vec::new();
        add_losses("", before, after, copies, &mut losses);
        losses
    };
    let (mut lost, mut likely, mut replaced) = (Vec::new(), Vec::new(), Vec::new());
    for loss in threads::flat_map(&edited, of_sides) {
        lost.extend(loss.lines);
        likely.extend(loss.likely_passwords);
        replaced.extend(loss.replaced);
    }
    // The old secret may then stand in any object, but most of what those lose is an ordinary edit.
    let holders = holders_of_new_secrets(plan, named, copies, || &written);
    if !holders.is_empty() {
        let mut forms = HashSet::default();
        add_forms_of_secrets(&plan.variables, copies, &mut forms);
        let drifted = plan.drift.iter().flat_map(|it| [&it.before, &it.after]);
        let old = Vec::from_iter(edited.iter().map(|(before, _)| *before).chain(drifted));
        lost.extend(threads::flat_map(&old, |old| words_like_passwords(old, &forms, copies)));
        // A destroyed object may be the former self of a new one that has the secret.
        let created = holders.iter().filter_map(|it| plan.resource(*it)).filter(|it| it.action == Action::Create);
        let types = HashSet::from_iter(created.map(|it| &it.instance.resource.type_name));
        let destroyed = plan.changes.iter().filter(|it| it.action == Action::Delete);
        let renamed = destroyed.filter(|it| types.contains(&it.instance.resource.type_name));
        likely.extend(renamed.flat_map(|it| words_like_passwords(&it.before, &forms, copies)));
    }
    if lost.is_empty() && replaced.is_empty() {
        return false;
    }

    let written = written.iter().map(|(owner, value)| (plan.sides(*owner).0, value));
    let new = Vec::from_iter(all_sides(plan).chain(written.clone()).map(|(_, after)| after));
    let new = threads::flat_map(&new, |value| shown_text(value, copies));
    let new = UnmaskedText::of(&new);
    let [lost, replaced_everywhere] =
        [&lost, &replaced].map(|old| possible_secrets(&UnmaskedText::of(old), &new, &new));
    let (certain, weak): (Vec<_>, _) =
        replaced.into_iter().partition(|it| it.as_str().is_some_and(|it| looks_like_a_password(it)));
    likely.extend(weak);
    let likely = not_gained(likely, &Vec::from_iter(edited.into_iter().chain(written)), copies);

    let lines = [lost, certain, likely].concat();
    let has_any = !lines.is_empty();
    declared.lines.extend(lines);
    // The copies of an input are masked even if it is a plain word. No new value has these, so that hides none.
    declared.inputs.extend(replaced_everywhere);
    has_any
}

/// The objects and outputs whose new value has an unmarked secret that no old value has.
fn holders_of_new_secrets<'w>(
    plan: &Plan,
    named: &Value,
    copies: &Secrets,
    written: impl FnOnce() -> &'w [(Owner, Value)],
) -> Vec<Owner> {
    let owners = plan.changes().map(|(id, _)| Owner::Change(id)).chain((0..plan.outputs.len()).map(Owner::Output));
    let owners = Vec::from_iter(owners);
    let in_new = threads::flat_map(&owners, |owner| {
        let (before, after) = plan.sides(*owner);
        let secrets = if before.same(after) { HashSet::default() } else { unmarked_secrets_in(after, copies) };
        secrets.into_iter().map(|secret| (*owner, secret))
    });
    let mut given = copied_secrets("", &named.unmarked_deep().0, copies);
    if in_new.is_empty() && given.is_empty() {
        return Vec::new();
    }
    let old = threads::flat_map(&owners, |owner| unmarked_secrets_in(plan.sides(*owner).0, copies));
    let old = HashSet::from_iter(old);
    let mut holders = Vec::from_iter(in_new.iter().filter(|(_, it)| !old.contains(it)).map(|(owner, _)| *owner));
    // A secret that no old value has, marked or not, may go into an unknown one.
    given.retain(|secret| !old.contains(secret));
    if !given.is_empty() {
        let with_marks = all_sides(plan).map(|(before, _)| before).filter(|before| before.has_secret());
        given = &given - &with_marks.flat_map(|before| masks_in(&copies.value(before))).collect();
    }
    if !given.is_empty() {
        let has_one = |value: &Value| {
            let text = UnmaskedText::with_inputs_of_holes(value);
            text.all().any(|text| !copied_secrets("", &text.into(), copies).is_disjoint(&given))
        };
        holders.extend(threads::flat_map(written(), |(owner, value)| has_one(value).then_some(*owner)));
    }
    holders
}

/// Each text in it, also decoded, and without its secrets: an old password may be the start of the new one.
fn shown_text(value: &Value, copies: &Secrets) -> Vec<Value> {
    let of_text = |text: &str| {
        let decoded = copies.value(&text.into());
        let lines = shown_lines(&decoded).into_iter().filter(|line| *line != text).map(Value::from);
        Vec::from_iter(lines.chain([Value::from(&*copies.label(&text.into()))]))
    };
    UnmaskedText::of([value]).all().flat_map(of_text).collect()
}

/// Leaves out the words that an object gains. To keep one, as an object with `ignore_changes` does, does not clear it.
fn not_gained(words: Vec<Value>, edited: &[OldAndNew], copies: &Secrets) -> Vec<Value> {
    let texts = Vec::from_iter(UnmaskedText::of(&words).all());
    let (false, Ok(search)) = (texts.is_empty(), AhoCorasick::new(&texts)) else { return words };
    let found_in = |value: &Value| {
        let shown = shown_text(value, copies);
        let found = shown.iter().filter_map(Value::as_str).flat_map(|text| search.find_overlapping_iter(&**text));
        HashSet::from_iter(found.map(|it| it.pattern().as_usize()))
    };
    let gained = HashSet::from_iter(threads::flat_map(edited, |(old, new)| &found_in(new) - &found_in(old)));
    (0..texts.len()).filter(|at| !gained.contains(at)).map(|at| texts[at].into()).collect()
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
