//! What is known of a string that has holes: its known text, and the length and the alphabet of each part between.
//!
//! `"logs-${random_id.a.hex}"` is `logs-` and then 8 characters of `0-9a-f`. Bounds may allow strings that will never
//! come up, and they allow every string that can. So what none of their strings does is proven not to happen.

use super::alphabet::Alphabet;
use crate::base::address::Str;

/// As a greatest length: there is none.
pub const UNLIMITED: usize = usize::MAX;

/// How many characters from each end two strings are compared at. Past that, they may be equal.
const MAX_POSITIONS: usize = 4_096;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextBounds {
    pieces: Vec<BoundedPiece>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum BoundedPiece {
    /// Never empty.
    Known(Str),
    Run(CharacterRun),
    /// One whole JSON value, as `jsonencode` gives. It `has_quotes` if it surely holds a string.
    Json {
        has_quotes: bool,
    },
}

/// From `least` to `most` characters of one alphabet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CharacterRun {
    pub alphabet: Alphabet,
    pub least: usize,
    pub most: usize,
}

impl BoundedPiece {
    /// The same, with less detail.
    pub fn as_run(&self) -> CharacterRun {
        match self {
            BoundedPiece::Known(text) => {
                let length = text.chars().count();
                CharacterRun { alphabet: Alphabet::of(text), least: length, most: length }
            }
            BoundedPiece::Run(run) => *run,
            BoundedPiece::Json { .. } => CharacterRun { alphabet: Alphabet::ANY, least: 1, most: UNLIMITED },
        }
    }
}

impl From<CharacterRun> for TextBounds {
    fn from(run: CharacterRun) -> Self {
        let is_empty = run.most == 0 || run.alphabet.is_empty();
        TextBounds { pieces: if is_empty { Vec::new() } else { vec![BoundedPiece::Run(run)] } }
    }
}

/// Joins them.
impl FromIterator<TextBounds> for TextBounds {
    fn from_iter<I: IntoIterator<Item = TextBounds>>(parts: I) -> Self {
        TextBounds { pieces: parts.into_iter().flat_map(|part| part.pieces).collect() }
    }
}

impl TextBounds {
    pub fn any() -> TextBounds {
        TextBounds::run(Alphabet::ANY, 0, UNLIMITED)
    }

    pub fn known(text: impl Into<Str>) -> TextBounds {
        let text = text.into();
        TextBounds { pieces: if text.is_empty() { Vec::new() } else { vec![BoundedPiece::Known(text)] } }
    }

    pub fn run(alphabet: Alphabet, least: usize, most: usize) -> TextBounds {
        CharacterRun { alphabet, least, most }.into()
    }

    pub fn json(has_quotes: bool) -> TextBounds {
        TextBounds { pieces: vec![BoundedPiece::Json { has_quotes }] }
    }

