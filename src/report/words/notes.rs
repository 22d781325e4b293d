//! The notes on a change, each with what to do about it.

use super::outcomes::outcome_notes;
use super::safeguards::{prevent_destroy_removed, provisioner_skipped, remedy_for_provisioner};
use super::values::{brief, value_change};
use crate::base::value::ChangeId;
use crate::explain::causes::Note;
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
    outcome_notes(report, id).into_iter().chain(notes).collect()
}

fn text(note: &Note) -> Sentence {
    match note {
        Note::ReplacedOnlyByUnknown { path, before, others, needless } => {
            let more = if *others == 0 { String::new() } else { format!(", like {others} more") };
            let (verdict, outlook) = match needless {
                Some(true) => ("needless: ", "it will stay"),
                Some(false) => ("looks needless: ", "it is expected to stay"),
                None => ("", "we cannot tell whether it will differ from"),
            };
            let cause = Sentence::of(verdict).words("replaced only because ").code(path);
            cause.words(format!(" is unknown{more}; {outlook} ")).code(brief(before))
        }
        Note::OnlyProviderAsks { paths } => Sentence::of("no argument has a new value; the provider only sets ")
            .then(Sentence::list(paths.iter().map(Sentence::of_code)))
            .words(" again"),
        Note::ForcedCreateBeforeDestroy { by, reference, whole_module, location } => {
            Sentence::of_code("create_before_destroy")
                .words(" is forced on it by ")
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
            .words(" takes away what is managed by ")
            .then(Sentence::list(by.iter().map(Sentence::of_code)))
            .words(", which the next apply adds again"),
        Note::RemovedByInlineBlocks { by, path } => Sentence::of("is created again, but the inline ")
            .code(path)
            .words(" of ")
            .code(by)
            .words(" is expected to take it away at every other apply"),
        Note::PreventDestroyRemoved { base_location } => prevent_destroy_removed(base_location.as_ref()),
        Note::ProvisionerSkipped { reason, location } => provisioner_skipped(*reason, location.as_ref()),
        Note::IgnoredValuesChange { values } => Sentence::of("is replaced, and ")
            .code("ignore_changes")
            .words(" does not hold for the new object: ")
            .then(Sentence::list(values.iter().map(value_change))),
        Note::TriggersActions { actions } => {
            Sentence::of("runs ").then(Sentence::list(actions.iter().map(Sentence::of_code)))
        }
        Note::OpensToAll { place } => {
            Sentence::default().strong("opens").words(" ").code(place).words(" to the internet")
        }
        Note::Expired { at } => Sentence::of("expired at ").code(brief(at)).words(", so it starts anew"),
        Note::MayBeLeftAlone => {
            Sentence::of("the apply may leave it alone, unless ").code("-target").words(" covers it")
        }
        Note::UndoesDrift { deleted: false, values } => Sentence::of("undoes a change made outside Terraform: ")
            .then(Sentence::list(values.iter().map(value_change))),
        Note::UndoesDrift { deleted: true, .. } => {
            Sentence::of("brings back an object that was deleted outside Terraform")
        }
        Note::NotTraced { at, reason } => Sentence::of("not traced past ").code(at).words(format!(": {reason}")),
    }
}

fn remedy(note: &Note) -> Option<Sentence> {
    Some(match note {
        Note::ReplacedOnlyByUnknown { needless: None, .. } => {
            Sentence::of("To find out, apply what it follows from first, and plan again.")
        }
        Note::ReplacedOnlyByUnknown { .. } => Sentence::of(
            "To avoid it, apply what it follows from first, or give it a value that is known when planning.",
        ),
        Note::ForcedCreateBeforeDestroy { whole_module: true, .. } => {
            Sentence::of("Refer to the module's outputs by name, so that it spreads only to what they use.")
        }
        Note::ForcedCreateBeforeDestroy { .. } => {
            Sentence::of("Check that the old and the new object can exist side by side.")
        }
        Note::NameStillHeld { .. } => {
            Sentence::of("Give the new object another name, or do without ").code("create_before_destroy").words(".")
        }
        Note::LooksLikeRename { from, to } | Note::SameObject { from, to, .. } => {
            let advice = Sentence::of("To keep the object, add a ").code("moved").words(" block from ");
            advice.code(from).words(" to ").code(to).words(".")
        }
        Note::ImportedAndReplaced => {
            Sentence::of("To keep it, make the arguments that force the replacement match it.")
        }
        Note::PreventDestroyRemoved { .. } => Sentence::of("If it is to stay, bring the setting back, or write a ")
            .code("removed")
            .words(" block with ")
            .code("destroy = false")
            .words(" in the place of its own."),
        Note::ProvisionerSkipped { reason, .. } => remedy_for_provisioner(*reason),
        Note::IgnoredValuesChange { .. } => Sentence::of("To keep a value, write it in the configuration."),
        Note::FightsResource { .. } | Note::RemovedByInlineBlocks { .. } => {
            Sentence::of("Use inline blocks or separate resources for this, and not both.")
        }
        Note::MayBeLeftAlone => Sentence::of("Plan without ").code("-target").words(" to see all that will change."),
        Note::UndoesDrift { deleted: false, .. } => {
            Sentence::of("To keep it, write it in the configuration or list it in ").code("ignore_changes").words(".")
        }
        Note::OnlyProviderAsks { .. }
        | Note::UndoesDrift { deleted: true, .. }
        | Note::OpensToAll { .. }
        | Note::Expired { .. }
        | Note::TriggersActions { .. }
        | Note::NotTraced { .. } => return None,
    })
}
