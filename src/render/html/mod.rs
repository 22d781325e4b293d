//! The review page: one file that holds each plan's overview and diff, and may request nothing.

mod anchors;
mod category;
mod changes;
mod entry;
mod findings;
mod groups;
mod ids;
mod lines;
mod overview;
mod picture;
mod review;
mod routes;
mod sentences;
mod stacks;
mod words;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use maud::{DOCTYPE, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::view::View;
use crate::base::threads;
use crate::report::words::{gate_lists, headline};
use crate::report::{GateResults, Report, Run};
use ids::Ids;
use overview::OverviewContent;
use review::Review;
use words::{Escaped, sentence};

/// They share their names, as one script.
const SCRIPTS: [&str; 9] = [
    include_str!("script/entries.js"),
    include_str!("script/addresses.js"),
    include_str!("script/place.js"),
    include_str!("script/marks.js"),
    include_str!("script/filters.js"),
    include_str!("script/links.js"),
    include_str!("script/reload.js"),
    include_str!("script/pointers.js"),
    include_str!("script/start.js"),
];

pub fn html(reports: &[Report], gates: &GateResults, view: &View, out: &mut impl Write) -> io::Result<()> {
    let mut ids = Ids::default();
    let run = Run::new(reports, view.full);
    let (reviews, overviews) = threads::both_if_long(
        reports.iter().map(|report| report.changes.len()).sum(),
        || Vec::from_iter(run.rows.iter().map(|row| Review::new(row, *view, &mut ids))),
        || Vec::from_iter(run.rows.iter().map(|row| OverviewContent::new(row, view))),
    );
    // A browser hashes the text after it has made the line ends alike.
    let [style, script] = [include_str!("page.css").into(), SCRIPTS.concat()].map(|text| text.replace('\r', ""));
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; base-uri 'none'; form-action 'none'",
        hash(&style),
        hash(&script)
    );
    let title = match &overviews[..] {
        [overview] if !run.is_several() => overview.verdict.clone(),
        _ => headline(&run),
    };
    let head = html! {
        head {
            meta charset="utf-8";
            meta http-equiv="Content-Security-Policy" content=(policy);
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (Escaped(title)) }
            style { (PreEscaped(style)) }
        }
    };
    let top = || {
        let start = html! {
            (DOCTYPE) (PreEscaped("<html lang=\"en\">")) (head) (PreEscaped("<body><main>"))
            p.callout.lost hidden role="alert" {}
            @for (title, entries) in gate_lists(gates).iter().filter(|(_, entries)| !entries.is_empty()) {
                section.panel.notes { h2 { (title) } ul { @for entry in entries { li { (sentence(entry)) } } } }
            }
            @if run.is_several() { (stacks::summary(&run, &reviews)) }
        };
        let shown = reviews.iter().zip(overviews).filter(|(review, _)| review.has_overview(&run));
        [start.into_string()].into_iter().chain(shown.flat_map(|(review, content)| review.overview(content))).collect()
    };
    changes::write(&reviews, view, top, out)?;
    // The process is about to end, which frees the links of a large plan faster.
    std::mem::forget(reviews);
    writeln!(out, "</main><script type=\"module\">{script}</script></body></html>")
}
