//! The words for safeguards that do not hold, and for the provider actions that will run.

use foldhash::HashMap;

use super::explanation::Explanation;
use crate::base::value::Location;
use crate::explain::causes::SkipReason;
use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::change::Invocation;

pub fn prevent_destroy_removed(base_location: Option<&Location<Label>>) -> Sentence {
    let text = Sentence::of("had ").code("prevent_destroy").words(" before this pull request").at(base_location);
    text.words(", and is destroyed now that the setting is gone")
}

pub fn provisioner_skipped(reason: SkipReason, location: Option<&Location<Label>>) -> Sentence {
    let text = Sentence::of("is destroyed without running its destroy-time provisioner");
    match reason {
        SkipReason::Removed => text.words(", which this pull request removes").at(location),
        SkipReason::Tainted => text.at(location).words(", since it is tainted"),
        SkipReason::Deposed => text.at(location).words(", since it is left over from a failed replacement"),
        SkipReason::CreateBeforeDestroy => text.at(location).words(", because of ").code("create_before_destroy"),
    }
}

pub fn remedy_for_provisioner(reason: SkipReason) -> Sentence {
    match reason {
        SkipReason::Removed => {
            Sentence::of("To run it, keep the provisioner until the object is gone, in the resource or in a ")
                .code("removed")
                .words(" block.")
        }
        SkipReason::Tainted => Sentence::of("To run it, ")
            .code("untaint")
            .words(" the object, and plan again with ")
            .code("-replace")
            .words(" if it is to be replaced."),
        SkipReason::Deposed | SkipReason::CreateBeforeDestroy => Sentence::of("If its work is needed, do it by hand."),
    }
}

/// `action.local_command.purge runs after the update of terraform_data.page`.
pub fn invocation(invocation: &Invocation) -> Sentence {
    let text = Sentence::of_code(&invocation.address).words(" runs ");
    let Some((address, event)) = &invocation.trigger else { return text.words("because of ").code("-invoke") };
    let event = event.replace('_', "").to_lowercase();
    let split = |when| Some((when, event.strip_prefix(when)?));
    match split("before").or_else(|| split("after")) {
        Some((when, step @ ("create" | "update" | "destroy"))) => text.words(format!("{when} the {step} of ")),
        _ => text.words("with the change of "),
    }
    .code(address)
}

/// Tells once what several objects share. Each entry starts with its address, as one phrase.
pub fn told_once(entries: impl Iterator<Item = Explanation>) -> Vec<Explanation> {
    let mut groups: Vec<(Explanation, Vec<Sentence>)> = Vec::new();
    let mut positions = HashMap::default();
    for entry in entries {
        let Some((address, text)) = entry.headline.0.split_first() else { continue };
        let at = *positions.entry(text.to_vec()).or_insert(groups.len());
        match groups.get_mut(at) {
            Some((_, others)) => others.push(Sentence(vec![address.clone()])),
            None => groups.push((entry, Vec::new())),
        }
    }
    let with_others = |(first, others): (Explanation, Vec<Sentence>)| match others.is_empty() {
        true => first,
        false => {
            Explanation { headline: first.headline.words("; the same goes for ").then(Sentence::list(others)), ..first }
        }
    };
    groups.into_iter().map(with_others).collect()
}
