//! The edits and the outside causes, each with what it brings about.

use super::document::{CountedAs, Piece, Rank, Section};
use super::inline::{self, LineUrl};
use crate::explain::blame::Blame;
use crate::render::view::View;
use crate::report::{CulpritGroup, Report, words};

const NAMED_ADDRESSES: usize = 3;
/// Past this many groups, those that neither destroy nor grant are folded.
const OPEN_GROUPS: usize = 6;

pub fn sections(report: &Report, blame: &Blame, view: &View, link: Option<LineUrl>) -> Vec<Section> {
    let named = if view.full { usize::MAX } else { NAMED_ADDRESSES };
    let piece = |group: &CulpritGroup| {
        let effects: String = words::effects(report, group, named)
            .iter()
            .map(|line| format!("    - {}\n", inline::sentence(line)))
            .collect();
        let rank = if group.is_grave() { Rank::Cause } else { Rank::Finding };
        Piece::new(rank, format!("- {}\n{effects}", inline::linked(&words::culprits(blame, group), link)))
    };
    let groups = report.groups(blame);
    let kinds = groups.chunk_by(|a, b| a.kind() == b.kind());
    let mut sections = Vec::new();
    for groups in kinds {
        let title = words::title(groups[0].kind());
        let (open, folded) =
            groups.split_at(groups.partition_point(CulpritGroup::is_grave).max(OPEN_GROUPS).min(groups.len()));
        sections.push(Section::new(CountedAs::Cause, open.iter().map(piece)).titled(title));
        sections.push(
            Section::new(CountedAs::Cause, folded.iter().map(piece)).folded(&format!("{title}: {} more", folded.len())),
        );
    }
    let idle =
        words::idle_edits(blame, named).map(|text| Piece::new(Rank::Finding, inline::linked(&text, link) + "\n"));
    sections.push(Section::new(CountedAs::Note, idle));
    sections
}
