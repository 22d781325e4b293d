//! The notes on a change, each with what to do about it.

use super::outcomes::outcome_notes;
use super::safeguards::{prevent_destroy_removed, provisioner_skipped, remedy_for_provisioner};
use super::values::{brief, leaf, named_value, value_change};
use crate::base::text::counted;
use crate::base::value::ChangeId;
use crate::explain::causes::{Cause, ChangedLeaf, Note, OwnCause};
use crate::input::plan::Action;
use crate::redact::sentence::Sentence;
use crate::report::model::Report;

/// A note in words.
#[derive(Clone, Debug)]
pub struct Remark<'a> {
    pub note: &'a Note,
    /// Follows the change's address, and has no full stop.
    pub text: Sentence,
    pub remedy: Option<Sentence>,
}

impl Remark<'_> {
    /// Equal for notes that tell of one thing.
    pub fn topic(&self) -> Sentence {
        match self.note {
            Note::ForcedCreateBeforeDestroy { by, .. } => Sentence::of_code(by),
            _ => self.text.clone(),
        }
    }
}

pub fn note(note: &Note) -> Remark<'_> {
    Remark { note, text: text(note), remedy: remedy(note) }
}

/// The notes that tell what the diff of a change does not, such as that it undoes drift, or that no argument differs.
pub fn notes_in_diff(report: &Report, id: ChangeId) -> Vec<Sentence> {
    let belongs = |note: &&Note| match note {
        Note::UndoesDrift { .. } | Note::OnlyProviderAsks { .. } | Note::RemovedByInlineBlocks { .. } => true,
        _ => note.is_lost_safeguard(),
    };
    let notes = report.causes.get(id).into_iter().flat_map(|cause| &cause.notes).filter(belongs).map(text);
    let defaults = report.causes.get(id).and_then(provider_defaults);
    outcome_notes(report, id).into_iter().chain(notes).chain(defaults).collect()
}

/// The diff shows a tag that the provider's defaults take over as removed, and their other tags only as `tags_all`.
fn provider_defaults(cause: &Cause) -> Option<Sentence> {
    let Some(OwnCause::Value { value, .. }) = cause.edits.last() else { return None };
    let Some(ChangedLeaf::ProviderDefault { .. }) = value.leaves.first() else { return None };
    let is_taken_over =
        |one: &&ChangedLeaf| matches!(one, ChangedLeaf::ProviderDefault { before, after, .. } if before == after);
    match Sentence::list(value.leaves.iter().filter(is_taken_over).map(leaf)) {
        taken_over if !taken_over.is_empty() => Some(taken_over),
        _ => (cause.edits.len() == 1 && cause.links.is_empty() && cause.action == Action::Update)
            .then(|| Sentence::of("only the provider's default tags or labels change")),
    }
}

fn text(note: &Note) -> Sentence {
    match note {
        Note::ReplacedOnlyByUnknown { path, before, others, needless } => {
            let more =
                if *others == 0 { " is".into() } else { format!(" and {} are", counted(*others, "other value")) };
            let outlook = match needless {
                Some(true) => "that is needless, since it will stay",
                Some(false) => "that looks needless, since it is expected to stay",
                None => "we cannot tell whether it will differ from",
            };
            let cause = Sentence::of("is replaced only because ").code(path);
            cause.words(format!("{more} not known until the apply; {outlook} ")).code(brief(before))
        }
        Note::OnlyProviderAsks { paths } => {
            Sentence::of("no argument changes; the provider asks for the update, and sets ")
                .then(Sentence::list(paths.iter().map(Sentence::of_code)))
                .words(" again")
        }
        Note::ForcedCreateBeforeDestroy { by, reference, whole_module, location } => {
            Sentence::of("is created before the old object is destroyed, because it inherits ")
                .code("create_before_destroy")
                .words(" from ")
                .code(by)
                .words(", through the reference to ")
                .words(if *whole_module { "the whole of " } else { "" })
                .code(reference)
                .at(location.as_ref())
        }
        Note::LooksLikeRename { to, .. } => Sentence::of("looks like a rename to ").code(to),
        Note::NameStillHeld { path, value, certain } => {
            Sentence::of("is created first, while the old object still has the ")
                .code(path)
                .words(" ")
                .code(brief(value))
                .words(if *certain {
                    ", so the apply is likely to fail"
                } else {
                    ", which fails if that must be unique"
                })
        }
        Note::SameObject { to, path, value, .. } => Sentence::of("is the same object as the new ")
            .code(to)
            .words(": both have the ")
            .code(path)
            .words(" ")
            .code(brief(value))
            .words(", so the create may fail, or the destroy may remove what it made"),
        Note::ImportedAndReplaced => {
            Sentence::of("is imported and replaced at once, so the existing object is destroyed")
        }
        Note::FightsResource { path, by, .. } => Sentence::of("its inline ")
            .code(path)
            .words(" removes what is managed by ")
            .then(Sentence::list(by.iter().map(Sentence::of_code)))
            .words(", which the next apply adds again"),
        Note::RemovedByInlineBlocks { by, path } => Sentence::of("is created again, but the inline ")
            .code(path)
            .words(" of ")
            .code(by)
            .words(" is expected to remove it in the next apply, and so on in turn"),
        Note::PreventDestroyRemoved { base_location } => prevent_destroy_removed(base_location.as_ref()),
        Note::ProvisionerSkipped { reason, location } => provisioner_skipped(*reason, location.as_ref()),
        Note::IgnoredValuesChange { values } => Sentence::of("is replaced, and ")
            .code("ignore_changes")
            .words(" does not apply to the new object: ")
            .then(Sentence::list(values.iter().map(value_change))),
        Note::TriggersActions { actions } => {
            Sentence::of("runs ").then(Sentence::list(actions.iter().map(Sentence::of_code)))
        }
        Note::OpensToAll { place } => {
            Sentence::default().strong("opens").words(" ").code(place).words(" to the internet")
        }
        Note::Expired { at } => Sentence::of("expired at ").code(brief(at)).words(", so it is created again"),
        Note::MayBeLeftAlone => Sentence::of("may not be destroyed after all: the apply skips it unless ")
            .code("-target")
            .words(" covers it"),
        Note::UndoesDrift { deleted: false, values } => Sentence::of("undoes a change made outside Terraform: ")
            .then(Sentence::list(values.iter().map(named_value))),
        Note::UndoesDrift { deleted: true, .. } => {
            Sentence::of("is created again, because it was deleted outside Terraform")
        }
        Note::NotTraced { at, reason } => {
            Sentence::of("its cause was not traced past ").code(at).words(format!(": {reason}"))
        }
    }
}

