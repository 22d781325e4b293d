//! The short parts of the first screen: counts, the table of plans, warnings and findings.

use super::document::{Piece, Rank, Section, Topic};
use super::inline;
use crate::render::escape::printable;
use crate::render::view::View;
use crate::report::words;
use crate::report::{Report, Summary, Tally};
use crate::wording::{Phrase, Sentence, counted};

/// Unlike Terraform's totals, these count a replacement once.
const VERBS: [&str; 10] = [
    "to destroy",
    "to replace",
    "to update",
    "to create",
    "to import",
    "to move",
    "to forget",
    "to read",
    "to invoke",
    "with an unrecognized action",
];
/// The table gives the first verbs a column each.
const COLUMNS: usize = 4;

/// Whether a reviewer would want to hear of this plan.
pub fn has_news(report: &Report) -> bool {
    !report.is_empty()
        || report.warning().is_some()
        || report.failed_checks().next().is_some()
        || report.drift.iter().any(|drift| drift.relevant && drift.change.is_shown())
}

/// By [`VERBS`].
fn counts(report: &Report) -> [usize; VERBS.len()] {
    let Summary { actions, imports, moves, invocations, .. } = report.summary;
    let Tally { destroys, replacements, updates, creates, reads, unrecognized, .. } = actions;
    let forgets = report.summary.forgotten();
    [destroys, replacements, updates, creates, imports, moves, forgets, reads, invocations, unrecognized]
}

/// `2 to import`, for each verb from `first` on that any of the plans has.
fn phrases(reports: &[&Report], first: usize) -> Vec<String> {
    let counts: Vec<_> = reports.iter().map(|report| counts(report)).collect();
    let totals = (first..VERBS.len()).map(|at| (counts.iter().map(|one| one[at]).sum::<usize>(), at));
    totals.filter(|(count, _)| *count > 0).map(|(count, at)| format!("{count} {}", VERBS[at])).collect()
}

/// What stands out about the plans besides their counts.
fn remarks(reports: &[&Report]) -> Vec<String> {
    let is_incomplete = reports.iter().any(|report| !report.errored && report.warning().is_some());
    let checks: usize = reports.iter().map(|report| report.failed_checks().count()).sum();
    let remarks = [is_incomplete.then(|| "incomplete".into()), (checks > 0).then(|| counted(checks, "failed check"))];
    remarks.into_iter().flatten().collect()
}

/// What a plan does if it changes no resource.
fn side_effects(reports: &[&Report]) -> Option<String> {
    let outputs: usize = reports.iter().map(|report| report.changed_outputs().count()).sum();
    let drift = reports.iter().flat_map(|report| &report.drift).filter(|one| one.relevant && one.change.is_shown());
    match (outputs, drift.count()) {
        (0, 0) => None,
        (0, drift) => Some(format!("{} changed outside Terraform", counted(drift, "object"))),
        _ => Some(format!("{} to change", counted(outputs, "output"))),
    }
}

/// `5 to replace, 11 to update (incomplete)`.
pub fn verdict(reports: &[&Report]) -> String {
    let phrases = phrases(reports, 0);
    let counts = if phrases.is_empty() { side_effects(reports) } else { Some(phrases.join(", ")) };
    let verdict = match (reports.iter().any(|report| report.errored), counts) {
        (true, Some(counts)) => format!("Planning failed; so far {counts}"),
        (true, None) => "Planning failed".into(),
        (false, counts) => counts.unwrap_or_else(|| "No changes".into()),
    };
    match remarks(reports).join(", ").as_str() {
        "" => verdict,
        remarks => format!("{verdict} ({remarks})"),
    }
}

pub fn headline(reports: &[&Report], title: Option<&str>) -> Section {
    let plans = if reports.len() > 1 { format!("{} plans: ", reports.len()) } else { String::new() };
    let verdict = format!("{plans}{}", verdict(reports));
    let mut piece = Piece::new(Rank::Headline, format!("### {verdict}\n"));
    if let Some(title) = title {
        piece = piece.or_longer(Rank::Warning, format!("### {}: {verdict}\n", inline::code(title)));
    }
    Section::new(Topic::Note, [piece])
}

pub fn stacks(reports: &[&Report]) -> Section {
    let row = |&report: &&Report| {
        let cell = |(at, count): (usize, &usize)| match count {
            0 => " |".to_owned(),
            _ if at < 2 => format!(" **{count}** |"),
            _ => format!(" {count} |"),
        };
        let cells: String = counts(report)[..COLUMNS].iter().enumerate().map(cell).collect();
        let mut notes = Vec::from_iter(report.errored.then(|| "**planning failed**".to_owned()));
        notes.extend(phrases(&[report], COLUMNS).into_iter().chain(remarks(&[report])));
        if phrases(&[report], 0).is_empty() && !report.errored {
            notes.insert(0, side_effects(&[report]).unwrap_or_else(|| "no changes".into()));
        }
        let label = inline::cell(report.label.as_deref().unwrap_or_default());
        let rank = if has_news(report) { Rank::Stack } else { Rank::Footnote };
        Piece::new(rank, format!("| {label} |{cells} {} |\n", notes.join(", ")))
    };
    Section::new(Topic::Stack, reports.iter().map(row))
        .under("| Plan | Destroy | Replace | Update | Create | Also |\n|---|--:|--:|--:|--:|---|\n")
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

pub fn obstacles(report: &Report) -> Section {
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
    Section::new(Topic::Warning, words::obstacles(report).into_iter().map(piece))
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
        let (heading, statements) = words::policy(report, policy);
        std::iter::once(&heading).chain(&statements).map(inline::sentence).collect::<Vec<_>>().join("\n  - ")
    });
    Section::list(Topic::Policy, Rank::Finding, "Policies", entries)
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
