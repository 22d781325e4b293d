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
mod words;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::escape;
use super::view::View;
use crate::report::Report;
use crate::report::words::totals;
use anchors::Ids;
use review::Review;
use words::Text;

pub fn html(reports: &[Report], view: &View, out: &mut impl Write) -> io::Result<()> {
    let mut ids = Ids::default();
    let reviews: Vec<Review> = reports.iter().map(|report| Review::new(report, *view, &mut ids)).collect();
    let page = page(&reviews, view).into_string();

    // The page may be printed to a CI log, where these brackets would open a command.
    let mut written = 0;
    for bracket in escape::command_brackets(&page) {
        write!(out, "{}&#91;", &page[written..bracket])?;
        written = bracket + 1;
    }
    writeln!(out, "{}", &page[written..])
}

fn page(reviews: &[Review], view: &View) -> Markup {
    // A browser hashes the text after it has made the line ends alike.
    let [style, script] = [include_str!("page.css"), include_str!("page.js")].map(|text| text.replace('\r', ""));
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; base-uri 'none'; form-action 'none'",
        hash(&style),
        hash(&script)
    );
    let title = match reviews {
        [review] => format!("Plan: {}", totals(review.report)),
        _ => format!("{} plans", reviews.len()),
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
                    @for review in reviews { (review.overview()) }
                    (changes::section(reviews, view))
                }
                script type="module" { (PreEscaped(script)) }
            }
        }
    }
}
