//! Decides, from a few facts about one value that changes, whether its cause lies outside the edits.
//!
//! To clear the author we need proof that the base would change the value too: the base's value differs from the state,
//! or the base has just the formula that the head has. `outside_values` gathers the facts and acts on the verdict.

use super::model::NotTraced;
use crate::base::compare::{Comparison, Standard, Verdict};
use crate::base::providers::conventions::is_digest;
use crate::base::value::{Mark, Value};

/// How the value that the base gives, evaluated with the objects of the state, compares with the value in the state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BaseVsState {
    /// It is the same, or only spelled in another way that providers often use: `80` and `"80"`.
    Agrees,
    /// The base writes `"v2"`, and the state has `"v1"`.
    Differs,
    /// Two documents differ, unless the provider takes them for one.
    LikelyDiffers,
    /// The base does not write the attribute, and leaves it to the provider.
    Unwritten,
    /// We cannot work the value out, or the state has only its hash.
    Unreadable,
}

/// How the base's formula for the value compares with the head's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BaseVsHead {
    /// That does not matter, since the value changes only with another change: `subnet_id = aws_subnet.a.id`.
    FollowsChange,
    /// They are the same, and the plan shows what the provider makes of that formula. So the base would plan it too.
    Same,
    /// They are the same, but the change is [`RestOfChange::ReplacedAnyway`], so the plan proves nothing.
    SameInReplacement,
    /// They read alike, but with the objects of the state a part of the formula cannot be read.
    SameButUnreadable,
    /// The formula is edited, or nothing shows that the base would plan the same.
    MayDiffer,
}

/// What the edits do to the change that the value is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RestOfChange {
    Unedited,
    /// An edit alters some part of it.
    Edited,
    /// An edit alters it, and another value forces its replacement. A replacement also shows the differences that the
    /// provider would overlook in the old object, such as the case of a name.
    ReplacedAnyway,
}

#[derive(Clone, Copy)]
pub struct ValueFacts {
    pub state: BaseVsState,
    pub head: BaseVsHead,
    /// The value was changed outside Terraform.
    pub has_drifted: bool,
    /// A module around the resource has a new version, and its old one is not at hand.
    pub is_upgraded: bool,
}

pub enum ValueVerdict {
    /// The base would leave the value alone, so the edits account for it.
    NoOtherCause,
    Drift,
    /// The edit that gives the module its new version.
    Upgrade,
    /// The base would change it too. What remains is to say why.
    BaseChangesIt,
    /// The data sources, variables and files that go into it from outside the edits, if it has any.
    OutsideInputs,
    /// Those inputs, or else the doubt that the difference is only one of spelling.
    OutsideInputsOrSpelling,
    /// It is not traced if it has such inputs, since we cannot tell whether they have changed.
    DoubtIfOutsideInputs,
    /// It is not traced even without such inputs, unless the base has no value that a state could agree with.
    DoubtIfBaseHasValue,
    Doubt(NotTraced),
}

/// The first rule that matches decides.
pub fn decide(facts: ValueFacts) -> ValueVerdict {
    use BaseVsHead::{FollowsChange, Same, SameButUnreadable, SameInReplacement};
    use BaseVsState::{Agrees, Differs, LikelyDiffers, Unreadable, Unwritten};
    let ValueFacts { state, head, has_drifted, is_upgraded } = facts;
    match (head, state) {
        // An unedited line refers to an instance that the state lacks.
        (SameButUnreadable, _) => ValueVerdict::Doubt(NotTraced::NoCause),

        // Someone set `size` to "large" by hand, and the base says "small".
        (Same, _) | (_, Differs) if has_drifted => ValueVerdict::Drift,
        // Someone set `size` by hand, and only the head writes it. The provider may or may not have reset it anyway.
        (_, LikelyDiffers | Unwritten | Unreadable) if has_drifted => ValueVerdict::Doubt(NotTraced::Drift),

        // The module's new version gives another value than the state has, even with the inputs of the base.
        (Same | SameInReplacement, _) | (_, Differs | LikelyDiffers) if is_upgraded => ValueVerdict::Upgrade,
        // An edited input goes into the new version, and the state has only a hash to compare the result with.
        (_, Unreadable) if is_upgraded => ValueVerdict::Doubt(NotTraced::Upgrade),

        // `image = "v2"` in both versions, and the plan changes it.
        (Same, _) => ValueVerdict::BaseChangesIt,
        // `image = "v1"` in the base and in the state, and an edit makes it "v2".
        (_, Agrees | Unwritten) => ValueVerdict::NoOtherCause,

        // `user_data = "${aws_db.a.address} ${var.token}"`, of which the state has only a hash.
        (FollowsChange, Unreadable) => ValueVerdict::DoubtIfOutsideInputs,
        // `name = "${random_pet.a.id}-${var.suffix}"`, where the pet is replaced and `-var suffix` is new too.
        (FollowsChange, Differs | LikelyDiffers) => ValueVerdict::OutsideInputs,

        // The state has "v1", the base "v2" and the head "v3".
        (_, Differs) => ValueVerdict::BaseChangesIt,
        // An edited policy, of which the base has another form than the state.
        (_, LikelyDiffers) => ValueVerdict::OutsideInputsOrSpelling,
        // An edited `user_data`, of which the state has only a hash.
        (_, Unreadable) => ValueVerdict::DoubtIfBaseHasValue,
    }
}

impl BaseVsState {
    /// `base` is evaluated with the objects of the state. `before` and `after` are from the plan.
    pub fn new(comparison: Comparison, base: &Value, head: &Value, [before, after]: [&Value; 2]) -> BaseVsState {
        // If what we make of the head contradicts the plan, what we make of the base proves nothing.
        if comparison.compare(head, after) == Verdict::Different {
            return BaseVsState::Unreadable;
        }
        let likely = Comparison { standard: Standard::Likelihood, ..comparison };
        let is_hash = || before.unmarked().as_str().is_some_and(|text| is_digest(text));
        match comparison.compare(base, before) {
            Verdict::Same => BaseVsState::Agrees,
            // A trial has only a digest in the place of a file that is no text.
            _ if base.deep_mark() == Some(Mark::CompareOnly) => BaseVsState::Unreadable,
            Verdict::Different => BaseVsState::Differs,
            Verdict::Open if base.is_null() => BaseVsState::Unwritten,
            Verdict::Open if base.has_hole() || is_hash() => BaseVsState::Unreadable,
            Verdict::Open if likely.compare(base, before) == Verdict::Different => BaseVsState::LikelyDiffers,
            Verdict::Open => BaseVsState::Agrees,
        }
    }
}
