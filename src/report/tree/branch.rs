//! One line of the cause tree, with all that stands below it.

use crate::base::value::ChangeId;
use crate::redact::sentence::Sentence;
use crate::report::tally::Tally;
use crate::report::words::Remark;

#[derive(Debug)]
pub struct Branch<'a> {
    /// Like changes: the same declaration and action, for the same reason.
    pub changes: Vec<ChangeId>,
    /// The address, or for a group the declaration and a count.
    pub name: String,
    /// Those of its first change.
    pub notes: Vec<Remark<'a>>,
    /// What was edited, or how it follows from its parent.
    pub detail: Sentence,
    /// Changes follow from it, but each of them stands under another of its causes.
    pub shares_effects: bool,
    pub children: Vec<Branch<'a>>,
    /// The children that did not fit, with all below them.
    pub hidden: Tally,
    /// Itself and all below it.
    pub total: Tally,
}
