//! The changes of a plan as its first screen lists them: each once, with its old and new value and the lines behind it.
//!
//! ```text
//! aws_subnet.private[1] is replaced: cidr_block "10.0.1.0/24" -> "10.0.2.0/23" (terraform.tfvars:1)     `losses`
//!   aws_instance.node, which takes its subnet_id from it
//! 8 resources: tags.Team "web" -> "shop" (locals.tf:4)                                                  `updates`
//! New: aws_sns_topic.alerts (main.tf:40)                                                                `others`
//! ```
//!
//! `culprits` words the lines and the outside causes in parentheses, and `names` the lists of addresses.

mod culprits;
mod losses;
mod names;
mod others;
mod room;
#[cfg(test)]
mod tests;
mod updates;

pub(super) use losses::lost_data;
pub(super) use names::addresses;
pub use room::Room;

use super::explanation::Explanation;
use crate::base::value::ChangeId;
use crate::explain::blame::Culprit;
use crate::input::plan::{Action, Owner};
use crate::report::model::Report;

#[derive(Default)]
pub struct WordedChanges {
    pub losses: Vec<Explanation>,
    pub others: Vec<Explanation>,
    /// Those that lose nothing, and that no edit causes.
    pub outside: Vec<Explanation>,
    /// Those of which we cannot tell all that causes them.
    pub untraced: Vec<Explanation>,
}

pub fn changes(report: &Report, room: &Room) -> WordedChanges {
    if !report.explained {
        return WordedChanges::default();
    }
    let forest = losses::LossForest::new(report);
    let is_outside = |id: &ChangeId| {
        let causes = culprits::of_any(report, &[*id]);
        report.blame.as_ref().is_some_and(|blame| blame.is_complete(Owner::Change(*id)))
            && !causes.is_empty()
            && causes.iter().all(|culprit| matches!(culprit, Culprit::Outside(_)))
    };
    let rest = report.shown_changes().filter(|(id, change)| !forest.tells(*id) && change.action != Action::Read);
    let (outside, own): (Vec<ChangeId>, Vec<ChangeId>) = rest.map(|(id, _)| id).partition(is_outside);
    let entries = |ids: &[ChangeId]| [updates::entries(report, ids, room), others::entries(report, ids, room)].concat();
    WordedChanges {
        losses: forest.entries(room),
        others: [entries(&own), others::of_the_plan(report, room)].concat(),
        outside: entries(&outside),
        untraced: culprits::untraced(report, room),
    }
}
