//! Sets the lines of the layout in folded blocks, one for each kind of change.

use super::destroys::is_lost;
use super::document::{CountedAs, Piece, Rank, Section};
use crate::base::text::counted;
use crate::input::plan::{Action, Owner};
use crate::render::layout::{Layout, Line};
use crate::render::view::View;
use crate::report::diff::DiffAction;
use crate::report::tree::CauseTree;
use crate::report::{Change, Report};

const TREE_LINES: usize = 60;
/// What a code block shows before the reader has to scroll.
const VISIBLE_COLUMNS: usize = 80;

/// The ranks of an entry's first line alone, and of all of it.
type Ranks = (Option<Rank>, Rank);

/// What is destroyed has been named above.
const DESTROYS: Ranks = (None, Rank::DestroyDiff);
const UPDATES: Ranks = (Some(Rank::UpdatedAddress), Rank::UpdateDiff);
const OTHERS: Ranks = (Some(Rank::OtherAddress), Rank::OtherDiff);

pub fn sections(report: &Report, view: &View, max_bytes: usize) -> Vec<Section> {
    let blocks = DiffBlocks { report, full: view.full };
    let is_folded = |id| report.is_one_line(id) && !view.full;
    let changes = |noun, ranks, is_of: fn(&Action) -> bool| {
        let changes = report.listed_changes().filter(|(id, change)| is_of(&change.action) && !is_folded(*id));
        blocks.alike(noun, ranks, changes.map(|(id, change)| (Owner::Change(id), change)), max_bytes)
    };
    let idle = |action: Action, noun, title: &str| {
        let ids = report.listed_changes().filter(|(id, change)| change.action == action && is_folded(*id));
        let line = |(id, _)| Piece::new(Rank::OtherAddress, blocks.lines(|layout| layout.change(id), margin));
        let lines: Vec<Piece> = ids.map(line).collect();
        let title = format!("{} {title}", counted(lines.len(), noun));
        Section::new(CountedAs::Diff, lines).fenced("diff").folded(&title)
    };
    let deferred = report.listed_deferred().map(|(_, deferred)| deferred);
    let invocations = report.invocations.iter().filter(|invocation| !invocation.has_change);
    let outputs = report.listed_outputs().count();
    let all_outputs =
        (outputs > 0).then(|| Piece::new(Rank::OtherDiff, blocks.lines(|layout| layout.outputs(), margin)));
    vec![
        changes("destroy", DESTROYS, |action| *action == Action::Delete),
        changes("replacement", DESTROYS, Action::replaces),
        changes("update", UPDATES, |action| *action == Action::Update),
        idle(Action::Update, "update", "expected to change nothing"),
        changes("create", OTHERS, |action| *action == Action::Create),
        changes("deferred read", OTHERS, |action| *action == Action::Read),
        idle(Action::Read, "deferred read", "with results that are previewed, or expected to stay the same"),
        changes("other change", UPDATES, |action| {
            !is_lost(action) && !matches!(action, Action::Update | Action::Create | Action::Read)
        }),
        blocks.block("provider action", UPDATES, invocations, |layout, one| layout.invocation(one)),
        folded(&counted(outputs, "output"), all_outputs),
        blocks.alike("drifted object", OTHERS, report.listed_drift(view.full), max_bytes),
        blocks.block("deferred change", OTHERS, deferred, |layout, one| layout.deferred(one)),
    ]
}

/// The cause tree, if any change follows from another.
pub fn cause_tree(report: &Report, view: &View) -> Option<Section> {
    let has_links = report.causes.iter().any(|(_, cause)| !cause.links.is_empty() && cause.action != Action::Create);
    let tree = has_links.then(|| CauseTree::new(report).pruned(if view.full { usize::MAX } else { TREE_LINES }))?;
    if !tree.has_consequences {
        return None;
    }
    let lines = DiffBlocks { report, full: view.full }.lines(|layout| layout.cause_tree(&tree), |_| " ".into());
    let section = Section::new(CountedAs::Note, [Piece::new(Rank::Background, lines)]);
    Some(section.fenced("text").folded(&format!("Causes: {}", tree.headline)))
}

