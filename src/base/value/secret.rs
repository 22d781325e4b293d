//! Marked values. Evaluation must see through a mark to follow a condition or a key, so the
//! content is kept here; `redact` turns it into a token before anything reaches a report.

use std::sync::Arc;

use super::{Extent, Value};

/// Why a value is never printed. Where marks meet, the greater wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// From `nonsensitive()`, or a file that could be a credential. Terraform may print it, but it is not ours to put in a preview.
    CompareOnly,
    /// Sensitive on the other side of the change only, or by what it derives from.
    Inferred,
    /// Terraform marks it as sensitive or ephemeral.
    Sensitive,
}

/// Never directly holds another `Secret`, nor null.
#[derive(Clone, derive_more::Debug)]
#[debug("Secret({:?})", self.mark())]
pub struct Secret(Arc<(Mark, Value)>);

impl Secret {
    pub fn mark(&self) -> Mark {
        self.0.0
    }

    #[cold]
    pub(super) fn extent(&self) -> Extent {
        let inner = self.reveal().extent();
        Extent { mark: inner.mark.max(Some(self.mark())), ..inner }
    }

    pub fn reveal(&self) -> &Value {
        &self.0.1
    }
}

impl Value {
    /// This value under `mark`, if there is one. Null has nothing to hide and stays null.
    pub fn marked(self, mark: impl Into<Option<Mark>>) -> Value {
        match mark.into() {
            Some(mark) if !self.is_null() && self.mark() < Some(mark) => {
                Value::Secret(Secret(Arc::new((mark, self.unmarked().clone()))))
            }
            _ => self,
        }
    }

    /// This value with its known parts marked wherever `model`, of which it is a copy, is marked.
    pub fn marked_like(&self, model: &Value) -> Value {
        match self {
            Value::Hole(_) | Value::Secret(_) => self.clone(),
            _ if !model.has_secret() => self.clone(),
            _ if model.mark() > Some(Mark::CompareOnly) => self.clone().marked(Mark::Inferred),
            _ if model.mark().is_some() => self.clone().marked(Mark::CompareOnly),
            _ => self.map_steps(|step, child| child.marked_like(model.child(&step).unwrap_or(&Value::NULL))),
        }
    }

    /// The mark on this value as a whole.
    pub fn mark(&self) -> Option<Mark> {
        match self {
            Value::Secret(secret) => Some(secret.mark()),
            _ => None,
        }
    }

    /// Without its outermost mark. Whatever is made from the result must get that mark back.
    pub fn unmarked(&self) -> &Value {
        match self {
            Value::Secret(secret) => secret.reveal(),
            other => other,
        }
    }

    /// The greatest mark in this value.
    pub fn deep_mark(&self) -> Option<Mark> {
        self.extent().mark
    }

    /// Without marks in any collection, and the greatest of those that were removed.
    pub fn unmarked_deep(&self) -> (Value, Option<Mark>) {
        (self.rebuilt(&Value::has_secret, &Value::clone, false, &mut Default::default()), self.deep_mark())
    }

    /// Whether Terraform itself marks it, or a part of it.
    pub fn is_sensitive(&self) -> bool {
        self.has_secret()
            && (self.mark() == Some(Mark::Sensitive) || self.unmarked().children().any(Value::is_sensitive))
    }
}
