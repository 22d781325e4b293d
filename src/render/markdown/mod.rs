//! The pull request comment: what a reviewer must know first, then the diff in folded blocks.

mod destroys;
mod diff;
mod document;
mod edits;
mod inline;
mod overview;
mod preface;

pub use inline::LineUrl;
pub use preface::{Preface, Trip, comparison};

use super::view::View;
use crate::report::{Report, Run, StackRow, words};
use document::{Chapter, MarkdownDocument};

/// What the place that shows the comment allows.
#[derive(Clone, Copy)]
pub struct Medium<'a> {
    pub max_bytes: usize,
    /// Blocks may be folded with `<details>`.
    pub html: bool,
    /// Tells this comment from others beside it.
    pub title: Option<&'a str>,
    pub link: Option<LineUrl<'a>>,
}

pub fn markdown(reports: &[Report], preface: &Preface, view: &View, medium: &Medium) -> String {
    let run = Run::new(reports, view.full);
    let mut top = vec![overview::headline(&run, medium.title)];
    top.extend(preface::sections(preface));
    top.extend(run.is_several().then(|| overview::stacks(&run)));
    let mut chapters = vec![Chapter { heading: String::new(), sections: top }];
    chapters.extend(run.rows.iter().map(|row| chapter(row, view, run.is_several(), medium)));
    MarkdownDocument { chapters, html: medium.html }.fit(medium.max_bytes)
}

fn chapter(row: &StackRow, view: &View, is_named: bool, medium: &Medium) -> Chapter {
    let report = row.report;
    let heading = || format!("#### {}: {}\n\n", inline::sentence(&words::names(row)), words::verdict(&[report]));
    let heading = if is_named { heading() } else { String::new() };
    let mut sections = vec![overview::explanations(row), overview::outlook(report), overview::warning(report)];
    sections.extend(overview::openings(report));
    // The groups of edits say why things are destroyed, and hold the notes.
    let [causes, addresses] = destroys::sections(report, view);
    match &report.blame {
        Some(blame) => sections
            .extend(edits::sections(report, blame, view, medium.link).into_iter().chain([addresses.standing_alone()])),
        None => sections.extend([causes, addresses]),
    }
    sections.extend(overview::moves(report));
    sections.extend(overview::deferrals(report));
    sections.extend(overview::policies(report));
    if report.blame.is_none() {
        sections.extend(overview::undone_drift(report));
    }
    sections.extend(overview::failed_checks(report));
    sections.extend(diff::cause_tree(report, view));
    if !view.summary {
        sections.extend(diff::sections(report, view, medium.max_bytes));
    }
    sections.push(overview::footnotes(report, view));
    Chapter { heading, sections }
}
