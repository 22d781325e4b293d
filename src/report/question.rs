//! Finds the change, output or value that `why` asks about, or else the addresses that are nearest to it.

use std::collections::BTreeSet;

use super::answer::{WhyAnswer, WhySubject};
use super::model::Report;
use crate::base::address::{Instance, Step, Traversal, parse_reference};
use crate::base::value::ChangeId;
use crate::explain::blame::Definitions;
use crate::input::plan::Owner;
use crate::redact::{Redacted, Secrets};

/// How many near misses a mistyped address gets.
const SUGGESTIONS: usize = 5;
/// Longer text is compared by this many characters at its end.
const MAX_COMPARED: usize = 200;

/// What `why` asks of one plan.
pub struct Question<'a> {
    pub text: &'a str,
    /// Set if it names a line, a local or a variable, which the source has answered already.
    pub answer: Option<WhyAnswer>,
    pub definitions: Definitions<'a>,
}

impl Question<'_> {
    pub(super) fn answer(mut self, report: &Report, secrets: &Secrets) -> Option<WhyAnswer> {
        if self.answer.is_some() {
            return self.answer;
        }
        let mut subjects = report.subjects(self.text).ok()?;
        if let [subject] = &mut subjects[..]
            && !report.unknowns_of(subject.owner).iter().any(|unknown| subject.path.starts_with(&unknown.path))
        {
            subject.definitions = match subject.owner {
                Owner::Output(at) => self.definitions.of_output(&report.outputs[at].name, &subject.path),
                _ if subject.path.is_empty() => Vec::new(),
                _ => Instance::parse(&subject.address)
                    .map(|(instance, _)| self.definitions.of_resource(&instance, &subject.path))
                    .unwrap_or_default(),
            };
        }
        // A path comes from the question, and is printed back.
        for subject in &mut subjects {
            subject.path = secrets.path(&subject.path[..].into()).to_vec();
        }
        Some(WhyAnswer::Subjects(subjects))
    }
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
