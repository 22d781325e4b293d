//! What differs between two runs.

use super::values::brief;
use crate::diff::{self, Piece, Side};
use crate::redact::{MASK, Redacted};
use crate::report::{Difference, DifferenceKind, Since, ValueDifference};
use crate::wording::{Sentence, counted};

/// `The plans differ: 1 change added, 2 altered`.
pub fn differences(all: &[Difference]) -> String {
    let kinds = [DifferenceKind::Added, DifferenceKind::Altered, DifferenceKind::Dropped];
    let counts = kinds.map(|kind| (all.iter().filter(|one| one.kind == kind).count(), verb(kind).to_lowercase()));
    let counts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, verb)| format!("{count} {verb}")).collect();
    if all.is_empty() {
        "The plans make the same changes".into()
    } else {
        format!("The plans differ: {}", counts.join(", "))
    }
}

fn verb(kind: DifferenceKind) -> &'static str {
    match kind {
        DifferenceKind::Added => "Added",
        DifferenceKind::Altered => "Altered",
        DifferenceKind::Dropped => "Dropped",
    }
}

/// `Altered: aws_db_instance.main in prod (was update, now replace)`.
pub fn difference(one: &Difference) -> Sentence {
    let (stack, address) = &one.name;
    let text = Sentence::default().strong(format!("{}:", verb(one.kind))).words(" ").code(address);
    let text = if stack.is_empty() { text } else { text.words(" in ").code(stack) };
    let how = match &one.actions {
        [None, None] => Sentence::of("it may go into a value that is known after apply"),
        [Some(old), Some(new)] if old != new => Sentence::of("was ").code(old).words(", now ").code(new),
        [Some(action), Some(_)] if one.is_secret => Sentence::of_code(action).words(", with another secret"),
        [Some(action), Some(_)] => Sentence::of_code(action).words(", with other values"),
        [Some(action), None] | [None, Some(action)] => Sentence::of_code(action),
    };
    text.words(" (").then(how).words(")")
}

/// `input.replicas: was to be 4, now 8`.
pub fn value_difference(value: &ValueDifference) -> Sentence {
    let name = if value.path.is_empty() { Sentence::of("value: ") } else { Sentence::of_code(&value.path).words(": ") };
    name.then(match &value.sides {
        _ if value.is_secret() => Sentence::of("another secret"),
        [Some(was), Some(now)] if shown(was.new) != shown(now.new) => {
            Sentence::of("was to be ").code(shown(was.new)).words(", now ").code(shown(now.new))
        }
        [Some(was), Some(now)] if shown(was.old) != shown(now.old) => {
            Sentence::of("was ").code(shown(was.old)).words(" before the apply, now ").code(shown(now.old))
        }
        [Some(_), Some(now)] if matches!(now.new, Some(Redacted::Unknown(_))) => Sentence::of("has other sources"),
        [Some(_), Some(_)] => Sentence::of("differs"),
        [Some(was), None] => Sentence::of("is no longer to be ").code(shown(was.new)),
        [None, now] => Sentence::of("is now to be ").code(shown(now.as_ref().and_then(|now| now.new))),
    })
}

fn shown(side: Side) -> String {
    match side.unwrap_or(&Redacted::Null) {
        Redacted::Unknown(_) => "(known after apply)".into(),
        Redacted::Hole(hole) => hole.to_string(),
        value if let Some(text @ crate::redact::Text::Parts(_)) = diff::as_text(value) => {
            let piece = |piece| match piece {
                Piece::Literal(text) => text.to_owned(),
                Piece::Masked(_) => MASK.into(),
                Piece::Hole(hole) => hole.to_string(),
            };
            format!("{:?}", diff::pieces(text).map(piece).collect::<String>())
        }
        value => brief(value),
    }
}

/// What leads the list of differences from an earlier run. `commit` is that of this run.
pub fn since(since: &Since, commit: Option<&str>) -> Sentence {
    let lead = match since.commit.as_deref().filter(|earlier| Some(*earlier) != commit) {
        Some(earlier) => Sentence::default()
            .strong("Since the last push")
            .words(" (")
            .code(earlier.get(..7).unwrap_or(earlier))
            .words("): "),
        None => Sentence::default().strong("Since the last run").words(": "),
    };
    let verdict = match since.count {
        _ if since.is_same => "the plan makes the same changes.".into(),
        0 => "the plan differs, in ways that cannot be named.".into(),
        count => format!("{} in the plan.", counted(count, "difference")),
    };
    lead.words(verdict).words(if since.compares_secrets { "" } else { " Secrets were not compared." })
}
