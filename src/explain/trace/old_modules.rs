//! Finds the words in old values that a downloaded module may have computed from a secret.
//!
//! No commit holds a downloaded module. The version that was planned stands in for it, but the old values may come from
//! another version, or from a call that is removed now. So if such a module is given a secret that Terraform does not mark,
//! each old word that could be made from the secret is taken for one, unless something else accounts for it.

use by_address::ByAddress;
use foldhash::HashSet;

use crate::base::address::ModuleStep;
use crate::base::providers::secret_hints::{has_random_run, is_harmless};
use crate::base::value::{Mark, Value};
use crate::eval::{Evaluator, ModuleInstance};
use crate::input::config::{Module, ModuleCall};
use crate::input::plan::Plan;

/// The length of a run that looks random, and of a piece that a word shares with a secret.
const MIN_PIECE_BYTES: usize = 8;
const WORD_SEPARATORS: &str = "\"',:;@()[]{}<>\\";

/// The calls of downloaded modules in the base that are given an unmarked secret.
#[derive(Default)]
pub struct DownloadedCalls<'a> {
    calls: HashSet<ByAddress<&'a ModuleCall>>,
    /// The instances of those calls, and what each is given.
    paths: HashSet<Vec<ModuleStep>>,
    inputs: Vec<Value>,
}

/// Lets the planned version of each downloaded module stand in for the one that the base lacks.
pub fn add_planned_versions(base: &mut Module, head: &Module) {
    for (name, call) in &mut base.calls {
        match head.calls.get(name) {
            Some(planned) if call.module.has_source_code => add_planned_versions(&mut call.module, &planned.module),
            Some(planned) => call.module = planned.module.clone(),
            None => {}
        }
    }
}

impl<'a> DownloadedCalls<'a> {
    /// `evaluator` runs on the base, with a marked hole for each secret.
    pub fn given_a_secret(evaluator: &mut Evaluator<'a>) -> Self {
        let (context, mut found) = (evaluator.context(), DownloadedCalls::default());
        let mut modules: Vec<(&Module, Option<&ModuleInstance>, Vec<ModuleStep>)> =
            vec![(context.root, Some(context.inventory.root), Vec::new())];
        while let Some((module, instances, outer)) = modules.pop() {
            for (name, call) in &module.calls {
                let planned = instances.and_then(|instances| instances.calls.get(name));
                let listed = planned.into_iter().flatten().map(|(key, instance)| (key.clone(), Some(instance)));
                // A module without resources leaves no instance in the plan.
                for (key, instance) in listed.chain(planned.is_none().then_some((None, None))) {
                    let path = [&outer[..], &[ModuleStep { call: name.clone(), key }]].concat();
                    if call.is_local() {
                        modules.push((&call.module, instance, path));
                    } else if let Some(inputs) = evaluator.call_inputs(&path).filter(Value::has_inferred_mark) {
                        found.calls.insert(ByAddress(call));
                        found.paths.insert(path);
                        found.inputs.push(inputs);
                    }
                }
            }
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn contains(&self, call: &'a ModuleCall) -> bool {
        self.calls.contains(&ByAddress(call))
    }

    /// The words that look random or share a piece with one of the secret `variables`, in the old objects of these modules and
    /// in `from_outputs`. Left out are those that the modules are given, or that a new value has.
    pub fn possible_secrets(&self, plan: &Plan, variables: &Value, from_outputs: &[Value]) -> Vec<Value> {
        let is_inside = |path: &[ModuleStep]| (1..=path.len()).any(|length| self.paths.contains(&path[..length]));
        let inside = plan.changes.iter().filter(|change| is_inside(&change.instance.module));
        let old = words(inside.map(|change| &change.before).chain(from_outputs));
        let new_values = plan.changes.iter().map(|change| &change.after);
        let accounted_for: HashSet<&str> = words(new_values.chain(&self.inputs)).into_iter().collect();
        let secrets = variables.entries().iter().filter_map(|(name, _)| plan.variables.get(name));
        let secrets = Vec::from_iter(secrets.map(|secret| secret.unmarked_deep().0));
        let secrets = Vec::from_iter(words(secrets.iter()).into_iter().map(str::to_lowercase));
        let pieces: HashSet<&[u8]> = secrets.iter().flat_map(|it| it.as_bytes().windows(MIN_PIECE_BYTES)).collect();
        let may_be_derived = |word: &&str| {
            has_random_run(word, MIN_PIECE_BYTES)
                || word.to_lowercase().as_bytes().windows(MIN_PIECE_BYTES).any(|piece| pieces.contains(piece))
        };
        let unaccounted = old.into_iter().filter(|word| !accounted_for.contains(word) && !is_harmless(word));
        unaccounted.filter(may_be_derived).map(Value::from).collect()
    }
}

/// The words of all text in the values that is not masked already.
fn words<'v>(values: impl Iterator<Item = &'v Value>) -> Vec<&'v str> {
    fn add<'v>(value: &'v Value, words: &mut Vec<&'v str>) {
        match value {
            Value::Secret(secret) if secret.mark() == Mark::CompareOnly => add(secret.reveal(), words),
            Value::Secret(_) => {}
            Value::String(text) => words.extend(text.split(|c: char| c.is_whitespace() || WORD_SEPARATORS.contains(c))),
            _ => value.children().for_each(|child| add(child, words)),
        }
    }
    let mut words = Vec::new();
    values.for_each(|value| add(value, &mut words));
    words
}
