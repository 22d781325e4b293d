//! Finds the words in which two lines differ.

use unicode_segmentation::UnicodeSegmentation;

use super::limits::MAX_WORDS;
use super::{DiffAction, TextLine, TextPiece, pairing, pieces};
use crate::redact::Text;

/// A longer word, such as a hash or a blob, is compared by character.
const MAX_WORD_BYTES: usize = 80;

/// Two strings of one line each, with their changed words marked.
pub fn marked_words<'a>(old: &'a Text, new: &'a Text) -> [TextLine<'a>; 2] {
    let [mut old, mut new] = [old, new].map(|text| TextLine::new(DiffAction::Keep, &Vec::from_iter(pieces(text))));
    mark_words(&mut old, &mut new);
    [old, new]
}

/// Marks nothing unless the lines have enough in common for that to help.
pub(super) fn mark_words<'a>(old: &mut TextLine<'a>, new: &mut TextLine<'a>) {
    let (old_words, new_words) = (words(&old.pieces), words(&new.pieces));
    let head = old_words.iter().zip(&new_words).take_while(|(a, b)| a == b).count();
    let tail = old_words[head..].iter().rev().zip(new_words[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let [old_middle, new_middle] = [&old_words, &new_words].map(|words| &words[head..words.len() - tail]);
    let (mut old_marks, mut new_marks) = (vec![false; head], vec![false; head]);
    if old_middle.len().max(new_middle.len()) > MAX_WORDS {
        old_marks.resize(head + old_middle.len(), true);
        new_marks.resize(head + new_middle.len(), true);
    } else {
        for run in pairing::runs(old_middle, new_middle) {
            old_marks.extend(run.old.map(|_| !run.is_equal));
            new_marks.extend(run.new.map(|_| !run.is_equal));
        }
    }
    old_marks.resize(old_words.len(), false);
    new_marks.resize(new_words.len(), false);
    let is_word =
        |piece: &TextPiece| !matches!(piece, TextPiece::Literal(text) if !text.contains(char::is_alphanumeric));
    let marks: Vec<bool> =
        new_words.iter().zip(&new_marks).filter(|(piece, _)| is_word(piece)).map(|(_, m)| *m).collect();
    let shared = marks.iter().filter(|is_changed| !**is_changed).count();
    if shared > 0 && shared * 3 >= marks.len() {
        (old.pieces, old.changed) = (old_words, old_marks);
        (new.pieces, new.changed) = (new_words, new_marks);
    }
}

fn words<'a>(line: &[TextPiece<'a>]) -> Vec<TextPiece<'a>> {
    let mut words = Vec::new();
    for piece in line {
        let TextPiece::Literal(text) = piece else {
            words.push(*piece);
            continue;
        };
        for word in text.split_word_bounds() {
            if word.len() > MAX_WORD_BYTES {
                words.extend(word.graphemes(true).map(TextPiece::Literal));
            } else {
                words.push(TextPiece::Literal(word));
            }
        }
    }
    words
}
