//! Finds the parts of old values that the base computed from a secret, and that the plan does not mark.
//!
//! When `input = md5(var.db_password)` is edited or its block is removed, the plan still holds the old hash, and only the
//! base says where that came from. So the base is evaluated against the old objects: first with the likeliest values of its
//! variables, and then with any values, for a branch that the likeliest ones do not take.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::holes::{HolesForSecrets, with_named_holes};
use super::old_modules::{self, UnreadCalls};
use super::old_variables::{OldVariables, Versions};
use super::parts::SecretParts;
use super::possible::{UnmaskedText, all_sides, possible_secrets};
use crate::base::address::Str;
use crate::base::providers::secret_hints::suggests_a_secret;
use crate::base::threads;
use crate::base::value::{Mark, Value};
use crate::eval::{Context, Evaluator, ModuleFiles, Pass, Written};
use crate::explain::trace::conflicts::conflicts;
use crate::explain::trace::descend::write;
use crate::input::config::{Module, Pin, load};
use crate::input::plan::{ActionReason, Owner, Plan, json_text};
use crate::redact::{Declared, Secrets};

/// The base, and the objects and outputs that it may have written.
struct BaseSearch<'a> {
    context: Context<'a>,
    owners: &'a [Owner],
}

/// Old values that may or may not be made from a secret, and text that is known to be none.
struct PossibleSecrets {
    values: Vec<Value>,
    known: Vec<Value>,
}

/// The old values to mask, wherever they stand. Each round follows a secret through one more resource or downloaded
/// module. None if `max_rounds` are too few to find all.
pub fn secrets_in_old_values(head: Context, versions: Versions, max_rounds: usize) -> Option<Vec<Value>> {
    let plan = head.inventory.plan;
    let (owners, mut files) =
        (&owners_with_old_values(plan), ModuleFiles { files: versions.base, engine: plan.engine });
    if owners.is_empty() || versions.unit.is_none() && !may_have_had_a_secret(plan, head.root, files) {
        return Some(Vec::new());
    }
    let is_downloaded = versions.unit.is_some_and(|unit| unit.is_downloaded);
    let mut root = if is_downloaded { head.root.clone() } else { load::load(&mut files).root };
    old_modules::add_planned_versions(&mut root, head.root);
    let search = BaseSearch { context: Context { root: &root, files: Some(versions.base), ..head }, owners };
    let variables = OldVariables::new(plan, [&root, head.root], versions);
    let likely_values = variables.likely();
    let gives_old_values = LazyCell::new(|| search.gives_old_values(&likely_values));
    let is_trusted = |pin| pin == Pin::Exact || pin == Pin::Tag && *gives_old_values;
    let (any_values, given_to_other_module) =
        (variables.any(&likely_values), variables.given_to_other_module(&likely_values, &is_trusted));

    let mut declared = Declared { marked: variables.spelled_out(), ..Declared::default() };
    let (mut seen, mut calls) = (HashSet::from_iter(declared.marked.iter().map(json_text)), UnreadCalls::default());
    for _ in 0..max_rounds {
        let found = Secrets::new([(&Plan::default(), &declared)].into_iter(), &[]);
        let holds_a_secret = |text: &Str| found.has_copy_in(text);
        let likely = HolesForSecrets::new(&likely_values, &found, &holds_a_secret);
        let mut parts = search.all_parts(likely);
        let mut possible =
            PossibleSecrets { values: parts.iter().flat_map(keys).collect(), known: calls.inputs.clone() };
        parts.retain(|part| seen.insert(json_text(part)));
        // What is only possible waits until all that is certain is known, which explains much of it.
        if parts.is_empty() {
            let with_calls = HolesForSecrets { calls: Some(&calls), ..likely };
            if calls.len() > 0 {
                possible
                    .values
                    .extend(search.all_parts(with_calls).into_iter().chain(calls.old_objects(plan).cloned()));
            }
            if given_to_other_module.has_inferred_mark() {
                possible.values.extend(owners.iter().map(|owner| plan.sides(*owner).0.clone()));
                possible.known.push(given_to_other_module.clone());
            }
            search.add_other_branches(likely, &any_values, &seen, &mut possible);
            let public = UnmaskedText::of(all_sides(plan).map(|(_, after)| after).chain(&possible.known));
            let [old, given] = [&possible.values, &possible.known].map(UnmaskedText::of);
            parts = possible_secrets(&old, &public, &given);
            parts.retain(|part| seen.insert(json_text(part)));
            let more_calls =
                UnreadCalls::given_a_secret(&mut search.evaluator(&with_calls), [&root, head.root], &is_trusted);
            if parts.is_empty() && more_calls.len() <= calls.len() {
                return Some(declared.marked);
            }
            calls = more_calls;
        }
        declared.marked.append(&mut parts);
    }
    None
}

