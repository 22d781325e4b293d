//! Whether the strings within some bounds match a regular expression: all of them, none, or only some.
//!
//! This runs the expression's automaton on all those strings at once, by keeping the set of states that it may be in.

use std::cell::RefCell;
use std::collections::BTreeSet;

use foldhash::HashMap;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::start;

use crate::base::value::{Alphabet, BoundedPiece, TextBounds};
use crate::eval::limits::{MAX_CACHED_AUTOMATA, MAX_MATCHING_STEPS};

thread_local! {
    /// One condition is often checked for each of thousands of instances.
    static AUTOMATA: RefCell<HashMap<String, Option<(DFA, Cache)>>> = RefCell::default();
}

type States = BTreeSet<LazyStateID>;

/// True if each string has a match, and false if none has. `pattern` is in Rust's syntax.
pub fn matches(pattern: &str, text: &TextBounds) -> Option<bool> {
    AUTOMATA.with_borrow_mut(|automata| {
        if automata.len() > MAX_CACHED_AUTOMATA {
            automata.clear();
        }
        let build = || {
            // Clearing a full cache would change the meaning of the states that we hold. This makes it an error.
            let dfa = DFA::builder().configure(DFA::config().minimum_cache_clear_count(Some(0))).build(pattern).ok()?;
            let cache = dfa.create_cache();
            Some((dfa, cache))
        };
        let (dfa, cache) = automata.entry(pattern.into()).or_insert_with(build).as_mut()?;
        let answer = Matching { dfa, cache, has_matched: false, steps_left: MAX_MATCHING_STEPS }.run(text);
        // The answer for one value must not depend on which others have filled the cache.
        if cache.memory_usage() > dfa.get_config().get_cache_capacity() / 2 {
            cache.reset(dfa);
        }
        answer
    })
}

struct Matching<'a> {
    dfa: &'a DFA,
    cache: &'a mut Cache,
    /// Some string has a match. Its state is dropped, so the states that remain are those of strings without one.
    has_matched: bool,
    steps_left: usize,
}

impl Matching<'_> {
    fn run(&mut self, text: &TextBounds) -> Option<bool> {
        let mut states = States::from([self.dfa.start_state(self.cache, &start::Config::new()).ok()?]);
        for piece in text.pieces() {
            if let BoundedPiece::Known(text) = piece {
                states = text.bytes().try_fold(states, |states, byte| self.after_byte(&states, [byte]))?;
                continue;
            }
            let run = piece.as_run();
            for _ in 0..run.least {
                states = self.after_character(&states, run.alphabet)?;
            }
            let mut newest = states.clone();
            for _ in run.least..run.most {
                newest = &self.after_character(&newest, run.alphabet)? - &states;
                if newest.is_empty() {
                    break;
                }
                states.extend(&newest);
            }
        }
        let mut has_missed = false;
        for state in states {
            let is_match = self.dfa.next_eoi_state(self.cache, state).ok()?.is_match();
            self.has_matched |= is_match;
            has_missed |= !is_match;
        }
        (self.has_matched != has_missed).then_some(self.has_matched)
    }

    fn after_character(&mut self, states: &States, alphabet: Alphabet) -> Option<States> {
        let mut after = self.after_byte(states, alphabet.ascii())?;
        if alphabet.has_others {
            let mut within = self.after_byte(states, 0xc2..=0xf4)?;
            for _ in 0..3 {
                within = self.after_byte(&within, 0x80..=0xbf)?;
                after.extend(&within);
            }
        }
        Some(after)
    }

    /// The states after any one of `bytes`.
    fn after_byte(&mut self, states: &States, bytes: impl IntoIterator<Item = u8>) -> Option<States> {
        let mut bytes = Vec::from_iter(bytes);
        bytes.dedup_by_key(|byte| self.dfa.byte_classes().get(*byte));
        self.steps_left = self.steps_left.checked_sub(1 + states.len() * bytes.len())?;
        let mut after = States::new();
        for state in states {
            for byte in &bytes {
                let next = self.dfa.next_state(self.cache, *state, *byte).ok()?;
                if next.is_match() {
                    self.has_matched = true;
                } else {
                    after.insert(next);
                }
            }
        }
        Some(after)
    }
}
