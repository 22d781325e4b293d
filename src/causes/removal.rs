//! Why an object is destroyed or forgotten.

use super::{Note, NoteKind};
use crate::plan::{Action, Plan, Reason, ResourceChange};
use crate::redact::Secrets;
use crate::wording::Sentence;

pub fn reason(plan: &Plan, change: &ResourceChange, secrets: &Secrets) -> Sentence {
    let said = |before: &str, code: &str, after: &str| Sentence::of(before).code(code).words(after);
    match &change.reason {
        _ if change.deposed.is_some() => Sentence::of("left over from a replacement that failed"),
        _ if change.action == Action::Forget => Sentence::of("leaves the state; the object stays"),
        Some(Reason::NoResourceConfig) => Sentence::of("its block is no longer in the configuration"),
        Some(Reason::NoModule) => Sentence::of("its module instance is no longer in the configuration"),
        Some(Reason::CountIndex) => said("its index is past ", "count", ""),
        Some(Reason::EachKey) => said("its key is no longer in ", "for_each", ""),
        Some(Reason::WrongRepetition) => {
            said("its key no longer fits the resource's ", "count", " or ").code("for_each")
        }
        Some(Reason::NoMoveTarget) => said("a ", "moved", " block sends it to an address that is not declared"),
        Some(Reason::EnabledFalse) => said("", "enabled", " is false"),
        Some(other) => Sentence::of_code(secrets.label(&other.name().into())),
        None if plan.plans_nothing => Sentence::of("this plan destroys everything"),
        None => Sentence::default(),
    }
}

/// With `-target` on one instance of a module, Terraform also lists what other instances lose.
pub fn may_be_left_alone(change: &ResourceChange) -> Option<Note> {
    (change.reason == Some(Reason::NoModule)).then(|| Note {
        kind: NoteKind::MayBeLeftAlone,
        text: Sentence::of("the apply may leave it alone, unless ").code("-target").words(" covers it"),
        remedy: Some(Sentence::of("Plan without ").code("-target").words(" to see all that will change.")),
    })
}
