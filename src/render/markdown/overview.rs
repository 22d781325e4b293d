//! Sets the first screen of the comment: the headline, the table of stacks, and each plan's overview.

use super::document::{CountedAs, Medium, Piece, Rank, Section};
use super::inline;
use crate::base::text::counted;
use crate::base::threads;
use crate::redact::sentence::Sentence;
use crate::render::escape::printable;
use crate::render::view::View;
use crate::report::words::{self, Explanation, Snippet};
use crate::report::{OverviewSection, Report, Run, StackRow, Topic};

pub fn headline(run: &Run, title: Option<&str>) -> Section {
    let verdict = words::headline(run);
    let mut piece = Piece::new(Rank::Headline, format!("### {verdict}\n"));
    if let Some(title) = title {
        piece = piece.or_longer(Rank::Warning, format!("### {}: {verdict}\n", inline::code(title)));
    }
    Section::new(CountedAs::Note, [piece])
}

pub fn stacks(run: &Run) -> Section {
    let row = |row: &StackRow| {
        let [names, plan, then] = words::row(run, row).in_columns().map(|cell| inline::cell(&cell));
        let rank = if row.report.has_news() || row.differs_from.is_some() { Rank::Stack } else { Rank::Footnote };
        Piece::new(rank, format!("| {names} | {plan} | {then} |\n"))
    };
    Section::new(CountedAs::Stack, run.rows.iter().map(row)).under("| Stack | Plan | Then |\n|---|---|---|\n")
}

pub fn set(section: &OverviewSection, medium: &Medium) -> Vec<Section> {
    let list = |counted_as, rank| {
        let title = if section.is_untitled() { "" } else { section.title() };
        let positions = Vec::from_iter(0..section.count());
        let mut open = threads::flat_map(&positions, |at| [list_entry(section.entry(*at), rank, medium.link)]);
        let folded = open.split_off(open.len().min(section.open_entries()));
        let more = format!("{}: {} more", section.title(), folded.len());
        let folded = folded.into_iter().map(|piece| piece.kept_no_longer_than(Rank::Footnote));
        vec![Section::new(counted_as, open).titled(title), Section::new(counted_as, folded).folded(&more)]
    };
    match section.topic {
        Topic::Alerts => vec![Section::new(CountedAs::Warning, section.entries().map(alert))],
        Topic::HowPlanned => {
            let pieces =
                section.entries().map(|entry| Piece::new(Rank::Warning, inline::sentence(&entry.headline) + "\n\n"));
            vec![Section::new(CountedAs::Note, pieces)]
        }
        Topic::PartialPlan => vec![Section::new(CountedAs::Warning, section.entries().map(partial_plan))],
        Topic::Moves => section.entries().map(advice).collect(),
        Topic::Losses | Topic::DependsOnCosts => list(CountedAs::Cause, Rank::Cause),
        Topic::Access => list(CountedAs::Policy, Rank::Cause),
        topic if topic.is_harm() => list(CountedAs::Warning, Rank::Warning),
        _ => list(CountedAs::Note, Rank::Finding),
    }
}

pub fn outlook(report: &Report) -> Option<Section> {
    let text = inline::sentence(&Sentence::of(words::outlook(&report.summary)?));
    Some(Section::new(CountedAs::Note, [Piece::new(Rank::Warning, text + "\n\n")]))
}

/// Its headline alone where there is no room for all of it.
fn list_entry(entry: Explanation, rank: Rank, link: Option<inline::LineUrl>) -> Piece {
    // Bitbucket Cloud nests a list only at four spaces.
    let line = |depth: usize, text: &Sentence| format!("{}- {}\n", "    ".repeat(depth), inline::linked(text, link));
    let headline = line(0, &entry.headline);
    let mut details = entry.details;
    if let (Some(last), Some(snippet)) = (details.last_mut(), entry.snippet) {
        *last = std::mem::take(last).words(" ").code(snippet.lines.join(" "));
    }
    let below = entry.below.iter().map(|(depth, text)| line(depth + 1, text));
    let rest: String = below.chain(details.iter().map(|text| line(1, text))).collect();
    let whole = format!("{headline}{rest}");
    if rest.is_empty() {
        Piece::new(rank, whole)
    } else {
        Piece::new(rank, headline).or_longer(rank.max(Rank::Cause), whole)
    }
}

fn alert(entry: Explanation) -> Piece {
    let headline = inline::sentence(&entry.headline) + "\n\n";
    let details: String = entry.details.iter().map(|detail| format!("- {}\n", inline::sentence(detail))).collect();
    let snippet = entry.snippet.map(|snippet| fenced(&snippet) + "\n").unwrap_or_default();
    let whole = format!("{headline}{details}\n{snippet}");
    Piece::new(Rank::Warning, headline).or_longer(Rank::Cause, whole)
}

fn partial_plan(entry: Explanation) -> Piece {
    let lead = if entry.is_failure { "Error" } else { "Warning" };
    let text = Sentence::joined(std::iter::once(entry.headline).chain(entry.details), " ");
    Piece::new(Rank::Warning, format!("**{lead}:** {}\n", inline::sentence(&text)))
}

fn advice(entry: Explanation) -> Section {
    let snippet = entry.snippet.as_ref().map(fenced).unwrap_or_default();
    let text = format!("{}\n\n{snippet}", inline::sentence(&entry.headline));
    Section::new(CountedAs::Note, [Piece::new(Rank::Finding, text)])
}

fn fenced(Snippet { language, lines }: &Snippet) -> String {
    let text: String = lines.iter().map(|line| printable(line) + "\n").collect();
    let fence = inline::fence([text.as_str()].into_iter());
    format!("{fence}{language}\n{text}{fence}\n")
}

/// Terraform's own totals, and all that qualifies what is shown.
pub fn footnotes(report: &Report, notices: Option<&OverviewSection>, view: &View) -> Section {
    let mut lines = Vec::from_iter((!report.is_empty()).then(|| format!("Plan: {}", words::totals(report))));
    if !report.is_empty() {
        lines.extend(words::compared_with(report).as_ref().map(inline::sentence));
    }
    let hidden = report.hidden();
    if hidden > 0 {
        lines.push(format!("`--only` hides the diff of {}.", counted(hidden, "change")));
    }
    let unrelated = report.drift.iter().filter(|drift| !drift.relevant && report.lists(&drift.change)).count();
    if unrelated > 0 && report.explained && !view.full && !view.summary {
        lines.push(format!("`--full` would also show drift in {}.", counted(unrelated, "object")));
    }
    for notice in notices.into_iter().flat_map(OverviewSection::entries) {
        lines.push(format!("**Notice:** {}", inline::sentence(&notice.headline)));
    }
    Section::new(CountedAs::Note, lines.into_iter().map(|line| Piece::new(Rank::Footnote, line + "\n\n")))
}
