//! Failures and side effects in a few words: for the headline, for an edited line, and for a change in the diff.

use crate::base::value::ChangeId;
use crate::explain::outcome::{Harm, NamedObject, SideEffect};
use crate::redact::sentence::Sentence;
use crate::report::model::Report;

/// How many objects a sentence names before it counts the rest.
pub const NAMED_OBJECTS: usize = 6;

pub fn object(named: &NamedObject) -> Sentence {
    match &named.stack {
        Some(stack) => Sentence::of_code(&named.address).words(" of the stack ").code(stack),
        None => Sentence::of_code(&named.address),
    }
}

/// `also deletes a, b`. It follows the name of what does that.
pub fn harm_to_others(effects: &[&SideEffect], named: usize) -> Sentence {
    let is_all = |harm| effects.iter().all(|effect| effect.harm == harm);
    let verb = match (effects.iter().all(|effect| effect.certain), is_all(Harm::Altered)) {
        (true, true) => "also alters",
        (false, true) => "is also expected to alter",
        (true, _) if is_all(Harm::Deleted) => "also deletes",
        (true, _) => "also deletes or alters",
        (false, _) if effects.iter().any(|effect| effect.harm == Harm::Altered) => {
            "is also expected to delete or alter"
        }
        (false, _) => "is also expected to delete",
    };
    let victims = Sentence::first_of(named, effects.iter().map(|effect| object(&effect.victim)));
    Sentence::default().strong(verb).words(" ").then(victims)
}

/// What the diff of a change says of it. The overview has the reasons and the remedies.
pub fn outcome_notes(report: &Report, id: ChangeId) -> Vec<Sentence> {
    let mut notes = Vec::new();
    if let Some(failure) = report.outcomes.failure_of(id) {
        notes.push(Sentence::default().strong(if failure.certain { "will fail" } else { "is expected to fail" }));
    }
    if let Some(effect) = report.outcomes.suffered_by(id) {
        let lead = if effect.certain { "is " } else { "is expected to be " };
        let harm = Sentence::of(lead).strong(if effect.harm == Harm::Altered { "altered" } else { "deleted" });
        notes.push(match effect.cause == effect.victim {
            true => harm.words(" by the destroy of the old object"),
            false => harm.words(" because of ").then(object(&effect.cause)),
        });
    }
    let others: Vec<_> = report.outcomes.caused_by(id).filter(|effect| effect.victim != effect.cause).collect();
    if !others.is_empty() {
        notes.push(harm_to_others(&others, 3));
    }
    notes
}