/// A plan for which this is false is spared parsing and evaluating the base.
fn may_have_had_a_secret(plan: &Plan, head: &Module, base: ModuleFiles) -> bool {
    let (mut modules, mut dirs) = (vec![head], HashSet::from_iter([Str::from(".")]));
    while let Some(module) = modules.pop() {
        dirs.extend(module.dir.clone());
        modules.extend(module.calls.values().filter(|call| call.is_local()).map(|call| &call.module));
    }
    let names_one = |text: String| {
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
        words.any(|word| word == "sensitive" || suggests_a_secret(word))
    };
    head.variables.values().any(|variable| variable.sensitive)
        || plan.variables.entries().iter().any(|(_, value)| with_named_holes(value, false).is_some())
        || plan.has_unfollowed_secret()
        || plan.had_unfollowed_secret()
        || plan.changes.iter().any(|change| change.reason == Some(ActionReason::NoModule))
        || dirs.iter().flat_map(|dir| base.of(dir)).filter_map(|file| file.text.ok()).any(names_one)
}

/// The keys of a value that is made from a secret. Any of them may be too, as in `{ (md5(var.password)) = true }`.
fn keys(value: &Value) -> Vec<Value> {
    let own = value.entries().iter().map(|(key, _)| Value::String(key.clone()));
    own.chain(value.children().flat_map(keys)).collect()
}

/// Unchanged objects count too, since `ignore_changes` can keep a value whose expression is gone.
fn owners_with_old_values(plan: &Plan) -> Vec<Owner> {
    let changes = plan.changes().map(|(id, _)| Owner::Change(id)).chain((0..plan.drift.len()).map(Owner::Drift));
    let others = (0..plan.deferred.len()).map(Owner::Deferred).chain((0..plan.outputs.len()).map(Owner::Output));
    changes.chain(others).filter(|owner| !plan.sides(*owner).0.is_null()).collect()
}

impl<'a> BaseSearch<'a> {
    fn evaluator<'e>(&'e self, holes: &'e HolesForSecrets) -> Evaluator<'e> {
        Evaluator::new(self.context, Pass::Prior).with_hypothesis(holes)
    }

    /// Whether the base accounts for each old value that the plan changes. If not, a module's tag may have been moved.
    fn gives_old_values(&self, variables: &Value) -> bool {
        let (plan, no_secrets) = (self.context.inventory.plan, Secrets::new(std::iter::empty(), &[]));
        let holes = HolesForSecrets::new(variables, &no_secrets, &|_| false);
        let mut evaluator = self.evaluator(&holes);
        let fits = |written: &Value, old: &Value| {
            written.mark().is_some() || written.as_hole().is_none() && conflicts(written, old) == 0
        };
        self.owners.iter().filter(|owner| !matches!(owner, Owner::Drift(_))).all(|owner| {
            let (old, new) = plan.sides(*owner);
            let Some(written) = write_old(&mut evaluator, *owner).map(|it| it.value()) else { return old.same(new) };
            let Some(change) = plan.resource(*owner) else { return old.same(new) || fits(&written, old) };
            let mut changed = old.entries().iter().filter(|(name, it)| !it.is_empty() && !it.same(new.field(name)));
            changed.all(|(name, old)| match written.field(name) {
                // Only the provider's own values may change although nothing was written there.
                Value::Null(_) => {
                    new.is_null() || new.field(name).has_hole() || change.knowledge.mirrored_by(name).is_some()
                }
                written => fits(written, old) && !has_other_keys(old, written),
            })
        })
    }