fn remedy(note: &Note) -> Option<Sentence> {
    Some(match note {
        Note::ReplacedOnlyByUnknown { needless: None, .. } => {
            Sentence::of("To find out, first apply the changes that this value comes from with ")
                .code("-target")
                .words(", and then plan again.")
        }
        Note::ReplacedOnlyByUnknown { .. } => {
            Sentence::of("To avoid that, first apply the changes that this value comes from with ")
                .code("-target")
                .words(", or use a value that is known when planning.")
        }
        Note::ForcedCreateBeforeDestroy { whole_module: true, .. } => {
            Sentence::of("Refer to single outputs of the module, so that only the resources behind those inherit it.")
        }
        Note::ForcedCreateBeforeDestroy { .. } => {
            Sentence::of("Check that the old and the new object can exist side by side.")
        }
        Note::NameStillHeld { .. } => {
            Sentence::of("Give the new object another name, or do without ").code("create_before_destroy").words(".")
        }
        Note::LooksLikeRename { from, to } => add_moved_block("To keep the object", from, to),
        // The block ends the clash even where the object is still replaced.
        Note::SameObject { from, to, .. } => add_moved_block("To make Terraform treat them as one", from, to),
        Note::ImportedAndReplaced => {
            Sentence::of("To keep it, make the arguments that force the replacement match it.")
        }
        Note::PreventDestroyRemoved { .. } => {
            Sentence::of("To keep the object, bring the setting back, or replace the resource with a ")
                .code("removed")
                .words(" block with ")
                .code("destroy = false")
                .words(".")
        }
        Note::ProvisionerSkipped { reason, .. } => remedy_for_provisioner(*reason),
        Note::IgnoredValuesChange { .. } => Sentence::of("To keep a value, write it in the configuration."),
        Note::FightsResource { .. } | Note::RemovedByInlineBlocks { .. } => {
            Sentence::of("Use inline blocks or separate resources for this, and not both.")
        }
        Note::MayBeLeftAlone => Sentence::of("Plan without ").code("-target").words(" to see all that will change."),
        Note::UndoesDrift { deleted: false, .. } => {
            Sentence::of("To keep that change, write it in the configuration or list the attribute in ")
                .code("ignore_changes")
                .words(".")
        }
        Note::OnlyProviderAsks { .. }
        | Note::UndoesDrift { deleted: true, .. }
        | Note::OpensToAll { .. }
        | Note::Expired { .. }
        | Note::TriggersActions { .. }
        | Note::NotTraced { .. } => return None,
    })
}

fn add_moved_block(purpose: &str, from: &str, to: &str) -> Sentence {
    Sentence::of(purpose)
        .words(", add a ")
        .code("moved")
        .words(" block from ")
        .code(from)
        .words(" to ")
        .code(to)
        .words(".")
}