    /// Reads a pattern of our own tables, such as `vpc-[0-9a-f]{8,17}`. It has text, and classes that may be followed by
    /// `{n}`, `{least,most}` or `{least,}`.
    pub fn parse(pattern: &str) -> TextBounds {
        let mut parts = pattern.split('[');
        let mut bounds = vec![TextBounds::known(parts.next().unwrap_or_default())];
        for (class, rest) in parts.filter_map(|part| part.split_once(']')) {
            let (counts, text) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).unwrap_or(("1", rest));
            let (least, most) = counts.split_once(',').unwrap_or((counts, counts));
            let (least, most) = (least.parse().unwrap_or(0), most.parse().unwrap_or(UNLIMITED));
            bounds.extend([TextBounds::run(Alphabet::parse(class), least, most), TextBounds::known(text)]);
        }
        bounds.into_iter().collect()
    }

    pub fn pieces(&self) -> &[BoundedPiece] {
        &self.pieces
    }

    /// The alphabet and the length of the whole.
    pub fn as_run(&self) -> CharacterRun {
        let nothing = CharacterRun { alphabet: Alphabet::default(), least: 0, most: 0 };
        self.pieces.iter().map(BoundedPiece::as_run).fold(nothing, |all, run| CharacterRun {
            alphabet: all.alphabet.with(run.alphabet),
            least: all.least.saturating_add(run.least),
            most: all.most.saturating_add(run.most),
        })
    }

    /// The string, if there is only one.
    pub fn as_known(&self) -> Option<String> {
        self.pieces.iter().map(|it| if let BoundedPiece::Known(text) = it { Some(&**text) } else { None }).collect()
    }

    /// The known characters one by one, and the runs between them.
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = CharacterRun> {
        self.pieces.iter().flat_map(|piece| {
            let (text, run) = match piece {
                BoundedPiece::Known(text) => (&**text, None),
                other => ("", Some(other.as_run())),
            };
            text.chars().map(|one| CharacterRun { alphabet: one.into(), least: 1, most: 1 }).chain(run)
        })
    }

    /// What its first character may be, if it has one.
    pub fn first(&self) -> Alphabet {
        outermost(self.runs())
    }

    pub fn last(&self) -> Alphabet {
        outermost(self.runs().rev())
    }

    /// The alphabet of a character that it surely has, and that is surely not one of `allowed`.
    pub fn character_outside(&self, allowed: Alphabet) -> Option<Alphabet> {
        self.runs().find(|run| run.least > 0 && !run.alphabet.overlaps(allowed)).map(|run| run.alphabet)
    }

    /// Whether no string is within both.
    pub fn excludes(&self, other: &TextBounds) -> bool {
        let (own, its) = (self.as_run(), other.as_run());
        own.most < its.least
            || its.most < own.least
            || self.character_outside(its.alphabet).is_some()
            || other.character_outside(own.alphabet).is_some()
            || differ_at_a_position(self.runs(), other.runs())
            || differ_at_a_position(self.runs().rev(), other.runs().rev())
    }

    /// Bounds that allow the strings of both. They keep the pieces that both start and end with.
    pub fn or(&self, other: &TextBounds) -> TextBounds {
        let (a, b) = (&self.pieces, &other.pieces);
        let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let part = |pieces: &[BoundedPiece]| TextBounds { pieces: pieces.to_vec() };
        let [own, its] = [a, b].map(|pieces| part(&pieces[start..pieces.len() - end]).as_run());
        let middle = TextBounds::run(own.alphabet.with(its.alphabet), own.least.min(its.least), own.most.max(its.most));
        [part(&a[..start]), middle, part(&a[a.len() - end..])].into_iter().collect()
    }

    /// After a change that works character by character.
    pub fn map(&self, known: impl Fn(&str) -> TextBounds, run: impl Fn(CharacterRun) -> CharacterRun) -> TextBounds {
        let mapped = |piece: &BoundedPiece| match piece {
            BoundedPiece::Known(text) => known(text),
            other => run(other.as_run()).into(),
        };
        self.pieces.iter().map(mapped).collect()
    }

    pub fn in_case(&self, is_upper: bool) -> TextBounds {
        let run = |run: CharacterRun| CharacterRun { alphabet: run.alphabet.in_case(is_upper), ..run };
        let known = |text: &str| match text.is_ascii() {
            true if is_upper => TextBounds::known(text.to_ascii_uppercase()),
            true => TextBounds::known(text.to_ascii_lowercase()),
            false => run(BoundedPiece::Known(text.into()).as_run()).into(),
        };
        self.map(known, run)
    }

    /// At most `length` characters, after the first `skipped`.
    pub fn slice(&self, mut skipped: usize, mut length: usize) -> TextBounds {
        let mut parts = Vec::new();
        for (at, piece) in self.pieces.iter().enumerate() {
            let run = piece.as_run();
            let is_fixed = run.least == run.most;
            // Past a piece of varying length, no character has a sure position. Terraform counts a letter and its
            // accent as one character, so the same holds past a piece that may have those.
            if !is_fixed || run.alphabet.has_others {
                let rest = TextBounds { pieces: self.pieces[at..].to_vec() };
                let CharacterRun { alphabet, least, most } = rest.as_run();
                let sure = rest.least_graphemes().min(least).saturating_sub(skipped).min(length);
                let most = if alphabet.has_others { most } else { most.saturating_sub(skipped).min(length) };
                parts.push(TextBounds::run(alphabet, sure, if length == 0 { 0 } else { most }));
                break;
            }
            let taken = run.least.saturating_sub(skipped).min(length);
            parts.push(match piece {
                BoundedPiece::Known(text) if taken > 0 => TextBounds::known(&text[skipped..skipped + taken]),
                _ => TextBounds::run(run.alphabet, taken, taken),
            });
            (skipped, length) = (skipped.saturating_sub(run.least), length - taken);
        }
        parts.into_iter().collect()
    }

    /// The least that Terraform's `length` gives. It does not count an accent, nor the second half of `\r\n`.
    pub fn least_graphemes(&self) -> usize {
        let counted = self.runs().filter(|run| !run.alphabet.has_others && !run.alphabet.contains('\r'));
        counted.fold(0, |sum, run| sum.saturating_add(run.least))
    }
}

fn outermost(runs: impl Iterator<Item = CharacterRun>) -> Alphabet {
    let mut alphabet = Alphabet::default();
    for run in runs {
        alphabet = alphabet.with(run.alphabet);
        if run.least > 0 {
            break;
        }
    }
    alphabet
}

fn differ_at_a_position(one: impl Iterator<Item = CharacterRun>, other: impl Iterator<Item = CharacterRun>) -> bool {
    by_position(one).zip(by_position(other)).any(|(one, other)| !one.overlaps(other))
}

/// The alphabet of each character, for as long as their positions are sure.
fn by_position(runs: impl Iterator<Item = CharacterRun>) -> impl Iterator<Item = Alphabet> {
    let mut is_sure = true;
    let sure = runs.take_while(move |run| std::mem::replace(&mut is_sure, run.least == run.most));
    sure.flat_map(|run| std::iter::repeat_n(run.alphabet, run.least)).take(MAX_POSITIONS)
}
