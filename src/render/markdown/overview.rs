//! The short parts of the first screen: counts, the table of plans, warnings and findings.

use super::document::{Piece, Rank, Section, Topic};
use super::inline;
use crate::base::text::counted;
use crate::redact::sentence::{Phrase, Sentence};
use crate::render::escape::printable;
use crate::render::view::View;
use crate::report::words;
use crate::report::{Report, Run, StackRow};

pub fn headline(run: &Run, title: Option<&str>) -> Section {
    let verdict = words::headline(run);
    let mut piece = Piece::new(Rank::Headline, format!("### {verdict}\n"));
    if let Some(title) = title {
        piece = piece.or_longer(Rank::Warning, format!("### {}: {verdict}\n", inline::code(title)));
    }
    Section::new(Topic::Note, [piece])
}

pub fn stacks(run: &Run) -> Section {
    let row = |row: &StackRow| {
        let [names, plan, then] = words::row(run, row).map(|cell| inline::cell(&cell));
        let rank = if row.report.has_news() || row.differs_from.is_some() { Rank::Stack } else { Rank::Footnote };
        Piece::new(rank, format!("| {names} | {plan} | {then} |\n"))
    };
    Section::new(Topic::Stack, run.rows.iter().map(row)).under("| Stack | Plan | Then |\n|---|---|---|\n")
}

/// What the counts of the headline come to, and how the plan was made.
pub fn outlook(report: &Report) -> Section {
    let sentences =
        [words::outlook(&report.summary).map(Sentence::of), words::recorded_drift(report), words::options(report)];
    Section::new(
        Topic::Note,
        sentences.iter().flatten().map(|text| Piece::new(Rank::Warning, inline::sentence(text) + "\n\n")),
    )
}

pub fn explanations(row: &StackRow) -> Section {
    let piece = |one: words::Explanation| {
        let headline = inline::sentence(&one.headline) + "\n\n";
        let details: String = one.details.iter().map(|detail| format!("- {}\n", inline::sentence(detail))).collect();
        let command = one.command.map(|command| {
            let (command, fence) = (printable(&command), inline::fence([command.as_str()].into_iter()));
            format!("{fence}sh\n{command}\n{fence}\n\n")
        });
        let whole = format!("{headline}{details}\n{}", command.unwrap_or_default());
        Piece::new(Rank::Warning, headline).or_longer(Rank::Cause, whole)
    };
    Section::new(Topic::Warning, words::explanations(row).into_iter().map(piece))
}

pub fn warning(report: &Report) -> Section {
    let piece = report.warning().map(|warning| {
        let kind = if report.errored { "Error" } else { "Warning" };
        let phrases = warning.split('`').zip([Phrase::Words, Phrase::Code].into_iter().cycle());
        let text = Sentence(phrases.map(|(text, phrase)| phrase(text.into())).collect());
        let text = words::left_out(report).into_iter().fold(text, |text, more| text.words(" ").then(more));
        Piece::new(Rank::Warning, format!("**{kind}:** {}\n", inline::sentence(&text)))
    });
    Section::new(Topic::Warning, piece)
}

pub fn deferrals(report: &Report) -> [Section; 2] {
    let entries = report.causes.depends_on_costs.iter().map(|cost| inline::sentence(&words::depends_on_cost(cost)));
    Section::list(Topic::Cause, Rank::Cause, "Why so much is unknown", entries)
}

pub fn moves(report: &Report) -> impl Iterator<Item = Section> {
    report.causes.moves.iter().map(|moves| {
        let blocks: String = words::moved_blocks(moves).map(|line| printable(&line) + "\n").collect();
        let (lead, fence) = (inline::sentence(&words::moves(moves)), inline::fence([blocks.as_str()].into_iter()));
        Section::new(Topic::Note, [Piece::new(Rank::Finding, format!("{lead}\n\n{fence}hcl\n{blocks}{fence}\n"))])
    })
}

pub fn policies(report: &Report) -> [Section; 2] {
    let entries = report.listed_policies().map(|policy| {
        let (heading, statements) = (words::policy(report, policy), words::statements(report, policy));
        std::iter::once(&heading).chain(&statements).map(inline::sentence).collect::<Vec<_>>().join("\n    - ")
    });
    Section::list(Topic::Policy, Rank::Finding, "Policies", entries)
}

pub fn openings(report: &Report) -> [Section; 2] {
    Section::list(Topic::Note, Rank::Finding, "Open to all", words::openings(report).map(|it| inline::sentence(&it)))
}

pub fn undone_drift(report: &Report) -> [Section; 2] {
    let entries = report.causes.iter().flat_map(|(_, cause)| {
        let notes = cause.notes.iter().filter(|note| note.undoes_drift()).map(words::note);
        notes.map(|note| format!("{} {}", inline::code(&cause.address), inline::sentence(&note.text)))
    });
    Section::list(Topic::Note, Rank::Finding, "Drift that is undone", entries)
}

pub fn failed_checks(report: &Report) -> [Section; 2] {
    let entries = report.failed_checks().map(|check| {
        let verdict = if &*check.status == "fail" { " failed" } else { " could not be checked" };
        let mut text = Sentence::of_code(&check.address).words(verdict);
        if !check.problems.is_empty() {
            let problems = check.problems.iter().map(|problem| Sentence::of_code(problem.trim()));
            text = text.words(": ").then(Sentence::list(problems));
        }
        inline::sentence(&text)
    });
    Section::list(Topic::Warning, Rank::Warning, "Failed checks", entries)
}

/// Terraform's own totals, and all that qualifies what is shown.
pub fn footnotes(report: &Report, view: &View) -> Section {
    let mut lines = Vec::from_iter((!report.is_empty()).then(|| format!("Plan: {}", words::totals(report))));
    let hidden = report.hidden();
    if hidden > 0 {
        lines.push(format!("`--only` hides the diff of {}.", counted(hidden, "change")));
    }
    let unrelated = report.drift.iter().filter(|drift| !drift.relevant && report.lists(&drift.change)).count();
    if unrelated > 0 && report.explained && !view.full && !view.summary {
        lines.push(format!("`--full` would also show drift in {}.", counted(unrelated, "object")));
    }
    let notices = report.notices.iter().map(|notice| inline::sentence(&Sentence::of(notice.to_string())));
    lines.extend(notices.map(|notice| format!("**Notice:** {notice}")));
    Section::new(Topic::Note, lines.into_iter().map(|line| Piece::new(Rank::Footnote, line + "\n\n")))
}
