//! Applies the waivers of the rules files, and tells of those that did nothing.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use foldhash::HashMap;
use regex::bytes::Regex;
use wildmatch::WildMatch;

use super::condition::Condition;
use super::culprit::{CulpritSubject, GateCulprit};
use super::rules_file::{RulesOfStack, WaivedCheck, Waiver};
use crate::redact::sentence::Sentence;
use crate::redact::without_matches;
use crate::report::{Report, Trip, Waived};

/// The waivers that bear on the stacks of a run.
pub struct WaiverUse<'a> {
    today: NaiveDate,
    masks: &'a [Regex],
    /// The gates that are given as flags.
    flags: &'a [Condition],
    /// By file and position in it, each with whether it has waived anything.
    seen: BTreeMap<(&'a str, usize), (&'a Waiver, bool)>,
}

impl<'a> WaiverUse<'a> {
    pub fn new(today: NaiveDate, masks: &'a [Regex], flags: &'a [Condition]) -> Self {
        WaiverUse { today, masks, flags, seen: BTreeMap::new() }
    }

    /// Call this for each stack, so that a waiver of a gate that is not checked there is told of too.
    pub fn meet(&mut self, stack: &'a RulesOfStack) {
        for (key, waiver) in waivers_of(stack) {
            self.seen.entry(key).or_insert((waiver, false));
        }
    }

    /// Takes what is waived out of `culprits`.
    pub fn set_aside(
        &mut self,
        report: &Report,
        stack: &'a RulesOfStack,
        check: &WaivedCheck,
        culprits: &mut Vec<GateCulprit>,
    ) -> Vec<Waived> {
        if culprits.is_empty() {
            return Vec::new();
        }
        // A `moved` block must not bring an object under a waiver that was written for another.
        let moves = report.changes.iter().filter_map(|it| Some((&*it.address, &**it.previous_address.as_ref()?)));
        let previous: HashMap<&str, &str> = moves.collect();
        let label = |text: &str| without_matches(text, self.masks);
        let address =
            |it: &GateCulprit| if let CulpritSubject::Address(text) = &it.about { text.clone() } else { String::new() };
        let by_address = BTreeSet::from_iter(culprits.iter().map(address).zip(0..));
        let (mut left, mut all) = (Vec::from_iter(culprits.drain(..).map(Some)), Vec::new());
        for (key, waiver) in waivers_of(stack).filter(|(_, it)| it.of == *check && !has_expired(it, self.today)) {
            let covers = |culprit: &mut GateCulprit| match &culprit.about {
                CulpritSubject::Address(address) => {
                    let admits = |address: &&str| waiver.addresses.admits(address);
                    let is_for_move = *check == WaivedCheck::Gate(Condition::Move);
                    admits(&address.as_str()) && (is_for_move || previous.get(address.as_str()).is_none_or(admits))
                }
                CulpritSubject::WholePlan => waiver.address == "*",
                CulpritSubject::Unchecked => false,
            };
            // Only the addresses that start as the pattern does can match it.
            let start = waiver.address.split(['*', '?']).next().unwrap_or_default();
            let alike = by_address.range((start.into(), 0)..).take_while(|(address, _)| address.starts_with(start));
            let positions = BTreeSet::<usize>::from_iter(alike.map(|(_, at)| *at));
            let culprits = Vec::from_iter(positions.into_iter().filter_map(|at| Some(left[at].take_if(covers)?.text)));
            if !culprits.is_empty() {
                self.seen.insert(key, (waiver, true));
                let trip = Trip { prefix: report.prefix(), gate: label(&check.to_string()), message: None, culprits };
                all.push(Waived { trip, reason: label(&waiver.reason), last_day: waiver.last_day });
            }
        }
        culprits.extend(left.into_iter().flatten());
        all
    }

    pub fn notices(&self) -> impl Iterator<Item = Sentence> {
        let label = |text: &str| without_matches(text, self.masks);
        self.seen.iter().filter(|(_, (_, is_used))| !is_used).map(move |((file, _), (waiver, _))| {
            let verdict = match (&waiver.of, waiver.last_day) {
                (_, Some(day)) if has_expired(waiver, self.today) => format!(" has expired: its last day was {day}."),
                (WaivedCheck::Gate(gate), _) if self.flags.contains(gate) => {
                    " does not apply: a gate that is given as a flag cannot be waived.".into()
                }
                _ => " is unused: it waives nothing in this run.".into(),
            };
            let text = Sentence::of("The waiver of ").code(label(&waiver.of.to_string())).words(" for ");
            let place = format!("{}:{}", label(file), waiver.line);
            text.code(label(&waiver.address)).words(" (").code(place).words(")").words(verdict)
        })
    }
}

/// A pattern for a stack also matches the stacks below it.
fn waivers_of(stack: &RulesOfStack) -> impl Iterator<Item = ((&str, usize), &Waiver)> {
    let matches = |pattern: &String| {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        ["", "/*"].iter().any(|rest| WildMatch::new(&format!("{pattern}{rest}")).matches(&stack.dir))
    };
    let all =
        stack.file.iter().flat_map(|file| file.waivers.iter().enumerate().map(|(at, it)| ((&*file.name, at), it)));
    all.filter(move |(_, waiver)| waiver.stack.as_ref().is_none_or(matches))
}

fn has_expired(waiver: &Waiver, today: NaiveDate) -> bool {
    waiver.last_day.is_some_and(|day| day < today)
}
