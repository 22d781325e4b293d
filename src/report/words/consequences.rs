//! What an edited line does, for the mark on that line.

use super::changes::addresses;
use super::outcomes::harm_to_others;
use super::policies::gains;
use crate::base::value::ChangeId;
use crate::input::plan::Owner;
use crate::redact::sentence::Sentence;
use crate::report::consequences::Consequence;
use crate::report::model::Report;

/// It follows `This line `, and names up to `named` addresses.
pub fn consequence(report: &Report, consequence: Consequence, ids: &[ChangeId], named: usize) -> Sentence {
    let mut ids = ids.to_vec();
    let holds_data = |id: &ChangeId| report.change(*id).loses_data();
    ids.sort_by_key(|id| !holds_data(id));
    let names = addresses(report, &ids, named);
    let data = if ids.iter().any(holds_data) { ", which deletes stored data" } else { "" };
    let gains = || gains(report, &Vec::from_iter(ids.iter().copied().map(Owner::Change)));
    match consequence {
        Consequence::Fails => {
            let is_certain = ids.iter().filter_map(|id| report.outcomes.failure_of(*id)).all(|failure| failure.certain);
            Sentence::of("changes ").then(names).words(if is_certain {
                ", which will fail"
            } else {
                ", which is expected to fail"
            })
        }
        Consequence::HasSideEffects => {
            harm_to_others(&Vec::from_iter(ids.iter().flat_map(|id| report.outcomes.caused_by(*id))), named)
        }
        Consequence::Destroys => Sentence::of("destroys ").then(names).words(data),
        Consequence::Replaces => Sentence::of("replaces ").then(names).words(data),
        Consequence::ReplacesNeedlessly => {
            let is_certain = ids.iter().all(|id| report.forecasts.needless[id]);
            let verdict = if is_certain { ", and that is needless" } else { ", and that looks needless" };
            Sentence::of("replaces ").then(names).words(data).words(verdict)
        }
        Consequence::Opens => Sentence::of("opens ").then(names).words(" to the internet"),
        Consequence::Grants => Sentence::of("changes ").then(names).words(", which grants ").then(gains()),
        Consequence::HelpsToGrant => {
            Sentence::of("is one of the lines that change ").then(names).words(", which grants ").then(gains())
        }
    }
}
