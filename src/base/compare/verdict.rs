//! The three results of a comparison.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Same,
    /// It could come out either way.
    Open,
    Different,
}

impl Verdict {
    /// For a whole that has these parts. It stops at the first that differs.
    pub fn all(parts: impl IntoIterator<Item = Verdict>) -> Verdict {
        let mut whole = Verdict::Same;
        for part in parts {
            match part {
                Verdict::Different => return part,
                Verdict::Open => whole = part,
                Verdict::Same => {}
            }
        }
        whole
    }

    /// For a comparison that can show a difference, but has not seen enough to show that there is none.
    pub fn unless_same(self) -> Verdict {
        if self == Verdict::Same { Verdict::Open } else { self }
    }
}
