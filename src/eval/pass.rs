//! The passes of evaluation. Each has a reference to a resource yield something else, to answer another question.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// The planned values, with all the precision that we have.
    Planned,
    /// The planned values, but giving up wherever Terraform does. This explains a value that
    /// Terraform calls unknown and we can work out in full.
    AsTerraform,
    /// The same, for a `count` or `for_each`. A hole keeps what decides its length or keys apart from its members,
    /// and its route names each call that loses them. What Terraform can tell from the bounds of a hole is known.
    Shapes,
    /// The planned values, with a hole for each one that changes: what does an argument take from
    /// other changes?
    ChangedAfter,
    /// The prior objects, with a hole for each value that changes: would the argument differ from
    /// its old value even without the other changes?
    ChangedBefore,
    /// The prior objects as they are: does the argument still give its old value?
    Prior,
}

impl Pass {
    /// Whether it gives up on a value wherever Terraform does.
    pub(super) fn is_coarse(self) -> bool {
        matches!(self, Pass::AsTerraform | Pass::Shapes)
    }

    /// Whether a value that changes is a hole.
    pub(super) fn tracks_changes(self) -> bool {
        matches!(self, Pass::ChangedAfter | Pass::ChangedBefore)
    }

    /// Whether it reads the objects as they are before the apply.
    pub(super) fn looks_back(self) -> bool {
        matches!(self, Pass::ChangedBefore | Pass::Prior)
    }
}
