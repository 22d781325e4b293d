//! The comment of `tfplan-explain applied`.

use super::diff::{DiffBlocks, margin};
use super::document::{Chapter, CountedAs, MarkdownDocument, Medium, Piece, Rank, Section};
use super::inline;
use crate::render::applied::{changed, entry};
use crate::render::view::View;
use crate::report::applied::AppliedReport;
use crate::report::words::applied as words;

/// A longer list is folded, unless it is alarming.
const UNFOLDED_ENTRIES: usize = 10;

pub fn applied(report: &AppliedReport, view: &View, medium: &Medium) -> String {
    let title = medium.title.map(|title| format!("{}: ", inline::code(title))).unwrap_or_default();
    let headline = Piece::new(Rank::Headline, format!("### {title}{}\n", words::headline(report)));
    let mut sections = vec![Section::new(CountedAs::Note, [headline])];
    for list in words::lists(report) {
        let (counted_as, rank) =
            if list.is_alarming { (CountedAs::Warning, Rank::Warning) } else { (CountedAs::Note, Rank::Finding) };
        let entries = list.entries.iter().map(|entry| Piece::new(rank, format!("- {}\n", inline::sentence(entry))));
        let section = Section::new(counted_as, entries);
        let is_folded = !list.is_alarming && list.entries.len() > UNFOLDED_ENTRIES;
        sections.push(if is_folded { section.folded(list.title) } else { section.titled(list.title) });
    }
    let notes = words::notes(report)
        .into_iter()
        .map(|note| Piece::new(Rank::Warning, format!("{}\n", inline::sentence(&note))));
    sections.push(Section::new(CountedAs::Note, notes));

    let blocks = DiffBlocks { report: &report.diff, full: view.full };
    let changes = changed(&report.diff, view)
        .into_iter()
        .map(|change| blocks.lines(|layout| entry(layout, change), margin) + "\n");
    let outputs = Some(blocks.lines(|layout| layout.outputs(), margin)).filter(|lines| !lines.is_empty());
    let diffs = changes.chain(outputs.map(|lines| format!("  # Outputs\n{lines}"))).filter(|_| !view.summary);
    let diffs: Vec<Piece> = diffs.map(|lines| Piece::new(Rank::OtherDiff, lines)).collect();
    sections.push(match words::values(report) {
        Some(line) if diffs.is_empty() => {
            Section::new(CountedAs::Note, [Piece::new(Rank::Footnote, format!("{line}.\n"))])
        }
        line => Section::new(CountedAs::Diff, diffs).fenced("diff").folded(line.as_deref().unwrap_or("Diff")),
    });
    MarkdownDocument { chapters: vec![Chapter { heading: String::new(), sections }], html: medium.html }
        .fit(medium.max_bytes)
}
