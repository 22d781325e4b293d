//! The lower part of the page: the toolbar, the index of modules, and the groups of entries.

use maud::{Markup, html};

use super::category::{Category, tally};
use super::entry::Budget;
use super::groups::Group;
use super::review::Review;
use super::routes::Routes;
use super::words::Text;
use crate::render::view::View;

/// The id of this part. No id that is made from an address has a `!`.
pub const ID: &str = "!changes";
/// The browser skips batches that are out of view. Skipping single entries costs it more than it saves.
const BATCH: usize = 20;

pub fn section(reviews: &[Review], view: &View) -> Markup {
    let listing = || reviews.iter().filter(|review| !review.groups.is_empty());
    let mut budget = Budget::PAGE;
    html! {
        @if listing().next().is_some() {
            section.changes id=(ID) aria-label="Changes" {
                (toolbar(reviews, view))
                div.columns {
                    nav aria-label="Modules" { @for review in listing() { (index(review)) } }
                    div.groups {
                        p.nothing hidden { "Nothing matches. " button.clear type="button" { "Clear the filters" } }
                        @for review in listing() { (groups(review, &mut budget)) }
                    }
                }
            }
        }
    }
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
                        @if category != Category::Outputs { " " b { (count) } }
                    }
                }
            }
            div.switches {
                output.status {}
                label { input.unfold-all type="checkbox" role="switch" checked[view.full]; "Unfold all" }
                label.scripted hidden {
                    input.headings type="checkbox" role="switch" autocomplete="off"; "Headings only"
                }
            }
        }
    }
}

fn index(review: &Review) -> Markup {
    html! {
        @if let Some(label) = &review.report.label { h2 { (Text(label)) } }
        @for group in &review.groups {
            a href={ "#" (group.id) } {
                span { (Text(group.title.replace(".module.", " › "))) } (counts(group, Category::symbol))
            }
        }
    }
}

fn groups(review: &Review, budget: &mut Budget) -> Markup {
    let mut routes = Routes::new(review.report);
    html! {
        @if let Some(label) = &review.report.label { h2 { (Text(label)) } }
        @for group in &review.groups {
            details.group id=(group.id) open[!group.is_minor || review.view.full] {
                summary { h3 { (Text(&group.title)) } (counts(group, Category::name)) }
                @for batch in group.entries.chunks(BATCH) {
                    div.batch { @for entry in batch { (review.entry(entry, &mut routes, budget)) } }
                }
            }
        }
    }
}

fn counts(group: &Group, label: fn(Category) -> &'static str) -> Markup {
    let counts = tally(group.entries.iter().flat_map(|entry| entry.categories.iter().copied()));
    html! {
        @for (category, count) in counts.into_iter().filter(|(category, _)| *category != Category::Outputs) {
            " " small class=(category.name()) { (label(category)) " " (count) }
        }
    }
}
