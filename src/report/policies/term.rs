//! One action, resource, principal or name, as it is shown and as it is compared.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::base::address::Str;
use crate::redact::{Redacted, Text, TextPart};

/// The first character of the plane that Unicode leaves to private use.
const PRIVATE: u32 = 0x10_0000;

/// Two are equal if their keys are.
#[derive(Clone, Debug, Default, derive_more::Display)]
#[display("{shown}")]
pub struct Term {
    shown: Str,
    /// The same text, with private characters for each secret or unknown part. An identifier that follows a replaced
    /// object has its old value here. It differs from run to run, so no output may depend on its order.
    key: Str,
}

impl Term {
    pub(super) fn plain(text: impl Into<Str>) -> Term {
        let shown: Str = text.into();
        Term { key: shown.clone(), shown }
    }

    /// A secret or unknown part, equal only to one with the same `identity`.
    pub(super) fn opaque(shown: impl Into<Str>, identity: impl Hash) -> Term {
        let mut hasher = DefaultHasher::new();
        identity.hash(&mut hasher);
        let hash = hasher.finish();
        let digit = |shift| char::from_u32(PRIVATE + u32::from((hash >> shift) as u16));
        let mut key = String::with_capacity(16);
        key.extend([0, 16, 32, 48].into_iter().filter_map(digit));
        Term { shown: shown.into(), key: key.into() }
    }

    pub(super) fn joined(parts: &[Term], separator: &str) -> Term {
        let join = |of: fn(&Term) -> &str| parts.iter().map(of).collect::<Vec<_>>().join(separator).into();
        Term { shown: join(Term::text), key: join(Term::key) }
    }

    pub(super) fn shown_as(&self, shown: impl Into<Str>) -> Term {
        Term { shown: shown.into(), key: self.key.clone() }
    }

    pub fn text(&self) -> &str {
        &self.shown
    }

    pub(super) fn key(&self) -> &str {
        &self.key
    }

    /// Whether no part of it is secret or unknown.
    pub(super) fn is_plain(&self) -> bool {
        self.key.chars().all(|c| u32::from(c) < PRIVATE)
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Term) -> bool {
        self.key == other.key
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

pub fn is_known(value: &Redacted) -> bool {
    match value {
        Redacted::Hole(_) | Redacted::Unknown(_) => false,
        Redacted::Sensitive(secret) => secret.unknowns.is_empty(),
        Redacted::String(Text::Parts(parts)) => !parts.iter().any(|part| matches!(part, TextPart::Hole(_))),
        _ => value
            .items()
            .iter()
            .chain(value.entries().iter().map(|(_, child)| child))
            .chain(value.content())
            .all(is_known),
    }
}
