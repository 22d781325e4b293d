//! One line of the cause tree, with all that stands below it.

use crate::base::value::ChangeId;
use crate::redact::sentence::Sentence;
use crate::report::tally::Tally;
use crate::report::words::Remark;

#[derive(Clone, Debug)]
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
    /// What each of its changes lets in or allows.
    pub access: NewAccess,
    /// It, or something below it, has new access.
    pub leads_to_access: bool,
    pub children: Vec<Branch<'a>>,
    /// The children that did not fit, with all below them.
    pub hidden: Tally,
    /// Itself and all below it.
    pub total: Tally,
}

/// Whether a change has findings of these kinds, or may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NewAccess {
    pub grants: bool,
    /// It opens something to the internet, and whether that is certain.
    pub opens: Option<bool>,
}
