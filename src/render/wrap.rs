//! Breaks a line into rows that fit a terminal.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::layout::{Span, UNKNOWN};

/// Text keeps this many columns, however deep it stands.
const MIN_ROOM: usize = 20;
const TAB_COLUMNS: usize = 8;

/// The rows of a line whose text starts at `margin`, and what stands before each row but the first.
pub fn rows<'t, 'a>(pieces: Vec<Span<'t, 'a>>, margin: usize, columns: usize) -> (Vec<Vec<Span<'t, 'a>>>, String) {
    if margin + pieces.iter().map(|span| width(span.text)).sum::<usize>() <= columns {
        return (vec![pieces], String::new());
    }
    let hang = hanging_indent(&pieces, margin, columns.saturating_sub(MIN_ROOM));
    let mut rows = WrappedRows {
        all: vec![Vec::new()],
        left: columns.saturating_sub(margin),
        room: columns.saturating_sub(hang.width()).max(1),
    };
    for clause in pieces.chunk_by(|_, next| !next.starts_note) {
        // What forces a replacement starts a row, so that it is not lost at the far end of one.
        let size: usize = clause.iter().map(|span| width(span.text)).sum();
        if clause[0].starts_note && (clause[0].is_alarm() || size > rows.left && rows.left < rows.room) {
            rows.next();
        }
        rows.add(clause);
    }
    (rows.all, hang)
}

/// Past the line's own indent and marks. The bars of a tree go on.
fn hanging_indent(pieces: &[Span], margin: usize, limit: usize) -> String {
    let start = pieces.iter().flat_map(|span| span.text.chars()).take_while(|c| " │├└─*#-/+~<=.".contains(*c));
    let start: String = start.map(|c| if matches!(c, '│' | '├') { '│' } else { ' ' }).collect();
    let step = if margin > 0 { 4 } else { 2 * usize::from(!start.is_empty()) };
    std::iter::repeat_n(' ', margin).chain(start.chars()).chain(std::iter::repeat_n(' ', step)).take(limit).collect()
}

fn width(text: &str) -> usize {
    text.chars().map(|c| if c == '\t' { TAB_COLUMNS } else { c.width().unwrap_or(0) }).sum()
}

struct WrappedRows<'t, 'a> {
    all: Vec<Vec<Span<'t, 'a>>>,
    left: usize,
    /// That of each row after the first.
    room: usize,
}

impl<'t, 'a> WrappedRows<'t, 'a> {
    fn next(&mut self) {
        if self.all.last().is_some_and(|row| !row.is_empty()) {
            self.all.push(Vec::new());
            self.left = self.room;
        }
    }

    /// A word may span several pieces. It keeps the spaces before it, unless it starts a row.
    fn add(&mut self, clause: &[Span<'t, 'a>]) {
        let parts: Vec<Span> =
            clause.iter().flat_map(|span| before_spaces(span.text).map(|text| Span { text, ..*span })).collect();
        for word in parts.chunk_by(|_, next| !next.text.starts_with(' ')) {
            let size: usize = word.iter().map(|span| width(span.text)).sum();
            // A row that starts with `::` would be a command in a CI log.
            if size > self.left && size <= self.room + 1 && !word[0].text.trim_start().starts_with(':') {
                self.next();
            }
            word.iter().for_each(|piece| self.put(*piece));
        }
    }

    fn put(&mut self, span: Span<'t, 'a>) {
        let mut text = span.text;
        if self.all.len() > 1 && self.all.last().is_some_and(Vec::is_empty) {
            text = text.strip_prefix(' ').unwrap_or(text);
        }
        let mut start = 0;
        for (at, c) in text.char_indices() {
            let size = width(c.encode_utf8(&mut [0; 4]));
            if size > self.left && !text[at..].trim_start().starts_with(':') {
                self.push(Span { text: &text[start..at], ..span });
                self.next();
                start = at;
            }
            self.left = self.left.saturating_sub(size);
        }
        self.push(Span { text: &text[start..], ..span });
    }

    fn push(&mut self, span: Span<'t, 'a>) {
        if let Some(row) = self.all.last_mut()
            && !span.text.is_empty()
        {
            row.push(span);
        }
    }
}

/// Splits before each space, except within `(known after apply)`.
fn before_spaces(text: &str) -> impl Iterator<Item = &str> {
    let is_in_phrase = |at: usize| UNKNOWN.match_indices(' ').any(|(space, _)| text[..at].ends_with(&UNKNOWN[..space]));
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
            plan: Ok(analyse(plan, None, Default::default())),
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
