//! What stands between the headline and the plans: the commit, the gates, and what is new since the last push.

use super::document::Medium;
use super::document::{Chapter, CountedAs, MarkdownDocument, Piece, Rank, Section};
use super::inline;
use crate::redact::sentence::Sentence;
use crate::render::comparison::value_lines;
use crate::render::view::View;
use crate::report::{Difference, GateResults, Since, words};

#[derive(Clone, Copy, Default)]
pub struct Preface<'a> {
    pub commit: Option<&'a str>,
    pub since: Option<&'a Since>,
    pub gates: Option<&'a GateResults>,
}

pub fn sections(preface: &Preface) -> Vec<Section> {
    let line = |rank, text: &Sentence| Piece::new(rank, inline::sentence(text) + "\n");
    let commit = preface.commit.map(|id| Sentence::of("Planned for ").code(id.get(..7).unwrap_or(id)).words("."));
    // No other warning may crowd this out of a comment.
    let alert = preface.gates.and_then(|gates| gates.alert.as_ref()).map(|text| line(Rank::Headline, text));
    let mut all = vec![
        Section::new(CountedAs::Warning, alert),
        Section::new(CountedAs::Note, commit.iter().map(|text| line(Rank::Warning, text))),
    ];
    for (title, entries) in preface.gates.into_iter().flat_map(words::gate_lists) {
        all.extend(Section::list(CountedAs::Warning, Rank::Warning, title, entries.iter().map(inline::sentence)));
    }

    if let Some(since) = preface.since {
        all.push(Section::new(CountedAs::Note, [line(Rank::Warning, &words::since(since, preface.commit))]));
        let named: Vec<_> = since.differences().map(|difference| words::difference(&difference)).collect();
        let more = since.count.saturating_sub(named.len());
        let more = (more > 0 && !named.is_empty()).then(|| Sentence::of(format!("and {more} more")));
        let entries =
            named.iter().chain(&more).map(|text| Piece::new(Rank::Cause, format!("- {}\n", inline::sentence(text))));
        all.push(Section::new(CountedAs::Note, entries));
    }
    all
}

pub fn comparison(differences: &[Difference], view: &View, medium: &Medium) -> String {
    let entry = |difference: &Difference| {
        let head = format!("- {}\n", inline::sentence(&words::difference(difference)));
        let values =
            value_lines(difference, view.full).into_iter().map(|line| format!("    - {}\n", inline::sentence(&line)));
        Piece::new(Rank::Cause, head.clone()).or_longer(Rank::Finding, values.fold(head, |all, line| all + &line))
    };
    let headline = Piece::new(Rank::Headline, format!("### {}\n", words::differences(differences)));
    let remedy = words::remedy_for_open(differences).map(|text| Piece::new(Rank::Warning, format!("{text}\n")));
    let sections = vec![
        Section::new(CountedAs::Note, [headline]),
        Section::new(CountedAs::Note, remedy),
        Section::new(CountedAs::Diff, differences.iter().map(entry)),
    ];
    MarkdownDocument { chapters: vec![Chapter { heading: String::new(), sections }], html: medium.html }
        .fit(medium.max_bytes)
}
