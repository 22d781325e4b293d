//! The edits between two texts, line by line: a template, a data file, a heredoc or a long expression.

use std::ops::Range;

use foldhash::HashMap;
use similar::{Algorithm, DiffTag};

use super::align::align;
use super::list::{EditId, Edits, Side, Undone, is_remark};
use crate::address::Str;
use crate::value::Location;
use crate::value::digest::hash;

/// Where more lines than this differ, they are all one edit.
const MAX_COMPARED_LINES: usize = 20_000;

/// Lines of the base, and the lines of the head that stand in their place.
type Hunk = (Range<usize>, Range<usize>);

pub struct TextPatch {
    /// Stretches of the base and the head, with the edit between them if they differ.
    runs: Vec<(Option<EditId>, [String; 2])>,
}

impl TextPatch {
    /// Each text comes with the place of its first line. If `has_brackets`, edits that only make sense together are one.
    pub fn new(base: (&str, &Location), head: (&str, &Location), has_brackets: bool, edits: &mut Edits) -> TextPatch {
        let [old, new] = [base.0, head.0].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let (mut runs, mut moved) = (Vec::new(), HashMap::default());
        let mut open: Option<(EditId, isize)> = None;
        for (removed, added) in hunks(&old, &new, is_structured(&head.1.file)) {
            let texts = [old[removed.clone()].concat(), new[added.clone()].concat()];
            if texts[0] == texts[1] {
                runs.push((None, texts));
                continue;
            }
            let place = |lines: &[&str], range: &Range<usize>, start: &Location| {
                let line = range.clone().find(|at| !is_remark(&squeezed(lines[*at]))).unwrap_or(range.start);
                Location { file: start.file.clone(), line: start.line + line }
            };
            let (location, side) = match added.is_empty() {
                true => (place(&old, &removed, base.1), Side::Base),
                false => (place(&new, &added, head.1), Side::Head),
            };
            let [was, is] = texts.each_ref().map(|text| content(text));
            // Lines that are removed here and added there are one edit, which may change nothing.
            let moved_lines = (was.is_empty() != is.is_empty()).then(|| was.clone() + &is);
            let partner = moved_lines.as_ref().and_then(|lines| moved.remove(&(lines.clone(), !added.is_empty())));
            let id = open.map(|(id, _)| id).or(partner).unwrap_or_else(|| edits.add_line(location, side, was == is));
            edits.all[id.0].is_quiet |= partner.is_some();
            moved.extend(moved_lines.filter(|_| partner.is_none()).map(|lines| ((lines, added.is_empty()), id)));
            let depth = open.map_or(0, |(_, depth)| depth) + depth(&is) - depth(&was);
            open = (has_brackets && depth != 0).then_some((id, depth));
            runs.push((Some(id), texts));
        }
        TextPatch { runs }
    }

    pub fn text(&self, undone: &Undone) -> String {
        self.runs.iter().map(|(edit, texts)| &*texts[usize::from(!edit.is_some_and(|edit| undone.has(edit)))]).collect()
    }

    pub fn edits(&self) -> impl Iterator<Item = EditId> {
        self.runs.iter().filter_map(|(edit, _)| *edit)
    }

    /// For two versions of a file.
    pub fn of_file(file: &Str, base: &str, head: &str, edits: &mut Edits) -> TextPatch {
        let start = Location { file: file.clone(), line: 1 };
        TextPatch::new((base, &start), (head, &start), file.ends_with(".json"), edits)
    }
}

/// Cuts both texts into matching stretches. Lines that are replaced one for one are a stretch each.
fn hunks(old: &[&str], new: &[&str], has_entries: bool) -> Vec<Hunk> {
    let [old_keys, new_keys] = [old, new].map(|lines| lines.iter().map(|line| squeezed(line)).collect::<Vec<_>>());
    if old.len().max(new.len()) > MAX_COMPARED_LINES && strays(&old_keys, &new_keys) > MAX_COMPARED_LINES {
        return vec![(0..old.len(), 0..new.len())];
    }
    let mut hunks = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Patience, &old_keys, &new_keys) {
        let (tag, removed, added) = operation.as_tag_tuple();
        if removed.len() == added.len() && (tag != DiffTag::Equal || old[removed.clone()] != new[added.clone()]) {
            hunks.extend(removed.zip(added).map(|(i, j)| (i..i + 1, j..j + 1)));
        } else if tag == DiffTag::Equal {
            hunks.push((removed, added));
        } else {
            split(old, new, (removed, added), has_entries, &mut hunks);
        }
    }
    hunks
}

/// Keeps apart what only happens to stand together: a line that sets the same key as before, and in a data file,
/// each entry that comes or goes.
fn split(old: &[&str], new: &[&str], (removed, added): Hunk, has_entries: bool, hunks: &mut Vec<Hunk>) {
    let key = |line: &&str| Vec::from_iter(line.split_once([':', '=']).map(|(key, _)| hash(key.trim_end())));
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut i, mut j) = (removed.start, added.start);
    // The indent of the entry that the last hunk is a part of, if it may go on.
    let mut open: Option<usize> = None;
    for pair in align(&old[removed], &new[added], hash, key) {
        let (next_i, next_j) = (i + usize::from(pair.0.is_some()), j + usize::from(pair.1.is_some()));
        let line = if pair.1.is_some() { new[j] } else { old[i] };
        let is_paired = pair.0.is_some() && pair.1.is_some();
        let goes_on =
            |own| !has_entries || indent(line) > own || is_remark(line.trim()) || line.trim().starts_with(['}', ']']);
        match hunks.last_mut().filter(|_| !is_paired && open.is_some_and(goes_on)) {
            Some((removed, added)) => (removed.end, added.end) = (next_i, next_j),
            None => {
                hunks.push((i..next_i, j..next_j));
                open = (!is_paired).then(|| indent(line));
            }
        }
        (i, j) = (next_i, next_j);
    }
}

fn is_structured(file: &str) -> bool {
    [".yaml", ".yml", ".json", ".csv"].iter().any(|ending| file.ends_with(ending))
}

/// How many lines lie between the common start and the common end.
fn strays(old: &[String], new: &[String]) -> usize {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    old.len().max(new.len()).saturating_sub(start + end)
}

/// Without white space, and without the empty comments that stand for line ends in parsed HCL.
fn squeezed(line: &str) -> String {
    line.trim().trim_start_matches("*/").trim_end_matches("/*").split_whitespace().collect()
}

fn content(text: &str) -> String {
    text.lines().map(squeezed).filter(|line| !is_remark(line)).collect()
}

fn depth(text: &str) -> isize {
    text.matches(['(', '[', '{']).count() as isize - text.matches([')', ']', '}']).count() as isize
}
