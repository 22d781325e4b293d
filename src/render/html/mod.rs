//! The review page: one file that holds each plan's overview and diff, and may request nothing.

mod anchors;
mod category;
mod changes;
mod entry;
mod groups;
mod lines;
mod overview;
mod picture;
mod review;
mod routes;
mod stacks;
mod words;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::escape;
use super::view::View;
use crate::report::words::{headline, totals};
use crate::report::{Report, Run};
use anchors::Ids;
use review::Review;
use words::Text;

pub fn html(reports: &[Report], view: &View, out: &mut impl Write) -> io::Result<()> {
    let mut ids = Ids::default();
    let run = Run::new(reports, view.full);
    let reviews: Vec<Review> = run.rows.iter().map(|row| Review::new(row, *view, &mut ids)).collect();
    let page = page(&run, &reviews, view).into_string();

    // The page may be printed to a CI log, where these brackets would open a command.
    let mut written = 0;
    for bracket in escape::command_brackets(&page) {
        write!(out, "{}&#91;", &page[written..bracket])?;
        written = bracket + 1;
    }
    writeln!(out, "{}", &page[written..])
}

fn page(run: &Run, reviews: &[Review], view: &View) -> Markup {
    // A browser hashes the text after it has made the line ends alike.
    let [style, script] = [include_str!("page.css"), include_str!("page.js")].map(|text| text.replace('\r', ""));
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; base-uri 'none'; form-action 'none'",
        hash(&style),
        hash(&script)
    );
    let title = match reviews {
        [review] if !run.is_several() => format!("Plan: {}", totals(review.report)),
        _ => headline(run),
    };
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (Text(title)) }
                style { (PreEscaped(style)) }
            }
            body {
                main {
                    @if run.is_several() { (stacks::summary(run, reviews)) }
                    @for review in reviews.iter().filter(|it| it.has_overview(run)) { (review.overview()) }
                    (changes::section(reviews, view))
                }
                script type="module" { (PreEscaped(script)) }
            }
        }
    }
}
