//! Finds the old text that an unmarked secret may have replaced, and leaves out what the new values show to be no secret.
//!
//! Most of it stood where the secret now stands (`lost_text`). If the secret moves to another attribute or object as it is
//! rotated, the old one is told only by its form. Little of this needs the source.

use std::cell::LazyCell;

use aho_corasick::AhoCorasick;
use foldhash::HashSet;

use super::copies::{copied_secrets, masks_in, unmarked_secrets_in};
use super::lost_text::{LostText, add_losses, shown_lines};
use super::password_words::PasswordWords;
use super::possible::{UnmaskedText, all_sides, possible_secrets};
use crate::base::address::Str;
use crate::base::providers::secret_hints::looks_like_a_password;
use crate::base::threads;
use crate::base::value::Value;
use crate::input::config::Module;
use crate::input::config::graph::{Graph, Item, Node};
use crate::input::plan::{Action, Owner, Plan};
use crate::redact::{Declared, Secrets, Token};

/// An old value and a new one.
type OldAndNew<'v> = (&'v Value, &'v Value);

/// Adds the old secrets to `declared`, and says whether there are any. `named` has the root variables that are only named
/// like a secret. `written` gives what the configuration writes for the unknown values of each object.
pub fn declare_rotated_secrets(
    plan: &Plan,
    root: &Module,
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
    for loss in threads::flat_map(&edited, of_sides).into_iter().chain(losses_under_marks(plan, &edited, copies)) {
        lost.extend(loss.lines);
        likely.extend(loss.likely_passwords);
        replaced.extend(loss.replaced);
    }
    // The old secret may then stand in any object, but most of what those lose is an ordinary edit.
    let NewSecrets { holders, given } = new_secrets(plan, named, copies, || &written);
    if !holders.is_empty() || is_unused(&given, root, named, copies) {
        let passwords = PasswordWords::new(&plan.variables, copies);
        let drifted = plan.drift.iter().flat_map(|it| [(&it.before, &Value::NULL), (&it.after, &Value::NULL)]);
        let sides = Vec::from_iter(edited.iter().copied().chain(drifted));
        lost.extend(threads::flat_map(&sides, |(old, new)| passwords.in_old(old, new)));
        // A destroyed object may be the former self of a new one that has the secret.
        let created = holders.iter().filter_map(|it| plan.resource(*it)).filter(|it| it.action == Action::Create);
        let types = HashSet::from_iter(created.map(|it| &it.instance.resource.type_name));
        let destroyed = plan.changes.iter().filter(|it| it.action == Action::Delete);
        let renamed = destroyed.filter(|it| types.contains(&it.instance.resource.type_name));
        likely.extend(renamed.flat_map(|it| passwords.in_old(&it.before, &Value::NULL)));
    }
    if lost.is_empty() && likely.is_empty() && replaced.is_empty() {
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

/// A marked text is masked as a whole. But where it gains the secret of a root variable, the word that it loses is the old
/// one, and an object without marks may have had that too.
fn losses_under_marks(plan: &Plan, edited: &[OldAndNew], copies: &Secrets) -> Vec<LostText> {
    let marked = Vec::from_iter(edited.iter().filter(|(old, new)| old.has_secret() && new.has_secret()));
    if marked.is_empty() {
        return Vec::new();
    }
    let given = UnmaskedText::of([&plan.variables]);
    let inputs = given.all().filter(|text| copies.has_copy_in(&(*text).into())).map(Value::from).collect();
    let of_variables = Secrets::new([(&Plan::default(), &Declared { inputs, ..Declared::default() })].into_iter(), &[]);
    threads::flat_map(&marked, |(old, new)| {
        let mut losses = Vec::new();
        add_losses("", &old.unmarked_deep().0, &new.unmarked_deep().0, &of_variables, &mut losses);
        // Its other lines are masked where they stand.
        losses.into_iter().map(|loss| LostText { lines: Vec::new(), ..loss })
    })
}

/// Whether one of these secrets is that of a variable which no resource, provider or root output reads. The edit may have
/// removed its last use.
fn is_unused(secrets: &HashSet<Token>, root: &Module, named: &Value, copies: &Secrets) -> bool {
    let graph = LazyCell::new(|| Graph::new(root));
    let is_use = |node: &&Node| match node.item {
        Item::Output(_) => node.module.is_empty(),
        _ => matches!(node.item, Item::Resource(_) | Item::Provider(_)),
    };
    let is_unused = |(name, value): &(Str, Value)| {
        let variable = Node { module: Vec::new(), item: Item::Variable(name.clone()) };
        !copied_secrets("", &value.unmarked_deep().0, copies).is_disjoint(secrets)
            && !graph.waiting().on([&variable]).iter().any(is_use)
    };
    !secrets.is_empty() && root.has_all_source_code() && named.entries().iter().any(is_unused)
}

/// What has a secret that no old value has.
#[derive(Default)]
struct NewSecrets {
    /// The objects and outputs whose new value has one without a mark.
    holders: Vec<Owner>,
    /// Those that the `named` variables have.
    given: HashSet<Token>,
}

fn new_secrets<'w>(
    plan: &Plan,
    named: &Value,
    copies: &Secrets,
    written: impl FnOnce() -> &'w [(Owner, Value)],
) -> NewSecrets {
    let owners = plan.changes().map(|(id, _)| Owner::Change(id)).chain((0..plan.outputs.len()).map(Owner::Output));
    let owners = Vec::from_iter(owners);
    let in_new = threads::flat_map(&owners, |owner| {
        let (before, after) = plan.sides(*owner);
        let secrets = if before.same(after) { HashSet::default() } else { unmarked_secrets_in(after, copies) };
        secrets.into_iter().map(|secret| (*owner, secret))
    });
    let mut given = copied_secrets("", &named.unmarked_deep().0, copies);
    if in_new.is_empty() && given.is_empty() {
        return NewSecrets::default();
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
    NewSecrets { holders, given }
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
