//! The pull request comment: what a reviewer must know first, then the diff in folded blocks.

mod destroys;
mod diff;
mod document;
mod edits;
mod inline;
mod overview;

pub use inline::Link;
pub use overview::has_news;

use super::view::View;
use crate::report::Report;
use document::{Chapter, Document};

/// What the place that shows the comment allows.
#[derive(Clone, Copy)]
pub struct Medium<'a> {
    pub max_bytes: usize,
    /// Blocks may be folded with `<details>`.
    pub html: bool,
    /// Tells this comment from others beside it.
    pub title: Option<&'a str>,
    pub link: Option<Link<'a>>,
}

pub fn markdown(reports: &[Report], view: &View, medium: &Medium) -> String {
    let mut reports: Vec<&Report> = reports.iter().collect();
    reports.sort_by_key(|report| (!report.errored, report.summary.destroyed() == 0, !has_news(report)));
    let is_several = reports.len() > 1;

    let mut top = vec![overview::headline(&reports, medium.title)];
    top.extend(is_several.then(|| overview::stacks(&reports)));
    let mut chapters = vec![Chapter { heading: String::new(), sections: top }];
    chapters.extend(reports.iter().map(|report| chapter(report, view, is_several, medium.link)));
    Document { chapters, html: medium.html }.fit(medium.max_bytes)
}

fn chapter(report: &Report, view: &View, is_named: bool, link: Option<Link>) -> Chapter {
    let heading = match &report.label {
        Some(label) if is_named => format!("#### {}: {}\n\n", inline::code(label), overview::verdict(&[report])),
        _ => String::new(),
    };
    let mut sections = vec![overview::obstacles(report), overview::outlook(report), overview::warning(report)];
    // The groups of edits say why things are destroyed, and hold the notes.
    let [causes, addresses] = destroys::sections(report, view);
    match &report.blame {
        Some(blame) => {
            sections.extend(edits::sections(report, blame, view, link).into_iter().chain([addresses.standing_alone()]))
        }
        None => sections.extend([causes, addresses]),
    }
    sections.extend(overview::moves(report));
    sections.extend(overview::deferrals(report));
    sections.extend(overview::policies(report));
    sections.extend(report.blame.is_none().then(|| overview::undone_drift(report)).into_iter().flatten());
    sections.extend(overview::failed_checks(report));
    sections.extend(diff::cause_tree(report, view));
    if !view.summary {
        sections.extend(diff::sections(report, view));
    }
    sections.push(overview::footnotes(report, view));
    Chapter { heading, sections }
}
