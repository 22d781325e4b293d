//! The lower part of the page: the toolbar, the index of modules, and the groups of entries.

use std::io::{self, Write};

use maud::{Markup, html};

use super::category::{Category, tally};
use super::entry::{Allowance, PageBudget};
use super::groups::{PageEntry, PageGroup};
use super::review::Review;
use super::routes::Routes;
use super::words::{Escaped, MarkupPieces, disarmed};
use crate::base::threads;
use crate::render::view::View;

/// The id of this part. No id that is made from an address has a `!`.
pub const ID: &str = "!changes";
/// The browser skips batches that are out of view. Skipping single entries costs it more than it saves.
const BATCH: usize = 20;
/// A page has this many entries that the browser builds as it opens.
const EARLY_ENTRIES: usize = 200;
/// What one thread lays out at a time.
const BATCHES_AT_ONCE: usize = 2;
/// Room for the markup of most of those.
const BYTES_AT_ONCE: usize = 200_000;

/// Some neighbouring entries, with the markup that opens and closes what they stand in.
struct Batch<'r, 'a> {
    review: &'r Review<'a>,
    entries: Vec<(&'r PageEntry, Allowance)>,
    is_late: bool,
    before: String,
    after: String,
}

/// Writes `top` and then the diff, which is never in memory as a whole.
pub fn write(
    reviews: &[Review],
    view: &View,
    top: impl FnOnce() -> MarkupPieces,
    out: &mut impl Write,
) -> io::Result<()> {
    let listing: Vec<&Review> = reviews.iter().filter(|review| !review.groups.is_empty()).collect();
    if listing.is_empty() {
        return write_all(top().into_iter(), out);
    }
    let markup = |batches: &&[Batch]| {
        let mut text = String::with_capacity(BYTES_AT_ONCE);
        for batch in *batches {
            let mut routes = Routes::new(batch.review.report);
            text += &batch.before;
            for (entry, allowance) in &batch.entries {
                text += &batch.review.entry(entry, &mut routes, *allowance, batch.is_late).0;
            }
            text += &batch.after;
        }
        disarmed(text)
    };
    let length = reviews.iter().map(|review| review.report.changes.len()).sum();
    let (top, (opening, batches)) =
        threads::both_if_long(length, top, || (opening(reviews, &listing, view), batches(&listing)));
    write_all(top.into_iter().chain([opening]), out)?;
    threads::stream(&Vec::from_iter(batches.chunks(BATCHES_AT_ONCE)), markup, |text| out.write_all(text.as_bytes()))?;
    out.write_all(b"</div></div></section>")
}

fn write_all(mut parts: impl Iterator<Item = String>, out: &mut impl Write) -> io::Result<()> {
    parts.try_for_each(|part| out.write_all(disarmed(part).as_bytes()))
}

fn opening(reviews: &[Review], listing: &[&Review], view: &View) -> String {
    let nav = html! { nav aria-label="Modules" { @for review in listing { (index(review)) } } };
    let nothing = html! { p.nothing hidden { "Nothing matches. " button.clear type="button" { "Clear the filters" } } };
    let [toolbar, nav, nothing] = [toolbar(reviews, view), nav, nothing].map(Markup::into_string);
    let section = format!("<section class=\"changes\" id=\"{ID}\" aria-label=\"Changes\">{toolbar}");
    let entries: usize = listing.iter().flat_map(|review| &review.groups).map(|group| group.entries.len()).sum();
    let size = if entries > EARLY_ENTRIES { " large" } else { "" };
    format!("{section}<div class=\"columns{size}\">{nav}<div class=\"groups\">{nothing}")
}

fn batches<'r, 'a>(reviews: &[&'r Review<'a>]) -> Vec<Batch<'r, 'a>> {
    let (mut all, mut budget, mut count) = (Vec::<Batch>::new(), PageBudget::PAGE, 0);
    for &review in reviews {
        let heading = html! { @if let Some(label) = &review.report.label { h2 { (Escaped(label)) } } };
        let mut before = format!("<div class=\"plan\" id=\"{}\">{}", review.diff_id, heading.0);
        for group in &review.groups {
            let open = if !group.is_minor || review.view.full { " open" } else { "" };
            let summary = html! { summary { h3 { (Escaped(&group.title)) } (counts(group, Category::name)) } };
            before += &format!("<details class=\"group\" id=\"{}\"{open}>{}", group.id, summary.0);
            for entries in group.entries.chunks(BATCH) {
                let entries = entries.iter().map(|entry| (entry, budget.grant(review, entry))).collect::<Vec<_>>();
                let (is_late, before) = (count >= EARLY_ENTRIES, std::mem::take(&mut before) + "<div class=\"batch\">");
                count += entries.len();
                all.push(Batch { review, entries, is_late, before, after: "</div>".into() });
            }
            all.last_mut().into_iter().for_each(|batch| batch.after += "</details>");
        }
        all.last_mut().into_iter().for_each(|batch| batch.after += "</div>");
    }
    all
}

/// What needs the script is hidden until the script runs.
fn toolbar(reviews: &[Review], view: &View) -> Markup {
    let entries = reviews.iter().flat_map(|review| &review.groups).flat_map(|group| &group.entries);
    html! {
        div.toolbar {
            input.search.scripted type="search" placeholder="Search addresses and values  ( / )" aria-label="Search"
                autocomplete="off" spellcheck="false" hidden;
            div.filters.scripted role="group" aria-label="Show only" hidden {
                @for (category, count) in tally(entries.flat_map(|entry| entry.categories.iter().copied())) {
                    label class=(category.name()) {
                        input type="checkbox" value=(category.name()) autocomplete="off";
                        (category.name())
                        @if category != Category::Outputs { " " b { data { (count) } } }
                    }
                }
                label.scope hidden { input type="checkbox" autocomplete="off"; span {} }
            }
            div.switches {
                output.status {}
                label { input.unfold-all type="checkbox" role="switch" checked[view.full] autocomplete="off"; "Unfold all" }
                label.scripted hidden {
                    input.headings type="checkbox" role="switch" autocomplete="off"; "Headings only"
                }
            }
        }
    }
}

fn index(review: &Review) -> Markup {
    html! {
        @if let Some(label) = &review.report.label { a.whole href={ "#" (review.diff_id) } { (Escaped(label)) } }
        @for group in &review.groups {
            a href={ "#" (group.id) } {
                span { (Escaped(group.title.replace(".module.", " › "))) } (counts(group, Category::symbol))
            }
        }
    }
}

fn counts(group: &PageGroup, label: fn(Category) -> &'static str) -> Markup {
    let counts = tally(group.entries.iter().flat_map(|entry| entry.categories.iter().copied()));
    html! {
        @for (category, count) in counts.into_iter().filter(|(category, _)| *category != Category::Outputs) {
            " " small class=(category.name()) { (label(category)) " " data { (count) } }
        }
    }
}
