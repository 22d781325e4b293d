//! The pull request comment: what a reviewer must know first, then the diff in folded blocks.

mod applied;
mod destroys;
mod diff;
mod document;
mod inline;
mod overview;
mod preface;

pub use applied::applied;
pub use document::Medium;
pub use inline::LineUrl;
pub use preface::{Preface, comparison};

use super::view::View;
use crate::base::threads;
use crate::report::{self, Report, Run, StackRow, Topic, words};
use document::{Chapter, MarkdownDocument};

pub fn markdown(reports: &[Report], preface: &Preface, view: &View, medium: &Medium) -> String {
    let run = Run::new(reports, view.full);
    let mut top = vec![overview::headline(&run, medium.title)];
    top.extend(preface::sections(preface));
    if run.is_several() {
        top.push(overview::stacks(&run));
    }
    let mut chapters = vec![Chapter { heading: String::new(), sections: top }];
    chapters.extend(run.rows.iter().map(|row| chapter(row, view, run.is_several(), medium)));
    MarkdownDocument { chapters, html: medium.html }.fit(medium.max_bytes)
}

fn chapter(row: &StackRow, view: &View, is_named: bool, medium: &Medium) -> Chapter {
    let report = row.report;
    let heading = || format!("#### {}: {}\n\n", inline::sentence(&words::names(row)), words::verdict(&[report]));
    let heading = if is_named { heading() } else { String::new() };
    let first_screen = || {
        let (notices, others): (Vec<_>, Vec<_>) = report::overview(row, &words::Room::of(view.full))
            .into_iter()
            .partition(|section| section.topic == Topic::Notices);
        let sections = Vec::from_iter(others.iter().flat_map(|section| overview::set(section, medium)));
        (sections, overview::footnotes(report, notices.first(), view))
    };
    let details = || {
        let mut sections = vec![destroys::addresses(report, view)];
        sections.extend(diff::cause_tree(report, view));
        if !view.summary {
            sections.extend(diff::sections(report, view, medium.max_bytes));
        }
        sections
    };
    let ((mut sections, footnotes), details) = threads::both_if_long(report.changes.len(), first_screen, details);
    sections.extend(overview::outlook(report).into_iter().chain(details).chain([footnotes]));
    Chapter { heading, sections }
}
