//! Finds copies of known secrets in text, as they are or encoded.
//!
//! It decodes the text rather than encoding each secret, and indexes only how each starts. So a large
//! secret, or a document full of small ones, costs about as much as reading it.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use regex::bytes::Regex;

use super::encodings::{ESCAPES, decoded_runs, unescaped};
use super::limits::{MAX_COPY_ENCODINGS, WORK_PER_BYTE};
use crate::base::address::Str;

/// A secret is indexed by the longest of these starts that it has. None is shorter than the first.
const STARTS: [usize; 3] = [6, 12, 32];
const FILTER_BITS: usize = 1 << 22;
/// A text of this length may be gzip in base64, and so hold a longer secret.
const MIN_COMPRESSED_BYTES: usize = 16;
const REMEMBERED_NAMES: usize = 4096;

pub struct Copies {
    secrets: HashSet<Box<[u8]>>,
    /// By the hash of a start: the lengths of the secrets that have it.
    lengths: HashMap<u64, Vec<usize>>,
    /// A bit for the first bytes of each secret, which spares nearly all lookups.
    filter: Vec<u64>,
    /// From `--mask`.
    patterns: Vec<Regex>,
    /// No shorter text holds a secret, in any encoding.
    min_length: usize,
    /// The addresses of some shared names that hold none. A large plan has millions of names and few different ones.
    clean_names: Vec<AtomicUsize>,
}

impl Copies {
    /// None if there is nothing to find.
    pub fn new<'a>(secrets: impl Iterator<Item = &'a str>, patterns: &[Regex]) -> Option<Copies> {
        let secrets: HashSet<Box<[u8]>> =
            secrets.filter(|one| one.len() >= STARTS[0]).map(|one| one.as_bytes().into()).collect();
        if secrets.is_empty() && patterns.is_empty() {
            return None;
        }
        let (mut lengths, mut filter) = (HashMap::<u64, Vec<usize>>::default(), vec![0; FILTER_BITS / 64]);
        for secret in &secrets {
            let start = STARTS.into_iter().rfind(|start| *start <= secret.len())?;
            let known = lengths.entry(hash(&secret[..start])).or_default();
            if !known.contains(&secret.len()) {
                known.push(secret.len());
            }
            let (word, bit) = filter_bit(secret);
            filter[word] |= bit;
        }
        let lengths_to_find = secrets.iter().map(|secret| secret.len()).chain(patterns.iter().map(|_| 0));
        let min_length = lengths_to_find.fold(MIN_COMPRESSED_BYTES, usize::min);
        let clean_names = std::iter::repeat_with(AtomicUsize::default).take(REMEMBERED_NAMES).collect();
        Some(Copies { secrets, lengths, filter, patterns: patterns.to_vec(), min_length, clean_names })
    }

    /// Whether it is a shared name without a secret in it. Such a name is never freed, so its address stands for its text.
    pub fn is_clean_name(&self, name: &Str) -> bool {
        if !Str::is_static(name) {
            return false;
        }
        let address = name.as_ptr().addr();
        let slot = &self.clean_names[FixedState::default().hash_one(address) as usize % REMEMBERED_NAMES];
        if slot.load(Ordering::Relaxed) != address {
            if !self.stretches(name).is_empty() {
                return false;
            }
            slot.store(address, Ordering::Relaxed);
        }
        true
    }

    /// Where secrets stand in `text`, in order. Overlapping ones make one stretch.
    pub fn stretches(&self, text: &str) -> Vec<Range<usize>> {
        joined(text, self.find(text.as_bytes(), MAX_COPY_ENCODINGS))
    }

    pub fn patterns(&self) -> &[Regex] {
        &self.patterns
    }

    /// Whether any secret stands in `text` just as it is.
    pub fn has_verbatim(&self, text: &str) -> bool {
        !self.find(text.as_bytes(), 0).is_empty()
    }

    fn find(&self, text: &[u8], depth: usize) -> Vec<Range<usize>> {
        if text.len() < self.min_length {
            return Vec::new();
        }
        let mut found = self.verbatim(text);
        found.extend(matching(text, &self.patterns));
        let is_all_found = found.iter().any(|range| range.len() == text.len());
        if depth == 0 || text.len() <= STARTS[0] || is_all_found {
            return found;
        }
        for (plain, origins) in ESCAPES.iter().filter_map(|escape| unescaped(text, *escape)) {
            found
                .extend(self.find(&plain, depth - 1).into_iter().map(|range| origins[range.start]..origins[range.end]));
        }
        // What is left of base64 after masking a part can still be decoded, so all of it goes.
        decoded_runs(text, self.min_length, &mut |run, plain| {
            if !self.find(plain, depth - 1).is_empty() {
                found.push(run);
            }
        });
        found
    }

    fn verbatim(&self, text: &[u8]) -> Vec<Range<usize>> {
        let (mut found, mut work) = (Vec::new(), 0);
        for (at, first) in text.windows(STARTS[0]).enumerate() {
            let (word, bit) = filter_bit(first);
            if self.filter[word] & bit == 0 {
                continue;
            }
            let starts = STARTS.iter().filter_map(|start| text.get(at..at + start));
            for length in starts.filter_map(|start| self.lengths.get(&hash(start))).flatten() {
                let candidate = text.get(at..at + length).unwrap_or_default();
                if self.secrets.contains(candidate) {
                    found.push(at..at + length);
                }
                work += candidate.len() + 1;
            }
            if work > WORK_PER_BYTE * (text.len() + 4096) {
                return std::iter::once(0..text.len()).collect();
            }
        }
        found
    }
}

/// Where the patterns match `text` just as it is, in order.
pub fn pattern_matches(text: &str, patterns: &[Regex]) -> Vec<Range<usize>> {
    joined(text, matching(text.as_bytes(), patterns).collect())
}

fn matching(text: &[u8], patterns: &[Regex]) -> impl Iterator<Item = Range<usize>> {
    let found = patterns.iter().flat_map(|pattern| pattern.find_iter(text));
    found.map(|found| found.range()).filter(|range| !range.is_empty())
}

fn hash(bytes: &[u8]) -> u64 {
    FixedState::default().hash_one(bytes)
}

fn filter_bit(bytes: &[u8]) -> (usize, u64) {
    let first = u64::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3], bytes[4], bytes[5], 0, 0]);
    let position = (first.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % FILTER_BITS;
    (position / 64, 1 << (position % 64))
}

fn joined(text: &str, mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_unstable_by_key(|range| range.start);
    let mut stretches: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        let range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
        match stretches.last_mut() {
            Some(last) if last.end >= range.start => last.end = last.end.max(range.end),
            _ => stretches.push(range),
        }
    }
    stretches
}
