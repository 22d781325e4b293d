//! What differs between two runs.

use super::values::brief;
use crate::base::text::counted;
use crate::explain::effects::EffectPart;
use crate::redact::sentence::Sentence;
use crate::redact::{MASK, Redacted};
use crate::report::diff::{self, DiffSide, TextPiece};
use crate::report::{Difference, DifferenceKind, Since, ValueDifference};

/// `The plans differ: 1 added, 2 altered`.
pub fn differences(all: &[Difference]) -> String {
    let count = |kind| all.iter().filter(|one| one.kind == kind).count();
    let kinds = [DifferenceKind::Added, DifferenceKind::Altered, DifferenceKind::Dropped];
    let found = kinds.into_iter().filter(|kind| count(*kind) > 0);
    let found: Vec<_> = found.map(|kind| format!("{} {}", count(kind), verb(kind).to_lowercase())).collect();
    let open = format!("{} could not be compared", counted(count(DifferenceKind::CannotTell), "step"));
    match (found.is_empty(), count(DifferenceKind::CannotTell)) {
        (true, 0) => "The plans make the same changes".into(),
        (true, _) => format!("Cannot tell whether the plans do the same: {open}"),
        (false, 0) => format!("The plans differ: {}", found.join(", ")),
        (false, _) => format!("The plans differ: {}, and {open}", found.join(", ")),
    }
}

/// What to do if something could not be compared.
pub fn remedy_for_open(all: &[Difference]) -> Option<&'static str> {
    all.iter().any(|one| one.is_open() || one.values.iter().any(|value| value.is_open)).then_some(
        "Pass each binary plan, or keep it beside its JSON: it holds the source that was planned. If that source reads \
         files, keep each plan in a checkout of its own.",
    )
}

fn verb(kind: DifferenceKind) -> &'static str {
    match kind {
        DifferenceKind::Added => "Added",
        DifferenceKind::Altered => "Altered",
        DifferenceKind::Dropped => "Dropped",
        DifferenceKind::CannotTell => "Cannot tell",
    }
}

/// `Altered: aws_db_instance.main in prod (was update, now replace)`.
pub fn difference(one: &Difference) -> Sentence {
    let (stack, address) = &one.name;
    let text = Sentence::default().strong(format!("{}:", verb(one.kind))).words(" ").code(address);
    let text = if stack.is_empty() { text } else { text.words(" in ").code(stack) };
    let how = match &one.actions {
        [None, None] => return text,
        [Some(action), Some(_)] if one.is_open() && one.is_secret => {
            Sentence::of_code(action).words(", with a secret that was not compared")
        }
        [Some(action), Some(_)] if one.is_open() => Sentence::of_code(action),
        [Some(old), Some(new)] if old != new => Sentence::of("was ").code(old).words(", now ").code(new),
        [Some(action), Some(_)] if one.is_secret => {
            Sentence::of_code(action).words(", with a different sensitive value")
        }
        [Some(action), Some(_)] => Sentence::of_code(action).words(", with different values or settings"),
        [Some(action), None] | [None, Some(action)] => Sentence::of_code(action),
    };
    text.words(" (").then(how).words(")")
}

/// `input.replicas: was planned as 4, now 8`.
pub fn value_difference(value: &ValueDifference) -> Sentence {
    let name = if value.path.is_empty() { Sentence::of("value: ") } else { Sentence::of_code(&value.path).words(": ") };
    if let Some(aspect) = &value.unshown {
        return unshown(name, aspect, value);
    }
    name.then(match &value.sides {
        _ if value.is_secret => Sentence::of("the secret differs"),
        [Some(was), Some(now)] if shown(was.new) != shown(now.new) => {
            Sentence::of("was planned as ").code(shown(was.new)).words(", now ").code(shown(now.new))
        }
        [Some(was), Some(now)] if shown(was.old) != shown(now.old) => Sentence::of("its value before the apply was ")
            .code(shown(was.old))
            .words(", and is now ")
            .code(shown(now.old)),
        [Some(_), Some(now)] if matches!(now.new, Some(Redacted::Unknown(_))) => {
            Sentence::of("is still unknown, and now comes from other values")
        }
        [Some(_), Some(_)] => Sentence::of("differs"),
        [Some(was), None] => Sentence::of("no longer changes to ").code(shown(was.new)),
        [None, now] => Sentence::of("now changes to ").code(shown(now.as_ref().and_then(|now| now.new))),
    })
}

fn unshown(name: Sentence, aspect: &EffectPart, value: &ValueDifference) -> Sentence {
    let (text, open) = match aspect {
        EffectPart::Values(_) | EffectPart::Formula(_) if value.is_secret => {
            return name.words("the secret differs, or the text around it does");
        }
        EffectPart::Values(_) => return name.words("its text differs, in a comment, its layout or its encoding"),
        EffectPart::Formula(_) if value.is_open => return name.words("how it is computed could not be read"),
        EffectPart::Formula(_) => return name.words("is computed in a different way"),
        EffectPart::Object => ("It acts on a different object.", "Which object it acts on could not be read."),
        EffectPart::Files => (
            "A file that it reads during the apply differs.",
            "A file that it names could not be read as it was planned.",
        ),
        EffectPart::Provisioners => ("Its provisioners differ.", "Its provisioners could not be read."),
        EffectPart::Provider => ("Its provider has different settings.", "Its provider's settings could not be read."),
    };
    Sentence::of(if value.is_open { open } else { text })
}

fn shown(side: DiffSide) -> String {
    match side.unwrap_or(&Redacted::Null) {
        Redacted::Unknown(_) => "(known after apply)".into(),
        Redacted::Hole(hole) => hole.to_string(),
        value if let Some(text @ crate::redact::Text::Parts(_)) = diff::as_text(value) => {
            let piece = |piece| match piece {
                TextPiece::Literal(text) => text.to_owned(),
                TextPiece::Masked(_) => MASK.into(),
                TextPiece::Hole(hole) => hole.to_string(),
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
    let doubts = [
        (
            since.lacks_digests,
            " The last comment was edited, or came from an earlier release, so values were not compared.",
        ),
        (since.lacks_source && !since.lacks_digests, " Some changes could not be compared without their source."),
        (!since.compares_secrets && !since.lacks_digests, " Secrets were not compared."),
    ];
    let doubts: String = doubts.iter().filter(|(applies, _)| *applies).map(|(_, text)| *text).collect();
    let verdict = match since.count {
        _ if since.is_same && doubts.is_empty() => "the plan makes the same changes.".into(),
        _ if since.is_same => "cannot tell whether the plan does the same.".into(),
        0 => "the plan differs, but we cannot tell where.".into(),
        count => format!("{} in the plan.", counted(count, "difference")),
    };
    lead.words(verdict).words(doubts)
}
