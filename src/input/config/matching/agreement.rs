//! Judges from counts whether some source is the module that was planned. Rejecting the right
//! source only costs precision, while accepting another stack's locals would cost truth.

/// A module may have one edit, and one more for each this many arguments that agree.
const AGREEMENTS_PER_EDIT: usize = 8;
/// It may lack one declaration, and one more for each this many that it has.
const SHARED_PER_MISSING: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Agreement {
    /// The planned module, perhaps with a few edits.
    Same,
    /// Nothing that could confirm it was read.
    Unchecked,
    /// It has most of the planned names, but too much else differs.
    Diverged,
    Unrelated,
}

#[derive(Default)]
pub struct MatchCounts {
    /// Declarations that both have, that only the plan has, and that only the source has.
    pub shared: usize,
    pub missing: usize,
    pub added: usize,
    /// Arguments, in the declarations that both have. Each resource's type and name count as one.
    pub agreed: usize,
    pub disagreed: usize,
}

impl MatchCounts {
    /// With `has_faults`, what the source seems to lack may stand in a file that was not read.
    pub fn agreement(&self, has_faults: bool) -> Agreement {
        let edits = self.disagreed + self.missing;
        let edits_much = edits > self.agreed.min(1 + self.agreed / AGREEMENTS_PER_EDIT);
        let lacks_much = self.missing > 1 + self.shared / SHARED_PER_MISSING;
        let adds_much = self.added > self.shared.max(2);
        if has_faults && self.shared == 0 {
            if self.added == 0 { Agreement::Unchecked } else { Agreement::Unrelated }
        } else if self.missing > self.shared {
            Agreement::Unrelated
        } else if edits_much || lacks_much || adds_much {
            Agreement::Diverged
        } else {
            Agreement::Same
        }
    }
}
