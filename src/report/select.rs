//! Picks parts of a report by address.

use std::collections::BTreeSet;

use super::change::{Change, Deferred, Output};
use super::model::Report;
use crate::base::address::{Step, Traversal, parse_reference};
use crate::base::value::ChangeId;
use crate::explain::blame::{Definition, Dependents};
use crate::input::plan::Owner;
use crate::redact::Redacted;

/// How many near misses a mistyped address gets.
const SUGGESTIONS: usize = 5;
/// Longer text is compared by this many characters at its end.
const MAX_COMPARED: usize = 200;

/// A change or an output, or a part of one.
#[derive(Debug)]
pub struct WhySubject {
    pub owner: Owner,
    pub address: String,
    pub path: Vec<Step>,
    /// Where the configuration sets that part, if it is known when planning.
    pub definitions: Vec<Definition>,
}

#[derive(Debug)]
pub enum WhyAnswer {
    /// One subject, or all the changes of a module or of a resource with several instances.
    Subjects(Vec<WhySubject>),
    /// For a line, a local or a variable. If it `is_edit`, its changes are those that the edit causes.
    Reach { reach: Dependents, is_edit: bool },
}

impl Report {
    /// What `text` names in full or by a unique end, or else the addresses nearest to it.
    pub fn subjects(&self, text: &str) -> Result<Vec<WhySubject>, Vec<String>> {
        let live = self.changes.iter().enumerate().filter(|(_, change)| change.deposed.is_none());
        let changes = live.map(|(at, change)| {
            (Owner::Change(ChangeId(at)), change.address.to_string(), [&change.before, &change.after])
        });
        let outputs = self.outputs.iter().enumerate();
        let outputs =
            outputs.map(|(at, output)| (Owner::Output(at), output.address(), [&output.before, &output.after]));
        let all: Vec<_> = changes.chain(outputs).collect();
        let addresses = || all.iter().map(|(_, address, _)| address);
        let text = &completed(text, addresses()).map_err(|choices| nearest(text, choices.into_iter()))?;

        let named = all.iter().filter_map(|(owner, address, sides)| {
            Some((*owner, address, sides, parse_reference(&format!("_{}", after(text, address)?))?.split_off(1)))
        });
        let subject = |owner, address: &String, path| WhySubject {
            owner,
            address: address.clone(),
            path,
            definitions: Vec::new(),
        };
        let Some((owner, address, sides, path)) = named.max_by_key(|(_, address, ..)| address.len()) else {
            let within: Vec<_> = all.iter().filter(|(_, address, _)| after(address, text).is_some()).collect();
            let is_shown = |owner: &Owner| owner.as_change().is_none_or(|id| self.change(id).is_shown());
            let has_changes = within.iter().any(|(owner, ..)| is_shown(owner));
            let listed = within.iter().filter(|(owner, ..)| is_shown(owner) || !has_changes);
            let subjects: Vec<_> = listed.map(|(owner, address, _)| subject(*owner, address, Vec::new())).collect();
            return if subjects.is_empty() { Err(nearest(text, addresses().cloned())) } else { Ok(subjects) };
        };
        let names = || sides.iter().flat_map(|side| side.entries()).map(|(name, _)| Step::key(name));
        match path.first() {
            Some(first)
                if sides.iter().any(|side| matches!(side, Redacted::Object(_)))
                    && !names().any(|name| name == *first) =>
            {
                Err(nearest(text, names().map(|name| format!("{address}{}", Traversal(&[name])))))
            }
            _ => Ok(vec![subject(owner, address, path)]),
        }
    }

    /// Whether the diff has this change or drift.
    pub fn lists(&self, change: &Change) -> bool {
        change.is_shown() && self.only.admits(&change.address)
    }

    pub fn listed_changes(&self) -> impl Iterator<Item = (ChangeId, &Change)> {
        self.shown_changes().filter(|(_, change)| self.lists(change))
    }

    pub fn listed_outputs(&self) -> impl Iterator<Item = &Output> {
        self.changed_outputs().filter(|output| self.only.admits(&output.address()))
    }

    /// Each with its position among all deferred changes.
    pub fn listed_deferred(&self) -> impl Iterator<Item = (usize, &Deferred)> {
        self.deferred.iter().enumerate().filter(|(_, deferred)| self.only.admits(&deferred.change.address))
    }

    /// The number of changes, deferred changes and changed outputs that `only` hides.
    pub fn hidden(&self) -> usize {
        if self.only.admits_all() {
            return 0;
        }
        let all = self.shown_changes().count() + self.deferred.len() + self.changed_outputs().count();
        all - self.listed_changes().count() - self.listed_deferred().count() - self.listed_outputs().count()
    }
}

/// What `whole` has after `start`, if that ends at a step.
fn after<'t>(whole: &'t str, start: &str) -> Option<&'t str> {
    whole.strip_prefix(start).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// `text` with the start that it lacks. If several would fit, the error lists them.
fn completed<'a>(text: &str, addresses: impl Iterator<Item = &'a String> + Clone) -> Result<String, BTreeSet<String>> {
    let fits = |end: &str| after(end, text).or(after(text, end)).is_some();
    if addresses.clone().any(|address| fits(address)) {
        return Ok(text.into());
    }
    let starts = addresses.flat_map(|address| address.match_indices('.').map(|(at, _)| address.split_at(at + 1)));
    let mut choices: BTreeSet<String> =
        starts.filter(|(_, end)| fits(end)).map(|(start, _)| format!("{start}{text}")).collect();
    if choices.len() > 1 { Err(choices) } else { Ok(choices.pop_first().unwrap_or(text.into())) }
}

/// Addresses that hold the text come first: the module or the key was probably left out.
fn nearest(text: &str, addresses: impl Iterator<Item = String>) -> Vec<String> {
    let tail = |text: &str| -> Vec<char> { text.chars().rev().take(MAX_COMPARED).collect() };
    let wanted = tail(text);
    let distance = |address: &String| {
        (!address.contains(text) && !text.contains(address), strsim::generic_levenshtein(&wanted, &tail(address)))
    };
    let mut ranked: Vec<_> = addresses.map(|address| (distance(&address), address)).collect();
    ranked.sort();
    ranked.dedup();
    ranked.into_iter().take(SUGGESTIONS).map(|(_, address)| address).collect()
}
