//! Lists of addresses, and the notes that follow one.

use foldhash::HashMap;

use crate::base::value::ChangeId;
use crate::explain::causes::{Cause, Note};
use crate::redact::sentence::Sentence;
use crate::report::grouping::MIN_GROUP;
use crate::report::model::Report;
use crate::report::words::notes::note;

/// Up to `named` names, and a count of the rest. Three or more instances of one resource share a name, unless all fit.
pub fn addresses(report: &Report, ids: &[ChangeId], named: usize) -> Sentence {
    let declaration = |id: &ChangeId| report.causes.get(*id).map(|cause| &cause.declaration);
    let mut counts = HashMap::<_, usize>::default();
    if ids.len() > named {
        ids.iter().filter_map(declaration).for_each(|name| *counts.entry(name).or_default() += 1);
    }
    let (mut names, mut left) = (Vec::new(), ids.len());
    for id in ids {
        let (name, count) = match declaration(id).and_then(|name| Some((name, counts.get_mut(name)?))) {
            _ if names.len() == named => break,
            Some((_, 0)) => continue,
            Some((name, count @ MIN_GROUP..)) => {
                (Sentence::of(format!("{count} instances of ")).code(name), std::mem::take(count))
            }
            _ => (Sentence::of_code(report.change(*id).object_name()), 1),
        };
        names.push(name);
        left -= count;
    }
    let list = Sentence::joined(names, ", ");
    if left == 0 { list } else { list.words(format!(" and {left} more")) }
}

/// `; it expired at ...`: the notes that no section of the first screen tells.
pub fn notes(cause: &Cause) -> Sentence {
    let text = |one: &Note| match one {
        // The list of losses says once what forces `create_before_destroy`, which is often the same for many.
        Note::ReplacedOnlyByUnknown { .. } | Note::NotTraced { .. } | Note::ForcedCreateBeforeDestroy { .. } => None,
        Note::UndoesDrift { deleted: false, values }
            if cause.edits.len() > values.len() && values.iter().all(|it| !it.path.is_empty()) =>
        {
            let paths = Sentence::list(values.iter().map(|value| Sentence::of_code(&value.path)));
            Some(Sentence::of("undoes a change to ").then(paths).words(" made outside Terraform"))
        }
        Note::UndoesDrift { deleted: false, .. } => Some(Sentence::of("undoes a change made outside Terraform")),
        _ if one.has_own_section() => None,
        _ => Some(note(one).text),
    };
    cause.notes.iter().filter_map(text).fold(Sentence::default(), |all, text| all.words("; ").then(text))
}
