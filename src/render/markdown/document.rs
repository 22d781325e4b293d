//! A comment as whole pieces, each with a rank, and the choice of those that fit a size.
//!
//! Nothing is ever cut: a piece is in or out, and the comment counts what is out.

use std::collections::BTreeMap;

use super::inline;
use crate::base::text::counted;

/// What the place that shows the comment allows.
#[derive(Clone, Copy)]
pub struct Medium<'a> {
    pub max_bytes: usize,
    /// Blocks may be folded with `<details>`.
    pub html: bool,
    /// Tells this comment from others beside it.
    pub title: Option<&'a str>,
    pub link: Option<inline::LineUrl<'a>>,
}

pub struct MarkdownDocument {
    pub chapters: Vec<Chapter>,
    pub html: bool,
}

/// The sections of one plan. Its heading is written only if one of them is.
pub struct Chapter {
    pub heading: String,
    pub sections: Vec<Section>,
}

/// Pieces with what stands around them, which is written only if one of them is.
pub struct Section {
    counted_as: CountedAs,
    /// Words of our own, never from a plan.
    title: String,
    folded: bool,
    open: String,
    close: String,
    pieces: Vec<Piece>,
    /// It is wanted only if the diff of something destroyed is left out.
    is_spare: bool,
    /// How many more pieces there would be, if any of them could fit.
    unmade: usize,
}

/// Whole lines of Markdown in one or more forms, from the shortest to the complete one.
pub struct Piece(Vec<(Rank, String)>);

/// From what is kept longest to what is dropped first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Headline,
    DestroyedAddress,
    Warning,
    Stack,
    Cause,
    Finding,
    Footnote,
    OddDiff,
    DestroyDiff,
    UpdatedAddress,
    UpdateDiff,
    OtherAddress,
    OtherDiff,
    Background,
}

/// What a piece is counted as when it is left out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CountedAs {
    Destroyed,
    Warning,
    Stack,
    Cause,
    Policy,
    Note,
    Diff,
}

/// For each chapter, section and piece, how many of its forms were taken.
type Choice = Vec<Vec<Vec<usize>>>;

impl Piece {
    pub fn new(rank: Rank, text: String) -> Piece {
        Piece(vec![(rank, text)])
    }

    /// Adds a longer form, which is taken if there is room once `rank` has its turn.
    pub fn or_longer(mut self, rank: Rank, text: String) -> Piece {
        self.0.push((rank, text));
        self
    }

    pub fn kept_no_longer_than(mut self, rank: Rank) -> Piece {
        self.0.iter_mut().for_each(|(own, _)| *own = rank.max(*own));
        self
    }

    pub fn least_bytes(&self) -> usize {
        self.text(1).len()
    }

    fn text(&self, forms: usize) -> &str {
        self.0[..forms].last().map_or("", |(_, text)| text)
    }
}

impl Section {
    pub fn new(counted_as: CountedAs, pieces: impl IntoIterator<Item = Piece>) -> Section {
        let (title, open, close) = Default::default();
        Section {
            counted_as,
            title,
            folded: false,
            open,
            close,
            pieces: pieces.into_iter().collect(),
            is_spare: false,
            unmade: 0,
        }
    }

    /// A list under a title.
    pub fn list(counted_as: CountedAs, rank: Rank, title: &str, entries: impl Iterator<Item = String>) -> [Section; 1] {
        [Section::new(counted_as, entries.map(|entry| Piece::new(rank, format!("- {entry}\n")))).titled(title)]
    }

    pub fn titled(self, title: &str) -> Section {
        Section { title: title.into(), ..self }
    }

    pub fn folded(self, title: &str) -> Section {
        Section { folded: true, ..self.titled(title) }
    }

    /// Starts with these lines, such as the head of a table.
    pub fn under(self, open: &str) -> Section {
        Section { open: open.into(), ..self }
    }

    pub fn fenced(self, language: &str) -> Section {
        let fence = inline::fence(self.pieces.iter().map(|piece| piece.text(piece.0.len())));
        Section { open: format!("{fence}{language}\n"), close: format!("{fence}\n"), ..self }
    }

    pub fn spare(self, is_spare: bool) -> Section {
        Section { is_spare, ..self }
    }

    pub fn out_of(self, count: usize) -> Section {
        Section { unmade: count - self.pieces.len(), ..self }
    }

    fn frame(&self, body: &str, may_fold: bool) -> String {
        let Section { title, open, close, .. } = self;
        let block = format!("{open}{}\n{close}\n", body.trim_end_matches('\n'));
        match title.as_str() {
            "" => block,
            _ if self.folded && may_fold => format!("<details><summary>{title}</summary>\n\n{block}</details>\n\n"),
            _ => format!("**{title}**\n\n{block}"),
        }
    }
}

