//! Picks parts of a report by address.

use super::change::{Change, Deferred, Output};
use super::model::Report;
use crate::address::{Step, Traversal, parse_reference};
use crate::plan::Owner;
use crate::redact::Redacted;
use crate::value::ChangeId;

/// How many near misses a mistyped address gets.
const SUGGESTIONS: usize = 5;
/// Longer text is compared by this many characters at its end.
const MAX_COMPARED: usize = 200;

/// A change or an output, or a part of one.
pub struct Subject {
    pub owner: Owner,
    pub address: String,
    pub path: Vec<Step>,
}

impl Report {
    /// What `text` names, or else the addresses nearest to it.
    pub fn subject(&self, text: &str) -> Result<Subject, Vec<String>> {
        let live = self.changes.iter().enumerate().filter(|(_, change)| change.deposed.is_none());
        let changes = live.map(|(at, change)| {
            (Owner::Change(ChangeId(at)), change.address.to_string(), [&change.before, &change.after])
        });
        let outputs = self.outputs.iter().enumerate();
        let outputs =
            outputs.map(|(at, output)| (Owner::Output(at), output.address(), [&output.before, &output.after]));
        let all: Vec<_> = changes.chain(outputs).collect();

        let named = all.iter().filter_map(|(owner, address, sides)| {
            let rest = text.strip_prefix(address).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))?;
            Some((*owner, address, sides, parse_reference(&format!("_{rest}"))?.split_off(1)))
        });
        let Some((owner, address, sides, path)) = named.max_by_key(|(_, address, ..)| address.len()) else {
            return Err(nearest(text, all.iter().map(|(_, address, _)| address.clone())));
        };
        let names = || sides.iter().flat_map(|side| side.entries()).map(|(name, _)| Step::key(name));
        match path.first() {
            Some(first)
                if sides.iter().any(|side| matches!(side, Redacted::Object(_)))
                    && !names().any(|name| name == *first) =>
            {
                Err(nearest(text, names().map(|name| format!("{address}{}", Traversal(&[name])))))
            }
            _ => Ok(Subject { owner, address: address.clone(), path }),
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
