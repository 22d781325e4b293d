//! One thing that trips a gate or a rule.

pub struct GateCulprit {
    pub text: String,
    pub about: CulpritSubject,
}

/// What a waiver's pattern is held against.
pub enum CulpritSubject {
    Address(String),
    /// Only the pattern `*` waives this.
    WholePlan,
    /// The gate could not be checked at all, which nothing waives.
    Unchecked,
}

impl GateCulprit {
    pub fn at(address: Option<&str>, text: impl Into<String>) -> GateCulprit {
        let about = address.map_or(CulpritSubject::WholePlan, |address| CulpritSubject::Address(address.into()));
        GateCulprit { text: text.into(), about }
    }

    pub fn unchecked(reason: impl Into<String>) -> GateCulprit {
        GateCulprit { text: reason.into(), about: CulpritSubject::Unchecked }
    }
}