    fn all_parts(&self, holes: HolesForSecrets) -> Vec<Value> {
        self.parts(holes, Mark::Sensitive).into_iter().flat_map(|(_, parts)| parts).collect()
    }

    /// Adds the old values that are made from a secret if the variables had `any_values` and not the likeliest. `found_json`
    /// has the JSON of each part that is known already.
    fn add_other_branches(
        &self,
        likely: HolesForSecrets,
        any_values: &Value,
        found_json: &HashSet<String>,
        possible: &mut PossibleSecrets,
    ) {
        let mut evaluator = self.evaluator(&likely);
        let any = HolesForSecrets { variables: any_values, goes_by_keys: true, ..likely };
        // Had a sensitive value gone into one, Terraform would have marked it.
        for (owner, parts) in self.parts(any, Mark::Inferred) {
            for part in parts.iter().filter(|part| !found_json.contains(&json_text(part))) {
                add_texts_without_copies(part, likely.copies, &mut possible.values);
            }
            possible.known.extend(write_old(&mut evaluator, owner).map(|written| written.value()));
        }
    }

    /// The parts of each old value that stand in a hole for a secret, whose mark is no greater than `greatest`.
    fn parts(&self, holes: HolesForSecrets, greatest: Mark) -> Vec<(Owner, Vec<Value>)> {
        let inventory = self.context.inventory;
        threads::joined(threads::in_few_parts(self.owners.len(), |range| {
            let (mut evaluator, mut parts) = (self.evaluator(&holes), SecretParts::new(inventory));
            let of_owner = |owner: &Owner| {
                let written = write_old(&mut evaluator, *owner)?;
                let found = parts.of_object(inventory.plan.sides(*owner).0, &written, greatest);
                (!found.is_empty()).then_some((*owner, found))
            };
            self.owners[range].iter().filter_map(of_owner).collect()
        }))
    }
}

/// Whether an old map has an entry that is not written. The provider may add to a block, so lists are not looked into.
fn has_other_keys(old: &Value, written: &Value) -> bool {
    let is_other = |(key, child): &(Str, Value)| match written.unmarked().get(key) {
        Some(own) => has_other_keys(child, own),
        None => !child.is_empty(),
    };
    matches!(written.unmarked(), Value::Object(_)) && old.entries().iter().any(is_other)
}

/// One member of a collection or of a JSON document may hold a secret that is known, and the next one another.
fn add_texts_without_copies(value: &Value, found: &Secrets, texts: &mut Vec<Value>) {
    let document = value.as_str().filter(|text| text.starts_with(['{', '['])).and_then(|text| Value::from_json(text));
    match document.as_ref().unwrap_or(value) {
        text @ Value::String(_) if !found.value(text).has_mask() => texts.push(text.clone()),
        other => other.children().for_each(|child| add_texts_without_copies(child, found, texts)),
    }
}

/// What the base writes for an object, at the address that it moves from or else at its own.
fn write_old<'a>(evaluator: &mut Evaluator<'a>, owner: Owner) -> Option<Written<'a>> {
    let plan = evaluator.context().inventory.plan;
    let previous = plan.resource(owner).and_then(|change| change.previous_instance());
    let moved = previous.and_then(|instance| evaluator.resource(&instance, &|_| true));
    moved.or_else(|| write(evaluator, plan, owner, &|_| true))
}
