//! Sets the first screen of the comment: the headline, the table of stacks, and each plan's overview.

use super::document::{CountedAs, Medium, Piece, Rank, Section};
use super::{destroys, edits, inline};
use crate::base::text::counted;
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

pub fn set(report: &Report, section: &OverviewSection, view: &View, medium: &Medium) -> Vec<Section> {
    let list = |counted_as, rank| {
        let entry = |entry: Explanation| {
            let lines = std::iter::once(&entry.headline).chain(&entry.details);
            let text = lines.map(inline::sentence).collect::<Vec<_>>().join("\n    - ");
            let snippet = entry.snippet.map(|snippet| Sentence::of_code(snippet.lines.join(" ")));
            snippet.iter().fold(text, |text, snippet| format!("{text} {}", inline::sentence(snippet)))
        };
        Section::list(counted_as, rank, section.topic.title(), section.entries().map(entry)).into()
    };
    match (section.topic, &report.blame) {
        (Topic::Alerts, _) => vec![Section::new(CountedAs::Warning, section.entries().map(alert))],
        (Topic::HowPlanned, _) => {
            let outlook = words::outlook(&report.summary).map(Sentence::of);
            let sentences = outlook.into_iter().chain(section.entries().map(|entry| entry.headline));
            let pieces = sentences.map(|text| Piece::new(Rank::Warning, inline::sentence(&text) + "\n\n"));
            vec![Section::new(CountedAs::Note, pieces)]
        }
        (Topic::PartialPlan, _) => vec![Section::new(CountedAs::Warning, section.entries().map(partial_plan))],
        (Topic::Causes, None) => destroys::sections(report, view).into(),
        // The groups of edits say why things are destroyed, and hold the notes.
        (Topic::Edits, Some(blame)) => {
            let mut sections = edits::sections(report, blame, view, medium.link);
            sections.push(destroys::addresses(report, view));
            sections
        }
        (Topic::Causes | Topic::UndoneDrift, Some(_)) | (Topic::Edits, None) => Vec::new(),
        (Topic::Moves, _) => section.entries().map(advice).collect(),
        (Topic::DependsOnCosts, _) => list(CountedAs::Cause, Rank::Cause),
        (Topic::Policies, _) => list(CountedAs::Policy, Rank::Finding),
        (Topic::FailedChecks, _) => list(CountedAs::Warning, Rank::Warning),
        (topic, _) if topic.is_outcome() => list(CountedAs::Warning, Rank::Outcome),
        _ => list(CountedAs::Note, Rank::Finding),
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
