//! Breaks a line into rows that fit a terminal.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::layout::Role;

/// Text keeps this many columns, however deep it stands.
const MIN_ROOM: usize = 20;
const TAB_COLUMNS: usize = 8;

pub type StyledText<'t> = (&'t str, Role<'t>);

/// The rows of a line whose text starts at `margin`, and what stands before each row but the first.
pub fn rows(pieces: Vec<StyledText>, margin: usize, columns: usize) -> (Vec<Vec<StyledText>>, String) {
    if margin + pieces.iter().map(|(text, _)| width(text)).sum::<usize>() <= columns {
        return (vec![pieces], String::new());
    }
    let hang = hanging_indent(&pieces, margin, columns.saturating_sub(MIN_ROOM));
    let mut rows = WrappedRows {
        all: vec![Vec::new()],
        left: columns.saturating_sub(margin),
        room: columns.saturating_sub(hang.width()).max(1),
    };
    for clause in pieces.chunk_by(|_, next| !starts_clause(next)) {
        // What forces a replacement starts a row, so that it is not lost at the far end of one.
        let is_alarm = clause[0].1 == Role::Danger && starts_clause(&clause[0]);
        let size: usize = clause.iter().map(|(text, _)| width(text)).sum();
        if starts_clause(&clause[0]) && (is_alarm || size > rows.left && rows.left < rows.room) {
            rows.next();
        }
        rows.add(clause);
    }
    (rows.all, hang)
}

/// A note, the sources of a value, or the details after an address.
fn starts_clause((text, role): &StyledText) -> bool {
    match role {
        Role::Comment | Role::Danger => text.starts_with(" # "),
        Role::Origin => text.starts_with(' ') && text.contains(": ") && text.to_lowercase().contains("from"),
        _ => false,
    }
}

/// Past the line's own indent and marks. The bars of a tree go on.
fn hanging_indent(pieces: &[StyledText], margin: usize, limit: usize) -> String {
    let start = pieces.iter().flat_map(|(text, _)| text.chars()).take_while(|c| " │├└─*#-/+~<=.".contains(*c));
    let start: String = start.map(|c| if matches!(c, '│' | '├') { '│' } else { ' ' }).collect();
    let step = if margin > 0 { 4 } else { 2 * usize::from(!start.is_empty()) };
    std::iter::repeat_n(' ', margin).chain(start.chars()).chain(std::iter::repeat_n(' ', step)).take(limit).collect()
}

fn width(text: &str) -> usize {
    text.chars().map(|c| if c == '\t' { TAB_COLUMNS } else { c.width().unwrap_or(0) }).sum()
}

struct WrappedRows<'t> {
    all: Vec<Vec<StyledText<'t>>>,
    left: usize,
    /// That of each row after the first.
    room: usize,
}

impl<'t> WrappedRows<'t> {
    fn next(&mut self) {
        if self.all.last().is_some_and(|row| !row.is_empty()) {
            self.all.push(Vec::new());
            self.left = self.room;
        }
    }

    /// A word may span several pieces. It keeps the spaces before it, unless it starts a row.
    fn add(&mut self, clause: &[StyledText<'t>]) {
        let parts: Vec<StyledText> =
            clause.iter().flat_map(|(text, role)| before_spaces(text).map(|part| (part, *role))).collect();
        for word in parts.chunk_by(|_, (next, _)| !next.starts_with(' ')) {
            let size: usize = word.iter().map(|(text, _)| width(text)).sum();
            // A row that starts with `::` would be a command in a CI log.
            if size > self.left && size <= self.room + 1 && !word[0].0.trim_start().starts_with(':') {
                self.next();
            }
            word.iter().for_each(|piece| self.put(*piece));
        }
    }

    fn put(&mut self, (mut text, role): StyledText<'t>) {
        if self.all.len() > 1 && self.all.last().is_some_and(Vec::is_empty) {
            text = text.strip_prefix(' ').unwrap_or(text);
        }
        let mut start = 0;
        for (at, c) in text.char_indices() {
            let size = width(c.encode_utf8(&mut [0; 4]));
            if size > self.left && !text[at..].trim_start().starts_with(':') {
                self.push(&text[start..at], role);
                self.next();
                start = at;
            }
            self.left = self.left.saturating_sub(size);
        }
        self.push(&text[start..], role);
    }

    fn push(&mut self, text: &'t str, role: Role<'t>) {
        self.all.last_mut().into_iter().for_each(|row| row.extend((!text.is_empty()).then_some((text, role))));
    }
}

/// Splits before each space, except within `(known after apply)`.
fn before_spaces(text: &str) -> impl Iterator<Item = &str> {
    let is_in_phrase = |at: usize| text[..at].ends_with("(known") || text[..at].ends_with("(known after");
    let starts = move || text.match_indices(' ').map(|(at, _)| at).filter(move |at| *at > 0 && !is_in_phrase(*at));
    [0].into_iter().chain(starts()).zip(starts().chain([text.len()])).map(|(start, end)| &text[start..end])
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::explain::analysis::analyse;
    use crate::render::{View, text};
    use crate::report::{Options, Report};
    use crate::review::{RunMember, reports};

    fn report(case: &str) -> Vec<Report> {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(case).join("plan.json");
        let plan = crate::input::plan::decode(&std::fs::read_to_string(file).unwrap()).unwrap();
        let member = RunMember {
            label: None,
            is_named: false,
            shares_directory: false,
            home: Default::default(),
            plan: Ok(analyse(plan, None)),
        };
        let [reports] = reports([vec![member]], &Options { explain: true, ..Options::default() });
        reports
    }

    fn shown(reports: &[Report], screen: Option<(usize, usize)>) -> String {
        let mut out = Vec::new();
        text(reports, &View { screen, full: true, ..View::default() }, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn every_row_fits_and_no_text_is_lost() {
        for case in ["aws-deferred-policy", "awkward-text", "kubernetes-day-two"] {
            let reports = report(case);
            let letters = |text: &str| text.replace([' ', '\n', '│', '^', '\t'], "");
            for columns in [1, 60, 100] {
                let wrapped = shown(&reports, Some((columns, 40)));
                assert_eq!(letters(&wrapped), letters(&shown(&reports, None)));
                assert!(wrapped.lines().all(|row| !row.trim_start().starts_with("::")));
                // A row runs over by the colons that must not start the next one.
                let long = wrapped.lines().find(|row| columns > 1 && width(row.trim_end_matches([':', ' '])) > columns);
                assert_eq!(long, None);
            }
        }
    }

    #[test]
    fn what_forces_a_replacement_starts_a_row_of_a_long_line() {
        let wrapped = shown(&report("aws-deferred-policy"), Some((100, 40)));
        let rows: Vec<_> = wrapped.lines().filter(|row| row.contains("# forces replacement")).collect();
        assert!(rows.len() == 5 && rows.iter().all(|row| row.starts_with("            # forces")), "{rows:#?}");
    }
}