fn folded(what: &str, pieces: impl IntoIterator<Item = Piece>) -> Section {
    Section::new(CountedAs::Diff, pieces).fenced("diff").folded(&format!("Diff of {what}"))
}

pub(super) struct DiffBlocks<'a> {
    pub report: &'a Report,
    pub full: bool,
}

impl<'a> DiffBlocks<'a> {
    fn block<T>(
        &self,
        noun: &str,
        ranks: Ranks,
        entries: impl Iterator<Item = T>,
        lay_out: impl for<'s> Fn(&mut Layout<'a, 's>, T),
    ) -> Section {
        let pieces: Vec<Piece> = entries.map(|entry| self.piece(ranks, |layout| lay_out(layout, entry))).collect();
        folded(&counted(pieces.len(), noun), pieces)
    }

    /// One that differs from its like is kept longest, and then a diff that stands for many.
    fn alike(
        &self,
        noun: &str,
        ranks: Ranks,
        changes: impl Iterator<Item = (Owner, &'a Change)>,
        max_bytes: usize,
    ) -> Section {
        let groups = self.report.alike(changes, self.full);
        let mut least = 0;
        let pieces = groups.iter().filter_map(|group| {
            // Past what could ever fit, a diff is only counted.
            if least / 2 > max_bytes && group.differs_from.is_none() && group.members.len() == 1 {
                return None;
            }
            let ranks = match (group.differs_from, group.members.len()) {
                (Some(_), _) => (None, Rank::OddDiff),
                (None, 2..) => (None, ranks.0.unwrap_or(ranks.1)),
                _ => ranks,
            };
            let piece = self.piece(ranks, |layout| layout.alike(group));
            least += piece.least_bytes();
            Some(piece)
        });
        folded(&counted(groups.iter().map(|group| group.members.len()).sum(), noun), pieces).out_of(groups.len())
    }

    fn piece(&self, (name_rank, rank): Ranks, lay_out: impl for<'s> FnOnce(&mut Layout<'a, 's>)) -> Piece {
        let text = self.lines(lay_out, margin) + "\n";
        match name_rank.zip(text.split_inclusive('\n').next()) {
            Some((name_rank, header)) => Piece::new(name_rank, header.into()).or_longer(rank, text),
            None => Piece::new(rank, text),
        }
    }

    pub fn lines(&self, lay_out: impl for<'s> FnOnce(&mut Layout<'a, 's>), margin: fn(&Line) -> String) -> String {
        let mut text = String::new();
        let mut sink = |line: &Line| {
            if line.shown.in_view(self.full) {
                let start = text.len();
                text += &margin(line);
                for span in line.spans().filter(|span| span.shown.in_view(self.full)) {
                    if span.is_alarm() && text.len() - start > VISIBLE_COLUMNS {
                        text += &format!("\n{}   ", margin(line));
                    }
                    text += span.text;
                }
                text.push('\n');
            }
        };
        lay_out(&mut Layout::new(self.report, self.full, &mut sink));
        text
    }
}

/// What precedes a line's text. Highlighters go by the first column, so the edit's mark moves there.
/// Lines without a symbol start with the layout's own words, and all others get four columns or more,
/// so no value can pass for a mark, a fence or a quick action.
pub(super) fn margin(line: &Line) -> String {
    let indent = "    ".repeat(line.depth);
    let mark = match line.edit {
        DiffAction::Keep => ' ',
        DiffAction::Create => '+',
        DiffAction::Delete => '-',
        DiffAction::Update => '!',
    };
    match line.symbol.trim() {
        _ if line.symbol.is_empty() => indent,
        "" | "+" | "-" | "~" => format!("{mark}   {indent}"),
        symbol => format!("{mark} {indent}{symbol} "),
    }
}