impl MarkdownDocument {
    /// The most that fits. Only the count of what is left out, some 300 bytes at most, cannot be dropped.
    pub fn fit(&self, max_bytes: usize) -> String {
        let turns = self.turns();
        // What is chosen may be more than is written, by the spare sections. Those are less than half of it.
        let first_budget = max_bytes.saturating_mul(2);
        let mut budget = first_budget;
        loop {
            let (choice, spent) = self.choose(&turns, budget);
            let text = self.write(&choice);
            if text.len() <= max_bytes || spent == 0 {
                return text;
            }
            // The closing count takes room too, and how much depends on the choice.
            budget = if budget == first_budget { max_bytes } else { spent.saturating_sub(text.len() - max_bytes) };
        }
    }

    /// Every form of every piece, by rank. Within a rank the sections take turns, so no plan crowds out another.
    fn turns(&self) -> Vec<(Rank, usize, usize, usize, usize)> {
        let mut turns = Vec::new();
        for (c, chapter) in self.chapters.iter().enumerate() {
            for (s, section) in chapter.sections.iter().enumerate() {
                for (p, piece) in section.pieces.iter().enumerate() {
                    turns.extend(piece.0.iter().enumerate().map(|(form, (rank, _))| (*rank, p, c, s, form)));
                }
            }
        }
        turns.sort_unstable();
        turns
    }

    /// Takes each form that still fits, and returns the bytes that they take at most.
    fn choose(&self, turns: &[(Rank, usize, usize, usize, usize)], budget: usize) -> (Choice, usize) {
        let per_section = |chapter: &Chapter| chapter.sections.iter().map(|one| vec![0; one.pieces.len()]).collect();
        let mut choice: Choice = self.chapters.iter().map(per_section).collect();
        // The first piece of a chapter or a section pays for what stands around it.
        let frames = |chapter: &Chapter| chapter.sections.iter().map(|one| one.frame("", self.html).len()).collect();
        let mut unpaid: Vec<(usize, Vec<usize>)> =
            self.chapters.iter().map(|chapter| (chapter.heading.len(), frames(chapter))).collect();
        let mut spent = 0;
        for &(_, p, c, s, form) in turns {
            let (piece, taken) = (&self.chapters[c].sections[s].pieces[p], &mut choice[c][s][p]);
            let (heading, frames) = &mut unpaid[c];
            let total = spent - piece.text(*taken).len() + piece.text(form + 1).len() + *heading + frames[s];
            if total <= budget {
                (spent, *taken, *heading, frames[s]) = (total, form + 1, 0, 0);
            }
        }
        (choice, spent)
    }

    fn write(&self, choice: &Choice) -> String {
        let (mut text, mut left_out) = (String::new(), BTreeMap::new());
        for (chapter, choice) in self.chapters.iter().zip(choice) {
            let mut heading = Some(&chapter.heading);
            let mut all =
                chapter.sections.iter().zip(choice).flat_map(|(section, taken)| section.pieces.iter().zip(taken));
            let shows_destroys = all.all(|(piece, forms)| piece.0[0].0 != Rank::DestroyDiff || *forms > 0);
            for (section, taken) in chapter.sections.iter().zip(choice) {
                if section.is_spare && shows_destroys {
                    continue;
                }
                let pieces = || section.pieces.iter().zip(taken);
                let body: String = pieces().map(|(piece, forms)| piece.text(*forms)).collect();
                if !body.is_empty() {
                    text.extend(heading.take().map(String::as_str));
                    text += &section.frame(&body, self.html);
                }
                let missing = section.unmade + pieces().filter(|(piece, forms)| **forms < piece.0.len()).count();
                *left_out.entry(section.counted_as).or_default() += missing;
            }
        }
        text.extend(omissions(&left_out));
        text.truncate(text.trim_end().len());
        text + "\n"
    }
}

fn omissions(left_out: &BTreeMap<CountedAs, usize>) -> Option<String> {
    let describe = |(counted_as, &count): (&CountedAs, &usize)| match counted_as {
        CountedAs::Destroyed => {
            format!("**{count} destroyed or replaced address{}**", if count == 1 { "" } else { "es" })
        }
        CountedAs::Warning => counted(count, "warning"),
        CountedAs::Stack => counted(count, "table row"),
        CountedAs::Cause => counted(count, "cause"),
        CountedAs::Policy => counted(count, "policy change"),
        CountedAs::Note => counted(count, "note"),
        CountedAs::Diff => counted(count, "diff"),
    };
    let parts: Vec<String> = left_out.iter().filter(|(_, count)| **count > 0).map(describe).collect();
    (!parts.is_empty()).then(|| format!("> Left out to fit: {}. Run `tfplan-explain` for all of it.", parts.join(", ")))
}
