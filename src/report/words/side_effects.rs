//! The objects that an apply deletes or alters on the side: why, and how to keep or restore them.

use super::changes::lost_data;
use super::edits::lines_behind;
use super::explanation::{Explanation, Snippet, shell_flag};
use super::outcomes::{NAMED_OBJECTS, object};
use crate::base::address::without_keys;
use crate::explain::outcome::{Harm, LastingRemedy, SideEffect, SideEffectReason as Reason, UnmanagedLoss};
use crate::redact::sentence::Sentence;
use crate::report::model::Report;

/// One entry for those that have the same cause, harm and remedy.
pub fn side_effects(report: &Report, effects: &[&SideEffect]) -> Vec<Explanation> {
    let are_alike = |a: &&SideEffect, b: &&SideEffect| {
        (&a.cause, a.harm, a.reason, a.stored_data) == (&b.cause, b.harm, b.reason, b.stored_data)
    };
    effects.chunk_by(are_alike).map(|alike| side_effect(report, alike)).collect()
}

/// `alike` is not empty, and differs only in the victims.
pub fn side_effect(report: &Report, alike: &[&SideEffect]) -> Explanation {
    let first = alike[0];
    let victims = Sentence::first_of(NAMED_OBJECTS, alike.iter().map(|effect| object(&effect.victim)));
    let is = match (alike.len(), first.certain) {
        (1, true) => " is ",
        (_, true) => " are ",
        (1, false) => " is expected to be ",
        (_, false) => " are expected to be ",
    };
    let harm = if first.harm == Harm::Altered { "altered" } else { "deleted" };
    let (harmed, cause) = (victims.clone().words(is).words(harm), object(&first.cause));
    let headline = match first.reason {
        Reason::ParentReplaced { .. } | Reason::ParentDestroyed => {
            let link = if first.harm == Harm::Altered { " when " } else { " with " };
            let step = if first.reason == Reason::ParentDestroyed { "destroyed" } else { "replaced" };
            let which = if first.harm == Harm::Altered { " is " } else { ", which is " };
            harmed.words(link).then(cause).words(which).words(step)
        }
        Reason::SameObject => harmed.words(" by the destroy of ").then(cause).words(", which manages the same thing"),
        Reason::Race => victims
            .words(format!(" may be {harm} as soon as it is made: "))
            .then(cause)
            .words(" takes the same thing away, and nothing makes that run first"),
        Reason::CreatedFirst => {
            harmed.words(": it is created first, and the destroy of the old object then removes the same thing")
        }
        Reason::Overwritten => {
            victims.words(is).words("overwritten by the new ").then(cause).words(", which manages the same thing")
        }
        Reason::LeftOutOfList => {
            harmed.words(" by ").then(cause).words(", whose list is complete and does not have it")
        }
        Reason::ListOutdated => victims
            .words(is)
            .words("out of date: its list is complete, and lacks what ")
            .then(cause)
            .words(" adds, so the next apply takes that away"),
    };
    let headline = headline
        .then(lost_data(first.stored_data, alike.len()))
        .then(lines_behind(report, first.cause.change, first.location.as_ref()))
        .words(".");
    let mut explanation = Explanation { is_failure: true, headline, ..Explanation::default() };
    if first.harm == Harm::DeletedOrBlocks {
        explanation.details.push(Sentence::of(
            "If not, the delete of the parent is refused. We cannot tell which it is for this type.",
        ));
    }
    add_remedy(alike, &mut explanation);
    explanation
}

