//! Compares two versions of a data file entry by entry, so that it still parses with any choice of its edits undone.
//!
//! An entry is a line, those that are indented below it, and its closing bracket.

use std::ops::Range;

use foldhash::HashMap;

use super::align::{Hunk, align};
use super::list::{is_remark, squeezed};
use crate::base::stack;
use crate::base::value::digest::hash;

/// Two entries are told to be alike by this many of their lines.
const TELLING_LINES: usize = 50;

pub struct DataFile<'a> {
    lines: &'a [&'a str],
    /// Each line without its layout, and its indent. A comment has none.
    bare: Vec<(String, Option<usize>)>,
    /// For each line, a hash of it and of the first lines of the entries around it.
    pub names: Vec<u64>,
    counts: HashMap<u64, usize>,
}

pub fn is_data_file(file: &str) -> bool {
    [".yaml", ".yml", ".json", ".csv"].iter().any(|ending| file.ends_with(ending))
}

impl<'a> DataFile<'a> {
    pub fn new(lines: &'a [&'a str]) -> Self {
        let bare = |line: &&str| {
            let text = squeezed(line);
            // In YAML, a list may stand as far left as its key.
            let indent = 2 * (line.len() - line.trim_start().len()) + usize::from(text.starts_with('-'));
            (text.trim_end_matches(',').to_owned(), (!is_remark(&text)).then_some(indent))
        };
        let bare: Vec<_> = lines.iter().map(bare).collect();
        let (mut names, mut counts, mut around) = (Vec::new(), HashMap::default(), Vec::<(usize, u64)>::new());
        for (at, (text, indent)) in bare.iter().enumerate() {
            around.truncate(around.partition_point(|(own, _)| indent.is_none_or(|indent| *own < indent)));
            // A member of a list that starts on the next line goes by that.
            let next = if matches!(&**text, "{" | "[" | "-") { bare.get(at + 1) } else { None };
            let name = hash(&(around.last().map(|(_, name)| name), text, next.map(|(text, _)| text)));
            around.extend(indent.map(|indent| (indent, name)));
            *counts.entry(name).or_default() += 1;
            names.push(name);
        }
        DataFile { lines, bare, names, counts }
    }

    /// The first of these lines that says something which `other` does not.
    pub fn own_line(&self, lines: Range<usize>, other: &DataFile) -> Option<usize> {
        let says_something =
            |at: &usize| self.bare[*at].1.is_some() && self.bare[*at].0.contains(char::is_alphanumeric);
        lines.filter(says_something).find(|at| !other.counts.contains_key(&self.names[*at]))
    }

    fn closes(&self, at: usize) -> bool {
        self.bare[at].0.starts_with(['}', ']'])
    }

    /// Whether the lines below are a text in YAML, in which indents count.
    fn starts_text(&self, at: usize) -> bool {
        self.bare[at].0.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-' || c == '+').ends_with(['|', '>'])
    }

    /// The indent of the first entry among these lines, in characters.
    fn margin(&self, lines: &Range<usize>) -> Option<isize> {
        lines.clone().find_map(|at| self.bare[at].1).map(|indent| indent.cast_signed() / 2)
    }

    fn entries(&self, Range { mut start, end }: Range<usize>) -> Vec<Range<usize>> {
        let mut all = Vec::new();
        while start < end {
            let own = self.bare[start].1;
            let limit = if own.is_some() { end } else { start + 1 };
            let below = (start + 1..limit).filter(|at| self.bare[*at].1.is_some());
            let last =
                below.take_while(|at| self.bare[*at].1 > own || self.bare[*at].1 == own && self.closes(*at)).last();
            all.push(start..last.unwrap_or(start) + 1);
            start = last.unwrap_or(start) + 1;
        }
        all
    }

    /// The lines between the first and any closing bracket.
    fn inside(&self, entry: &Range<usize>) -> Range<usize> {
        entry.start + 1..entry.end - usize::from(entry.len() > 1 && self.closes(entry.end - 1))
    }

    fn parts(&self, entry: &Range<usize>) -> Vec<u64> {
        let key = self.bare[entry.start].0.split_once([':', ',']).map(|(key, _)| hash(key));
        let lines = self.bare[entry.clone()].iter().filter(|(text, _)| text.contains(char::is_alphanumeric));
        lines.take(TELLING_LINES).map(|(text, _)| hash(text)).chain(key).collect()
    }

    /// Whether an entry is found elsewhere in `other` than as `partner`.
    fn is_moved(&self, entry: &Range<usize>, other: &DataFile, partner: &Range<usize>) -> bool {
        let name = self.names[entry.start];
        name != other.names[partner.start] && [self, other].iter().all(|file| file.counts.get(&name) == Some(&1))
    }
}

