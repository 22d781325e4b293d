//! The edits that have been found, and choices among them.

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use crate::base::address::Str;
use crate::base::value::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EditId(pub usize);

/// A line that differs. A line that sets several arguments or variables has an edit for each.
#[derive(Clone, Debug)]
pub struct Edit {
    /// In the base, if the line is gone.
    pub location: Location,
    pub side: Side,
    /// What it stands in, such as `local.tags` or `aws_instance.web.ami`. Empty in a data file.
    pub name: Str,
    /// It is not worth a word if it changes nothing, as where it may be layout alone.
    pub is_quiet: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Base,
    Head,
}

/// The edits that are taken back. With none, the source is the head; with all, it is the base.
#[derive(Clone, Debug, Default)]
pub struct UndoneEdits {
    /// Whether that goes for an edit that is not listed.
    pub others: bool,
    pub exceptions: HashSet<EditId>,
}

#[derive(Default)]
pub struct Edits {
    pub all: Vec<Edit>,
    by_place: HashMap<(Location, Side, Str), EditId>,
    /// The trimmed lines of the files that differ, by their number.
    texts: HashMap<(Str, Side), HashMap<usize, Str>>,
    lines: HashSet<(Str, Side)>,
    /// The name of what is being compared, and the edits that have been found in it.
    name: Str,
    found: Vec<(Str, EditId)>,
}

impl Edit {
    /// Whether it is meant to alter a value, unlike an edit of a description, a check or a version.
    pub fn is_of_value(&self) -> bool {
        let parts: Vec<&str> = self.name.split('.').collect();
        let is_setting = match parts[..] {
            ["var", _, part, ..] => part != "default",
            ["output", _, part, ..] => part != "value",
            ["module", _, part, ..] => matches!(part, "source" | "version" | "providers" | "depends_on"),
            ["provider" | "required_providers" | "backend", ..] => true,
            ["data", _, _, part, ..] | [_, _, part, ..] => {
                matches!(part, "lifecycle" | "provisioner" | "connection" | "provider" | "depends_on")
            }
            _ => false,
        };
        !self.is_quiet && !is_setting
    }
}

impl UndoneEdits {
    pub fn all() -> UndoneEdits {
        UndoneEdits { others: true, ..UndoneEdits::default() }
    }

    pub fn has(&self, edit: EditId) -> bool {
        self.others != self.exceptions.contains(&edit)
    }
}

impl Side {
    fn other(self) -> Side {
        if self == Side::Base { Side::Head } else { Side::Base }
    }
}

impl Edits {
    pub(super) fn add_text(&mut self, file: &Str, side: Side, text: &str) {
        self.add_lines(file, side, (1..).zip(text.lines()));
    }

    pub(super) fn add_lines<'t>(&mut self, file: &Str, side: Side, lines: impl Iterator<Item = (usize, &'t str)>) {
        let lines: HashMap<usize, Str> = lines.map(|(number, line)| (number, line.trim().into())).collect();
        self.lines.extend(lines.values().map(|line| (line.clone(), side)));
        self.texts.insert((file.clone(), side), lines);
    }

    /// An edit that takes up these lines. It stands at the first that the other version lacks, since a
    /// line such as `statement {` may show as unchanged in the pull request.
    pub(super) fn add(&mut self, file: &Str, side: Side, lines: RangeInclusive<usize>) -> EditId {
        let text = self.texts.get(&(file.clone(), side));
        let is_own = |line: &usize| {
            let text = text.and_then(|text| text.get(line));
            text.is_some_and(|text| !is_remark(text) && !self.lines.contains(&(text.clone(), side.other())))
        };
        let line = lines.clone().find(is_own).unwrap_or(*lines.start());
        self.add_line(Location { file: file.clone(), line }, side, false)
    }

    pub fn add_line(&mut self, location: Location, side: Side, is_quiet: bool) -> EditId {
        // JSON syntax is compared both as an argument and as a block, and what differs within the two is one edit.
        let mut outer_names = self.name.match_indices('.').map(|(at, _)| Str::from(&self.name[..at]));
        let outer = outer_names.find_map(|name| self.by_place.get(&(location.clone(), side, name)).copied());
        let place = (location.clone(), side, self.name.clone());
        let id = outer.unwrap_or_else(|| *self.by_place.entry(place).or_insert(EditId(self.all.len())));
        match self.all.get_mut(id.0) {
            Some(edit) => edit.is_quiet &= is_quiet,
            None => self.all.push(Edit { location, side, name: self.name.clone(), is_quiet }),
        }
        self.found.push((self.name.clone(), id));
        id
    }

    /// Runs `compare` on the part of this name within what is being compared.
    pub(super) fn within<T>(&mut self, name: &str, compare: impl FnOnce(&mut Edits) -> T) -> T {
        let inner = if self.name.is_empty() { name.into() } else { format!("{}.{name}", self.name).into() };
        let outer = std::mem::replace(&mut self.name, inner);
        let result = compare(self);
        self.name = outer;
        result
    }

    /// The edits since the last call, each with the name of what it stands in.
    pub(super) fn take_found(&mut self) -> Vec<(Str, EditId)> {
        std::mem::take(&mut self.found)
    }
}

/// Whether a trimmed line is empty or a comment.
pub(super) fn is_remark(line: &str) -> bool {
    line.is_empty() || line.starts_with('#') || line.starts_with("//")
}

/// Without white space, and without the empty comments that stand for line ends in parsed HCL.
pub fn squeezed(line: &str) -> String {
    line.trim_start_matches('\u{feff}')
        .trim()
        .trim_start_matches("*/")
        .trim_end_matches("/*")
        .split_whitespace()
        .collect()
}
