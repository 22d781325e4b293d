//! What a report says of what is opened to the internet.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::base::value::ChangeId;
use crate::redact::Label;

#[derive(Debug)]
pub struct Exposure {
    /// The change that has the rule, or that takes a denial away.
    pub change: ChangeId,
    /// The object that is opened, if that is another of this plan.
    pub target: Option<ChangeId>,
    pub certain: bool,
    /// Empty if we cannot tell.
    pub openings: Vec<Opening>,
    /// If we cannot tell: the arguments that are unknown or sensitive. Empty if there are too many rules.
    pub unread: BTreeSet<&'static str>,
    /// Where rules go from one resource to another: how many stay, and how many are new.
    pub counts: Option<(usize, usize)>,
}

#[derive(Debug, PartialEq)]
pub struct Opening {
    pub door: OpenedDoor,
    /// The range, if the rule names one.
    pub from: Option<Label>,
    /// The tag, address or role to which it is limited.
    pub scope: Option<Label>,
    /// Where the rule is written.
    pub argument: &'static str,
}

#[derive(Debug, PartialEq)]
pub enum OpenedDoor {
    /// A protocol, or None for all, with its ports.
    Ports(Option<Label>, RangeInclusive<u32>),
    UnknownPorts,
    /// An argument makes the object public with this value, which is empty for a list of ranges.
    Public(&'static str, Label),
    /// This argument no longer forbids public access.
    Safeguard(&'static str),
}