/// Each comes with how far the base's lines must move to the right to fit among the head's.
pub fn hunks(old: &DataFile, new: &DataFile) -> Vec<(Hunk, isize)> {
    let mut hunks = Vec::new();
    add_hunks([old, new], (0..old.lines.len(), 0..new.lines.len()), 0, &mut hunks);
    hunks
}

fn add_hunks([old, new]: [&DataFile; 2], (removed, added): Hunk, outer_shift: isize, hunks: &mut Vec<(Hunk, isize)>) {
    stack::grow_if_low!(add_hunks([old, new], (removed, added), outer_shift, hunks));
    let (mut i, mut j) = (removed.start, added.start);
    let shift = new.margin(&added).zip(old.margin(&removed)).map_or(outer_shift, |(new, old)| new - old);
    let [olds, news] = [(old, removed), (new, added)]
        .map(|(file, lines)| Vec::from_iter(file.entries(lines).into_iter().map(|entry| (file, entry))));
    let digest = |(file, entry): &(&DataFile, Range<usize>)| {
        file.bare[entry.clone()].iter().fold(0, |all, (text, _)| hash(&(all, text)))
    };
    for (one, other) in align(&olds, &news, digest, |(file, entry)| file.parts(entry)) {
        let (was, is) = (one.map_or(i..i, |at| olds[at].1.clone()), other.map_or(j..j, |at| news[at].1.clone()));
        (i, j) = (was.end, is.end);
        if old.lines[was.clone()] == new.lines[is.clone()] {
            hunks.push(((was, is), 0));
        } else if was.is_empty() || is.is_empty() {
            hunks.push(((was, is), shift));
        } else if old.is_moved(&was, new, &is) || new.is_moved(&is, old, &was) {
            hunks.extend([((was, is.start..is.start), shift), ((i..i, is), 0)]);
        } else {
            let inside = (old.inside(&was), new.inside(&is));
            let ends = (inside.0.end..i, inside.1.end..j);
            let bracket = |file: &DataFile, end: &Range<usize>| end.clone().next().map(|at| file.bare[at].0.clone());
            if inside.0.is_empty()
                || inside.1.is_empty()
                || new.starts_text(is.start)
                || old.starts_text(was.start)
                || bracket(old, &ends.0) != bracket(new, &ends.1)
            {
                hunks.push(((was, is), shift));
            } else {
                hunks.push(((was.start..was.start + 1, is.start..is.start + 1), shift));
                add_hunks([old, new], inside, shift, hunks);
                hunks.push((ends, shift));
            }
        }
    }
}

pub fn shifted(lines: &[&str], shift: isize) -> String {
    let line = |line: &&str| match line.trim_start_matches(' ') {
        rest if rest.trim().is_empty() => line.to_string(),
        rest => " ".repeat((line.len() - rest.len()).saturating_add_signed(shift)) + rest,
    };
    lines.iter().map(line).collect()
}

/// JSON with a comma after just those lines that need one.
pub fn with_commas(text: &str) -> String {
    let lines: Vec<&str> =
        text.lines().map(|line| line.trim_end().trim_end_matches(',')).filter(|line| !line.is_empty()).collect();
    let line = |(at, line): (usize, &&str)| {
        let is_followed = lines.get(at + 1).is_some_and(|next| !next.trim_start().starts_with(['}', ']', ',', ':']));
        format!("{line}{}\n", if is_followed && !line.ends_with(['{', '[', ':']) { "," } else { "" })
    };
    lines.iter().enumerate().map(line).collect()
}