fn add_remedy(alike: &[&SideEffect], explanation: &mut Explanation) {
    let first = alike[0];
    let them = if alike.len() == 1 { "it" } else { "them" };
    let is_across_stacks = alike.iter().any(|effect| effect.victim.stack.is_some() || effect.cause.stack.is_some());
    let remedy = match first.reason {
        Reason::ParentReplaced { .. } if is_across_stacks => {
            Sentence::of(format!("To restore {them}, plan and apply the stack that has {them} again afterwards."))
        }
        // A replacement would destroy what is only altered, such as a database that loses its owner.
        Reason::ParentReplaced { waits, lasting } if first.harm != Harm::Altered && (waits || lasting.is_some()) => {
            let parent = without_keys(&first.cause.address);
            let lasting = lasting.map(|remedy| match remedy {
                LastingRemedy::ReferToId => Sentence::of("refer to the ").code("id").words(" of ").code(&parent),
                LastingRemedy::ReplaceTriggeredBy => Sentence::of("list the parent in ").code("replace_triggered_by"),
            });
            let lead = Sentence::of(format!("To have Terraform replace {them} too, "));
            explanation.details.extend(lasting.map(|remedy| lead.then(remedy).words(".")));
            if !waits {
                return;
            }
            let flags = alike.iter().map(|effect| shell_flag("-replace", &effect.victim.address));
            explanation.snippet = Some(Snippet { language: "sh", lines: flags.collect() });
            let empty = if first.loses_data() { ", though without the data" } else { "" };
            Sentence::of(format!("To make {them} again in this apply{empty}, plan with:"))
        }
        Reason::ParentReplaced { .. } if first.loses_data() => Sentence::of(format!(
            "The next apply makes {them} again, but what {} held stays lost.",
            if alike.len() == 1 { "it" } else { "they" }
        )),
        Reason::ParentReplaced { .. } => {
            Sentence::of(format!("To restore {them}, plan and apply once more afterwards."))
        }
        Reason::ParentDestroyed => Sentence::of("Keep ")
            .then(object(&first.cause))
            .words(", or also remove what it takes along from the configuration."),
        Reason::SameObject => Sentence::of("To keep it, stop managing ")
            .then(object(&first.cause))
            .words(" with a ")
            .code("removed")
            .words(" block that has ")
            .code("destroy = false")
            .words("."),
        Reason::Race => Sentence::of("Keep the old one with a ")
            .code("moved")
            .words(" block, or forget it with a ")
            .code("removed")
            .words(" block that has ")
            .code("destroy = false")
            .words("."),
        Reason::CreatedFirst => Sentence::of("Do without ")
            .code("create_before_destroy")
            .words(" here, or plan and apply once more afterwards."),
        Reason::Overwritten => Sentence::of("Keep one of the two resources."),
        Reason::LeftOutOfList | Reason::ListOutdated => {
            Sentence::of("Manage these members in the list or as separate resources, and not both ways.")
        }
    };
    explanation.details.push(remedy);
}

/// One line for all objects that are deleted with their contents, and one for all lists. The list of losses says what goes with its data.
pub fn unmanaged_losses(report: &Report) -> Vec<Explanation> {
    let (contents, lists): (Vec<_>, Vec<_>) = report
        .outcomes
        .unmanaged
        .iter()
        .filter(|loss| !report.change(loss.change()).loses_data())
        .partition(|loss| matches!(loss, UnmanagedLoss::Contents(_)));
    [contents, lists]
        .iter()
        .filter(|alike| !alike.is_empty())
        .map(|alike| unmanaged_loss(report, alike).into())
        .collect()
}

/// `alike` is not empty, and all are of one kind.
pub fn unmanaged_loss(report: &Report, alike: &[&UnmanagedLoss]) -> Sentence {
    let names = alike.iter().map(|loss| Sentence::of_code(report.change(loss.change()).object_name()));
    let names = Sentence::first_of(NAMED_OBJECTS, names);
    match alike[0] {
        UnmanagedLoss::Contents(_) => Sentence::of("Whatever else is in ").then(names).words(" is deleted too."),
        UnmanagedLoss::OtherMembers(_) => {
            Sentence::of("Any existing policy, member or privilege that is not listed in ")
                .then(names)
                .words(" is removed.")
        }
    }
}
